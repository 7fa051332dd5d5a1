package dev.rookery.internal.wire;

/** Bytes that do not follow their format. */
public final class MalformedException extends RuntimeException {
    public MalformedException(String message) {
        super(message);
    }

    public static MalformedException unexpected(Frame frame) {
        return new MalformedException("an unexpected " + frame.getClass().getSimpleName());
    }
}
