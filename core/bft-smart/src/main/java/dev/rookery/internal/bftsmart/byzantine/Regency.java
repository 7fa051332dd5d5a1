package dev.rookery.internal.bftsmart.byzantine;

import dev.rookery.internal.engine.Agreement;
import java.util.Collection;
import java.util.Comparator;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Which regency a replica is in, and the reports on which its leader's proposals rest. The leader of regency r is replica
 * r mod n. A replica joins the wish of f + 1 for a later regency, and enters it when 2f + 1 have that wish.
 *
 * <p>Reports are signed, and followers take them from the leader. So all judge a proposal by the reports that the leader
 * has used, whatever a liar has told each of them.
 */
final class Regency {
    private static final int MAX_DOUBLINGS = 4;

    private final Group group;
    private final Map<Integer, Report> reports = new TreeMap<>();
    private final Map<Integer, Note> signed = new TreeMap<>();

    private int number;
    private int wish;
    private int idleTicks;
    private int fruitless;
    private boolean hasDecided;

    Regency(Group group) {
        this.group = group;
    }

    int number() {
        return number;
    }

    int wish() {
        return wish;
    }

    int leader() {
        return number % group.size;
    }

    /** Whether entries are being decided. */
    boolean works() {
        return hasDecided && idleTicks <= Agreement.TICKS_PER_TIMEOUT;
    }

    /** An idle leader shows that it can still have an entry decided. */
    boolean isEntryDue() {
        return !hasDecided || idleTicks >= Agreement.TICKS_PER_TIMEOUT * 2 / 5;
    }

    void decided() {
        hasDecided = true;
        idleTicks = 0;
        fruitless = 0;
    }

    /** Each regency that has decided nothing gives the next one more time, in case the group is merely slow. */
    void tick() {
        if (++idleTicks > Agreement.TICKS_PER_TIMEOUT << fruitless) {
            suspect();
        }
    }

    void suspect() {
        wish = Math.max(wish, number + 1);
    }

    /** Says whether it has entered another regency. */
    boolean update() {
        wish = Math.max(wish, highest(group.faults + 1, group.wishes()));
        int next = highest(group.quorum(), Stream.concat(Stream.of(wish), group.wishes()));
        if (next <= number) {
            return false;
        }
        number = next;
        fruitless = hasDecided ? 0 : Math.min(fruitless + 1, MAX_DOUBLINGS);
        hasDecided = false;
        idleTicks = 0;
        reports.clear();
        signed.clear();
        return true;
    }

    Collection<Report> reports() {
        return reports.values();
    }

    Collection<Note> signedReports() {
        return signed.values();
    }

    @Nullable
    Report reportOf(int replica) {
        return reports.get(replica);
    }

    void add(Report report, Note note) {
        reports.put(report.replica(), report);
        signed.put(report.replica(), note);
    }

    /** The highest wish that so many share or exceed. */
    private static int highest(int count, Stream<Integer> wishes) {
        return wishes.sorted(Comparator.reverseOrder())
                .skip(count - 1L)
                .findFirst()
                .orElse(0);
    }
}
