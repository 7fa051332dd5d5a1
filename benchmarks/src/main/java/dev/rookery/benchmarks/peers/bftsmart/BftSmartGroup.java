package dev.rookery.benchmarks.peers.bftsmart;

import bftsmart.reconfiguration.util.HostsConfig;
import bftsmart.reconfiguration.util.TOMConfiguration;
import bftsmart.reconfiguration.views.MemoryBasedViewStorage;
import bftsmart.reconfiguration.views.View;
import bftsmart.reconfiguration.views.ViewStorage;
import bftsmart.tom.AsynchServiceProxy;
import bftsmart.tom.ServiceReplica;
import java.io.IOException;
import java.net.BindException;
import java.net.ConnectException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.util.ArrayList;
import java.util.List;
import java.util.Properties;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.Future;
import java.util.concurrent.FutureTask;
import java.util.stream.IntStream;

/** BFT-SMaRt replicas in this JVM, in crash mode, set up for throughput. They run until the JVM ends. */
final class BftSmartGroup {
    private static final int FIRST_CLIENT_ID = 1000;

    private final List<InetSocketAddress> addresses;

    private BftSmartGroup(List<InetSocketAddress> addresses) {
        this.addresses = addresses;
    }

    static BftSmartGroup start(int replicas) throws IOException, InterruptedException, ExecutionException {
        BftSmartGroup group = new BftSmartGroup(freePortPairs(replicas));
        List<FutureTask<ServiceReplica>> starts = new ArrayList<>();
        for (int id = 0; id < replicas; id++) {
            MapReplica map = new MapReplica();
            TOMConfiguration settings = group.settings(id);
            // The constructor returns only when a quorum is up.
            FutureTask<ServiceReplica> start =
                    new FutureTask<>(() -> new ServiceReplica(settings, group.view(), map, map, null, null));
            new Thread(start, "start-replica-" + id).start();
            starts.add(start);
            // A replica dials those before it, and tries again only five seconds after a refusal.
            awaitListening(group.addresses.get(id), start);
        }
        for (FutureTask<ServiceReplica> start : starts) {
            start.get();
        }
        return group;
    }

    AsynchServiceProxy client(int number) {
        return new AsynchServiceProxy(settings(FIRST_CLIENT_ID + number), view());
    }

    private TOMConfiguration settings(int processId) {
        Properties settings = new Properties();
        settings.setProperty("system.servers.num", Integer.toString(addresses.size()));
        settings.setProperty("system.bft", "false");
        settings.setProperty("system.communication.useMACs", "0");
        settings.setProperty("system.communication.useSignatures", "0");
        settings.setProperty("system.communication.useSenderThread", "true");
        // A full queue drops messages.
        settings.setProperty("system.communication.inQueueSize", "500000");
        settings.setProperty("system.communication.outQueueSize", "500000");
        settings.setProperty("system.numnettyworkers", "1");
        settings.setProperty("system.totalordermulticast.maxbatchsize", "1024");
        // The timer fires whenever some request is pending for this long, which under steady load deposes the leader.
        settings.setProperty("system.totalordermulticast.timeout", "3600000");
        settings.setProperty("system.totalordermulticast.state_transfer", "true");
        settings.setProperty("system.totalordermulticast.checkpoint_period", "512");
        HostsConfig hosts = new HostsConfig();
        for (int id = 0; id < addresses.size(); id++) {
            hosts.add(
                    id,
                    addresses.get(id).getAddress().getHostAddress(),
                    addresses.get(id).getPort());
        }
        return new TOMConfiguration(processId, settings, hosts);
    }

    /** Left to itself, the library derives f for Byzantine faults even in crash mode. */
    private ViewStorage view() {
        int[] ids = IntStream.range(0, addresses.size()).toArray();
        return new MemoryBasedViewStorage(
                new View(0, ids, (ids.length - 1) / 2, addresses.toArray(InetSocketAddress[]::new)));
    }

    /**
     * Probes the client port, which opens after the replica port and, unlike that port, tolerates a connection that
     * sends nothing.
     */
    private static void awaitListening(InetSocketAddress address, Future<?> start)
            throws IOException, InterruptedException {
        while (!start.isDone()) {
            try (Socket probe = new Socket(address.getAddress(), address.getPort())) {
                return;
            } catch (ConnectException notYet) {
                Thread.sleep(10);
            }
        }
    }

    /** A replica takes a port for clients, and the next one for its peers. */
    private static List<InetSocketAddress> freePortPairs(int count) throws IOException {
        InetAddress loopback = InetAddress.getLoopbackAddress();
        List<InetSocketAddress> pairs = new ArrayList<>();
        List<ServerSocket> held = new ArrayList<>();
        try {
            while (pairs.size() < count) {
                ServerSocket first = new ServerSocket(0, 1, loopback);
                held.add(first);
                try {
                    held.add(new ServerSocket(first.getLocalPort() + 1, 1, loopback));
                    pairs.add(new InetSocketAddress(loopback, first.getLocalPort()));
                } catch (BindException | IllegalArgumentException nextIsTaken) {
                    // The first stays held, so the system offers another.
                }
            }
        } finally {
            for (ServerSocket socket : held) {
                socket.close();
            }
        }
        return pairs;
    }
}
