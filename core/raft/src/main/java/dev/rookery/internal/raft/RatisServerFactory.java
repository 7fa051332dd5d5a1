package dev.rookery.internal.raft;

import dev.rookery.internal.consensus.EngineListener;
import dev.rookery.internal.consensus.EngineSettings;
import dev.rookery.internal.consensus.FreePorts;
import java.io.IOException;
import java.net.BindException;
import java.util.List;
import java.util.function.Consumer;
import org.apache.ratis.protocol.RaftGroup;
import org.apache.ratis.protocol.RaftGroupId;
import org.apache.ratis.protocol.RaftPeer;
import org.apache.ratis.server.RaftServer;
import org.apache.ratis.server.storage.RaftStorage;

/** Starts a Ratis server on a directory, or says in plain words why it cannot. */
final class RatisServerFactory {
    /** Closing the division's server closes the transport too. */
    record Started(RaftServer.Division division, RaftTransport transport, CommitFastPath commits) {}

    private RatisServerFactory() {}

    static Started start(
            EngineSettings settings,
            EngineListener host,
            RatisStateMachine stateMachine,
            ReadIndex readIndex,
            Consumer<Throwable> onFailure)
            throws IOException {
        RaftTransport transport = null;
        try {
            FreePorts.requireFree(settings.self().host(), settings.self().enginePort());
            transport = new RaftTransport(settings, host, onFailure);
            Started started = startServer(settings, stateMachine, readIndex, transport);
            listen(settings, started, stateMachine, readIndex, onFailure);
            return started;
        } catch (IOException | RuntimeException e) {
            if (transport != null) {
                transport.close();
            }
            try {
                stateMachine.integrityMonitor().close();
            } catch (IOException also) {
                e.addSuppressed(also);
            }
            throw e;
        }
    }

    private static void listen(
            EngineSettings settings,
            Started started,
            RatisStateMachine stateMachine,
            ReadIndex readIndex,
            Consumer<Throwable> onFailure)
            throws IOException {
        RaftServer.Division division = started.division();
        RaftTransport transport = started.transport();
        AppendSerializer serializer = new AppendSerializer(
                transport.loop()::executeNowOrLater,
                transport::runBlocking,
                settings.leaderTimeout(),
                2 * RatisProperties.maxProposedBytes(settings));
        AppendEntriesGuard guard = new AppendEntriesGuard(
                division,
                stateMachine,
                cause -> onFailure.accept(new IOException(
                        "Its log takes no more entries (" + cause.getMessage() + "); start it again.", cause)));
        try {
            transport.listen(division, new RaftRequestHandler(division, stateMachine, readIndex, serializer, guard));
        } catch (BindException e) {
            stateMachine.stop();
            division.getRaftServer().close();
            throw new BindException(
                    settings.self().host() + ":" + settings.self().enginePort() + ": " + e.getMessage());
        }
    }

    private static Started startServer(
            EngineSettings settings, RatisStateMachine stateMachine, ReadIndex readIndex, RaftTransport transport)
            throws IOException {
        LogFiles files = LogFiles.of(settings);
        RaftGroupId group = RaftGroupId.valueOf(files.group());
        RaftPeer self = RatisPeers.peer(settings.self());
        List<RaftPeer> initialMembers =
                settings.initialMembers().stream().map(RatisPeers::peer).toList();
        transport.addRaftPeers(initialMembers);
        CommitFastPath commits = new CommitFastPath(transport.loop(), stateMachine);
        RaftRpcType.Appenders appenders = (division, leader, follower) -> {
            PipelinedAppender appender = new PipelinedAppender(
                    division,
                    leader,
                    follower,
                    transport,
                    commits,
                    readIndex,
                    new AppendRequests(division, leader, follower, stateMachine::maySendCoveredEntry),
                    RatisProperties.maxProposedBytes(settings));
            readIndex.appenderMade(appender);
            return appender;
        };
        RaftServer server = RaftServer.newBuilder()
                .setServerId(self.getId())
                .setGroup(RaftGroup.valueOf(group, initialMembers.contains(self) ? initialMembers : List.of()))
                .setProperties(RatisProperties.of(settings))
                .setParameters(RaftRpcType.parameters(transport, appenders))
                .setStateMachine(stateMachine)
                .setOption(RaftStorage.StartupOption.RECOVER)
                .build();
        try {
            server.start();
            RatisProperties.started(server.getProperties());
            RaftServer.Division division = server.getDivision(group);
            RatisInternals.allowEviction(
                    division.getRaftLog(), stateMachine.integrityMonitor().closedUpTo());
            stateMachine.integrityMonitor().start(settings.snapshot());
            SegmentWriter.install(
                    division,
                    files.current(),
                    RatisProperties.segmentBytes(settings),
                    stateMachine.integrityMonitor()::failed);
            commits.attach(division);
            return new Started(division, transport, commits);
        } catch (IOException | RuntimeException e) {
            stateMachine.stop();
            server.close();
            throw new IOException("The log in " + files.current() + " cannot be opened: " + rootOf(e), e);
        }
    }

    /** The root cause, since Ratis wraps the operating system's error in its own exceptions. */
    static Throwable rootOf(Throwable fault) {
        return fault.getCause() == null ? fault : rootOf(fault.getCause());
    }
}
