package dev.rookery.internal.simulator;

import org.jspecify.annotations.Nullable;

/** What all parts of one run share. */
record SimulationContext(
        Scenario scenario,
        ReleasePlan plan,
        EventQueue events,
        SimulatedNetwork network,
        ExecutionHistory history,
        ReleaseHistory releases,
        @Nullable CostRecorder costs) {
    static SimulationContext of(Scenario scenario, ReleasePlan plan) {
        return of(scenario, plan, null);
    }

    static SimulationContext of(Scenario scenario, ReleasePlan plan, @Nullable CostRecorder costs) {
        EventQueue events = new EventQueue(scenario.seed(), scenario.faultsPerCommand() == 0);
        return new SimulationContext(
                scenario,
                plan,
                events,
                new SimulatedNetwork(events, scenario),
                new ExecutionHistory(),
                new ReleaseHistory(plan),
                costs);
    }

    boolean isAllFeatures() {
        return plan.isAllFeatures();
    }

    long leaderTimeoutMicros() {
        return 1000 * scenario.config().leaderTimeout().toMillis();
    }

    SimulatedProcess newClientHost() {
        return new SimulatedProcess(events, network, SimulatedProcess.NO_PARTITION);
    }
}
