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
                stateMachine.integrityMonitor().close();
            } catch (IOException also) {
                e.addSuppressed(also);
            }
            throw e;
        }
    }

    private static RaftServer.Division startServer(
            EngineSettings settings, RatisStateMachine stateMachine, ReadIndex readIndex) throws IOException {
        // Otherwise Ratis would exit the JVM if the port is taken.
        ExitUtils.disableSystemExit();
        FreePorts.requireFree(settings.self().host(), settings.self().enginePort());
        LogFiles files = LogFiles.of(settings);
        RaftGroupId group = RaftGroupId.valueOf(files.group());
        RaftPeer self = RatisPeers.peer(settings.self());
        List<RaftPeer> initialMembers =
                settings.initialMembers().stream().map(RatisPeers::peer).toList();
        RaftServer server = RaftServer.newBuilder()
                .setServerId(self.getId())
                .setGroup(RaftGroup.valueOf(group, initialMembers.contains(self) ? initialMembers : List.of()))
                .setProperties(RatisProperties.of(settings))
                .setParameters(InterceptingRpcType.parameters(readIndex, stateMachine, settings.credentials()))
                .setStateMachine(stateMachine)
                .setOption(RaftStorage.StartupOption.RECOVER)
                .build();
        try {
            server.getServerRpc().addRaftPeers(initialMembers);
            // No leader may truncate the log during the start.
            return stateMachine.serializer().runExclusively(() -> {
                server.start();
                RatisProperties.started(server.getProperties());
                RaftServer.Division division = server.getDivision(group);
                RatisLogCache.allowEviction(
                        division.getRaftLog(), stateMachine.integrityMonitor().closedUpTo());
                stateMachine.integrityMonitor().start(settings.snapshot());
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

    /** The root cause, since Ratis wraps the operating system's error in its own exceptions. */
    static Throwable rootOf(Throwable fault) {
        return fault.getCause() == null ? fault : rootOf(fault.getCause());
    }
}
