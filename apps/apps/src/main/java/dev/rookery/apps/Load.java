package dev.rookery.apps;

import dev.rookery.Client;
import dev.rookery.testkit.Workload;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.ArrayBlockingQueue;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.atomic.AtomicLong;
import java.util.stream.IntStream;

/**
 * Drives a workload through a client, in a closed loop: each user sends its next command when its last one has ended.
 * One dedicated thread runs all users. A command that fails ends the load, because the client has already retried it.
 */
public final class Load implements AutoCloseable {
    private record Turn(Workload.User user, CompletableFuture<?> call) {}

    private final Client client;
    /** Never fills up: it has room for every user, and each user has one call in flight. */
    private final BlockingQueue<Turn> ended;

    private final AtomicLong commands = new AtomicLong();
    private final CompletableFuture<Void> done = new CompletableFuture<>();
    private volatile boolean closing;

    private Load(Client client, int users) {
        this.client = client;
        this.ended = new ArrayBlockingQueue<>(users);
    }

    /** Starts every user of a workload that has been set up. */
    public static Load start(Workload workload, Client client, long seed) {
        List<Workload.User> users = IntStream.range(0, workload.users())
                .mapToObj(index -> workload.user(index, seed))
                .toList();
        Load load = new Load(client, users.size());
        Thread thread = new Thread(() -> load.play(users), "rookery-load");
        thread.setDaemon(true);
        thread.start();
        return load;
    }

    /** How many commands have given a result so far. */
    public long commands() {
        return commands.get();
    }

    /** Whether the load is still running. If it has ended early, {@link #close()} throws the cause. */
    public boolean running() {
        return !done.isDone();
    }

    /**
     * Stops sending, and waits for the calls in flight.
     *
     * @throws IllegalStateException if a command had no result, or a user found a result wrong
     */
    @Override
    public void close() {
        closing = true;
        try {
            done.join();
        } catch (CompletionException e) {
            Throwable cause = Objects.requireNonNullElse(e.getCause(), e);
            throw new IllegalStateException(
                    "The load ended early: " + Objects.requireNonNullElse(cause.getMessage(), cause), cause);
        }
    }

    private void play(List<Workload.User> users) {
        try {
            users.forEach(this::send);
            int open = users.size();
            while (open > 0) {
                Turn turn = ended.take();
                turn.user().receive(turn.call().join());
                commands.incrementAndGet();
                if (closing) {
                    open--;
                } else {
                    send(turn.user());
                }
            }
            done.complete(null);
        } catch (InterruptedException | RuntimeException | Error e) {
            done.completeExceptionally(e);
        }
    }

    @SuppressWarnings("FutureReturnValueIgnored") // The call itself carries the outcome to the queue.
    private void send(Workload.User user) {
        CompletableFuture<?> call = client.submit(user.next());
        call.whenComplete((result, failure) -> ended.add(new Turn(user, call)));
    }
}
