package dev.rookery.internal.bytes;

import java.util.zip.CRC32C;

/**
 * Fast hashes that callers sum, so that order does not matter. They detect accidental differences, and are not
 * cryptographic.
 */
public final class Hashes {
    private Hashes() {}

    public static long of(long seed, ByteSlice bytes) {
        CRC32C crc = new CRC32C();
        crc.update(bytes.array(), bytes.offset(), bytes.length());
        return of(seed, (long) bytes.length() << 32 | crc.getValue());
    }

    /** The hash of an encoded object with its key and name. */
    public static long of(String key, String name, ByteSlice encoded) {
        return of((long) key.hashCode() << 32 ^ name.hashCode(), encoded);
    }

    public static long of(long seed, long value) {
        return mix(mix(seed) + value);
    }

    private static long mix(long value) {
        long mixed = (value ^ value >>> 32) * 0x9E3779B97F4A7C15L + 1;
        mixed = (mixed ^ mixed >>> 29) * 0x9E3779B97F4A7C15L;
        return mixed ^ mixed >>> 32;
    }
}
