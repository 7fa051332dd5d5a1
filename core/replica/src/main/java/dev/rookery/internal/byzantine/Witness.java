package dev.rookery.internal.byzantine;

import static java.util.Objects.requireNonNull;

import dev.rookery.Node;
import dev.rookery.internal.net.Deferred;
import dev.rookery.internal.net.Notary;
import dev.rookery.internal.replica.Site;
import dev.rookery.internal.wire.Bytes;
import dev.rookery.internal.wire.Frame;
import dev.rookery.internal.wire.Limits;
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
final class Witness implements Line.User {
    private static final Logger LOG = LoggerFactory.getLogger(Witness.class);

    /** A signature costs about a millisecond, so facts gather. */
    private static final long SOON_MILLIS = 2;

    private static final long LATER_MILLIS = 100;
    private static final int MAX_REST_LOOKS = 8;

    /** Makes what is said to this replica's own partition count here too, under the name of the log as it knows it. */
    record Home(Supplier<Bytes> logId, Consumer<Bundle> pool) {}

    private final int partition;
    private final Notary notary;
    private final Supplier<Stream<Fact>> open;
    private final @Nullable Home home;
    private final Map<Integer, Line> lines = new TreeMap<>();
    private final Deferred soon;
    private final Deferred later;
    private final Deferred sayAll;

    private final Set<Fact> unsent = new LinkedHashSet<>();
    private Map<Bytes, Integer> looks = Map.of();
    private final Map<Line, String> refusals = new HashMap<>();

    /** @param open the facts that have had no effect yet, as far as this replica's log says */
    Witness(Site site, int partition, Notary notary, Frame purpose, Supplier<Stream<Fact>> open, @Nullable Home home) {
        this.partition = partition;
        this.notary = notary;
        this.open = open;
        this.home = home;
        this.soon = new Deferred(site.loop(), SOON_MILLIS, this::flush);
        this.later = new Deferred(site.loop(), LATER_MILLIS, this::flush);
        this.sayAll =
                new Deferred(site.loop(), 5 * SOON_MILLIS, () -> open.get().forEach(fact -> say(fact, true)));
        for (Node node : site.config().nodes(partition)) {
            if (!node.equals(site.self())) {
                lines.put(node.replica(), new Line(site.loop(), site.config(), node, purpose, this));
            }
        }
    }

    void say(Fact fact, boolean atOnce) {
        unsent.add(fact);
        (atOnce ? soon : later).request();
    }

    /** Says again what has been open for long: after two calls, four, eight, and from then on every eight. */
    void repeat() {
        Map<Bytes, Integer> before = looks;
        looks = new HashMap<>();
        open.get().forEach(fact -> {
            Bytes hash = fact.hash();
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
    public void welcomed(Line line) {
        // One that returns later, or a liar that keeps returning, waits for the next repeat.
        if (refusals.put(line, "") == null) {
            sayAll.request();
        }
    }

    @Override
    public void refused(Line line, String reason) {
        if (!reason.equals(refusals.put(line, reason))) {
            LOG.error("{} refuses {}: {}", line.node.name(), notary.self().name(), reason);
        }
    }

    private void flush() {
        List<Fact> facts = new ArrayList<>();
        long bytes = 0;
        for (Fact fact : unsent) {
            facts.add(fact);
            bytes += fact.content().length();
            if (facts.size() == Fact.MAX_VOUCHED || bytes >= Limits.FRAME_TARGET_BYTES) {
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
    private void vouch(List<Fact> facts) {
        Bytes voucher = Fact.voucher(facts);
        Map<Bytes, Bundle> byLog = new HashMap<>();
        Function<Bytes, Bundle> sign =
                logId -> new Bundle(List.of(), List.of(Signed.by(notary, partition, logId, voucher)), facts);
        for (Line line : lines.values()) {
            Bytes logId = home == null ? line.logId() : home.logId().get();
            if (logId != null) {
                line.send(byLog.computeIfAbsent(logId, sign).frame());
            }
        }
        if (home != null) {
            home.pool().accept(byLog.computeIfAbsent(home.logId().get(), sign));
        }
    }
}
