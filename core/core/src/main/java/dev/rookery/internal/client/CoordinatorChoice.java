package dev.rookery.internal.client;

import dev.rookery.ClusterConfig;
import dev.rookery.Execution;
import dev.rookery.internal.placement.Placement;

/** Picks the partition that a call is sent to, from the locations that the client knows. */
final class CoordinatorChoice {
    private final ClusterConfig config;
    private final LocationCache locations;
    private final BorrowerChoice borrowers = new BorrowerChoice();

    CoordinatorChoice(ClusterConfig config, LocationCache locations) {
        this.config = config;
        this.locations = locations;
    }

    /** Picks the call's coordinator. If the service's oracle throws, gives the call up and returns false. */
    boolean route(Call call) {
        try {
            call.coordinator = locations.coordinator(call.footprint(), config.execution());
            if (config.execution() == Execution.BORROW) {
                call.coordinator = borrowers.choose(call.footprint(), locations, call.coordinator);
            }
            return true;
        } catch (RuntimeException e) {
            call.gaveUp(false, Placement.failure(e));
            return false;
        }
    }
}
