package dev.rookery.internal.execution;

import dev.rookery.Command;
import dev.rookery.PartitioningOracle;
import dev.rookery.StateMachine;
import org.jspecify.annotations.Nullable;

/** The library's side of a {@link StateMachine}, kept out of the users' sight. */
public abstract class StateMachineBase {
    final TypeRegistry declarations = new TypeRegistry();

    @SuppressWarnings("ThreadLocalUsage") // One for each instance, so that replicas in one JVM stay apart.
    final ThreadLocal<@Nullable Transaction> transaction = new ThreadLocal<>();

    protected StateMachineBase() {}

    public abstract PartitioningOracle oracle();

    protected abstract int serviceVersion();

    protected abstract @Nullable Object executeCommand(Command<?> command);
}
