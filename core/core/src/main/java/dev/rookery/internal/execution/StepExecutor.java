package dev.rookery.internal.execution;

import dev.rookery.Keys;
import dev.rookery.internal.codec.CommandType;
import dev.rookery.internal.protocol.Failure;
import dev.rookery.internal.protocol.Outcome;
import dev.rookery.internal.store.ObjectReader;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Predicate;
import java.util.function.Supplier;
import java.util.stream.Stream;

/** Runs independent commands and audits, in which each step is a transaction of its own. Thread-safe. */
public final class StepExecutor {
    private final CommandExecutor executor;

    StepExecutor(CommandExecutor executor) {
        this.executor = executor;
    }

    /**
     * Runs one partition's share of an independent command or an audit.
     *
     * @param share the keys whose steps this partition runs
     * @param held the keys that this partition holds, and that a step may therefore read
     * @param views makes a view for each step
     */
    public Outcome execute(
            Invocation invocation,
            Predicate<String> share,
            Predicate<String> held,
            ObjectReader store,
            Supplier<TransactionView> views) {
        CommandInterceptor interceptor = executor.interceptor();
        return interceptor == null
                ? runSteps(invocation, share, held, store, views)
                : interceptor.run(invocation, views, others -> runSteps(invocation, share, held, store, others));
    }

    /** Instead of {@link #execute}: fails each of this partition's steps with the given failure. */
    public Outcome abort(Invocation invocation, Predicate<String> share, Failure failure) {
        Stream<String> keys = executor.executionKind(invocation.envelope()) == CommandType.ExecutionKind.PER_PARTITION
                ? Stream.of("")
                : invocation.steps(share).stream()
                        .map(step -> step.envelope().footprint().key(0));
        return Outcome.of(
                keys.map(key -> new Outcome.Part(key, Outcome.failed(failure))).toList(), executor.maxValueBytes());
    }

    private Outcome runSteps(
            Invocation invocation,
            Predicate<String> share,
            Predicate<String> held,
            ObjectReader store,
            Supplier<TransactionView> views) {
        return executor.decoder().withCommand(invocation, (type, command) -> {
            if (invocation.mayGrowFullStore() && !CommandOptions.runsWhenFull(command)) {
                // No destination knows what the others' steps write, and the command must not take effect in part.
                return GrowthGuard.refusal(invocation);
            }
            List<Outcome.Part> parts = new ArrayList<>();
            if (type.executionKind() == CommandType.ExecutionKind.PER_PARTITION) {
                Transaction transaction = new Transaction(executor, invocation, views.get(), held, more -> false);
                Keys keys = (first, limit) -> transaction.keys(store, first, limit, share);
                parts.add(new Outcome.Part(
                        "",
                        executor.run(
                                type.result(),
                                transaction,
                                () -> executor.declared().step(command, keys))));
            } else {
                for (Invocation step : invocation.steps(share)) {
                    String key = step.envelope().footprint().key(0);
                    parts.add(new Outcome.Part(
                            key,
                            executor.run(
                                    type.result(),
                                    new Transaction(
                                            executor,
                                            step,
                                            CommandOptions.limitGuesses(views.get(), command),
                                            held,
                                            more -> false),
                                    () -> executor.declared().step(command, key))));
                }
            }
            return parts.stream().anyMatch(part -> part.outcome().equals(Transaction.NEEDS_THE_LOG))
                    ? Transaction.NEEDS_THE_LOG
                    : Outcome.of(parts, executor.maxValueBytes());
        });
    }
}
