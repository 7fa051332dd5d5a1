package dev.rookery.internal.bytes;

import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Function;

/**
 * Reads what an {@link Encoder} wrote. It checks each length against the bytes that are left before it allocates, and
 * fails only with {@link MalformedException}.
 */
public final class Decoder {
    private final byte[] array;
    private final int end;
    private int at;

    public Decoder(ByteSlice bytes) {
        array = bytes.array();
        at = bytes.offset();
        end = at + bytes.length();
    }

    public long number() {
        long value = 0;
        for (int shift = 0; shift < Long.SIZE && at < end; shift += 7) {
            byte next = array[at++];
            value |= (next & 0x7FL) << shift;
            if (next >= 0) {
                return value;
            }
        }
        throw new MalformedException("a number does not end");
    }

    /** A number from 0 to {@code most}. */
    public int upTo(int most) {
        long value = number();
        if (value < 0 || value > most) {
            throw new MalformedException(value + " is not between 0 and " + most);
        }
        return (int) value;
    }

    public int integer() {
        return upTo(Integer.MAX_VALUE);
    }

    public boolean flag() {
        return upTo(1) == 1;
    }

    /** The number of items that follow, each of at least one byte. */
    public int count() {
        int count = integer();
        if (count > end - at) {
            throw new MalformedException("a length of " + count + " runs past the end");
        }
        return count;
    }

    public String text() {
        int length = count();
        int ascii = 0;
        while (ascii < length && array[at + ascii] >= 0) {
            ascii++;
        }
        if (ascii == length) {
            at += length;
            return new String(array, at - length, length, StandardCharsets.ISO_8859_1);
        }
        char[] chars = new char[length];
        for (int i = 0; i < length; i++) {
            chars[i] = (char) upTo(Character.MAX_VALUE);
        }
        return new String(chars);
    }

    public void skipText() {
        for (int left = count(); left > 0; left--) {
            number();
        }
    }

    public ByteSlice bytes() {
        int length = count();
        at += length;
        return new ByteSlice(array, at - length, length);
    }

    public ByteSlice rest() {
        ByteSlice rest = new ByteSlice(array, at, end - at);
        at = end;
        return rest;
    }

    public <T> List<T> list(Function<Decoder, T> reader) {
        return list(end - at, reader);
    }

    /**
     * Refuses more than {@code most} items before reading any, since each input byte could otherwise allocate an
     * object.
     */
    public <T> List<T> list(int most, Function<Decoder, T> reader) {
        List<T> items = new ArrayList<>();
        for (int left = upTo(most); left > 0; left--) {
            items.add(reader.apply(this));
        }
        return items;
    }

    public boolean hasMore() {
        return at < end;
    }
}
