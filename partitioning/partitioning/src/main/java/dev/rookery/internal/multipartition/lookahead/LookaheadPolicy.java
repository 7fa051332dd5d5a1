package dev.rookery.internal.multipartition.lookahead;

import dev.rookery.internal.bytes.ByteSlice;
import dev.rookery.internal.multipartition.execution.RemoteReads;
import dev.rookery.internal.multipartition.execution.StackGuard;
import java.util.BitSet;

/**
 * Decides how each of one command's remote reads is served: by a {@linkplain RemoteReads remote read} of its own, or by
 * a lookahead. Each run repeats the reads of the one before, so a read's position in the run identifies it. A decision
 * follows from the earlier reads and answers alone, and never from when they arrived. So every replica of every
 * partition that runs the handler makes the same one.
 */
public final class LookaheadPolicy {
    /** How a partition learns of the remote reads of its objects. */
    public enum Mode {
        /** There are no lookaheads. */
        OFF,
        /** The owner runs the handler too. It answers unasked, so its consecutive reads take one round trip. */
        EXCHANGE,
        /** Each read is a request. */
        BORROW
    }

    /** A command with no more round trips than these sees no guess. */
    private static final int PLAIN_ROUND_TRIPS = 2;

    private static final int MAX_ROUNDS = 16;
    private static final long MAX_BYTES = 32L << 20;

    final Mode mode;
    final KnownObjects known = new KnownObjects();

    /** The positions of the reads that are served by remote reads of their own. */
    private final BitSet plain = new BitSet(0);

    private int plainRoundTrips;
    private int lastOwner = -1;
    private int rounds;
    private long bytes;
    private int lastStart = -1;
    private int lastRows;
    private boolean usesStandIns = true;

    public LookaheadPolicy(Mode mode) {
        this.mode = mode;
    }

    /** How many lookaheads have ended. */
    int rounds() {
        return rounds;
    }

    boolean usesStandIns() {
        return usesStandIns;
    }

    boolean isPlain(int position) {
        return mode == Mode.OFF || plain.get(position);
    }

    /** Decides on a read that no earlier run has got past, and whose objects are not known. */
    boolean startsLookahead(int position, int owner) {
        boolean sharesRoundTrip = mode == Mode.EXCHANGE && owner == lastOwner;
        boolean isDue = rounds > 0 || (plainRoundTrips == PLAIN_ROUND_TRIPS && !sharesRoundTrip);
        // If a lookahead has not brought the read at which it began, the objects are too large or cannot be encoded.
        if (isDue && position != lastStart && rounds < MAX_ROUNDS && bytes < MAX_BYTES) {
            return true;
        }
        StackGuard.requireRoom();
        plain.set(position);
        plainRoundTrips += sharesRoundTrip ? 0 : 1;
        lastOwner = owner;
        return false;
    }

    /** Notes a lookahead, with how many objects its run has used. Returns how many more that is than the time before. */
    int ended(int start, int rows, boolean haveStandInsFailed) {
        int usedRows = rows - lastRows;
        rounds++;
        lastStart = start;
        lastRows = rows;
        usesStandIns = !haveStandInsFailed;
        return Math.max(0, usedRows);
    }

    /** Adds one owner's answer to the last lookahead. */
    void add(ByteSlice answer) {
        bytes += answer.length();
        known.addAll(answer);
    }
}
