package dev.rookery.partitioning;

import static dev.rookery.partitioning.RecordedCall.mayHaveRun;
import static org.assertj.core.api.Assertions.assertThat;

import dev.rookery.partitioning.Registers.Op;
import dev.rookery.partitioning.Registers.Raise;
import dev.rookery.partitioning.Registers.Read;
import dev.rookery.partitioning.Registers.Swap;
import java.util.List;
import java.util.Optional;
import java.util.stream.LongStream;
import org.junit.jupiter.api.Test;

/** The check itself, on histories that are short enough to judge by eye. */
class LinearizabilityTest {
    @Test
    void overlappingCallsMayTakeEffectInEitherOrder() {
        assertThat(violation(call(0, 5, swap(7, "a"), 0), call(1, 2, read("a"), 0), call(3, 4, read("a"), 7)))
                .isEmpty();
        assertThat(violation(call(0, 3, swap(7, "a"), 8), call(1, 2, swap(8, "a"), 0)))
                .isEmpty();
    }

    @Test
    void aStaleReadIsRejected() {
        RecordedCall stale = call(2, 3, read("a"), 0);
        assertThat(violation(call(0, 1, swap(7, "a"), 0), stale)).contains(stale);
    }

    @Test
    void aReadThatGoesBackWhileTheWriteIsStillOpenIsRejected() {
        RecordedCall stale = call(3, 4, read("b"), 0);
        assertThat(violation(call(0, 5, swap(7, "a", "b"), 0, 0), call(1, 2, read("a"), 7), stale))
                .contains(stale);
    }

    @Test
    void aReadOfTheFutureIsRejected() {
        RecordedCall early = call(0, 1, read("a"), 7);
        assertThat(violation(early, call(2, 3, swap(7, "a"), 0))).contains(early);
        assertThat(violation(early, mayHaveRun(swap(7, "a"), 2))).contains(early);
    }

    @Test
    void aLostWriteIsRejected() {
        assertThat(violation(call(0, 2, raise("a"), 0), call(1, 3, raise("a"), 0)))
                .isPresent();
    }

    @Test
    void aTornReadIsRejected() {
        RecordedCall torn = call(1, 2, read("a", "b"), 7, 0);
        assertThat(violation(call(0, 3, swap(7, "a", "b"), 0, 0), torn)).contains(torn);
    }

    @Test
    void readersThatSeeTwoWritesInOppositeOrdersAreRejected() {
        assertThat(violation(
                        call(0, 7, swap(1, "a"), 0),
                        call(1, 6, swap(2, "b"), 0),
                        call(2, 5, read("a", "b"), 1, 0),
                        call(3, 4, read("a", "b"), 0, 2)))
                .isPresent();
    }

    @Test
    void aCallThatMayHaveRunTakesEffectLateOrNever() {
        RecordedCall unknown = mayHaveRun(raise("a"), 0);
        assertThat(violation(unknown, call(1, 2, read("a"), 0))).isEmpty();
        assertThat(violation(unknown, call(1, 2, read("a"), 0), call(3, 4, read("a"), 1)))
                .isEmpty();
    }

    @Test
    void aCallThatMayHaveRunTakesEffectWholeOnceAndForGood() {
        RecordedCall unknown = mayHaveRun(raise("a", "b"), 0);
        assertThat(violation(unknown, call(1, 2, read("a", "b"), 1, 0))).isPresent();
        assertThat(violation(unknown, call(1, 2, read("a"), 2))).isPresent();
        assertThat(violation(unknown, call(1, 2, read("a"), 1), call(3, 4, read("a"), 0)))
                .isPresent();
    }

    private static Optional<RecordedCall> violation(RecordedCall... history) {
        return Linearizability.violation(List.of(history));
    }

    private static RecordedCall call(long start, long end, Op op, long... result) {
        return new RecordedCall(op, start, end, LongStream.of(result).boxed().toList());
    }

    private static Op read(String... keys) {
        return new Read(List.of(keys));
    }

    private static Op raise(String... keys) {
        return new Raise(List.of(keys));
    }

    private static Op swap(long value, String... keys) {
        return new Swap(List.of(keys), value);
    }
}
