package dev.rookery.internal.simulator;

import static java.util.Objects.requireNonNull;

import dev.rookery.Command;
import dev.rookery.DataDependent;
import dev.rookery.RookeryException;
import dev.rookery.scheduling.Footprint;
import dev.rookery.testkit.Workload;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.List;
import java.util.Queue;
import java.util.function.Consumer;

/**
 * The users of a run. Each has one call open at a time. A release takes longer than a run's few commands, so the
 * {@link ReleaseOperator} may ration them, and have them sent at the moments that matter.
 */
final class UserLoad {
    private static final int MAX_SUBSCRIPTIONS = 3;

    private final SimulationContext context;
    private final EventQueue events;
    private final Scenario scenario;
    private final List<SimulatedClient> clients;
    private final Consumer<Footprint> onSent;
    private final Queue<User> waiting = new ArrayDeque<>();
    private final List<SimulatedCall> calls = new ArrayList<>();
    private final CallBursts bursts;
    private Workload newest;
    private int allowed;
    private int users;
    private int sent;
    private int ended;
    private int results;

    UserLoad(SimulationContext context, List<SimulatedClient> clients, Consumer<Footprint> onSent) {
        this.context = context;
        this.events = context.events();
        this.scenario = context.scenario();
        this.clients = clients;
        this.onSent = onSent;
        this.bursts = new CallBursts(context);
        this.newest = context.plan().first().workload;
    }

    void start() {
        users = Math.min(scenario.users(), newest.users());
        for (int index = 0; index < users; index++) {
            User user = new User(index, newest);
            user.client.process.after(events.random.nextInt(2000), user::play);
        }
    }

    /** Lets the users send that many more commands, within the run's total. */
    void allow(int commands) {
        allowed = Math.min(scenario.commands(), allowed + commands);
        for (int left = allowed - sent; left > 0 && !waiting.isEmpty(); left--) {
            User user = waiting.remove();
            user.client.process.after(events.spanMicros(20), user::play);
        }
    }

    /** Has the users change to a newer version's workload, one by one. */
    void upgradeTo(Workload workload) {
        newest = workload;
    }

    /** How many of the run's commands have not been allowed yet. */
    int withheld() {
        return scenario.commands() - allowed;
    }

    boolean isDone() {
        return users == 0 || ended == scenario.commands();
    }

    List<SimulatedCall> calls() {
        return calls;
    }

    int sent() {
        return sent;
    }

    int ended() {
        return ended;
    }

    int results() {
        return results;
    }

    private final class User {
        final SimulatedClient client;
        private final int index;
        private Workload workload;
        private Workload.User source;

        User(int index, Workload workload) {
            this.index = index;
            this.client = clients.get(index % clients.size());
            this.workload = workload;
            this.source = workload.user(index, scenario.seed());
        }

        void play() {
            if (sent == allowed) {
                waiting.add(this);
                return;
            }
            if (bursts.isDue(client)) {
                bursts.send(client, this::requireAnswer)
                        .forEach(request ->
                                onSent.accept(requireNonNull(request.command).footprint()));
            }
            sent++;
            if (!workload.equals(newest) && index < newest.users() && events.oneIn(2)) {
                workload = newest;
                source = workload.user(index, scenario.seed());
            }
            Command<?> command = source.next();
            Footprint footprint = command.footprint();
            // A client that has subscribed sends its reads through the log, where no follower's lag would show.
            if (scenario.faultsPerCommand() > 0
                    && scenario.followerLagMicros() == 0
                    && footprint.keyCount() > 0
                    && client.subscriptions.size() < MAX_SUBSCRIPTIONS
                    && events.oneIn(10)) {
                client.subscribe(footprint.key(0));
            }
            calls.add(client.send(
                    command,
                    request -> client.process.execute(() -> {
                        ended++;
                        tell(request);
                        play();
                    })));
            onSent.accept(footprint);
        }

        private void requireAnswer(SimulatedCall request) {
            // Contention must not make a client give up a command whose keys depend on data.
            boolean wasRetried = request.command instanceof DataDependent<?> && request.attempts.size() > 1;
            if (request.outcome == null
                    && (request.mayHaveRun || wasRetried)
                    && client.hasLongTimeout()
                    && context.releases().isUndisturbed()) {
                throw new Violation(request + " has no answer, though nothing has failed: " + request.whyGivenUp);
            }
        }

        private void tell(SimulatedCall request) {
            Object result;
            try {
                result = request.result();
            } catch (RookeryException noResult) {
                requireAnswer(request);
                return;
            }
            results++;
            source.receive(result);
        }
    }
}
