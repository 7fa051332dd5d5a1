package dev.rookery.internal.config;

import dev.rookery.Caching;
import dev.rookery.ClusterConfig;
import dev.rookery.Execution;
import dev.rookery.Ordering;
import dev.rookery.PlacementKind;
import dev.rookery.Repartitioning;
import dev.rookery.Settling;
import java.time.Duration;
import java.util.List;

/**
 * Parses the multi-partition settings, for both the cluster file and command-line options. Set a mode, such as the
 * ordering, before its parameters. A parameter that the mode would ignore is refused, like any invalid value, with an
 * {@link IllegalArgumentException}.
 */
public final class CrossPartitionSettings {
    /** What {@code rounds} stands for, unless details are given. */
    public static final Ordering ROUNDS = Ordering.rounds(Duration.ofMillis(5), 2);

    private final ClusterConfig.Builder builder;
    private Ordering ordering = Ordering.timestamps();
    private Caching caching = Caching.of(Caching.Mode.OFF);

    private PlacementKind placement = PlacementKind.STATIC;
    private Repartitioning repartitioning = Repartitioning.defaults();

    public CrossPartitionSettings(ClusterConfig.Builder builder) {
        this.builder = builder;
    }

    /** The ordering's name in settings. */
    public static String nameOf(Ordering ordering) {
        return ordering.roundsAhead() == 0 ? "timestamps" : "rounds";
    }

    public void ordering(String name) {
        boolean inRounds = EnumNames.choose("ordering", name, List.of("timestamps", "rounds"))
                .equals("rounds");
        set(inRounds ? ROUNDS : Ordering.timestamps());
    }

    public void roundLength(String text) {
        set(Ordering.rounds(Units.duration(text), rounds().roundsAhead()));
    }

    public void roundsAhead(String text) {
        int ahead = Units.count(text);
        // In code, 0 stands for timestamps.
        if (ahead < 1 || ahead > 1000) {
            throw new IllegalArgumentException("Commands can be placed 1 to 1000 rounds ahead, not " + ahead + ".");
        }
        set(Ordering.rounds(rounds().roundLength(), ahead));
    }

    public void settling(String name) {
        builder.settling(EnumNames.constant("way of settling", name, Settling.class));
    }

    public void caching(String name) {
        set(Caching.of(EnumNames.constant("way of caching", name, Caching.Mode.class)));
    }

    public void cachedObjects(String text) {
        set(new Caching(cache().mode(), Units.count(text), caching.maxObjectBytes()));
    }

    public void maxCachedSize(String text) {
        set(new Caching(cache().mode(), caching.objects(), Units.bytes(text)));
    }

    public void execution(String name) {
        builder.execution(EnumNames.constant("way of execution", name, Execution.class));
    }

    public void placement(String name) {
        placement = EnumNames.constant("placement", name, PlacementKind.class);
        builder.placement(placement);
    }

    public void initialPartitions(String text) {
        builder.initialPartitions(Units.count(text));
    }

    public void imbalance(String text) {
        set(repartitioning.withImbalance(Units.share(text)));
    }

    public void minGain(String text) {
        set(repartitioning.withMinGain(Units.share(text)));
    }

    public void planAfter(String text) {
        set(repartitioning.withPlanAfter(Units.count(text)));
    }

    public void planEvery(String text) {
        set(repartitioning.withPlanEvery(Units.duration(text)));
    }

    public void halfLife(String text) {
        set(repartitioning.withHalfLife(Units.duration(text)));
    }

    public void moveRate(String text) {
        repartitioning = repartitioning.withMoveBytesPerSecond(Units.bytes(text.replaceFirst(" ?/ ?[sS]$", "")));
        builder.repartitioning(repartitioning);
    }

    private void requireDynamic() {
        if (placement == PlacementKind.STATIC) {
            throw new IllegalArgumentException(
                    "It has no effect with static placement; make the placement dynamic, or leave it out.");
        }
    }

    private void set(Repartitioning chosen) {
        requireDynamic();
        repartitioning = chosen;
        builder.repartitioning(chosen);
    }

    private Ordering rounds() {
        if (ordering.roundsAhead() == 0) {
            throw new IllegalArgumentException(
                    "A round's length and the rounds ahead have no effect with timestamps; set the ordering to rounds, or leave them out.");
        }
        return ordering;
    }

    private Caching cache() {
        if (caching.mode() == Caching.Mode.OFF) {
            throw new IllegalArgumentException(
                    "A cache's limits have no effect while caching is off; set it to conservative or speculative, or leave them out.");
        }
        return caching;
    }

    private void set(Ordering chosen) {
        ordering = chosen;
        builder.ordering(chosen);
    }

    private void set(Caching chosen) {
        caching = chosen;
        builder.caching(chosen);
    }
}
