package dev.rookery.internal.codec;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.rookery.Codec;
import dev.rookery.Encoded;
import dev.rookery.internal.bytes.ByteSlice;
import java.io.ByteArrayOutputStream;
import java.io.DataInput;
import java.io.DataOutput;
import java.io.DataOutputStream;
import java.io.EOFException;
import java.io.IOException;
import java.util.Arrays;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** A user's codec gets streams that behave as the JDK's. */
class UserCodecTest {
    @Encoded(MixedCodec.class)
    record Mixed(int padding, String text) {}

    static final class MixedCodec implements Codec<Mixed> {
        @Override
        public void write(Mixed value, DataOutput out) throws IOException {
            out.writeBoolean(true);
            out.writeByte(-2);
            out.writeShort(-3);
            out.writeChars("\u20ac");
            out.writeInt(-4);
            out.writeLong(-5);
            out.writeFloat(6.5f);
            out.writeDouble(7.5);
            out.writeBytes("a\r\nb\n");
            out.writeUTF(value.text());
            out.write(new byte[value.padding() + 1], 1, value.padding());
        }

        @Override
        public Mixed read(DataInput in) throws IOException {
            assertThat(List.<Object>of(in.readBoolean(), in.readByte(), in.readShort(), in.readChar(), in.readInt()))
                    .containsExactly(true, (byte) -2, (short) -3, '\u20ac', -4);
            assertThat(List.<Object>of(in.readLong(), in.readFloat(), in.readDouble(), in.readLine(), in.readLine()))
                    .containsExactly(-5L, 6.5f, 7.5, "a", "b");
            String text = in.readUTF();
            Mixed value = new Mixed(in.skipBytes(Integer.MAX_VALUE), text);
            assertThatThrownBy(in::readByte).isInstanceOf(EOFException.class);
            return value;
        }
    }

    @Encoded(RunCodec.class)
    record Run(int length) {}

    /** It encodes another value meanwhile. */
    static final class RunCodec implements Codec<Run> {
        @Override
        public void write(Run run, DataOutput out) throws IOException {
            out.write(new byte[run.length()]);
            TypeCodec.event(Mixed.class).encode(new Mixed(0, ""));
        }

        @Override
        public Run read(DataInput in) throws IOException {
            return new Run(in.skipBytes(Integer.MAX_VALUE));
        }
    }

    @Test
    void itWritesWhatADataOutputStreamWouldAndReadsItBack() throws IOException {
        Mixed value = new Mixed(3, "\0\uD83D\u00e9");
        ByteArrayOutputStream expected = new ByteArrayOutputStream();
        new MixedCodec().write(value, new DataOutputStream(expected));
        TypeCodec codec = TypeCodec.event(Mixed.class);

        assertThat(codec.encode(value).toArray())
                .isEqualTo(CborWriter.bytesOf(out -> out.bytes(expected.toByteArray())));
        assertThat(codec.decode(codec.encode(value))).isEqualTo(value);
    }

    @ParameterizedTest
    @ValueSource(ints = {0, 1, 23, 24, 255, 256, 65_535, 65_536, 1 << 20})
    void aValueOfAnyLengthComesBackOnlyFromAllItsBytes(int length) {
        TypeCodec codec = TypeCodec.event(Run.class);
        byte[] expected = CborWriter.bytesOf(out -> out.bytes(new byte[length]));

        assertThat(codec.encode(new Run(length))).isEqualTo(ByteSlice.of(expected));
        assertThat(codec.decode(ByteSlice.of(expected))).isEqualTo(new Run(length));
        for (int wrong : new int[] {expected.length - 1, expected.length + 1}) {
            assertThatThrownBy(() -> codec.decode(ByteSlice.of(Arrays.copyOf(expected, wrong))))
                    .isInstanceOf(CodecException.class);
        }
    }
}
