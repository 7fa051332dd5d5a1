package dev.rookery.internal.simulator;

import static java.util.Objects.requireNonNull;

import dev.rookery.Command;
import dev.rookery.Node;
import dev.rookery.PartitioningOracle;
import dev.rookery.StateMachine;
import dev.rookery.internal.state.ReplicatedState;
import dev.rookery.testkit.CostReport;
import dev.rookery.testkit.Simulation;
import dev.rookery.testkit.Workload;
import java.time.Duration;
import java.util.List;
import java.util.function.BooleanSupplier;
import java.util.function.Supplier;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** One simulation: sets the service up, runs its users under faults, waits for quiescence, and checks the history. */
public final class SimulationRun {
    private record Report(
            String setting,
            int results,
            int crossPartition,
            int faults,
            int restores,
            long steps,
            int resizes,
            int switches,
            Duration duration,
            long trace)
            implements Simulation.Report {}

    private static final long TIMEOUT_SECONDS = 30;
    private static final long POLL_MICROS = 2000;
    /** Long enough for all delayed acknowledgements and digests. */
    private static final long IDLE_MICROS = 500_000;

    private final SimulationContext context;
    private final Scenario scenario;
    private final EventQueue events;

    private final List<SimulatedLog> logs;
    private final PartitioningOracle oracle;
    private final SimulatedClient operator;
    private final List<SimulatedClient> clients;
    private final DigestChecker digests;
    private final FaultInjector faults;
    private final PlacementChangeInjector placementChanges;
    private final UserLoad load;
    private final ReleaseOperator releases;

    private SimulationRun(Scenario scenario, ReleasePlan plan) {
        this(scenario, plan, null);
    }

    private SimulationRun(Scenario scenario, ReleasePlan plan, @Nullable CostRecorder costs) {
        SimulationContext made = SimulationContext.of(scenario, plan, costs);
        this.oracle = plan.clientOracle();
        Supplier<SimulatedClient> plain = () -> SimulatedClient.plain(made, scenario.clientsKnowAll(), oracle);
        this.context = made;
        this.scenario = scenario;
        this.events = made.events();

        this.logs = IntStream.range(
                        scenario.isDynamic() ? Node.ORACLE : 0,
                        scenario.config().partitionBound())
                .mapToObj(partition -> new SimulatedLog(made, partition))
                .toList();
        this.operator = plain.get();
        this.clients = Stream.generate(
                        scenario.faultsPerCommand() == 0 ? plain : () -> SimulatedClient.draw(made, oracle))
                .limit(scenario.clients())
                .toList();
        this.digests = new DigestChecker(made);
        this.placementChanges = new PlacementChangeInjector(made, logs, operator);
        this.faults = new FaultInjector(
                made, logs, clients.stream().map(client -> client.process).toList(), digests);
        this.load = new UserLoad(made, clients, footprint -> {
            faults.maybeInject();
            placementChanges.maybeChange(footprint);
        });
        this.releases = new ReleaseOperator(made, logs, load);
    }

    /**
     * Runs the scenario with one version of a service, and checks it. Only {@link AllFeaturesService} brings releases
     * of its own.
     *
     * @throws Violation if a check fails, or a replica stops
     */
    public static Simulation.Report run(
            Scenario scenario, Supplier<? extends StateMachine> service, Workload workload) {
        ReleasePlan plan = ReleasePlan.of(scenario, service, workload);
        return run(scenario, plan.isAllFeatures() ? AllFeaturesReleases.draw(scenario, workload) : plan);
    }

    /** As the other {@code run}, with releases. */
    public static Simulation.Report run(Scenario scenario, ReleasePlan plan) {
        return new SimulationRun(scenario, plan).report();
    }

    /** Runs and checks a scenario that has no faults, and reports what its users' commands and the timers have cost. */
    public static CostReport costs(Scenario scenario, Supplier<? extends StateMachine> service, Workload workload) {
        CostRecorder costs = new CostRecorder();
        SimulationRun run = new SimulationRun(scenario, ReleasePlan.of(scenario, service, workload), costs);
        return costs.report(run.report().setting(), run.load.calls());
    }

    /**
     * Runs a scenario without its checks, and counts what its commands cause in a cluster that was idle.
     *
     * @param pause if not zero, only the first user sends, and waits that long after each reply
     */
    public static Traffic traffic(
            Scenario scenario, Supplier<? extends StateMachine> service, Workload workload, Duration pause) {
        return new SimulationRun(scenario, ReleasePlan.of(scenario, service, workload)).traffic(workload, pause);
    }

