package dev.rookery.internal.session;

import static org.assertj.core.api.Assertions.assertThat;

import dev.rookery.internal.bytes.ByteSlice;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.LongStream;
import org.junit.jupiter.api.Test;

class ByteBudgetTest {
    private final ByteBudget budget = new ByteBudget(100);
    private final List<Long> resumed = new ArrayList<>();

    @Test
    void aCommandNeverWaitsForThoseAfterItSinceTheyMayWaitForIt() {
        budget.charge(5, ByteSlice.of(new byte[500]));

        assertThat(LongStream.of(4, 5, 6).filter(this::asks)).containsExactly(4L, 5L);
    }

    @Test
    void aReleaseResumesThoseThatItMakesRoomFor() {
        budget.charge(1, ByteSlice.of(new byte[101]));
        budget.charge(3, ByteSlice.of(new byte[60]));
        budget.charge(3, ByteSlice.of(new byte[60]));
        assertThat(LongStream.of(2, 4).filter(this::asks)).isEmpty();

        budget.release(1);
        assertThat(resumed).containsExactly(2L);

        budget.release(3);
        assertThat(resumed).containsExactly(2L, 4L);
        assertThat(budget.isExceeded()).isFalse();
    }

    private boolean asks(long place) {
        return budget.admits(place, () -> resumed.add(place));
    }
}
