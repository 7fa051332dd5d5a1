package dev.rookery.benchmarks.peers;

import static java.nio.charset.StandardCharsets.US_ASCII;

import dev.rookery.Node;
import dev.rookery.benchmarks.load.CommandLoad;
import dev.rookery.benchmarks.load.ReplicaResources;
import dev.rookery.benchmarks.load.StoreClient;
import dev.rookery.benchmarks.load.StoreCluster;
import dev.rookery.benchmarks.load.StoreSubject;
import dev.rookery.internal.netty.LoopbackNodes;
import java.io.BufferedOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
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
import org.apache.ratis.thirdparty.com.google.protobuf.UnsafeByteOperations;
import org.apache.ratis.util.SizeInBytes;
import org.apache.ratis.util.TimeDuration;

/**
 * A map on Apache Ratis, with one entry for each write. Writes are proposed within the leader, which spares them the client's
 * network hop and is many times faster than {@code RaftClient}.
 */
public final class PlainRatis implements StoreSubject {
    /** Ends the key in an entry. An entry without a value is a read. */
    private static final char SEPARATOR = '=';

    @Override
    public String name() {
        return "ratis";
    }

    @Override
    public StoreCluster start(ReplicaResources site) throws IOException, InterruptedException {
        List<Node> nodes = LoopbackNodes.nodes(1, ReplicaResources.REPLICAS);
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
                    List<StoreClient> clients = List.of(new Proposer(member));
                    return () -> clients;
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
        public CompletableFuture<?> put(String key, byte[] value) {
            byte[] entry = Arrays.copyOf((key + SEPARATOR).getBytes(US_ASCII), key.length() + 1 + value.length);
            System.arraycopy(value, 0, entry, key.length() + 1, value.length);
            return propose(UnsafeByteOperations.unsafeWrap(entry));
        }

        @Override
        public CompletableFuture<byte[]> get(String key) {
            return propose(ByteString.copyFromUtf8(key + SEPARATOR)).thenApply(ByteString::toByteArray);
        }

        private CompletableFuture<ByteString> propose(ByteString entry) {
            try {
                // The server would hand the request to a pool's thread, and wait for that.
                return ((RaftClientAsynchronousProtocol) leader)
                        .submitClientRequestAsync(RaftClientRequest.newBuilder()
                                .setClientId(id)
                                .setServerId(leader.getId())
                                .setGroupId(leader.getMemberId().getGroupId())
                                .setCallId(++calls)
                                .setMessage(Message.valueOf(entry))
                                .setType(RaftClientRequest.writeRequestType())
                                .build())
                        .thenApply(Proposer::content);
            } catch (IOException e) {
                return CompletableFuture.failedFuture(e);
            }
        }

        private static ByteString content(RaftClientReply reply) {
            if (!reply.isSuccess()) {
                throw new CompletionException(reply.getException());
            }
            return reply.getMessage().getContent();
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
            ByteString key = write.substring(0, keyBytes);
            Message reply = Message.EMPTY;
            if (write.size() == keyBytes + 1) {
                reply = Message.valueOf(values.getOrDefault(key, ByteString.EMPTY));
            } else {
                values.put(key, write.substring(keyBytes + 1));
            }
            updateLastAppliedTermIndex(entry.getTerm(), entry.getIndex());
            return CompletableFuture.completedFuture(reply);
        }
    }
}
