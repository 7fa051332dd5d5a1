package dev.rookery.internal.log;

/**
 * Estimates which batches the {@link BatchSequence} has accepted, from a log whose start may be gone. A leader's first
 * batch looks the same whether it counted or not, so later batches can prove the estimate wrong. While the expected
 * batch is unknown, all later batches of the highest epoch are taken to count.
 */
public final class TruncatedBatchSequence {
    /** After any batch, whether it counted or not, the log's epoch is at least that batch's. */
    private long highestEpoch;

    /** Whether the two ids are known. They are those of the highest epoch's batches that have counted. */
    private boolean knowsIds;

    private long firstId;
    private long lastId;

    /** Takes the remaining batches in the log's order, and returns whether each has probably counted. */
    public boolean accept(Batch.Header batch) {
        if (batch.version() == 1) {
            return true;
        } else if (batch.epoch() > highestEpoch) {
            highestEpoch = batch.epoch();
            knowsIds = batch.isFirst();
            firstId = batch.id();
            lastId = batch.id();
            return true;
        } else if (batch.epoch() < highestEpoch || batch.isFirst()) {
            return false;
        }
        // A leader sends further batches only once its first has counted, and stays within its window. So an id out of
        // that range shows that the first batch was a rival's or a late copy. The ids may wrap around.
        knowsIds &= Long.compareUnsigned(batch.id() - firstId, lastId - firstId + BatchSequence.WINDOW_BATCHES) <= 0;
        if (knowsIds && batch.id() != lastId + 1) {
            return false;
        }
        lastId = batch.id();
        return true;
    }
}
