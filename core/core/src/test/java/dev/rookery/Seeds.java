package dev.rookery;

import java.util.Random;
import java.util.stream.LongStream;

/** Runs a property on many seeds. {@code -Dseed=N} replays the one that failed. */
public final class Seeds {
    /** A check that draws all its choices from one source. */
    public interface Property {
        void check(Random random) throws Exception;
    }

    private Seeds() {}

    public static void forAll(int count, Property property) {
        Long chosen = Long.getLong("seed");
        for (long seed : (chosen == null ? new Random().longs(count) : LongStream.of(chosen)).toArray()) {
            try {
                property.check(new Random(seed));
            } catch (Exception | Error e) {
                throw new AssertionError("Failed with -Dseed=" + seed + ": " + e, e);
            }
        }
    }
}
