package dev.rookery.scheduling.contract;

import java.util.SplittableRandom;

/** Runs a property for many seeds. {@code -Drookery.seed=N} replays one, and {@code -Drookery.seeds=N} tries N. */
public final class Seeds {
    /** Takes all its choices from the generator. */
    public interface Property {
        void check(SplittableRandom random) throws Exception;
    }

    private Seeds() {}

    public static void forEach(int count, Property property) {
        Long only = Long.getLong("rookery.seed");
        long first = only == null ? 0 : only;
        long seeds = only == null ? Long.getLong("rookery.seeds", count) : 1;
        for (long seed = first; seed < first + seeds; seed++) {
            try {
                property.check(new SplittableRandom(seed));
            } catch (Exception | AssertionError e) {
                throw new AssertionError("replay with -Drookery.seed=" + seed + ": " + e, e);
            }
        }
    }
}
