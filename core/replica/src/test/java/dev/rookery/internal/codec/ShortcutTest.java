package dev.rookery.internal.codec;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.rookery.Codec;
import dev.rookery.Encoded;
import dev.rookery.internal.wire.Bytes;
import java.io.DataInput;
import java.io.DataOutput;
import java.io.IOException;
import java.util.Arrays;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class ShortcutTest {
    /** As many bytes as it says. */
    @Encoded(RunCodec.class)
    record Run(int length) {}

    static final class RunCodec implements Codec<Run> {
        @Override
        public void write(Run run, DataOutput out) throws IOException {
            out.write(new byte[run.length()]);
        }

        @Override
        public Run read(DataInput in) throws IOException {
            return new Run(in.skipBytes(Integer.MAX_VALUE));
        }
    }

    private final TypeCodec codec = TypeCodec.event(Run.class);

    @ParameterizedTest
    @ValueSource(ints = {0, 1, 23, 24, 255, 256, 65_535, 65_536, 1 << 20})
    void itWritesWhatJacksonWritesAndReadsNothingButThat(int length) throws IOException {
        byte[] expected = Cbor.MAPPER.writeValueAsBytes(new Run(length));

        assertThat(codec.encode(new Run(length)).toArray()).isEqualTo(expected);
        assertThat(Shortcut.content(Bytes.of(expected))).isEqualTo(Bytes.of(new byte[length]));
        assertThat(codec.decode(Bytes.of(expected))).isEqualTo(new Run(length));
        for (int wrong : new int[] {expected.length - 1, expected.length + 1}) {
            assertThatThrownBy(() -> codec.decode(Bytes.of(Arrays.copyOf(expected, wrong))))
                    .isInstanceOf(CodecException.class);
        }
    }

    @Test
    void nullComesBack() {
        assertThat(codec.decode(codec.encode(null))).isNull();
    }
}
