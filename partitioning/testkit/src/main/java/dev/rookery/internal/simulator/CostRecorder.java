package dev.rookery.internal.simulator;

import static java.util.Objects.requireNonNull;

import dev.rookery.RookeryException;
import dev.rookery.internal.bytes.ByteSlice;
import dev.rookery.internal.codec.CommandType;
import dev.rookery.internal.dispatch.CommandTask;
import dev.rookery.internal.environment.MetricsListener;
import dev.rookery.internal.execution.CommandExecutor;
import dev.rookery.internal.execution.CommandInterceptor;
import dev.rookery.internal.execution.Invocation;
import dev.rookery.internal.execution.TransactionView;
import dev.rookery.internal.protocol.Envelope;
import dev.rookery.internal.protocol.Outcome;
import dev.rookery.internal.protocol.SystemCommand;
import dev.rookery.testkit.CostReport;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.IntSummaryStatistics;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.function.Supplier;
import java.util.function.ToIntFunction;
import org.jspecify.annotations.Nullable;

/**
 * Counts the runs and round trips of commands, for a {@link CostReport}. It listens where the metrics and the offline
 * replay do, so a serving replica has no code for it. All replicas of a simulation share one recorder and one thread.
 */
final class CostRecorder implements CommandInterceptor {
    /** One place of a command in the order. Each count is the highest of the replicas that had a task for it. */
    private static final class Pass {
        final Envelope envelope;
        /** The type that the handler got, which for a timer is not the envelope's. Null until it has run. */
        @Nullable
        String type;

        Outcome.@Nullable Kind outcome;
        int runs;
        int fetches;
        boolean isCrossPartition;
        boolean isAlone;

        Pass(Envelope envelope) {
            this.envelope = envelope;
        }
    }

    /** All passes of one call, or of one firing of a timer. */
    private record CommandCost(List<Pass> passes, boolean failed) {
        int sum(ToIntFunction<Pass> count) {
            return passes.stream().mapToInt(count).sum();
        }

        boolean any(Predicate<Pass> test) {
            return passes.stream().anyMatch(test);
        }
    }

    /** One replica's task. A task that is resumed after its handler has run had lacked a remote object. */
    private final class TaskTrace implements MetricsListener.Trace {
        private final Pass pass;
        private int runs;
        private int fetches;
        private boolean hasRunSinceResumed;

        TaskTrace(Pass pass) {
            this.pass = pass;
        }

        @Override
        public void runBegins() {
            running = this;
            if (hasRunSinceResumed) {
                hasRunSinceResumed = false;
                pass.fetches = Math.max(pass.fetches, ++fetches);
            }
        }

        void handlerRan(String type, Outcome outcome) {
            hasRunSinceResumed = true;
            pass.runs = Math.max(pass.runs, ++runs);
            pass.type = type;
            pass.outcome = outcome.kind();
        }

        @Override
        public void lastRunEnded() {}

        @Override
        public void retired() {}
    }

    /** By the command's id, in the order of their first tasks. */
    private final Map<Long, Pass> passes = new LinkedHashMap<>();

    private @Nullable TaskTrace running;

    /** Starts to count for a task that is being dispatched, whose handler that executor runs. */
    MetricsListener.Trace trace(CommandTask task, CommandExecutor executor) {
        executor.intercept(this);
        Pass pass = passes.computeIfAbsent(
                task.id(), id -> new Pass(task.invocation().envelope()));
        pass.isCrossPartition |= task.isMultiPartition();
        pass.isAlone |= task.footprint().coversEverything();
        return new TaskTrace(pass);
    }

    @Override
    public Outcome run(
            Invocation invocation,
            Supplier<TransactionView> views,
            Function<Supplier<TransactionView>, Outcome> command) {
        Outcome outcome = command.apply(views);
        requireNonNull(running).handlerRan(invocation.envelope().type(), outcome);
        return outcome;
    }

    @Override
    public void restored(String key, String name, ByteSlice original, ByteSlice restored) {}

    /** The costs of those calls, which have ended, and of all timers that have fired. */
    CostReport report(String setting, List<SimulatedCall> calls) {
        SortedMap<String, List<CommandCost>> byType = new TreeMap<>();
        for (SimulatedCall call : calls) {
            String name =
                    CommandType.of(requireNonNull(call.command).getClass()).name();
            byType.computeIfAbsent(name, type -> new ArrayList<>()).add(new CommandCost(passesOf(call), failed(call)));
        }
        addTimers(byType);
        return new CostTable(
                setting,
                byType.entrySet().stream()
                        .map(entry -> summary(entry.getKey(), entry.getValue()))
                        .toList());
    }

    private static boolean failed(SimulatedCall call) {
        try {
            call.result();
            return false;
        } catch (RookeryException noResult) {
            return true;
        }
    }

    private List<Pass> passesOf(SimulatedCall call) {
        List<Pass> own = new ArrayList<>();
        for (long attempt : call.attempts) {
            for (long run : SimulatedCall.runsOf(attempt, passes::containsKey)) {
                if (passes.containsKey(run)) {
                    own.add(passes.get(run));
                }
            }
        }
        return own;
    }

    /** The passes of one firing have the same payload, which is the timer's key and name. */
    private void addTimers(Map<String, List<CommandCost>> byType) {
        Map<ByteSlice, List<Pass>> unfinished = new HashMap<>();
        for (Pass pass : passes.values()) {
            if (pass.envelope.system() == SystemCommand.Timer.FIRE && pass.type != null) {
                List<Pass> firing = unfinished.computeIfAbsent(pass.envelope.payload(), timer -> new ArrayList<>());
                firing.add(pass);
                if (pass.outcome != Outcome.Kind.NEEDS) {
                    unfinished.remove(pass.envelope.payload());
                    byType.computeIfAbsent(pass.type, type -> new ArrayList<>())
                            .add(new CommandCost(firing, pass.outcome != Outcome.Kind.DONE));
                }
            }
        }
    }

    private static CostReport.Kind summary(String type, List<CommandCost> commands) {
        return new CostTable.KindRow(
                type,
                commands.size(),
                howMany(commands, CommandCost::failed),
                howMany(commands, command -> command.any(pass -> pass.isCrossPartition)),
                howMany(commands, command -> command.any(pass -> pass.isAlone)),
                count(commands, command -> command.sum(pass -> pass.runs)),
                count(commands, command -> command.sum(pass -> pass.fetches)),
                count(commands, command -> Math.max(0, command.passes().size() - 1)));
    }

    private static int howMany(List<CommandCost> commands, Predicate<CommandCost> test) {
        return (int) commands.stream().filter(test).count();
    }

    private static CostReport.Count count(List<CommandCost> commands, ToIntFunction<CommandCost> each) {
        IntSummaryStatistics all = commands.stream().mapToInt(each).summaryStatistics();
        return new CostReport.Count(all.getAverage(), all.getMax());
    }
}
