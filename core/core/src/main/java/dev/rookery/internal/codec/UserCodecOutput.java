package dev.rookery.internal.codec;

import dev.rookery.Codec;
import java.io.DataOutput;
import java.io.DataOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.util.Objects;

/**
 * Lets a user's {@link Codec} write straight into the encoding. Unlike a {@link DataOutputStream}, it takes no lock.
 */
final class UserCodecOutput extends OutputStream implements DataOutput {
    private final CborWriter out;

    UserCodecOutput(CborWriter out) {
        this.out = out;
    }

    @Override
    public void write(int value) {
        out.octet(value);
    }

    @Override
    public void write(byte[] bytes) {
        out.raw(bytes);
    }

    @Override
    public void write(byte[] bytes, int offset, int length) {
        out.raw(bytes, Objects.checkFromIndexSize(offset, length, bytes.length), length);
    }

    @Override
    public void writeBoolean(boolean value) {
        out.octet(value ? 1 : 0);
    }

    @Override
    public void writeByte(int value) {
        out.octet(value);
    }

    @Override
    public void writeShort(int value) {
        out.octet(value >>> Byte.SIZE);
        out.octet(value);
    }

    @Override
    public void writeChar(int value) {
        writeShort(value);
    }

    @Override
    public void writeInt(int value) {
        out.fourBytes(value);
    }

    @Override
    public void writeLong(long value) {
        out.eightBytes(value);
    }

    @Override
    public void writeFloat(float value) {
        out.fourBytes(Float.floatToIntBits(value));
    }

    @Override
    public void writeDouble(double value) {
        out.eightBytes(Double.doubleToLongBits(value));
    }

    @Override
    public void writeBytes(String text) {
        text.chars().forEach(this::writeByte);
    }

    @Override
    public void writeChars(String text) {
        text.chars().forEach(this::writeChar);
    }

    @Override
    public void writeUTF(String text) throws IOException {
        new DataOutputStream(this).writeUTF(text);
    }
}
