package dev.rookery.internal.watchdog;

import dev.rookery.internal.consensus.Engine;
import java.util.EnumSet;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** Tells the engine whether the replica is fit to lead, which it is while there is no {@link Obstacle}. Thread-safe. */
public final class LeaderEligibility {
    public enum Obstacle {
        /** A peer has finished a command that does not end here. */
        STALLED_COMMAND,
        STALLED_LOOP,
        STALLED_SNAPSHOT,
        STOPPING
    }

    private final Set<Obstacle> obstacles = EnumSet.noneOf(Obstacle.class);
    private @Nullable Engine engine;

    public synchronized void started(Engine next) {
        engine = next;
        next.setFitToLead(obstacles.isEmpty());
    }

    public synchronized void set(Obstacle obstacle, boolean present) {
        boolean changed = present ? obstacles.add(obstacle) : obstacles.remove(obstacle);
        if (changed && engine != null) {
            engine.setFitToLead(obstacles.isEmpty());
        }
    }
}
