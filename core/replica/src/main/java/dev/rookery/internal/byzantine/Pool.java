package dev.rookery.internal.byzantine;

import static java.util.Objects.requireNonNull;

import dev.rookery.Node;
import dev.rookery.internal.engine.Agreement;
import dev.rookery.internal.replica.Crossing;
import dev.rookery.internal.replica.Ward;
import dev.rookery.internal.wire.Bytes;
import dev.rookery.internal.wire.Limits;
import dev.rookery.internal.wire.Peer;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.IdentityHashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * What waits for the log. Every replica has one, so that any can lead, and so that followers notice a leader that leaves
 * something out. What is dropped here is sent again by whoever waits for its effect.
 */
final class Pool {
    /** For each replica that sends, and for all clients together. */
    private static final long QUOTA_BYTES = 64 << 20;

    private static final int OVERHEAD_BYTES = 512;
    private static final int MAX_RECENT = 65_536;

    /**
     * Nothing stays longer: not a fact that lacks vouchers, nor an item whose turn does not come, nor one that the peers refuse, as
     * they do once its certificate has expired. A witness repeats itself sooner.
     */
    private static final int PATIENCE_TICKS = 12 * Agreement.TICKS_PER_TIMEOUT;

    /** How long a leader has left out what it could log: the oldest item since it became that, and any item in all. */
    record Neglect(int ticksAtHead, int ticksInAll) {}

    private static final class Waiting {
        final Map<Peer, Long> charges = new HashMap<>(4);
        final Map<Node, Signed> vouchers = new LinkedHashMap<>(4);

        @Nullable
        Signed request;

        @Nullable
        Fact fact;

        @Nullable
        Item item;

        int ageTicks;
        int ticksLeftOut;
        int ticksAtHead;
    }

    private final Ward ward;
    private final Crossing.@Nullable Testimony testimony;
    private final Examiner examiner;

    private final Map<Bytes, Waiting> unproven = new HashMap<>();

    /** Oldest first. */
    private final Map<Bytes, Waiting> proven = new LinkedHashMap<>();

    /** When each was logged. Copies that come within a timeout are late; after it, their sender has missed the answer. */
    private final Map<Bytes, Long> recent = new LinkedHashMap<>();

    private final Map<Peer, Long> used = new HashMap<>();
    private long ticks;

    Pool(Ward ward, Crossing.@Nullable Testimony testimony, Examiner examiner) {
        this.ward = ward;
        this.testimony = testimony;
        this.examiner = examiner;
    }

    boolean isEmpty() {
        return proven.isEmpty();
    }

    /** Keeps what is new and genuine. A {@link MalformedException} says that the sender has passed on a forgery. */
    void add(Peer sender, Bundle bundle) {
        Peer account = sender.role() == Peer.Role.REPLICA ? sender : Peer.UNKNOWN;
        for (Signed request : bundle.requests()) {
            Bytes key = Item.keyOf(request);
            if (isWanted(key, account)) {
                examiner.checkRequest(request);
                Waiting waiting = new Waiting();
                waiting.request = request;
                waiting.item = Item.of(request, ward);
                charge(waiting, account, request.size());
                proven.put(key, waiting);
            }
        }
        Map<Bytes, Map<Node, Signed>> vouchers = examiner.vouchersByFact(bundle);
        for (Fact fact : bundle.facts()) {
            Bytes key = fact.hash();
            vouchers.getOrDefault(key, Map.of()).forEach((witness, voucher) -> {
                if (witness.partition() == fact.from() && isWanted(key, account)) {
                    examiner.checkSeal(voucher);
                    add(key, fact, witness, voucher, account);
                }
            });
        }
    }

