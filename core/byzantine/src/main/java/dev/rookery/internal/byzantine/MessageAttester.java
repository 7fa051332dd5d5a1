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

/** Tells every replica of one partition the facts that this replica has come to itself, and signs for them. */
final class MessageAttester implements ReplicaConnection.User {
    private static final Logger LOG = LoggerFactory.getLogger(MessageAttester.class);

    /** A signature costs about a millisecond, so facts gather. */
    private static final long SOON_MILLIS = 2;

    private static final long LATER_MILLIS = 100;
    private static final int MAX_REST_LOOKS = 8;

    /** Makes what is said to this replica's own partition count here too, under the name of the log as it knows it. */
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

    /** @param open the facts that have had no effect yet, as far as this replica's log says */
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

    /** Says again what has been open for long: after two calls, four, eight, and from then on every eight. */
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

    /** On the same line, for what needs no voucher. */
    void send(int replica, Frame frame) {
        requireNonNull(lines.get(replica)).send(frame);
    }

    /** Gives each replica's number, and why it has no line, or the empty text. */
    void reportLinks(BiConsumer<Integer, String> listener) {
        lines.forEach((replica, line) -> listener.accept(replica, line.logId() == null ? line.cause() : ""));
    }

    @Override
    public void welcomed(ReplicaConnection line) {
        // One that returns later, or a liar that keeps returning, waits for the next repeat.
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

    /** Honest replicas name the same log, so one signature does for them all. */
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
