package dev.rookery.internal.bftsmart.byzantine;

import java.util.Collection;
import java.util.Comparator;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The regency that a replica is in, and the STOPDATA reports that justify its leader's proposals. The leader of regency
 * r is replica r mod n. A replica asks for a later regency when f + 1 replicas do, and enters it when 2f + 1 do.
 *
 * <p>Reports are signed, and followers get them from the leader. So all replicas check a proposal against the reports
 * that the leader has used, whatever a faulty replica has told each of them.
 */
final class Regency {
    private static final int MAX_DOUBLINGS = 4;

    private final ByzantineEligibility group;
    private final Map<Integer, StopData> reports = new TreeMap<>();
    private final Map<Integer, ByzantineMessage> signed = new TreeMap<>();

    private int number;
    private int requested;
    private int idleTicks;
    private int timeoutDoublings;
    private boolean hasDecided;

    Regency(ByzantineEligibility group) {
        this.group = group;
    }

    int number() {
        return number;
    }

    int requested() {
        return requested;
    }

    int leader() {
        return number % group.size;
    }

    /** Whether entries are being decided. */
    boolean isDeciding() {
        return hasDecided && idleTicks <= ByzantineConsensus.TICKS_PER_TIMEOUT;
    }

    /** Whether an idle leader must propose an empty entry, to show that it can still get entries decided. */
    boolean isEntryDue() {
        return !hasDecided || idleTicks >= ByzantineConsensus.TICKS_PER_TIMEOUT * 2 / 5;
    }

    void decided() {
        hasDecided = true;
        idleTicks = 0;
        timeoutDoublings = 0;
    }

    /** The timeout doubles after each regency that has decided nothing, in case the group is merely slow. */
    void tick() {
        if (++idleTicks > ByzantineConsensus.TICKS_PER_TIMEOUT << timeoutDoublings) {
            suspect();
        }
    }

    void suspect() {
        requested = Math.max(requested, number + 1);
    }

    /** Returns whether this replica has entered a new regency. */
    boolean update() {
        requested = Math.max(requested, highest(group.faults + 1, group.requestedRegencies()));
        int next = highest(group.quorum(), Stream.concat(Stream.of(requested), group.requestedRegencies()));
        if (next <= number) {
            return false;
        }
        number = next;
        timeoutDoublings = hasDecided ? 0 : Math.min(timeoutDoublings + 1, MAX_DOUBLINGS);
        hasDecided = false;
        idleTicks = 0;
        reports.clear();
        signed.clear();
        return true;
    }

    Collection<StopData> reports() {
        return reports.values();
    }

    Collection<ByzantineMessage> signedReports() {
        return signed.values();
    }

    @Nullable
    StopData reportOf(int replica) {
        return reports.get(replica);
    }

    void add(StopData report, ByzantineMessage message) {
        reports.put(report.replica(), report);
        signed.put(report.replica(), message);
    }

    /** The highest regency that at least {@code count} of the requests reach. */
    private static int highest(int count, Stream<Integer> requests) {
        return requests.sorted(Comparator.reverseOrder())
                .skip(count - 1L)
                .findFirst()
                .orElse(0);
    }
}
