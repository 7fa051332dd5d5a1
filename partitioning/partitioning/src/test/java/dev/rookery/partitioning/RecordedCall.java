package dev.rookery.partitioning;

import dev.rookery.partitioning.Registers.Op;
import java.util.List;

/**
 * One call as its client saw it, between two ticks of a clock that all clients share.
 *
 * @param result null if it may have run, in which case it never ends
 */
record RecordedCall(Op op, long start, long end, List<Long> result) {
    static RecordedCall mayHaveRun(Op op, long start) {
        return new RecordedCall(op, start, Long.MAX_VALUE, null);
    }

    boolean isAnswered() {
        return result != null;
    }
}
