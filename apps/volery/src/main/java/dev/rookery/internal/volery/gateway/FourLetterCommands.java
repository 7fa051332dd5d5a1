package dev.rookery.internal.volery.gateway;

import com.sun.management.UnixOperatingSystemMXBean;
import dev.rookery.internal.volery.tree.CountNodes.Totals;
import java.io.IOException;
import java.lang.management.ManagementFactory;
import java.net.InetAddress;
import java.net.URL;
import java.time.Instant;
import java.time.ZoneOffset;
import java.time.format.DateTimeFormatter;
import java.util.LinkedHashMap;
import java.util.Locale;
import java.util.Map;
import java.util.OptionalLong;
import java.util.function.Consumer;
import java.util.stream.Collectors;

/**
 * Answers ZooKeeper's four-letter commands, in the forms that monitoring tools parse. The node counts, the data size
 * and the zxid describe the cluster; the other figures describe this gateway.
 */
final class FourLetterCommands {
    /** Tools read the protocol's version from this. */
    private static final String VERSION = "3.9.0-volery, built on " + buildTime();

    private static final String NOT_SERVING = "This ZooKeeper instance is not currently serving requests\n";

    private final GatewayServer server;
    private final DataSize dataSize;
    private final long startMillis = GatewayServer.millis();

    FourLetterCommands(GatewayServer server, DataSize dataSize) {
        this.server = server;
        this.dataSize = dataSize;
    }

    /** Whether the word may be answered to this address. Some words show the addresses and sessions of clients. */
    static boolean isAllowed(String word, InetAddress peer, boolean listsClients) {
        return switch (word) {
            case "ruok", "isro", "envi", "conf", "srvr", "mntr" -> true;
            case "stat", "cons" -> listsClients || peer.isLoopbackAddress();
            default -> false;
        };
    }

    void answer(String word, InetAddress peer, Consumer<String> answer) {
        if (!isAllowed(word, peer, server.settings.listsClients())) {
            answer.accept(word + " is not executed because it is not in the whitelist.\n");
            return;
        }
        switch (word) {
            case "ruok" -> answer.accept("imok");
            case "envi" -> answer.accept("Environment:\nzookeeper.version=" + VERSION + "\n");
            case "conf" -> answer.accept(conf());
            case "cons" -> answer.accept(server.describeConnections(true) + "\n");
            case "isro" -> server.probe.ask(totals -> answer.accept(totals.isPresent() ? "rw" : "null"));
            case "mntr" -> whileServing(answer, totals -> dataSize.ask(size -> answer.accept(mntr(totals, size))));
            default -> whileServing(answer, totals -> answer.accept(srvr(totals, word.equals("stat"))));
        }
    }

    private void whileServing(Consumer<String> answer, Consumer<Totals> onTotals) {
        server.probe.ask(totals -> totals.ifPresentOrElse(onTotals, () -> answer.accept(NOT_SERVING)));
    }

    private String conf() {
        GatewaySettings settings = server.settings;
        int port = server.address().getPort();
        return String.join(
                "\n",
                "clientPort=" + (settings.tls() == null ? port : -1),
                "secureClientPort=" + (settings.tls() == null ? -1 : port),
                "maxCnxns=" + settings.maxConnections(),
                // ZooKeeper's limit for each client address, where 0 means none.
                "maxClientCnxns=0",
                "minSessionTimeout=" + settings.minTimeoutMillis(),
                "maxSessionTimeout=" + settings.maxTimeoutMillis(),
                "");
    }

    private String srvr(Totals totals, boolean withClients) {
        Latencies latencies = server.latencies;
        return String.join(
                "\n",
                "Zookeeper version: " + VERSION
                        + (withClients ? "\nClients:\n" + server.describeConnections(false) : ""),
                // Some tools take only a whole number for the average.
                "Latency min/avg/max: " + latencies.minMillis() + "/" + (long) latencies.averageMillis() + "/"
                        + latencies.maxMillis(),
                "Received: " + server.received,
                "Sent: " + server.sent,
                "Connections: " + server.connectionCount(),
                "Outstanding: " + server.sum(Pipeline::calls),
                "Zxid: 0x" + Long.toHexString(totals.zxid()),
                "Mode: " + server.roster.mode(),
                "Node count: " + totals.nodes(),
                "");
    }

    private String mntr(Totals totals, OptionalLong dataBytes) {
        Map<String, Object> values = new LinkedHashMap<>();
        values.put("version", VERSION);
        values.put("server_state", server.roster.mode());
        values.put("uptime", GatewayServer.millis() - startMillis);
        values.put("avg_latency", String.format(Locale.ROOT, "%.4f", server.latencies.averageMillis()));
        values.put("max_latency", server.latencies.maxMillis());
        values.put("min_latency", server.latencies.minMillis());
        values.put("packets_received", server.received);
        values.put("packets_sent", server.sent);
        values.put("num_alive_connections", server.connectionCount());
        values.put("outstanding_requests", server.sum(Pipeline::calls));
        values.put("watch_count", server.sum(Pipeline::watchCount));
        values.put("znode_count", totals.nodes());
        values.put("ephemerals_count", totals.ephemerals());
        dataBytes.ifPresent(bytes -> values.put("approximate_data_size", bytes));
        if (ManagementFactory.getOperatingSystemMXBean() instanceof UnixOperatingSystemMXBean system) {
            values.put("open_file_descriptor_count", system.getOpenFileDescriptorCount());
            values.put("max_file_descriptor_count", system.getMaxFileDescriptorCount());
        }
        if (server.roster.isLeader()) {
            // A gateway has no copy of the tree, so it is never behind.
            values.put("followers", server.roster.otherGateways());
            values.put("synced_followers", server.roster.otherGateways());
            values.put("pending_syncs", 0);
        }
        return values.entrySet().stream()
                .map(value -> "zk_" + value.getKey() + "\t" + value.getValue() + "\n")
                .collect(Collectors.joining());
    }

    /** The time of this class's file or jar, or the epoch if that is unknown. */
    private static String buildTime() {
        URL own = FourLetterCommands.class.getResource("FourLetterCommands.class");
        long millis;
        try {
            millis = own == null ? 0 : own.openConnection().getLastModified();
        } catch (IOException e) {
            millis = 0;
        }
        return DateTimeFormatter.ofPattern("MM/dd/yyyy HH:mm 'GMT'", Locale.ROOT)
                .format(Instant.ofEpochMilli(millis).atOffset(ZoneOffset.UTC));
    }
}
