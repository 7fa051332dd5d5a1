package dev.rookery.benchmarks.peers;

import dev.rookery.Node;
import dev.rookery.benchmarks.load.CommandLoad;
import dev.rookery.benchmarks.load.StoreClient;
import dev.rookery.benchmarks.load.StoreSubject;
import dev.rookery.internal.netty.LoopbackNodes;
import java.io.BufferedOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.TimeUnit;
import org.apache.ratis.RaftConfigKeys;
import org.apache.ratis.conf.RaftProperties;
import org.apache.ratis.netty.NettyConfigKeys;
import org.apache.ratis.proto.RaftProtos.LogEntryProto;
import org.apache.ratis.protocol.ClientId;
import org.apache.ratis.protocol.Message;
import org.apache.ratis.protocol.RaftClientAsynchronousProtocol;
import org.apache.ratis.protocol.RaftClientReply;
import org.apache.ratis.protocol.RaftClientRequest;
import org.apache.ratis.protocol.RaftGroup;
import org.apache.ratis.protocol.RaftGroupId;
import org.apache.ratis.protocol.RaftPeer;
import org.apache.ratis.protocol.RaftPeerId;
import org.apache.ratis.rpc.SupportedRpcType;
import org.apache.ratis.server.RaftServer;
import org.apache.ratis.server.RaftServerConfigKeys;
import org.apache.ratis.server.storage.RaftStorage;
import org.apache.ratis.statemachine.TransactionContext;
import org.apache.ratis.statemachine.impl.BaseStateMachine;
import org.apache.ratis.thirdparty.com.google.protobuf.ByteString;
import org.apache.ratis.util.SizeInBytes;
import org.apache.ratis.util.TimeDuration;
import org.jspecify.annotations.Nullable;

/**
 * A map on Apache Ratis, with one entry for each write. Writes are proposed within the leader, which spares them the client's
 * network hop and is many times faster than {@code RaftClient}.
 */
public final class PlainRatis implements StoreSubject {
    /** Ends the key in an entry. */
    private static final char SEPARATOR = '=';

    @Override
    public String name() {
        return "ratis";
    }

    @Override
    public List<StoreClient> start(int replicas) throws IOException, InterruptedException {
        List<Node> nodes = LoopbackNodes.nodes(1, replicas);
        RaftGroup group = RaftGroup.valueOf(
                RaftGroupId.randomId(),
                nodes.stream()
                        .map(node -> RaftPeer.newBuilder()
                                .setId(node.name())
                                .setAddress(node.host() + ":" + node.port())
                                .build())
                        .toList());
        List<RaftServer.Division> members = new ArrayList<>();
        for (Node node : nodes) {
            RaftServer server = RaftServer.newBuilder()
                    .setServerId(RaftPeerId.valueOf(node.name()))
                    .setGroup(group)
                    .setProperties(settings(node))
                    .setStateMachine(new Values())
                    .setOption(RaftStorage.StartupOption.FORMAT)
                    .build();
            server.start();
            members.add(server.getDivision(group.getGroupId()));
        }
        while (true) {
            for (RaftServer.Division member : members) {
                if (member.getInfo().isLeaderReady()) {
                    return List.of(new Proposer(member));
                }
            }
            Thread.sleep(10);
        }
    }

