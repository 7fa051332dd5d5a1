package dev.rookery.internal.raft;

import dev.rookery.internal.consensus.Credentials;
import java.io.IOException;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Method;
import java.lang.reflect.Proxy;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletableFuture;
import org.apache.ratis.conf.Parameters;
import org.apache.ratis.grpc.GrpcFactory;
import org.apache.ratis.grpc.server.GrpcServices;
import org.apache.ratis.proto.RaftProtos.AppendEntriesReplyProto;
import org.apache.ratis.proto.RaftProtos.AppendEntriesRequestProto;
import org.apache.ratis.proto.RaftProtos.InstallSnapshotRequestProto;
import org.apache.ratis.proto.RaftProtos.RaftRpcReplyProto;
import org.apache.ratis.proto.RaftProtos.RaftRpcRequestProto;
import org.apache.ratis.proto.RaftProtos.ReadIndexReplyProto;
import org.apache.ratis.proto.RaftProtos.ReadIndexRequestProto;
import org.apache.ratis.proto.RaftProtos.RequestVoteRequestProto;
import org.apache.ratis.proto.RaftProtos.StartLeaderElectionReplyProto;
import org.apache.ratis.proto.RaftProtos.StartLeaderElectionRequestProto;
import org.apache.ratis.protocol.RaftClientRequest;
import org.apache.ratis.protocol.RaftPeerId;
import org.apache.ratis.rpc.RpcFactory;
import org.apache.ratis.rpc.RpcType;
import org.apache.ratis.server.RaftServer;
import org.apache.ratis.server.leader.FollowerInfo;
import org.apache.ratis.server.leader.LeaderState;
import org.apache.ratis.server.leader.LogAppender;
import org.apache.ratis.util.ProtoUtils;
import org.jspecify.annotations.Nullable;

/**
 * Ratis's gRPC transport, with interceptors on its requests and replies. Ratis instantiates it by its class name.
 *
 * <p>It rejects requests that are addressed to another member. Ratis would answer them, so a replica that was wiped
 * would vote in the name of the member that had its address before. It also rejects Ratis's clients, which could append
 * entries or delete the group.
 */
public final class InterceptingRpcType implements RpcType {
    private interface Interceptor {
        @Nullable
        Object call(@Nullable Object[] arguments, Callable<@Nullable Object> proceed) throws Exception;
    }

    private static final String CREDENTIALS = "rookery.credentials";
    private static final String READ_INDEX = "rookery.read-index";
    private static final String STATE_MACHINE = "rookery.delivery";

    static Parameters parameters(
            ReadIndex readIndex, RatisStateMachine stateMachine, @Nullable Credentials credentials) {
        Parameters parameters = new Parameters();
        if (credentials != null) {
            parameters.put(CREDENTIALS, credentials, Credentials.class);
        }
        parameters.put(READ_INDEX, readIndex, ReadIndex.class);
        parameters.put(STATE_MACHINE, stateMachine, RatisStateMachine.class);
        return parameters;
    }

    @Override
    public String name() {
        return InterceptingRpcType.class.getName();
    }

    @Override
    @SuppressWarnings("FutureReturnValueIgnored") // The proxy's caller receives the future.
    public RpcFactory newFactory(Parameters parameters) {
        Credentials tls = parameters.get(CREDENTIALS, Credentials.class);
        ReadIndex readIndex = parameters.getNonNull(READ_INDEX, ReadIndex.class);
        RatisStateMachine stateMachine = parameters.getNonNull(STATE_MACHINE, RatisStateMachine.class);
        AppendSerializer serializer = stateMachine.serializer();
        LogIntegrityMonitor integrityMonitor = stateMachine.integrityMonitor();
        return new GrpcFactory(parameters) {
            @Override
            public GrpcServices newRaftServerRpc(RaftServer server) {
                return EnginePort.services(tls, intercept(RaftServer.class, server, (arguments, proceed) -> {
                    Object request = arguments.length == 1 ? arguments[0] : null;
                    checkRecipient(server, request);
                    if (request instanceof ReadIndexRequestProto read) {
                        return answer(server, readIndex, read.getServerRequest());
                    } else if (request instanceof AppendEntriesRequestProto append) {
                        stateMachine.beforeAppend(server, append);
                        return serializer.append(
                                append,
                                () -> AppendEntriesGuard.pass(server, append)
                                        .thenApply(integrityMonitor::acknowledging));
                    } else if (request instanceof InstallSnapshotRequestProto notice) {
                        stateMachine.beforeSnapshotNotification();
                        return serializer.runExclusively(() -> {
                            checkTerm(server, notice);
                            return proceed.call();
                        });
                    } else if (request instanceof StartLeaderElectionRequestProto && !stateMachine.isFitToLead()) {
                        // The default reply declines.
                        return StartLeaderElectionReplyProto.getDefaultInstance();
                    } else if (request instanceof RequestVoteRequestProto vote) {
                        return serializer.runExclusively(() -> integrityMonitor.vote(server, vote));
                    } else if (request instanceof StartLeaderElectionRequestProto) {
                        return serializer.runExclusively(proceed);
                    }
                    return proceed.call();
                }));
            }

            @Override
            public LogAppender newLogAppender(RaftServer.Division server, LeaderState leader, FollowerInfo follower) {
                LeaderState watched = intercept(LeaderState.class, leader, (arguments, proceed) -> {
                    if (arguments.length == 2
                            && arguments[0] instanceof LogAppender appender
                            && arguments[1] instanceof AppendEntriesReplyProto reply) {
                        readIndex.replied(appender, reply);
                    }
                    return proceed.call();
                });
                LogAppender appender = new SafeLogAppender(
                        server,
                        watched,
                        follower,
                        stateMachine.compactionReadLock(),
                        new WithheldEntries(stateMachine::maySendCoveredEntry));
                readIndex.appenderMade(appender);
                return appender;
            }
        };
    }

