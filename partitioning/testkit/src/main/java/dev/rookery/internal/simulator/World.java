package dev.rookery.internal.simulator;

import dev.rookery.StateMachine;
import java.util.function.Supplier;

/**
 * What all parts of one run share.
 *
 * @param isMedley whether the service is the one that also expects errors in its handlers, and a time that goes back
 */
record World(
        Scenario scenario,
        Supplier<? extends StateMachine> service,
        Agenda agenda,
        Network network,
        History history,
        boolean isMedley) {
    static World of(Scenario scenario, Supplier<? extends StateMachine> service) {
        Agenda agenda = new Agenda(scenario.seed(), scenario.faultsPerCommand() == 0);
        return new World(
                scenario,
                service,
                agenda,
                new Network(agenda, scenario),
                new History(),
                service.get() instanceof Medley);
    }

    Host newClientHost() {
        return new Host(agenda, network, Host.NO_PARTITION);
    }
}
