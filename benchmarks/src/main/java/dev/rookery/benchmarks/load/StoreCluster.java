package dev.rookery.benchmarks.load;

import java.util.List;
import java.util.Map;

/** A {@link StoreSubject} that runs. */
@FunctionalInterface
public interface StoreCluster {

    /** As many clients as serve it best: a power of two up to 64. */
    List<StoreClient> clients();

    /** Whether the replicas hold the same by now, while no write is open. True if the subject cannot tell. */
    default boolean replicasAgree() {
        return true;
    }

    /** Called before each load, with one of the subject's {@link StoreSubject#modes}. */
    default void resume(String mode) {}

    /** Called after each load. A subject that polls must then leave the processor to the others. */
    default void pause() {}

    /** Running totals by name, which a case reads before and after a turn. */
    default Map<String, Long> counters() {
        return Map.of();
    }
}