    private Traffic traffic(Workload workload, Duration pause) {
        // Each client makes the set-up's calls, so that it has its sessions before the count begins.
        clients.forEach(client -> workload.setUp().forEach(callerOf(client)::call));
        events.passMicros(IDLE_MICROS);
        Traffic.Meter meter = new Traffic.Meter();
        context.network().meter = meter;
        if (pause.isZero()) {
            playUsers();
        } else {
            Workload.User user = workload.user(0, scenario.seed());
            for (int i = 0; i < scenario.commands(); i++) {
                meter.during(() -> callerOf(clients.get(0)).call(user.next()));
                events.passMicros(pause.toNanos() / 1000);
            }
        }
        events.passMicros(IDLE_MICROS);
        return meter.read();
    }

    private Simulation.Report report() {
        Duration duration;
        try {
            context.plan().first().workload.setUp().forEach(callerOf(operator)::call);
            duration = playUsers();
            awaitQuiescence();
        } catch (RuntimeException | Error e) {
            new SequentialReplay(context).findMisuse();
            throw e instanceof Violation violation ? violation : new Violation("The run stopped on " + e, e);
        }
        SequentialReplay replay = new SequentialReplay(context);
        List<ReplicatedState> states = members()
                .filter(member -> member.node.partition() != Node.ORACLE)
                .map(SimulatedReplica::state)
                .toList();
        replay.check(states);
        if (scenario.faultsPerCommand() > 0) {
            await(AvailabilityChecker.start(context, logs, placementChanges.keys(), oracle));
        }
        return new Report(
                scenario.toString(),
                load.results(),
                replay.multiPartitionCount(),
                faults.count(),
                context.history().restores,
                states.stream()
                        .mapToLong(state -> state.placement().epoch())
                        .max()
                        .orElseThrow(),
                placementChanges.resizes(),
                context.releases().switches(),
                duration,
                events.trace());
    }

    private Duration playUsers() {
        long startMicros = events.nowMicros();
        load.start();
        releases.start();
        while (!load.isDone() || !releases.isDone()) {
            int before = load.ended() + releases.progress();
            await(
                    () -> load.ended() + releases.progress() > before || (load.isDone() && releases.isDone()),
                    this::whyStalled);
        }
        return Duration.ofNanos(1000 * (events.nowMicros() - startMicros));
    }

    private String whyStalled() {
        return releases.isDone() ? "no call ends" : releases.describe();
    }

    private void awaitQuiescence() {
        await(this::whyNotQuiescent);
        // An older client may not have heard that its link to a retired partition broke, and would lose a call on it.
        releases.target().workload.check(callerOf(SimulatedClient.plain(context, true, oracle)));
        for (SimulatedClient client : clients) {
            client.useLongTimeout();
            // A result on the key shows that all the key's earlier events must have arrived.
            List.copyOf(client.subscriptions).forEach(earlier -> client.subscribe(requireNonNull(earlier.feed).key));
        }
        await(this::whyNotQuiescent);
        BooleanSupplier allAnswered =
                digests.askAll(members().map(member -> member.node).toList());
        await(() -> allAnswered.getAsBoolean() ? whyNotQuiescent() : "a replica gives no digest");
    }

    private @Nullable String whyNotQuiescent() {
        if (!faults.areOver()) {
            return "faults go on";
        }
        if (!placementChanges.isDone()) {
            return "an operator's order is open";
        }
        for (SimulatedReplica member : members().toList()) {
            String reason = member.checker.whyNotQuiescent();
            if (reason != null) {
                return member.node.name() + " " + reason;
            }
        }
        return context.history().requests.stream().allMatch(SimulatedCall::hasEnded) ? null : "a call is open";
    }

    private Workload.Caller callerOf(SimulatedClient client) {
        return new Workload.Caller() {
            @Override
            @SuppressWarnings({"unchecked", "NullAway"}) // It is the command's own result.
            public <R extends @Nullable Object> R call(Command<R> command) {
                SimulatedCall request = client.send(command, unused -> {});
                await(() -> request.hasEnded() ? null : request + " has no answer");
                return (R) request.result();
            }
        };
    }

    /** Advances time until the supplier returns null. Any other value says what the run still waits for. */
    private void await(Supplier<@Nullable String> obstacle) {
        await(() -> obstacle.get() == null, obstacle);
    }

    private void await(BooleanSupplier condition, Supplier<@Nullable String> obstacle) {
        long startMicros = events.nowMicros();
        while (!condition.getAsBoolean()) {
            if (events.nowMicros() - startMicros > 1_000_000 * TIMEOUT_SECONDS) {
                throw new Violation(
                        "The cluster does not settle: after " + TIMEOUT_SECONDS + " seconds, " + obstacle.get() + ".");
            }
            events.passMicros(POLL_MICROS);
        }
    }

    private Stream<SimulatedReplica> members() {
        return logs.stream().filter(log -> !log.isShutDown()).flatMap(log -> log.members.stream());
    }
}
