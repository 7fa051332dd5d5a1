package dev.rookery;

import java.time.Duration;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * When the location oracle plans, what it aims at, and how fast it moves keys. Only the oracle's nodes read it.
 * Immutable.
 */
public final class Repartitioning {
    private final double imbalance;
    private final double minGain;
    private final long planAfter;
    private final Duration planEvery;
    private final Duration halfLife;
    private final long moveBytesPerSecond;

    private Repartitioning(
            double imbalance,
            double minGain,
            long planAfter,
            Duration planEvery,
            Duration halfLife,
            long moveBytesPerSecond) {
        require(imbalance >= 0 && imbalance <= 10, "The imbalance must be between 0 and 1000%.");
        require(minGain >= 0 && minGain <= 1, "A plan's least gain must be between 0 and 100%.");
        require(planAfter >= 1 && planAfter <= 1L << 50, "The oracle can plan after 1 to 2^50 commands.");
        require(isInRange(planEvery), "The time between plans must be between 10 ms and a year.");
        require(isInRange(halfLife), "The workload's half-life must be between 10 ms and a year.");
        require(moveBytesPerSecond >= 1 << 10, "Keys must move at 1 KiB a second or more.");
        this.imbalance = imbalance;
        this.minGain = minGain;
        this.planAfter = planAfter;
        this.planEvery = planEvery;
        this.halfLife = halfLife;
        this.moveBytesPerSecond = moveBytesPerSecond;
    }

    /**
     * 20% imbalance and 10% gain; a plan after 10,000 commands or a minute; a half-life of a minute; 16 MiB a second.
     */
    public static Repartitioning defaults() {
        return new Repartitioning(0.2, 0.1, 10_000, Duration.ofMinutes(1), Duration.ofMinutes(1), 16 << 20);
    }

    /** How far a partition's load may exceed the mean: 0.2 allows 20%. */
    public double imbalance() {
        return imbalance;
    }

    /** The fraction of the multi-partition work that a plan must save, unless the plan restores the balance. */
    public double minGain() {
        return minGain;
    }

    /**
     * The oracle plans after this many multi-partition commands. After plans that it discarded, it waits for up to 16
     * times as many.
     */
    public long planAfter() {
        return planAfter;
    }

    /** The oracle also plans when this much time has passed, if there were any commands. */
    public Duration planEvery() {
        return planEvery;
    }

    /** The time after which a command counts half as much. */
    public Duration halfLife() {
        return halfLife;
    }

    /** The limit on the rate at which objects are moved. */
    public long moveBytesPerSecond() {
        return moveBytesPerSecond;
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

    @Override
    public boolean equals(@Nullable Object other) {
        return other instanceof Repartitioning that && values().equals(that.values());
    }

    @Override
    public int hashCode() {
        return values().hashCode();
    }

    @Override
    public String toString() {
        return "Repartitioning" + values();
    }

    private List<Object> values() {
        return List.of(imbalance, minGain, planAfter, planEvery, halfLife, moveBytesPerSecond);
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
