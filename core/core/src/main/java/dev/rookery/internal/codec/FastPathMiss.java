package dev.rookery.internal.codec;

/** A value or an encoding that a {@link FastCodec} leaves to Jackson. It has no stack trace, since it is no fault. */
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
