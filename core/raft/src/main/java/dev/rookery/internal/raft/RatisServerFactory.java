package dev.rookery.internal.raft;

import dev.rookery.internal.consensus.EngineSettings;
import dev.rookery.internal.consensus.FreePorts;
import java.io.IOException;
import java.util.List;
import org.apache.ratis.protocol.RaftGroup;
import org.apache.ratis.protocol.RaftGroupId;
import org.apache.ratis.protocol.RaftPeer;
import org.apache.ratis.server.RaftServer;
import org.apache.ratis.server.storage.RaftStorage;
import org.apache.ratis.util.ExitUtils;

/** Starts a Ratis server on a directory, or says in plain words why it cannot. */
final class RatisServerFactory {
    private RatisServerFactory() {}

    static RaftServer.Division start(EngineSettings settings, RatisStateMachine stateMachine, ReadIndex readIndex)
            throws IOException {
        try {
            return startServer(settings, stateMachine, readIndex);
        } catch (IOException | RuntimeException e) {
            try {
                stateMachine.guard().close();
            } catch (IOException also) {
                e.addSuppressed(also);
            }
            throw e;
        }
    }

    private static RaftServer.Division startServer(
            EngineSettings settings, RatisStateMachine stateMachine, ReadIndex readIndex) throws IOException {
        // Or a port that is taken would end the JVM.
        ExitUtils.disableSystemExit();
        FreePorts.requireFree(settings.self().host(), settings.self().enginePort());
        LogFiles files = LogFiles.of(settings);
        RaftGroupId group = RaftGroupId.valueOf(files.group());
        RaftPeer self = RatisPeers.peer(settings.self());
        List<RaftPeer> founders =
                settings.founders().stream().map(RatisPeers::peer).toList();
        RaftServer server = RaftServer.newBuilder()
                .setServerId(self.getId())
                .setGroup(RaftGroup.valueOf(group, founders.contains(self) ? founders : List.of()))
                .setProperties(RatisProperties.of(settings))
                .setParameters(InterceptingRpcType.parameters(readIndex, stateMachine, settings.credentials()))
                .setStateMachine(stateMachine)
                .setOption(RaftStorage.StartupOption.RECOVER)
                .build();
        try {
            server.getServerRpc().addRaftPeers(founders);
            // No leader cuts the log back meanwhile.
            return stateMachine.serializer().alone(() -> {
                server.start();
                RatisProperties.started(server.getProperties());
                RaftServer.Division division = server.getDivision(group);
                RatisLogCache.allowEviction(
                        division.getRaftLog(), stateMachine.guard().closedUpTo());
                stateMachine.guard().start(settings.snapshot());
                return division;
            });
        } catch (Exception e) {
            stateMachine.stop();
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
