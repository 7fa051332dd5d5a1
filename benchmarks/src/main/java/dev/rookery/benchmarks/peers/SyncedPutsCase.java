package dev.rookery.benchmarks.peers;

import static java.util.Objects.requireNonNull;

import dev.rookery.benchmarks.BenchmarkFailedException;
import dev.rookery.benchmarks.CaseRun;
import dev.rookery.benchmarks.Comparison;
import dev.rookery.benchmarks.StateOptions;
import dev.rookery.benchmarks.load.ArrivalProcess;
import dev.rookery.benchmarks.load.Latency;
import dev.rookery.benchmarks.load.StoreSubject;
import dev.rookery.benchmarks.process.ChildProcessGroup;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.function.Function;
import java.util.function.ToDoubleFunction;
import java.util.stream.Stream;

/**
 * Synced writes on Rookery and on its fastest peers, row by row: the same size of value and the same number of open
 * requests for all. Each subject's JVM is warmed once, and only one is under load at a time.
 */
final class SyncedPutsCase {
    private static final long MAX_OPEN_BYTES = 64 << 20;

    /** The load of the open loop, as a share of the best rate of the slowest subject. */
    private static final double OFFERED_SHARE = 0.5;

    /** The rows with one size of value. */
    record Series(int valueBytes, List<Integer> windows) {
        /** The usual rows, or all their windows with the user's size. The first series also gets the open loop. */
        static List<Series> of(StateOptions state) {
            if (state.valueBytes().isEmpty()) {
                return List.of(new Series(100, List.of(1, 32, 1024, 16_384)), new Series(4 << 10, List.of(256)));
            }
            int bytes = state.valueBytes().getAsInt();
            return List.of(new Series(
                    bytes,
                    Stream.of(1, 32, 256, 1024, 16_384)
                            .filter(window -> (long) window * bytes <= MAX_OPEN_BYTES)
                            .toList()));
        }

        String size() {
            return valueBytes % 1024 == 0 ? valueBytes / 1024 + " KB" : valueBytes + " B";
        }
    }

    record Plan(WarmUp warmUp, Duration turn, int rounds) {}

    private record Contestant(SubjectJvm jvm, String mode) {
        String name() {
            return jvm.subject().name() + (jvm.subject().modes().size() > 1 ? " (" + mode + ")" : "");
        }
    }

    @FunctionalInterface
    private interface Trial<T> {
        T measure(SubjectJvm jvm) throws InterruptedException;
    }

    private final CaseRun run;
    private final Plan plan;
    private final Duration delay;

    /** Rookery is the first. */
    private final List<SubjectJvm> jvms;

    /** The processor time that the other JVMs took during all turns so far. */
    private long waitingCpuNanos;

    private long turnNanos;

    private SyncedPutsCase(CaseRun run, Plan plan, Duration delay, List<SubjectJvm> jvms) {
        this.run = run;
        this.plan = plan;
        this.delay = delay;
        this.jvms = jvms;
    }

    /**
     * Runs the case.
     *
     * @param subjects Rookery, and then its peers
     * @param delay what is added each way between replicas; with zero there is no proxy
     */
    static void compare(CaseRun run, Plan plan, List<Series> series, List<StoreSubject> subjects, Duration delay)
            throws Exception {
        int largest = series.stream().mapToInt(Series::valueBytes).max().orElseThrow();
        SubjectJvm.Setup setup = SubjectJvm.Setup.of(run.state(), series.get(0).valueBytes(), largest, !delay.isZero());
        ChildProcessGroup.run(children -> {
            List<SubjectJvm> jvms = new ArrayList<>();
            for (StoreSubject subject : subjects) {
                run.progress("starting " + subject.name());
                SubjectJvm jvm = SubjectJvm.start(children, subject, setup);
                jvms.add(jvm);
                jvm.fill(setup.valueBytes());
                // The delay comes later, since with it the code for each entry would run too seldom to be compiled.
                plan.warmUp().run(run, jvm, series.get(0).windows());
                if (!delay.isZero()) {
                    jvm.delayLinks(delay);
                }
            }
            new SyncedPutsCase(run, plan, delay, jvms).measure(series);
        });
    }

    private void measure(List<Series> series) throws InterruptedException {
        Series first = series.get(0);
        double[] best = measureRows(first);
        run.report(first.size() + ", each at its best", best[0] / bestPeer(best), "x the faster peer");
        measureLatency(first, OFFERED_SHARE * Arrays.stream(best).min().orElseThrow());
        requireAgreement();
        for (Series next : series.subList(1, series.size())) {
            for (SubjectJvm jvm : jvms) {
                run.progress("writing every key with " + next.size() + ", "
                        + jvm.subject().name());
                jvm.fill(next.valueBytes());
                jvm.awaitIdle();
            }
            measureRows(next);
            requireAgreement();
        }
        run.report("subjects that wait for their turn", 100.0 * waitingCpuNanos / turnNanos, "% of a core");
    }

