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
final class MessageAttester implements ReplicaConnection.User {
    private static final Logger LOG = LoggerFactory.getLogger(MessageAttester.class);

    /** A signature costs about a millisecond, so messages are batched. */
    private static final long SOON_MILLIS = 2;

    private static final long LATER_MILLIS = 100;
    private static final int MAX_REST_LOOKS = 8;

    /**
     * For attestations to this replica's own partition: the id of its log, and its request pool, which gets them too.
     */
    record Home(Supplier<ByteSlice> logId, Consumer<SignedBatch> pool) {}

    private final int partition;
    private final Signer signer;
    private final Supplier<Stream<AttestedMessage>> open;
    private final @Nullable Home home;
    private final Map<Integer, ReplicaConnection> lines = new TreeMap<>();
    private final CoalescingTask soon;
    private final CoalescingTask later;
    private final CoalescingTask sayAll;

    private final Set<AttestedMessage> unsent = new LinkedHashSet<>();
    private Map<ByteSlice, Integer> looks = Map.of();
    private final Map<ReplicaConnection, String> refusals = new HashMap<>();

    /** @param open the messages that have not taken effect yet, according to this replica's log */
    MessageAttester(
            ReplicaContext context,
            int partition,
            Signer signer,
            Frame purpose,
            Supplier<Stream<AttestedMessage>> open,
            @Nullable Home home) {
        this.partition = partition;
        this.signer = signer;
        this.open = open;
        this.home = home;
        this.soon = new CoalescingTask(context.loop(), SOON_MILLIS, this::flush);
        this.later = new CoalescingTask(context.loop(), LATER_MILLIS, this::flush);
        this.sayAll = new CoalescingTask(
                context.loop(), 5 * SOON_MILLIS, () -> open.get().forEach(fact -> say(fact, true)));
        for (Node node : context.config().nodes(partition)) {
            if (!node.equals(context.self())) {
                lines.put(node.replica(), new ReplicaConnection(context.loop(), context.config(), node, purpose, this));
            }
        }
    }

    void say(AttestedMessage fact, boolean atOnce) {
        unsent.add(fact);
        (atOnce ? soon : later).request();
    }

    /** Resends each pending message on the second, fourth and eighth call, and then on every eighth. */
    void repeat() {
        Map<ByteSlice, Integer> before = looks;
        looks = new HashMap<>();
        open.get().forEach(fact -> {
            ByteSlice hash = fact.hash();
            int look = before.getOrDefault(hash, 0) + 1;
            looks.put(hash, look);
            if (look == 2 || look == 4 || look % MAX_REST_LOOKS == 0) {
                say(fact, true);
            }
        });
    }

    /** Sends a frame that needs no attestation, on the same connection. */
    void send(int replica, Frame frame) {
        requireNonNull(lines.get(replica)).send(frame);
    }

    /** Reports each replica's number, with the reason why it is not connected, or an empty text if it is. */
    void reportLinks(BiConsumer<Integer, String> listener) {
        lines.forEach((replica, line) -> listener.accept(replica, line.logId() == null ? line.cause() : ""));
    }

    @Override
    public void welcomed(ReplicaConnection line) {
        // Only the first connection triggers a full resend. A replica that reconnects, which a faulty one may do all
        // the time, waits for the next periodic resend.
        if (refusals.put(line, "") == null) {
            sayAll.request();
        }
    }

    @Override
    public void refused(ReplicaConnection line, String reason) {
        if (!reason.equals(refusals.put(line, reason))) {
            LOG.error("{} refuses {}: {}", line.node.name(), signer.self().name(), reason);
        }
    }

    private void flush() {
        List<AttestedMessage> facts = new ArrayList<>();
        long bytes = 0;
        for (AttestedMessage fact : unsent) {
            facts.add(fact);
            bytes += fact.content().length();
            if (facts.size() == AttestedMessage.MAX_VOUCHED || bytes >= SizeLimits.FRAME_TARGET_BYTES) {
                vouch(List.copyOf(facts));
                facts.clear();
                bytes = 0;
            }
        }
        unsent.clear();
        if (!facts.isEmpty()) {
            vouch(facts);
        }
    }

    /** Correct replicas report the same log id, so one signature serves them all. */
    private void vouch(List<AttestedMessage> facts) {
        ByteSlice voucher = AttestedMessage.voucher(facts);
        Map<ByteSlice, SignedBatch> byLog = new HashMap<>();
        Function<ByteSlice, SignedBatch> sign = logId ->
                new SignedBatch(List.of(), List.of(SignedMessage.by(signer, partition, logId, voucher)), facts);
        for (ReplicaConnection line : lines.values()) {
            ByteSlice logId = home == null ? line.logId() : home.logId().get();
            if (logId != null) {
                line.send(byLog.computeIfAbsent(logId, sign).frame());
            }
        }
        if (home != null) {
            home.pool().accept(byLog.computeIfAbsent(home.logId().get(), sign));
        }
    }
}
