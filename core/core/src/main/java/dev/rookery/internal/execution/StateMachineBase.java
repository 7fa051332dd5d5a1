package dev.rookery.internal.execution;

import dev.rookery.Command;
import dev.rookery.PartitioningOracle;
import dev.rookery.StateMachine;
import dev.rookery.internal.config.LibraryVersions;
import org.jspecify.annotations.Nullable;

/** The library's fields in a {@link StateMachine}, hidden from users. */
public abstract class StateMachineBase {
    final TypeRegistry declarations;

    @SuppressWarnings("ThreadLocalUsage") // One for each instance, so that replicas in one JVM stay apart.
    final ThreadLocal<@Nullable Transaction> transaction = new ThreadLocal<>();

    protected StateMachineBase() {
        LibraryVersions.requireFit();
        declarations = new TypeRegistry();
    }

    public abstract PartitioningOracle oracle();

    protected abstract int serviceVersion();

    protected abstract @Nullable Object executeCommand(Command<?> command);
}
