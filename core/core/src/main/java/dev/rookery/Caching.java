package dev.rookery;

import static java.util.Objects.requireNonNull;

import java.util.Locale;

/**
 * Whether a partition keeps other partitions' objects that footprints have named, so that only changes need to travel.
 * Both ends keep a copy: a replica holds at most {@code 2 * objects * maxObjectBytes} for each other partition.
 *
 * @param objects how many of each other partition; the least recently used goes first
 * @param maxObjectBytes larger objects are not kept
 */
public record Caching(Mode mode, int objects, int maxObjectBytes) {
    /** When a command runs on a kept object. */
    public enum Mode {
        /** Nothing is kept. */
        OFF,
        /** Once its owner has said what changed. */
        CONSERVATIVE,
        /** At once, and again if its owner says that it changed. A handler may so see values that never stood together. */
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

    /** For 64 objects of up to 256 KiB. */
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