    /** Ratis fsyncs its log before it counts an entry, which is its default. */
    private static RaftProperties settings(Node node) throws IOException {
        RaftProperties settings = new RaftProperties();
        RaftConfigKeys.Rpc.setType(settings, SupportedRpcType.NETTY);
        NettyConfigKeys.Server.setHost(settings, node.host());
        NettyConfigKeys.Server.setPort(settings, node.port());
        RaftServerConfigKeys.setStorageDir(
                settings, List.of(Files.createTempDirectory("ratis-").toFile()));
        RaftServerConfigKeys.Rpc.setTimeoutMin(settings, TimeDuration.valueOf(10, TimeUnit.SECONDS));
        RaftServerConfigKeys.Rpc.setTimeoutMax(settings, TimeDuration.valueOf(20, TimeUnit.SECONDS));
        RaftServerConfigKeys.Rpc.setFirstElectionTimeoutMin(settings, TimeDuration.valueOf(150, TimeUnit.MILLISECONDS));
        RaftServerConfigKeys.Rpc.setFirstElectionTimeoutMax(settings, TimeDuration.valueOf(300, TimeUnit.MILLISECONDS));
        RaftServerConfigKeys.Log.setLogMetadataEnabled(settings, false);
        // By default one fsync covers at most 128 entries.
        RaftServerConfigKeys.Log.setForceSyncNum(settings, 4096);
        // Otherwise the cached entries and the log's index fill the heap within a minute, and the collector takes over.
        RaftServerConfigKeys.Log.setSegmentSizeMax(settings, SizeInBytes.valueOf("8MB"));
        RaftServerConfigKeys.Log.setSegmentCacheNumMax(settings, 1);
        RaftServerConfigKeys.Snapshot.setAutoTriggerEnabled(settings, true);
        RaftServerConfigKeys.Snapshot.setAutoTriggerThreshold(settings, 100_000);
        RaftServerConfigKeys.Log.Appender.setWaitTimeMin(settings, TimeDuration.ZERO);
        RaftServerConfigKeys.Log.setQueueElementLimit(settings, 2 * CommandLoad.MAX_OUTSTANDING);
        RaftServerConfigKeys.Write.setElementLimit(settings, 2 * CommandLoad.MAX_OUTSTANDING);
        RaftServerConfigKeys.RetryCache.setExpiryTime(settings, TimeDuration.ONE_SECOND);
        return settings;
    }

    private static final class Proposer implements StoreClient {
        private final RaftServer.Division leader;
        private final ClientId id = ClientId.randomId();
        private long calls;

        Proposer(RaftServer.Division leader) {
            this.leader = leader;
        }

        @Override
        public CompletableFuture<@Nullable String> put(String key, String value) {
            try {
                // The server would hand the request to a pool's thread, and wait for that.
                return ((RaftClientAsynchronousProtocol) leader)
                        .submitClientRequestAsync(RaftClientRequest.newBuilder()
                                .setClientId(id)
                                .setServerId(leader.getId())
                                .setGroupId(leader.getMemberId().getGroupId())
                                .setCallId(++calls)
                                .setMessage(Message.valueOf(ByteString.copyFromUtf8(key + SEPARATOR + value)))
                                .setType(RaftClientRequest.writeRequestType())
                                .build())
                        .<@Nullable String>thenApply(Proposer::valueBefore);
            } catch (IOException e) {
                return CompletableFuture.failedFuture(e);
            }
        }

        private static @Nullable String valueBefore(RaftClientReply reply) {
            if (!reply.isSuccess()) {
                throw new CompletionException(reply.getException());
            }
            ByteString before = reply.getMessage().getContent();
            return before.isEmpty() ? null : before.toStringUtf8();
        }
    }

    private static final class Values extends BaseStateMachine {
        private final Map<ByteString, ByteString> values = new HashMap<>();
        private final Path snapshot = Files.createTempFile("ratis-", ".snapshot");

        Values() throws IOException {}

        @Override
        public long takeSnapshot() throws IOException {
            try (OutputStream out = new BufferedOutputStream(Files.newOutputStream(snapshot))) {
                for (Map.Entry<ByteString, ByteString> entry : values.entrySet()) {
                    entry.getKey().writeTo(out);
                    out.write(SEPARATOR);
                    entry.getValue().writeTo(out);
                    out.write('\n');
                }
            }
            return getLastAppliedTermIndex().getIndex();
        }

        @Override
        public CompletableFuture<Message> applyTransaction(TransactionContext transaction) {
            LogEntryProto entry = transaction.getLogEntry();
            ByteString write = entry.getStateMachineLogEntry().getLogData();
            int keyBytes = 0;
            while (write.byteAt(keyBytes) != SEPARATOR) {
                keyBytes++;
            }
            ByteString before = values.put(write.substring(0, keyBytes), write.substring(keyBytes + 1));
            updateLastAppliedTermIndex(entry.getTerm(), entry.getIndex());
            return CompletableFuture.completedFuture(before == null ? Message.EMPTY : Message.valueOf(before));
        }
    }
}
