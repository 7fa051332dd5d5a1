package dev.rookery.internal.testsupport;

import java.util.Random;
import java.util.SplittableRandom;
import java.util.stream.LongStream;

/**
 * The seeds of randomized tests. The build uses a fixed range, so that a commit is always tested on the same inputs, and
 * soak tests use fresh seeds.
 *
 * <p>{@code -Drookery.seed=N} replays seed N, and {@code -Drookery.seeds=M} runs M seeds. Together they run M seeds from N on.
 */
public final class Seeds {
    private static final String SEED = "rookery.seed";
    private static final String COUNT = "rookery.seeds";

    /** A check that draws all its choices from the generator. */
    public interface Property {
        void check(Random random) throws Exception;
    }

    /** A check that makes its own generators from the seed. */
    public interface SeededProperty {
        void check(long seed) throws Exception;
    }

    private Seeds() {}

    /** Consecutive seeds, unless the system properties choose others. */
    public static LongStream fixed(long first, int count) {
        Long chosen = Long.getLong(SEED);
        return LongStream.iterate(chosen == null ? first : chosen, seed -> seed + 1)
                .limit(Long.getLong(COUNT, chosen == null ? count : 1));
    }

    /** Seeds that differ in every run, unless the system properties choose others. */
    public static LongStream fresh(int count) {
        return fixed(new SplittableRandom().nextLong(1L << 62), count);
    }

    /** Checks the property on the {@link #fixed} seeds from 0 on. */
    public static void forEach(int count, Property property) {
        forEach(fixed(0, count), property);
    }

    public static void forEach(LongStream seeds, Property property) {
        // The seed is mixed first, since Random's first draws are nearly equal for consecutive seeds.
        forEachSeed(seeds, seed -> property.check(new Random(new SplittableRandom(seed).nextLong())));
    }

    /** Stops at the first failure, with an error that says how to replay the seed. */
    public static void forEachSeed(LongStream seeds, SeededProperty property) {
        seeds.forEachOrdered(seed -> {
            try {
                property.check(seed);
            } catch (Exception | Error e) {
                throw new AssertionError("Replay with -D" + SEED + "=" + seed + ": " + e, e);
            }
        });
    }
}
