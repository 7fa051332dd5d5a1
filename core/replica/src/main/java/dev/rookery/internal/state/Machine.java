package dev.rookery.internal.state;

import dev.rookery.Command;
import dev.rookery.PartitioningOracle;
import dev.rookery.StateMachine;
import org.jspecify.annotations.Nullable;

/** The library's side of a {@link StateMachine}, kept out of the users' sight. */
public abstract class Machine {
    final Declarations declarations = new Declarations();

    @SuppressWarnings("ThreadLocalUsage") // One for each instance, so that replicas in one JVM stay apart.
    final ThreadLocal<@Nullable Transaction> transaction = new ThreadLocal<>();

    protected Machine() {}

    public abstract PartitioningOracle oracle();

    protected abstract int serviceVersion();

    protected abstract @Nullable Object executeCommand(Command<?> command);
}
