package dev.rookery.internal.multipartition.execution;

/**
 * Checks for free stack before an action that cannot be undone. A replica survives a handler's stack overflow, so the
 * overflow must not happen in the middle of such an action.
 */
public final class StackGuard {
    /** These frames together take more stack than sending a value does. */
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
