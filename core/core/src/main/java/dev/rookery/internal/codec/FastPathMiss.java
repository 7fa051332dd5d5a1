package dev.rookery.internal.codec;

/**
 * Signals a value or an encoding that a {@link FastCodec} leaves to Jackson. It is not an error, and so has no stack
 * trace.
 */
final class FastPathMiss extends RuntimeException {
    private static final long serialVersionUID = 1;

    private FastPathMiss() {
        super(null, null, false, false);
    }

    static void unless(boolean usual) {
        if (!usual) {
            throw new FastPathMiss();
        }
    }
}
