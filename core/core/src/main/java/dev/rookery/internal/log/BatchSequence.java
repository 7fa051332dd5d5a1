package dev.rookery.internal.log;

import dev.rookery.internal.bytes.Decoder;
import dev.rookery.internal.bytes.Encoder;

/**
 * Decides which of the log's batches count. The engine may lose, repeat and reorder them, and a session takes a command
 * with a lower number than its highest for a retry. So a batch counts only directly after its predecessor, and the
 * batches that count are a prefix of what each leader has proposed. The state is a function of the log.
 */
public final class BatchSequence {
    /** How many batches a leader may propose beyond the last one that has counted. */
    public static final int WINDOW_BATCHES = 32;

    private long epoch;
    private long lastId;

    /** The epoch of the last batch that has counted. A leader's first batch counts only if it has a higher one. */
    public long epoch() {
        return epoch;
    }

    /** Returns whether the batch counts, and if so expects its successor. */
    public boolean accept(Batch.Header batch) {
        if (batch.version() == 1) {
            // The first release had one batch in flight, and applied every entry.
            return true;
        }
        boolean isNext = batch.epoch() == epoch && batch.id() == lastId + 1;
        if (batch.isFirst() ? batch.epoch() <= epoch : !isNext) {
            return false;
        }
        epoch = batch.epoch();
        lastId = batch.id();
        return true;
    }

    public void save(Encoder out) {
        out.number(epoch).number(lastId);
    }

    public void load(Decoder in) {
        epoch = in.number();
        lastId = in.number();
    }
}