    /** Returns each subject's best rate. */
    private double[] measureRows(Series series) throws InterruptedException {
        double[] best = new double[jvms.size()];
        for (int window : series.windows()) {
            String row = String.format(Locale.ROOT, "%s, %,d open", series.size(), window);
            Map<Contestant, List<SubjectJvm.Turn>> turns = rounds(
                    row,
                    jvm -> jvm.turn(window, plan.turn()),
                    turn -> String.format(
                            Locale.ROOT, "%,.0f commands/s, %.1f us of CPU each", turn.perSecond(), turn.cpuMicros()));
            double[] rates = new double[jvms.size()];
            for (int i = 0; i < jvms.size(); i++) {
                List<SubjectJvm.Turn> own = bestMode(jvms.get(i), turns, SubjectJvm.Turn::perSecond);
                String subject = jvms.get(i).subject().name() + ", " + row;
                rates[i] = median(own, SubjectJvm.Turn::perSecond);
                best[i] = Math.max(best[i], rates[i]);
                // No write can be answered before a round trip to a follower.
                if (rates[i] * 2 * delay.toNanos() / 1e9 > window) {
                    throw new BenchmarkFailedException(
                            subject + " is too fast for its writes to pass the delayed links.");
                }
                run.report(subject, rates[i], "commands/s");
                run.report(subject, median(own, SubjectJvm.Turn::cpuMicros), "us of CPU for a command");
            }
            run.report(row, rates[0] / bestPeer(rates), "x the faster peer");
        }
        return best;
    }

    private void measureLatency(Series series, double perSecond) throws InterruptedException {
        String row = series.size() + ", equal load";
        run.report(row, perSecond, "commands/s offered");
        // Smaller batches take other paths, so the open loop has a warm-up of its own.
        for (SubjectJvm jvm : jvms) {
            jvm.latency(ArrivalProcess.POISSON, perSecond, plan.turn());
            jvm.awaitIdle();
        }
        Map<Contestant, List<Latency>> turns = rounds(
                row,
                jvm -> {
                    Latency latency = jvm.latency(ArrivalProcess.POISSON, perSecond, plan.turn());
                    jvm.awaitIdle();
                    return latency;
                },
                Latency::inWords);
        List<Double> p99 = new ArrayList<>();
        for (SubjectJvm jvm : jvms) {
            Latency latency = Latency.medianOf(bestMode(jvm, turns, turn -> -turn.p99Micros()));
            latency.report(run, jvm.subject().name() + ", " + row);
            p99.add(latency.p99Micros());
        }
        run.report(row, p99.get(0) / Collections.min(p99.subList(1, p99.size())), "x the lower p99 of the peers");
    }

    /** Every mode of every subject takes a turn in each round, and each round starts with a different one. */
    private <T> Map<Contestant, List<T>> rounds(String row, Trial<T> trial, Function<T, String> inWords)
            throws InterruptedException {
        List<Contestant> order = new ArrayList<>();
        jvms.forEach(jvm -> jvm.subject().modes().forEach(mode -> order.add(new Contestant(jvm, mode))));
        Map<Contestant, List<T>> turns = new HashMap<>();
        for (int round = 0; round < plan.rounds(); round++) {
            for (Contestant contestant : order) {
                contestant.jvm().use(contestant.mode());
                long cpuNanos = cpuNanosOfOthers(contestant.jvm());
                long startNanos = System.nanoTime();
                T turn = trial.measure(contestant.jvm());
                turnNanos += System.nanoTime() - startNanos;
                waitingCpuNanos += cpuNanosOfOthers(contestant.jvm()) - cpuNanos;
                turns.computeIfAbsent(contestant, unused -> new ArrayList<>()).add(turn);
                run.progress(row + ", " + Comparison.label(round, 0, plan.rounds()) + ", " + contestant.name() + ": "
                        + inWords.apply(turn));
            }
            Collections.rotate(order, -1);
        }
        return turns;
    }

    private long cpuNanosOfOthers(SubjectJvm measured) {
        return jvms.stream()
                .filter(jvm -> !jvm.equals(measured))
                .mapToLong(jvm -> jvm.processorTime().toNanos())
                .sum();
    }

    private void requireAgreement() throws InterruptedException {
        for (SubjectJvm jvm : jvms) {
            jvm.check();
        }
    }

    /** The turns of the subject's mode whose median score is highest. */
    private static <T> List<T> bestMode(SubjectJvm jvm, Map<Contestant, List<T>> turns, ToDoubleFunction<T> score) {
        return jvm.subject().modes().stream()
                .map(mode -> requireNonNull(turns.get(new Contestant(jvm, mode))))
                .max(Comparator.comparingDouble(own -> median(own, score)))
                .orElseThrow();
    }

    private static <T> double median(List<T> turns, ToDoubleFunction<T> figure) {
        return Comparison.median(turns.stream().mapToDouble(figure).toArray());
    }

    private static double bestPeer(double[] rates) {
        return Arrays.stream(rates).skip(1).max().orElseThrow();
    }
}
