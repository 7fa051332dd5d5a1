package dev.rookery.internal.store;

import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;
import java.nio.ByteOrder;
import java.security.SecureRandom;

/**
 * SipHash-1-3 (Aumasson and Bernstein, 2012): a hash with a secret key, so that a client cannot choose inputs that
 * collide. Nothing that a store shows may depend on it.
 */
final class SipHash {
    /** The hash with this process's secret. */
    static final SipHash SECRET = withRandomKey();

    private static final VarHandle WORDS = MethodHandles.byteArrayViewVarHandle(long[].class, ByteOrder.LITTLE_ENDIAN);

    private final long k0;
    private final long k1;

    SipHash(long k0, long k1) {
        this.k0 = k0;
        this.k1 = k1;
    }

    private static SipHash withRandomKey() {
        SecureRandom random = new SecureRandom();
        return new SipHash(random.nextLong(), random.nextLong());
    }

    long of(byte[] array, int offset, int length) {
        long v0 = k0 ^ 0x736f6d6570736575L;
        long v1 = k1 ^ 0x646f72616e646f6dL;
        long v2 = k0 ^ 0x6c7967656e657261L;
        long v3 = k1 ^ 0x7465646279746573L;
        int lastWord = length / 8;
        // There is one round for each word, and three more that finalize.
        for (int round = 0; round <= lastWord + 3; round++) {
            long word = 0;
            if (round < lastWord) {
                word = (long) WORDS.get(array, offset + 8 * round);
            } else if (round == lastWord) {
                word = littleEndian(array, offset + 8 * round, length & 7) | (long) length << 56;
            } else if (round == lastWord + 1) {
                v2 ^= 0xFF;
            }
            v3 ^= word;
            v0 += v1;
            v1 = Long.rotateLeft(v1, 13) ^ v0;
            v0 = Long.rotateLeft(v0, 32);
            v2 += v3;
            v3 = Long.rotateLeft(v3, 16) ^ v2;
            v0 += v3;
            v3 = Long.rotateLeft(v3, 21) ^ v0;
            v2 += v1;
            v1 = Long.rotateLeft(v1, 17) ^ v2;
            v2 = Long.rotateLeft(v2, 32);
            v0 ^= word;
        }
        return v0 ^ v1 ^ v2 ^ v3;
    }

    private static long littleEndian(byte[] array, int offset, int length) {
        long word = 0;
        for (int i = 0; i < length; i++) {
            word |= (array[offset + i] & 0xFFL) << (8 * i);
        }
        return word;
    }
}
