package dev.rookery.internal.volery.gateway;

import dev.rookery.internal.volery.tree.CountNodes;
import java.util.function.Consumer;

/**
 * Answers ZooKeeper's four-letter commands. The node counts and the zxid describe the cluster; the other figures
 * describe this gateway.
 */
final class FourLetterCommands {
    /** Tools read the protocol's version from this. */
    private static final String VERSION = "3.9.0-volery";

    /** A gateway takes no part in elections. Monitoring tools treat this mode as a healthy server. */
    private static final String MODE = "standalone";

    private FourLetterCommands() {}

    static void answer(GatewayServer server, String word, Consumer<String> answer) {
        switch (word) {
            case "ruok" -> answer.accept("imok");
            case "isro" -> answer.accept("rw");
            case "envi" -> answer.accept("Environment:\nzookeeper.version=" + VERSION + "\n");
            case "srvr", "mntr" ->
                server.callClient.send(
                        new CountNodes(),
                        totals -> answer.accept(word.equals("srvr") ? srvr(server, totals) : mntr(server, totals)),
                        failure -> answer.accept("This ZooKeeper instance is not currently serving requests\n"));
            default ->
                answer.accept(word + " is not executed because Volery answers only ruok, isro, envi, srvr and mntr.\n");
        }
    }

    private static String srvr(GatewayServer server, CountNodes.Totals totals) {
        return String.join(
                "\n",
                "Zookeeper version: " + VERSION,
                "Received: " + server.received,
                "Sent: " + server.sent,
                "Connections: " + server.connectionCount(),
                "Outstanding: " + server.sum(Pipeline::calls),
                "Zxid: 0x" + Long.toHexString(totals.zxid()),
                "Mode: " + MODE,
                "Node count: " + totals.nodes(),
                "");
    }

    private static String mntr(GatewayServer server, CountNodes.Totals totals) {
        return String.join(
                "\n",
                "zk_version\t" + VERSION,
                "zk_server_state\t" + MODE,
                "zk_packets_received\t" + server.received,
                "zk_packets_sent\t" + server.sent,
                "zk_num_alive_connections\t" + server.connectionCount(),
                "zk_outstanding_requests\t" + server.sum(Pipeline::calls),
                "zk_watch_count\t" + server.sum(Pipeline::watchCount),
                "zk_znode_count\t" + totals.nodes(),
                "zk_ephemerals_count\t" + totals.ephemerals(),
                "");
    }
}
