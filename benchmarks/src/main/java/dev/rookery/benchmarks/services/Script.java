package dev.rookery.benchmarks.services;

import dev.rookery.Client;
import dev.rookery.Command;
import dev.rookery.LocalCluster;
import dev.rookery.StateMachine;
import dev.rookery.benchmarks.BenchmarkFailedException;
import dev.rookery.benchmarks.load.CommandLoad;
import dev.rookery.internal.config.EnumNames;
import dev.rookery.scheduling.SchedulerKind;
import dev.rookery.testkit.Workload;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.CompletableFuture;
import java.util.function.Supplier;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * A workload's commands, made and signed in advance, with the results that they gave when run one after another. Each
 * replay is on a new replica, through a client that keeps their order, so it must give those results again.
 */
final class Script {
    private record Step(Command<?> command, @Nullable Object result) {}

    private final Supplier<StateMachine> service;
    private final List<Command<?>> setUp;
    private final List<Step> steps = new ArrayList<>();
    private final int outstanding;

    /** Has the users take turns until there are at least that many commands. */
    Script(Supplier<StateMachine> service, Workload workload, int commands) {
        this.service = service;
        this.setUp = workload.setUp();
        this.outstanding = workload.users();
        List<Workload.User> users = IntStream.range(0, workload.users())
                .mapToObj(index -> workload.user(index, 1))
                .toList();
        try (LocalCluster replica = start(SchedulerKind.SEQUENTIAL);
                Client client = setUp(replica)) {
            while (steps.size() < commands) {
                recordOneEach(users, client);
            }
        }
    }

    /** Gives the commands per second, with as many outstanding as the workload has users. */
    double replay(SchedulerKind scheduler) throws InterruptedException {
        try (LocalCluster replica = start(scheduler);
                Client client = setUp(replica)) {
            return new CommandLoad<Step>(step -> client.submit(step.command()).thenAccept(result -> {
                        if (!Objects.equals(result, step.result())) {
                            throw new BenchmarkFailedException("Under " + EnumNames.of(scheduler)
                                    + ", a command gave another result than in a sequential run.");
                        }
                    }))
                    .rate(steps, outstanding);
        }
    }

    private void recordOneEach(List<Workload.User> users, Client client) {
        List<Command<?>> commands = new ArrayList<>();
        List<CompletableFuture<?>> calls = new ArrayList<>();
        for (Workload.User user : users) {
            Command<?> command = user.next();
            commands.add(command);
            calls.add(client.submit(command));
        }
        for (int i = 0; i < users.size(); i++) {
            Object result = calls.get(i).join();
            users.get(i).receive(result);
            steps.add(new Step(commands.get(i), result));
        }
    }

    private LocalCluster start(SchedulerKind scheduler) {
        return LocalCluster.of(service)
                .replicas(1)
                .configure(settings -> settings.scheduler(scheduler))
                .start();
    }

    private Client setUp(LocalCluster replica) {
        Client client = replica.clientBuilder().ordered(true).connect();
        try {
            client.load(setUp.stream(), done -> {});
            return client;
        } catch (RuntimeException e) {
            client.close();
            throw e;
        }
    }
}
