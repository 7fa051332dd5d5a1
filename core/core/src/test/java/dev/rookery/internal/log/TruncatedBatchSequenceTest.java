package dev.rookery.internal.log;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class TruncatedBatchSequenceTest {
    @Test
    void aFirstBatchThatCannotHaveCountedHidesNoneOfTheLeadersBatches() {
        assertThat(accepted(later(3, 500), first(2, 10), later(3, 501), first(3, 90), later(3, 502)))
                .containsExactly(500L, 501L, 502L);
    }

    @Test
    void aFirstBatchAtTheStartIsGivenUpWhenTheNextBatchContradictsIt() {
        assertThat(accepted(first(2, 10), later(3, 500), later(3, 501)))
                .as("a deposed leader's")
                .endsWith(500L, 501L);
        assertThat(accepted(first(3, 9000), later(3, 500), later(3, 501)))
                .as("a rival's")
                .endsWith(500L, 501L);
        assertThat(accepted(first(3, 400), later(3, 500), later(3, 501)))
                .as("a late copy")
                .endsWith(500L, 501L);
    }

    @Test
    void aWholeLogGivesWhatTheSequencerAccepted() {
        long last = Long.MAX_VALUE;
        Batch.Header[] log = {
            new Batch.Header(1, 0, 77, 0, false, 0),
            first(1, last),
            later(1, last + BatchSequence.WINDOW_BATCHES),
            later(1, last + 2),
            later(1, last + 1),
            later(1, last + 1),
            first(1, last),
            later(1, last + 2),
            first(2, 10),
            later(1, last + 3),
            first(2, 500),
            later(2, 11)
        };
        BatchSequence sequencer = new BatchSequence();

        assertThat(accepted(log))
                .containsExactly(77L, last, last + 1, last + 2, 10L, 11L)
                .isEqualTo(Stream.of(log)
                        .filter(sequencer::accept)
                        .map(Batch.Header::id)
                        .toList());
    }

    private static List<Long> accepted(Batch.Header... log) {
        TruncatedBatchSequence sequence = new TruncatedBatchSequence();
        return Stream.of(log).filter(sequence::accept).map(Batch.Header::id).toList();
    }

    private static Batch.Header first(long epoch, long id) {
        return new Batch.Header(Batch.VERSION, epoch, id, 0, true, 0);
    }

    private static Batch.Header later(long epoch, long id) {
        return new Batch.Header(Batch.VERSION, epoch, id, 0, false, 0);
    }
}
