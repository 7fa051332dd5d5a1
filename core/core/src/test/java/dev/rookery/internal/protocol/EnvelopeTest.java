package dev.rookery.internal.protocol;

import static org.assertj.core.api.Assertions.assertThat;

import dev.rookery.internal.bytes.ByteSlice;
import dev.rookery.scheduling.Footprint;
import java.util.Arrays;
import org.junit.jupiter.api.Test;

class EnvelopeTest {
    @Test
    void theSizeThatCreditCountsIsTheFirstReleasesWhereverTheBytesLie() {
        Footprint footprint = Footprint.writes("a", "\u20ac").and(Footprint.readsObject("b", "row"));
        byte[] body = new Envelope("Put", footprint, ByteSlice.of(new byte[10]))
                .body()
                .toArray();
        ByteSlice withinEntry = new ByteSlice(Arrays.copyOf(body, 1000), 0, body.length);

        assertThat(Envelope.read("Put", withinEntry).size()).isEqualTo(body.length + 3 * 64);
    }
}
