package dev.rookery.internal.execution;

import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Finds the source location in a service that an exception came from. */
final class UserStackFrame {
    private static final List<String> LIBRARIES = List.of(
            "java.",
            "jdk.",
            "sun.",
            "com.fasterxml.",
            "dev.rookery.internal.",
            "dev.rookery.scheduling.",
            "dev.rookery.CommandContext",
            "dev.rookery.StateMachine");

    private UserStackFrame() {}

    /**
     * The innermost frame of the service's own code. Frames below the handler's call are ignored, since they differ
     * between replicas.
     */
    static @Nullable StackTraceElement sourceLocationOf(Throwable cause) {
        return Stream.of(cause.getStackTrace())
                .takeWhile(frame -> !(frame.getClassName().equals(CommandExecutor.class.getName())
                        && frame.getMethodName().equals("run")))
                .filter(frame -> LIBRARIES.stream().noneMatch(frame.getClassName()::startsWith))
                .findFirst()
                .orElse(null);
    }
}
