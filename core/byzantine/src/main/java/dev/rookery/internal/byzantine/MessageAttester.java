package dev.rookery.internal.byzantine;

import static java.util.Objects.requireNonNull;

import dev.rookery.Node;
import dev.rookery.internal.bytes.ByteSlice;
import dev.rookery.internal.config.SizeLimits;
import dev.rookery.internal.environment.ReplicaContext;
import dev.rookery.internal.protocol.Frame;
import dev.rookery.internal.transport.CoalescingTask;
import dev.rookery.internal.transport.Signer;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.BiConsumer;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Signs the messages that this replica has produced itself, and sends them to every replica of one partition. */
final class MessageAttester implements ReplicaConnection.Owner {
    private static final Logger LOG = LoggerFactory.getLogger(MessageAttester.class);

    /** A signature costs about a millisecond, so messages are batched. */
    private static final long SOON_MILLIS = 2;

    private static final long LATER_MILLIS = 100;
    private static final int MAX_RESEND_INTERVAL = 8;

    /**
     * For attestations to this replica's own partition: the id of its log, and its request pool, which gets them too.
     */
    record OwnPartition(Supplier<ByteSlice> logId, Consumer<SignedBatch> pool) {}

    private final int partition;
    private final Signer signer;
    private final Supplier<Stream<AttestedMessage>> pending;
    private final @Nullable OwnPartition ownPartition;
    private final Map<Integer, ReplicaConnection> connections = new TreeMap<>();
    private final CoalescingTask soon;
    private final CoalescingTask later;
    private final CoalescingTask attestAll;

    private final Set<AttestedMessage> unsent = new LinkedHashSet<>();
    private Map<ByteSlice, Integer> ages = Map.of();
    private final Map<ReplicaConnection, String> refusals = new HashMap<>();

    /** @param pending the messages that have not taken effect yet, according to this replica's log */
    MessageAttester(
            ReplicaContext context,
            int partition,
            Signer signer,
            Frame purpose,
            Supplier<Stream<AttestedMessage>> pending,
            @Nullable OwnPartition ownPartition) {
        this.partition = partition;
        this.signer = signer;
        this.pending = pending;
        this.ownPartition = ownPartition;
        this.soon = new CoalescingTask(context.loop(), SOON_MILLIS, this::flush);
        this.later = new CoalescingTask(context.loop(), LATER_MILLIS, this::flush);
        this.attestAll = new CoalescingTask(
                context.loop(), 5 * SOON_MILLIS, () -> pending.get().forEach(message -> attest(message, true)));
        for (Node node : context.config().nodes(partition)) {
            if (!node.equals(context.self())) {
                connections.put(
                        node.replica(), new ReplicaConnection(context.loop(), context.config(), node, purpose, this));
            }
        }
    }

    void attest(AttestedMessage message, boolean atOnce) {
        unsent.add(message);
        (atOnce ? soon : later).request();
    }

    /** Resends each pending message on the second, fourth and eighth call, and then on every eighth. */
    void resendPending() {
        Map<ByteSlice, Integer> before = ages;
        ages = new HashMap<>();
        pending.get().forEach(message -> {
            ByteSlice hash = message.hash();
            int age = before.getOrDefault(hash, 0) + 1;
            ages.put(hash, age);
            if (age == 2 || age == 4 || age % MAX_RESEND_INTERVAL == 0) {
                attest(message, true);
            }
        });
    }

    /** Sends a frame that needs no attestation, on the same connection. */
    void send(int replica, Frame frame) {
        requireNonNull(connections.get(replica)).send(frame);
    }

    /** Reports each replica's number, with the reason why it is not connected, or an empty text if it is. */
    void reportLinks(BiConsumer<Integer, String> listener) {
        connections.forEach((replica, connection) ->
                listener.accept(replica, connection.logId() == null ? connection.cause() : ""));
    }

    @Override
    public void welcomed(ReplicaConnection connection) {
        // Only the first connection triggers a full resend. A replica that reconnects, which a faulty one may do all
        // the time, waits for the next periodic resend.
        if (refusals.put(connection, "") == null) {
            attestAll.request();
        }
    }

    @Override
    public void refused(ReplicaConnection connection, String reason) {
        if (!reason.equals(refusals.put(connection, reason))) {
            LOG.error("{} refuses {}: {}", connection.node.name(), signer.self().name(), reason);
        }
    }

    private void flush() {
        List<AttestedMessage> messages = new ArrayList<>();
        long bytes = 0;
        for (AttestedMessage message : unsent) {
            messages.add(message);
            bytes += message.content().length();
            if (messages.size() == AttestedMessage.MAX_PER_ATTESTATION || bytes >= SizeLimits.FRAME_TARGET_BYTES) {
                signAndSend(List.copyOf(messages));
                messages.clear();
                bytes = 0;
            }
        }
        unsent.clear();
        if (!messages.isEmpty()) {
            signAndSend(messages);
        }
    }

    /** Correct replicas report the same log id, so one signature serves them all. */
    private void signAndSend(List<AttestedMessage> messages) {
        ByteSlice attestation = AttestedMessage.attestationBody(messages);
        Map<ByteSlice, SignedBatch> byLog = new HashMap<>();
        Function<ByteSlice, SignedBatch> sign = logId ->
                new SignedBatch(List.of(), List.of(SignedMessage.by(signer, partition, logId, attestation)), messages);
        for (ReplicaConnection connection : connections.values()) {
            ByteSlice logId = ownPartition == null
                    ? connection.logId()
                    : ownPartition.logId().get();
            if (logId != null) {
                connection.send(byLog.computeIfAbsent(logId, sign).frame());
            }
        }
        if (ownPartition != null) {
            ownPartition
                    .pool()
                    .accept(byLog.computeIfAbsent(ownPartition.logId().get(), sign));
        }
    }
}
