package dev.rookery.internal.dispatch;

import dev.rookery.ClusterConfig;
import dev.rookery.Node;
import dev.rookery.internal.environment.Environment;
import dev.rookery.internal.environment.ReplicaContext;
import dev.rookery.internal.execution.CommandExecutor;
import dev.rookery.internal.store.ObjectStore;
import dev.rookery.internal.transport.Mailbox;
import java.util.function.Supplier;

/**
 * Everything that a {@link CommandTask} may use while it runs on a worker. Thread-safe; it gives no access to the event
 * loop's state.
 */
public final class TaskContext {
    private final ClusterConfig config;
    private final Node self;
    private final CommandExecutor executor;
    private final ObjectStore store;
    private final Environment environment;
    private final Mailbox<CommandTask> finished;
    private final Mailbox<CommandTask> held;

    TaskContext(
            ReplicaContext replica,
            CommandExecutor executor,
            ObjectStore store,
            Mailbox<CommandTask> finished,
            Mailbox<CommandTask> held) {
        this.config = replica.config();
        this.self = replica.self();
        this.environment = replica.environment();
        this.executor = executor;
        this.store = store;
        this.finished = finished;
        this.held = held;
    }

    public ClusterConfig config() {
        return config;
    }

    public Node self() {
        return self;
    }

    public CommandExecutor executor() {
        return executor;
    }

    /** The object store, in which a task may access only the keys of its footprint. */
    public ObjectStore store() {
        return store;
    }

    boolean isOnLoop() {
        return environment.isOnLoop();
    }

    boolean mayRunOnLoop(String commandType) {
        return environment.mayRunOnLoop(commandType);
    }

    public <T> T withLargeStack(Supplier<T> action) {
        return environment.withLargeStack(action);
    }

    /** Tells the event loop that the task has ended its last run. */
    void postFinished(CommandTask task) {
        finished.post(task);
    }

    /** Tells the event loop that the task waits for the log's decision to abort or retry it. */
    void postHeld(CommandTask task) {
        held.post(task);
    }
}