    private static void checkRecipient(RaftServer server, @Nullable Object request) throws IOException {
        if (request instanceof RaftClientRequest) {
            throw new IOException("This port is for the replicas of a Rookery partition.");
        }
        RaftRpcRequestProto header = headerOf(request);
        if (header != null && !header.getReplyId().equals(server.getId().toByteString())) {
            throw new IOException("The request is addressed to another member; this is " + server.getId() + ".");
        }
    }

    /** Ratis adopts the configuration of any snapshot notification, even from a deposed leader. */
    private static void checkTerm(RaftServer server, InstallSnapshotRequestProto notice) throws IOException {
        RaftServer.Division division = server.getDivision(
                ProtoUtils.toRaftGroupId(notice.getServerRequest().getRaftGroupId()));
        if (notice.getLeaderTerm() < division.getInfo().getCurrentTerm()) {
            throw new IOException("The term " + notice.getLeaderTerm() + " is over.");
        }
    }

    private static @Nullable RaftRpcRequestProto headerOf(@Nullable Object request) {
        if (request instanceof AppendEntriesRequestProto append) {
            return append.getServerRequest();
        } else if (request instanceof RequestVoteRequestProto vote) {
            return vote.getServerRequest();
        } else if (request instanceof InstallSnapshotRequestProto notice) {
            return notice.getServerRequest();
        } else if (request instanceof StartLeaderElectionRequestProto election) {
            return election.getServerRequest();
        }
        return request instanceof ReadIndexRequestProto read ? read.getServerRequest() : null;
    }

    private static CompletableFuture<ReadIndexReplyProto> answer(
            RaftServer server, ReadIndex readIndex, RaftRpcRequestProto request) throws IOException {
        return readIndex
                .confirm(
                        server.getDivision(ProtoUtils.toRaftGroupId(request.getRaftGroupId())),
                        RaftPeerId.valueOf(request.getRequestorId()))
                .handle((index, failure) -> ReadIndexReplyProto.newBuilder()
                        .setServerReply(RaftRpcReplyProto.newBuilder().setSuccess(failure == null))
                        .setReadIndex(failure == null ? index : 0)
                        .build());
    }

    /** A proxy whose method of that name has a fixed result. */
    static <T> T overriding(Class<T> type, T target, String name, Object result) {
        return type.cast(Proxy.newProxyInstance(
                type.getClassLoader(),
                new Class<?>[] {type},
                (proxy, method, arguments) ->
                        method.getName().equals(name) ? result : invoke(target, method, arguments)));
    }

    private static <T> T intercept(Class<T> type, T target, Interceptor interceptor) {
        return type.cast(Proxy.newProxyInstance(
                type.getClassLoader(),
                new Class<?>[] {type},
                (proxy, method, arguments) -> interceptor.call(
                        arguments == null ? new Object[0] : arguments, () -> invoke(target, method, arguments))));
    }

    private static @Nullable Object invoke(Object target, Method method, Object @Nullable [] arguments)
            throws Exception {
        try {
            return method.invoke(target, arguments);
        } catch (InvocationTargetException e) {
            if (e.getCause() instanceof Error error) {
                throw error;
            }
            throw e.getCause() instanceof Exception thrown ? thrown : e;
        }
    }
}
