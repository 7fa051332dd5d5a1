package dev.rookery.internal.simulator;

import dev.rookery.StateMachine;
import java.util.function.Supplier;

/**
 * What all parts of one run share.
 *
 * @param isAllFeatures whether the service is {@link AllFeaturesService}, which also tolerates errors in its handlers,
 *     full stores, and a
 *     log time that goes back
 */
record SimulationContext(
        Scenario scenario,
        Supplier<? extends StateMachine> service,
        EventQueue events,
        SimulatedNetwork network,
        ExecutionHistory history,
        boolean isAllFeatures) {
    static SimulationContext of(Scenario scenario, Supplier<? extends StateMachine> service) {
        EventQueue events = new EventQueue(scenario.seed(), scenario.faultsPerCommand() == 0);
        return new SimulationContext(
                scenario,
                service,
                events,
                new SimulatedNetwork(events, scenario),
                new ExecutionHistory(),
                service.get() instanceof AllFeaturesService);
    }

    SimulatedProcess newClientHost() {
        return new SimulatedProcess(events, network, SimulatedProcess.NO_PARTITION);
    }
}
