package dev.rookery.internal.codec;

/** A value or an encoding that a {@link Shortcut} leaves to Jackson. It has no stack trace, since it is no fault. */
final class Unusual extends RuntimeException {
    private static final long serialVersionUID = 1;

    private Unusual() {
        super(null, null, false, false);
    }

    static void unless(boolean usual) {
        if (!usual) {
            throw new Unusual();
        }
    }
}
