package dev.rookery;

import static java.util.Objects.requireNonNull;

import java.util.Locale;

/**
 * Whether a partition caches the objects of other partitions that footprints have named, so that only changes need to
 * be sent. Sender and receiver both keep a copy: a replica holds at most {@code 2 * objects * maxObjectBytes} bytes for
 * each other partition.
 *
 * @param objects how many objects are cached for each other partition; the least recently used is evicted first
 * @param maxObjectBytes larger objects are not cached
 */
public record Caching(Mode mode, int objects, int maxObjectBytes) {
    /** When a command may run on a cached object. */
    public enum Mode {
        /** Nothing is cached. */
        OFF,
        /** The command waits until the object's owner has reported what changed. */
        CONSERVATIVE,
        /**
         * The command runs at once, and runs again if the owner reports a change. A run that is later discarded may
         * therefore see an inconsistent set of values.
         */
        SPECULATIVE
    }

    public Caching {
        requireNonNull(mode, "mode");
        if (objects < 1 || objects > 1 << 20) {
            throw new IllegalArgumentException("A cache holds 1 to 1048576 objects, not " + objects + ".");
        }
        if (maxObjectBytes < 1 || maxObjectBytes > 4 << 20) {
            throw new IllegalArgumentException(
                    "A cached object's limit must be between a byte and 4 MiB, not " + maxObjectBytes + " bytes.");
        }
    }

    /** A cache of 64 objects of up to 256 KiB each. */
    public static Caching of(Mode mode) {
        return new Caching(mode, 64, 256 << 10);
    }

    @Override
    public String toString() {
        return mode == Mode.OFF
                ? "no cache"
                : "a " + mode.name().toLowerCase(Locale.ROOT) + " cache of " + objects + " x " + maxObjectBytes
                        + " bytes";
    }
}
