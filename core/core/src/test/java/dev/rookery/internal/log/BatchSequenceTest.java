package dev.rookery.internal.log;

import static org.assertj.core.api.Assertions.assertThat;

import dev.rookery.internal.bytes.Decoder;
import dev.rookery.internal.bytes.Encoder;
import org.junit.jupiter.api.Test;

class BatchSequenceTest {
    private final BatchSequence sequence = new BatchSequence();

    @Test
    void aBatchCountsOnceAndOnlyAfterItsPredecessor() {
        assertThat(sequence.accept(first(1, 10))).isTrue();

        assertThat(sequence.accept(later(1, 12))).isFalse();
        assertThat(sequence.accept(later(1, 11))).isTrue();
        assertThat(sequence.accept(later(1, 11))).isFalse();
        assertThat(sequence.accept(first(1, 10))).isFalse();
        assertThat(sequence.accept(later(1, 12))).isTrue();
    }

    @Test
    void noBatchOfALeaderCountsAfterItsSuccessorsFirst() {
        sequence.accept(first(1, 10));
        assertThat(sequence.accept(first(2, 10))).isTrue();

        assertThat(sequence.accept(later(1, 11))).isFalse();
        assertThat(sequence.accept(first(1, 10))).isFalse();
        assertThat(sequence.accept(first(2, 500))).isFalse();
        assertThat(sequence.accept(later(2, 11))).isTrue();
    }

    @Test
    void aLoadedSequenceExpectsTheSameBatch() {
        sequence.accept(first(3, Long.MAX_VALUE));
        Encoder saved = new Encoder();
        sequence.save(saved);
        BatchSequence loaded = new BatchSequence();
        loaded.load(new Decoder(saved.done()));

        assertThat(loaded.accept(first(3, 7))).isFalse();
        assertThat(loaded.accept(later(3, Long.MIN_VALUE))).isTrue();
    }

    @Test
    void everyBatchOfTheFirstReleaseCounts() {
        Batch.Header old = new Batch.Header(1, 0, 77, 0, false, 0);

        assertThat(sequence.accept(old)).isTrue();
        assertThat(sequence.accept(old)).isTrue();
        assertThat(sequence.accept(first(1, 10))).isTrue();
    }

    private static Batch.Header first(long epoch, long id) {
        return new Batch.Header(Batch.VERSION, epoch, id, 0, true, 0);
    }

    private static Batch.Header later(long epoch, long id) {
        return new Batch.Header(Batch.VERSION, epoch, id, 0, false, 0);
    }
}
