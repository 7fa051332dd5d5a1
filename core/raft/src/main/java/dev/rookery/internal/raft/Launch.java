package dev.rookery.internal.raft;

import dev.rookery.internal.engine.DurableSettings;
import dev.rookery.internal.engine.Ports;
import java.io.IOException;
import java.util.List;
import org.apache.ratis.protocol.RaftGroup;
import org.apache.ratis.protocol.RaftGroupId;
import org.apache.ratis.protocol.RaftPeer;
import org.apache.ratis.server.RaftServer;
import org.apache.ratis.server.storage.RaftStorage;
import org.apache.ratis.util.ExitUtils;

/** Starts a Ratis server on a directory, or says in plain words why it cannot. */
final class Launch {
    private Launch() {}

    static RaftServer.Division start(DurableSettings settings, Delivery delivery, ReadIndex readIndex)
            throws IOException {
        try {
            return startServer(settings, delivery, readIndex);
        } catch (IOException | RuntimeException e) {
            try {
                delivery.guard().close();
            } catch (IOException also) {
                e.addSuppressed(also);
            }
            throw e;
        }
    }

    private static RaftServer.Division startServer(DurableSettings settings, Delivery delivery, ReadIndex readIndex)
            throws IOException {
        // Or a port that is taken would end the JVM.
        ExitUtils.disableSystemExit();
        Ports.requireFree(settings.self().host(), settings.self().enginePort());
        LogFiles files = LogFiles.of(settings);
        RaftGroupId group = RaftGroupId.valueOf(files.group());
        RaftPeer self = Peers.peer(settings.self());
        List<RaftPeer> founders = settings.founders().stream().map(Peers::peer).toList();
        RaftServer server = RaftServer.newBuilder()
                .setServerId(self.getId())
                .setGroup(RaftGroup.valueOf(group, founders.contains(self) ? founders : List.of()))
                .setProperties(Tuning.of(settings))
                .setParameters(Transport.parameters(readIndex, delivery, settings.credentials()))
                .setStateMachine(delivery)
                .setOption(RaftStorage.StartupOption.RECOVER)
                .build();
        try {
            server.getServerRpc().addRaftPeers(founders);
            // No leader cuts the log back meanwhile.
            return delivery.turnstile().alone(() -> {
                server.start();
                Tuning.started(server.getProperties());
                RaftServer.Division division = server.getDivision(group);
                LogCache.allowEviction(division.getRaftLog(), delivery.guard().closedUpTo());
                delivery.guard().start(settings.snapshot());
                return division;
            });
        } catch (Exception e) {
            delivery.stop();
            server.close();
            if (e instanceof InterruptedException) {
                Thread.currentThread().interrupt();
            }
            throw new IOException("The log in " + files.current() + " cannot be opened: " + rootOf(e), e);
        }
    }

    /** Ratis wraps what the system says in words of its own. */
    static Throwable rootOf(Throwable fault) {
        return fault.getCause() == null ? fault : rootOf(fault.getCause());
    }
}
