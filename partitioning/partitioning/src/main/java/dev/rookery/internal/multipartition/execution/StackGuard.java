package dev.rookery.internal.multipartition.execution;

/** A replica goes on after a handler's stack has run out, so that must not happen within a step that cannot be undone. */
public final class StackGuard {
    /** Together these frames take more than sending a value does. */
    private static final int FRAMES = 400;

    private StackGuard() {}

    /** Throws the {@link StackOverflowError} now, if the stack is nearly full. */
    public static void requireRoom() {
        if (descend(FRAMES) != FRAMES) {
            throw new IllegalStateException("The count of frames is wrong.");
        }
    }

    private static int descend(int frames) {
        return frames == 0 ? 0 : 1 + descend(frames - 1);
    }
}
