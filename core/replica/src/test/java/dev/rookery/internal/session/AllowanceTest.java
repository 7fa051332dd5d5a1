package dev.rookery.internal.session;

import static org.assertj.core.api.Assertions.assertThat;

import dev.rookery.internal.wire.Bytes;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.LongStream;
import org.junit.jupiter.api.Test;

class AllowanceTest {
    private final Allowance allowance = new Allowance(100);
    private final List<Long> resumed = new ArrayList<>();

    @Test
    void aCommandNeverWaitsForThoseAfterItSinceTheyMayWaitForIt() {
        allowance.charge(5, Bytes.of(new byte[500]));

        assertThat(LongStream.of(4, 5, 6).filter(this::asks)).containsExactly(4L, 5L);
    }

    @Test
    void aReleaseResumesThoseThatItMakesRoomFor() {
        allowance.charge(1, Bytes.of(new byte[101]));
        allowance.charge(3, Bytes.of(new byte[60]));
        allowance.charge(3, Bytes.of(new byte[60]));
        assertThat(LongStream.of(2, 4).filter(this::asks)).isEmpty();

        allowance.release(1);
        assertThat(resumed).containsExactly(2L);

        allowance.release(3);
        assertThat(resumed).containsExactly(2L, 4L);
        assertThat(allowance.isSpent()).isFalse();
    }

    private boolean asks(long place) {
        return allowance.admits(place, () -> resumed.add(place));
    }
}
