package dev.rookery.internal.monitor;

import dev.rookery.internal.environment.Environment;
import java.util.EnumSet;
import java.util.Set;

/** Tells the engine that the replica is fit to lead while no concern speaks against it. For the event loop only. */
public final class LeaderFitness {
    public enum Concern {
        /** A command that does not end here. */
        STALL,
        /** The state is being loaded, or the log's digests do not confirm it. */
        STATE,
        /** Another build should lead. */
        RELEASE
    }

    private final Environment environment;
    private final Set<Concern> against = EnumSet.noneOf(Concern.class);

    public LeaderFitness(Environment environment) {
        this.environment = environment;
    }

    public void set(Concern concern, boolean fit) {
        if (fit) {
            against.remove(concern);
        } else {
            against.add(concern);
        }
        environment.setFitToLead(against.isEmpty());
    }
}
