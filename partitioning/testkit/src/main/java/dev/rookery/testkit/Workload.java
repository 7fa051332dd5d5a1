package dev.rookery.testkit;

import dev.rookery.BrokenRuleException;
import dev.rookery.Command;
import dev.rookery.CommandFailedException;
import java.util.List;
import java.util.SplittableRandom;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.random.RandomGenerator;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Load for a service: how to set it up, what its users ask, and what must hold afterwards. It only makes commands and
 * reads results, so a client, a benchmark or a simulator can drive it.
 */
public interface Workload {
    /** Creates a workload with no set-up and no invariant. */
    static Workload of(Function<RandomGenerator, Command<?>> draw) {
        return of(List.of(), draw, service -> {});
    }

    /**
     * Creates a workload of 64 users, each with its own random generator. The check throws if the invariant is broken.
     */
    static Workload of(
            List<? extends Command<?>> setUp, Function<RandomGenerator, Command<?>> draw, Consumer<Caller> check) {
        return new Workload() {
            @Override
            public List<Command<?>> setUp() {
                return List.copyOf(setUp);
            }

            @Override
            public void check(Caller service) {
                check.accept(service);
            }

            @Override
            public int users() {
                return 64;
            }

            @Override
            public User user(int index, long seed) {
                RandomGenerator random = new SplittableRandom(seed * users() + index);
                return () -> draw.apply(random);
            }
        };
    }

    /** The commands that prepare an empty service. Each must have finished before the next is sent. */
    List<Command<?>> setUp();

    /** How many users the workload has. */
    int users();

    /**
     * The user with that index, from 0. The same index, seed and results give the same commands, and users with the
     * same seed still differ from each other.
     */
    User user(int index, long seed);

    /**
     * Checks the service's invariant, if it has one. It holds at any time after the set-up, under load too.
     *
     * @throws IllegalStateException if the invariant is broken
     */
    default void check(Caller service) {}

    /**
     * Whether a failure, of a user's command or a timer's, shows a bug of the service, and so fails a
     * {@link Simulation}. By default a broken rule does, and so does a null pointer, a wrong cast, an index out of
     * bounds or an unsupported operation.
     */
    default boolean isBug(CommandFailedException failure) {
        return Stream.of(
                        BrokenRuleException.class,
                        NullPointerException.class,
                        ClassCastException.class,
                        IndexOutOfBoundsException.class,
                        ArrayIndexOutOfBoundsException.class,
                        StringIndexOutOfBoundsException.class,
                        UnsupportedOperationException.class)
                .map(Class::getName)
                .anyMatch(failure.exceptionClass()::equals);
    }

    /** Returns the same workload, except that failures of that class are expected and do not count as bugs. */
    default Workload expecting(Class<? extends Exception> meant) {
        Workload load = this;
        return new Workload() {
            @Override
            public List<Command<?>> setUp() {
                return load.setUp();
            }

            @Override
            public int users() {
                return load.users();
            }

            @Override
            public User user(int index, long seed) {
                return load.user(index, seed);
            }

            @Override
            public void check(Caller service) {
                load.check(service);
            }

            @Override
            public boolean isBug(CommandFailedException failure) {
                return !failure.is(meant) && load.isBug(failure);
            }
        };
    }

    /** An endless source of commands, for one thread at a time. */
    interface User {
        /** Returns the next command. The previous command must have ended, with or without a result. */
        Command<?> next();

        /**
         * Takes the result of the last command; not called if it had none.
         *
         * @throws IllegalStateException if a correct service could not have given that result
         */
        default void receive(@Nullable Object result) {}
    }

    /** Runs a command to its end, as {@code client::call} does. */
    interface Caller {
        <R extends @Nullable Object> R call(Command<R> command);
    }
}
