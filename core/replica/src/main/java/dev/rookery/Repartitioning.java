package dev.rookery;

import java.time.Duration;

/**
 * When the location oracle plans, what it aims at, and how fast it moves keys. Only the oracle's nodes read it.
 *
 * @param imbalance how far a partition's load may exceed the mean: 0.2 allows 20%
 * @param minGain the share of the work across partitions that a plan must save, unless it mends the balance
 * @param planAfter it plans once so many commands have spanned partitions; after plans that it dropped, up to 16 times as many
 * @param planEvery it also plans when this long has passed, if there were commands
 * @param halfLife after which a command counts half as much
 * @param moveBytesPerSecond the limit on the objects that move
 */
public record Repartitioning(
        double imbalance,
        double minGain,
        long planAfter,
        Duration planEvery,
        Duration halfLife,
        long moveBytesPerSecond) {
    public Repartitioning {
        require(imbalance >= 0 && imbalance <= 10, "The imbalance must be between 0 and 1000%.");
        require(minGain >= 0 && minGain <= 1, "A plan's least gain must be between 0 and 100%.");
        require(planAfter >= 1 && planAfter <= 1L << 50, "The oracle can plan after 1 to 2^50 commands.");
        require(isInRange(planEvery), "The time between plans must be between 10 ms and a year.");
        require(isInRange(halfLife), "The workload's half-life must be between 10 ms and a year.");
        require(moveBytesPerSecond >= 1 << 10, "Keys must move at 1 KiB a second or more.");
    }

    /** 20% imbalance and 10% gain; a plan after 10,000 commands or a minute; a half-life of a minute; 16 MiB a second. */
    public static Repartitioning defaults() {
        return new Repartitioning(0.2, 0.1, 10_000, Duration.ofMinutes(1), Duration.ofMinutes(1), 16 << 20);
    }

    public Repartitioning withImbalance(double share) {
        return new Repartitioning(share, minGain, planAfter, planEvery, halfLife, moveBytesPerSecond);
    }

    public Repartitioning withMinGain(double share) {
        return new Repartitioning(imbalance, share, planAfter, planEvery, halfLife, moveBytesPerSecond);
    }

    public Repartitioning withPlanAfter(long commands) {
        return new Repartitioning(imbalance, minGain, commands, planEvery, halfLife, moveBytesPerSecond);
    }

    public Repartitioning withPlanEvery(Duration interval) {
        return new Repartitioning(imbalance, minGain, planAfter, interval, halfLife, moveBytesPerSecond);
    }

    public Repartitioning withHalfLife(Duration time) {
        return new Repartitioning(imbalance, minGain, planAfter, planEvery, time, moveBytesPerSecond);
    }

    public Repartitioning withMoveBytesPerSecond(long bytes) {
        return new Repartitioning(imbalance, minGain, planAfter, planEvery, halfLife, bytes);
    }

    private static boolean isInRange(Duration time) {
        return time.compareTo(Duration.ofMillis(10)) >= 0 && time.compareTo(Duration.ofDays(365)) <= 0;
    }

    private static void require(boolean condition, String otherwise) {
        if (!condition) {
            throw new IllegalArgumentException(otherwise);
        }
    }
}
