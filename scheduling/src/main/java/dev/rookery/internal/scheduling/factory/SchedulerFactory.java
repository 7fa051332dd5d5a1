package dev.rookery.internal.scheduling.factory;

import dev.rookery.internal.scheduling.SchedulingAlgorithm;
import dev.rookery.internal.scheduling.SteppedScheduler;
import dev.rookery.internal.scheduling.auto.AutoScheduling;
import dev.rookery.internal.scheduling.auto.InlinePolicy;
import dev.rookery.internal.scheduling.auto.RealSystemProbe;
import dev.rookery.internal.scheduling.auto.ScriptedSystemProbe;
import dev.rookery.internal.scheduling.early.EarlyScheduling;
import dev.rookery.internal.scheduling.early.ShardClassifier;
import dev.rookery.internal.scheduling.hybrid.HybridScheduling;
import dev.rookery.internal.scheduling.late.LateScheduling;
import dev.rookery.internal.scheduling.sequential.SequentialScheduling;
import dev.rookery.scheduling.SchedulerKind;
import java.util.Locale;
import java.util.ServiceLoader;

/** Creates the algorithm that a {@link SchedulerKind} names. */
public final class SchedulerFactory {
    /** So short that the balanced scheduler plans several times in a simulated run. */
    private static final int STEPPED_WINDOW = 160;

    private SchedulerFactory() {}

    /** As the other form, for a submitter that has no cost of its own when it hands a task over. */
    public static SchedulingAlgorithm algorithm(SchedulerKind kind, int workers, int shards, int capacity, int window) {
        return algorithm(kind, workers, shards, capacity, window, 0);
    }

    /** Only early and hybrid scheduling use {@code shards}, only balanced {@code window}, and only auto the last. */
    public static SchedulingAlgorithm algorithm(
            SchedulerKind kind, int workers, int shards, int capacity, int window, long handOffNanos) {
        if (workers < 1 || shards < 1 || capacity < 1 || window < 1) {
            throw new IllegalArgumentException("workers, shards, capacity and window must be at least 1");
        }
        return switch (kind) {
            case AUTO ->
                new AutoScheduling(
                        workers, capacity, new RealSystemProbe(), InlinePolicy.Limits.REAL.plusHandOff(handOffNanos));
            case SEQUENTIAL -> new SequentialScheduling(capacity);
            case EARLY -> new EarlyScheduling(workers, capacity, new ShardClassifier(workers, shards));
            case LATE -> new LateScheduling(workers, capacity);
            case HYBRID -> new HybridScheduling(workers, shards, capacity);
            case BALANCED -> providerOf(kind).create(workers, capacity, window);
        };
    }

    /** A deterministic scheduler without threads. {@link SchedulerKind#AUTO} gets a scripted clock. */
    public static SteppedScheduler stepped(SchedulerKind kind, int workers, int shards, int capacity) {
        return new SteppedScheduler(
                kind == SchedulerKind.AUTO
                        ? new AutoScheduling(workers, capacity, new ScriptedSystemProbe(), ScriptedSystemProbe.LIMITS)
                        : algorithm(kind, workers, shards, capacity, STEPPED_WINDOW));
    }

    private static SchedulingAlgorithm.Provider providerOf(SchedulerKind kind) {
        for (SchedulingAlgorithm.Provider provider :
                ServiceLoader.load(SchedulingAlgorithm.Provider.class, SchedulingAlgorithm.class.getClassLoader())) {
            if (provider.kind() == kind) {
                return provider;
            }
        }
        String name = kind.name().toLowerCase(Locale.ROOT);
        throw new IllegalArgumentException(
                "the " + name + " scheduler is not on the class path; depend on dev.rookery:rookery-" + name);
    }
}
