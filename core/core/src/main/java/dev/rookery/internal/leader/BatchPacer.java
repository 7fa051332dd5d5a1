package dev.rookery.internal.leader;

/**
 * Decides when a batch that is not full may follow others that are still in flight. Every entry costs each replica
 * processor time and an fsync, so that pays only while a commit mostly waits for the network.
 *
 * <p>As in TCP Vegas, the lowest recent latency of a commit stands for the network, and the rest of the usual latency
 * for queueing. Batches are spaced by a share of the first plus all of the second. So distant replicas get several
 * batches in each round trip, and near or overloaded replicas get one.
 */
final class BatchPacer {
    private static final int BATCHES_PER_ROUND_TRIP = 8;
    private static final long MIN_SPACING_MILLIS = 2;
    /** The least latency is that of the present period and the one before, so it follows a change of the network. */
    private static final long PERIOD_MILLIS = 10_000;

    private static final double WEIGHT_OF_SAMPLE = 0.125;
    private static final long UNKNOWN = Long.MAX_VALUE;

    private long leastMillis = UNKNOWN;
    private long leastInPeriodMillis = UNKNOWN;
    private long periodBeganMillis;
    private double usualMillis;
    private long lastProposalMillis;

    void proposed(long nowMillis) {
        lastProposalMillis = nowMillis;
    }

    void committed(long proposedMillis, long nowMillis) {
        long millis = nowMillis - proposedMillis;
        if (leastMillis == UNKNOWN || nowMillis - periodBeganMillis >= PERIOD_MILLIS) {
            usualMillis = leastMillis == UNKNOWN ? (double) millis : usualMillis;
            leastMillis = leastInPeriodMillis;
            leastInPeriodMillis = UNKNOWN;
            periodBeganMillis = nowMillis;
        }
        leastMillis = Math.min(leastMillis, millis);
        leastInPeriodMillis = Math.min(leastInPeriodMillis, millis);
        usualMillis += WEIGHT_OF_SAMPLE * ((double) millis - usualMillis);
    }

    /** The lowest recent latency of a commit, or 0 before the first commit. */
    long roundTripMillis() {
        return leastMillis == UNKNOWN ? 0 : leastMillis;
    }

    /** Whether a batch that is not full may join that many in flight, rather than wait for a commit. */
    boolean allowsAnother(int batchesInFlight) {
        return batchesInFlight < 2 * BATCHES_PER_ROUND_TRIP && roundTripMillis() >= 2 * MIN_SPACING_MILLIS;
    }

    /** How much longer such a batch waits. It is not positive if the batch may go now. */
    long waitMillis(long nowMillis) {
        return lastProposalMillis + spacingMillis() - nowMillis;
    }

    private long spacingMillis() {
        long roundTrip = roundTripMillis();
        return Math.max(MIN_SPACING_MILLIS, roundTrip / BATCHES_PER_ROUND_TRIP)
                + Math.max(0, (long) usualMillis - roundTrip);
    }
}
