package dev.rookery.internal.codehash;

/**
 * The number that names a build. Its upper half is a hash of the service's code, and its lower half one of the
 * service's {@linkplain SettingsHash settings}. Neither half of a process's build is 0. A partition whose nodes each
 * have other settings activates a build whose lower half is 0, which stands for that code with any settings.
 */
public final class BuildId {
    private static final long SETTINGS = 0xFFFF_FFFFL;

    private BuildId() {}

    /** The result is positive. */
    public static long of(long codeHash, long settingsHash) {
        return Math.max(1, codeHash >>> 33) << 32 | Math.max(1, settingsHash >>> 32);
    }

    public static long withAnySettings(long build) {
        return build & ~SETTINGS;
    }

    public static boolean allowsAnySettings(long build) {
        return (build & SETTINGS) == 0;
    }

    public static boolean haveSameCode(long one, long other) {
        return withAnySettings(one) == withAnySettings(other);
    }

    /** Whether a process with the build {@code own} may run the commands of the build that a log names. */
    public static boolean includes(long logged, long own) {
        return logged == own || logged == withAnySettings(own);
    }
}