    /** The oldest items whose turn it is, as far as there is room. */
    Bundle select(long nowMillis) {
        List<Signed> requests = new ArrayList<>();
        Set<Signed> vouchers = Collections.newSetFromMap(new IdentityHashMap<>());
        List<Fact> facts = new ArrayList<>();
        Map<Object, Long> marks = marks(nowMillis);
        int room = ward.room();
        long bytes = 0;
        for (Waiting waiting : proven.values()) {
            if (bytes >= Limits.BATCH_TARGET_BYTES
                    || requests.size() + vouchers.size() + Limits.MAX_REPLICAS > Bundle.MAX_SIGNED) {
                break;
            }
            Item item = requireNonNull(waiting.item);
            if ((room <= 0 && item.commands() > 0) || !item.takeTurn(marks)) {
                continue;
            }
            room -= item.commands();
            if (waiting.request != null) {
                requests.add(waiting.request);
                bytes += waiting.request.size();
            } else if (waiting.fact != null) {
                facts.add(waiting.fact);
                bytes += waiting.fact.content().length() + 8;
                for (Signed voucher : waiting.vouchers.values()) {
                    bytes += vouchers.add(voucher) ? voucher.size() : 0;
                }
            }
        }
        return new Bundle(requests, List.copyOf(vouchers), facts);
    }

    void logged(Bytes key) {
        release(unproven.remove(key));
        release(proven.remove(key));
        recent.remove(key);
        recent.put(key, ticks);
        if (recent.size() > MAX_RECENT) {
            recent.remove(recent.keySet().iterator().next());
        }
    }

    /** Ages what waits. */
    Neglect tick(long nowMillis) {
        ticks++;
        recent.values().removeIf(at -> ticks - at > Agreement.TICKS_PER_TIMEOUT);
        unproven.values().removeIf(this::expires);
        proven.values().removeIf(this::expires);
        Map<Object, Long> marks = marks(nowMillis);
        int ticksAtHead = 0;
        int ticksInAll = 0;
        for (Waiting waiting : proven.values()) {
            Item item = requireNonNull(waiting.item);
            if ((ward.room() > 0 || item.commands() == 0) && item.takeTurn(marks)) {
                ticksAtHead = ticksAtHead == 0 ? ++waiting.ticksAtHead : ticksAtHead;
                ticksInAll = Math.max(ticksInAll, ++waiting.ticksLeftOut);
            }
        }
        return new Neglect(ticksAtHead, ticksInAll);
    }

    /** There is another leader, or none. */
    void forgive() {
        for (Waiting waiting : proven.values()) {
            waiting.ticksAtHead = 0;
            waiting.ticksLeftOut = 0;
        }
    }

    private void add(Bytes key, Fact fact, Node witness, Signed voucher, Peer account) {
        Waiting waiting = unproven.computeIfAbsent(key, unused -> new Waiting());
        if (waiting.vouchers.putIfAbsent(witness, voucher) == null) {
            charge(waiting, account, (long) fact.content().length() + voucher.size());
            waiting.fact = fact;
        }
        if (examiner.isProven(fact, waiting.vouchers.keySet())) {
            unproven.remove(key);
            waiting.item = Item.of(fact, ward, testimony);
            proven.put(key, waiting);
        }
    }

    private boolean isWanted(Bytes key, Peer account) {
        return !proven.containsKey(key) && !recent.containsKey(key) && used.getOrDefault(account, 0L) < QUOTA_BYTES;
    }

    private void charge(Waiting waiting, Peer account, long bytes) {
        waiting.charges.merge(account, bytes + OVERHEAD_BYTES, Long::sum);
        used.merge(account, bytes + OVERHEAD_BYTES, Long::sum);
    }

    private boolean expires(Waiting waiting) {
        if (++waiting.ageTicks <= PATIENCE_TICKS) {
            return false;
        }
        release(waiting);
        return true;
    }

    private void release(@Nullable Waiting waiting) {
        if (waiting != null) {
            waiting.charges.forEach((account, bytes) -> used.merge(account, -bytes, Long::sum));
        }
    }

    private static Map<Object, Long> marks(long nowMillis) {
        return new HashMap<>(Map.of(Item.FromTimer.NOW, nowMillis));
    }
}
