package dev.rookery.internal.simulator;

import dev.rookery.StateMachine;
import java.util.function.Supplier;

/** What all parts of one run share. */
record World(
        Scenario scenario, Supplier<? extends StateMachine> service, Agenda agenda, Network network, History history) {
    static World of(Scenario scenario, Supplier<? extends StateMachine> service) {
        Agenda agenda = new Agenda(scenario.seed(), scenario.faultsPerCommand() == 0);
        return new World(scenario, service, agenda, new Network(agenda, scenario), new History());
    }

    Host newClientHost() {
        return new Host(agenda, network, Host.NO_PARTITION);
    }
}
