package dev.rookery.benchmarks.jmh;

import static java.util.Objects.requireNonNull;

import dev.rookery.benchmarks.BenchmarkFailedException;
import dev.rookery.benchmarks.CaseRun;
import dev.rookery.benchmarks.Suite;
import java.util.Collection;
import java.util.List;
import java.util.StringJoiner;
import java.util.regex.Pattern;
import org.openjdk.jmh.infra.BenchmarkParams;
import org.openjdk.jmh.profile.GCProfiler;
import org.openjdk.jmh.results.RunResult;
import org.openjdk.jmh.runner.BenchmarkList;
import org.openjdk.jmh.runner.BenchmarkListEntry;
import org.openjdk.jmh.runner.Runner;
import org.openjdk.jmh.runner.RunnerException;
import org.openjdk.jmh.runner.format.OutputFormat;
import org.openjdk.jmh.runner.format.OutputFormatFactory;
import org.openjdk.jmh.runner.options.ChainedOptionsBuilder;
import org.openjdk.jmh.runner.options.OptionsBuilder;
import org.openjdk.jmh.runner.options.TimeValue;
import org.openjdk.jmh.runner.options.VerboseMode;

/** Each JMH benchmark is a case, named {@code Class.method}, and each set of its parameters is a subject. */
public final class JmhSuite implements Suite {
    private static final TimeValue QUICK_ITERATION = TimeValue.milliseconds(200);

    private static final OutputFormat LOG = OutputFormatFactory.createFormatInstance(System.err, VerboseMode.NORMAL);

    @Override
    public String name() {
        return "jmh";
    }

    @Override
    public String description() {
        return "The JMH microbenchmarks.";
    }

    @Override
    public List<String> cases() {
        if (JmhSuite.class.getResource(BenchmarkList.BENCHMARK_LIST) == null) {
            return List.of();
        }
        return BenchmarkList.defaultList().getAll(LOG, List.of()).stream()
                .map(BenchmarkListEntry::getUsername)
                .map(name -> name.substring(name.lastIndexOf('.', name.lastIndexOf('.') - 1) + 1))
                .distinct()
                .toList();
    }

    @Override
    public boolean runsByDefault() {
        return false;
    }

    @Override
    public void run(CaseRun run) {
        for (RunResult result : measure(run, new OptionsBuilder().include(Pattern.quote("." + run.caseName()) + "$"))) {
            run.report(
                    subject(result.getParams()),
                    result.getPrimaryResult().getScore(),
                    result.getPrimaryResult().getScoreUnit());
        }
    }

    /** Reports the bytes that all threads allocate for each operation of the class's benchmarks. */
    public static void reportAllocation(CaseRun run, Class<?> benchmarks, String unit) {
        ChainedOptionsBuilder options = new OptionsBuilder()
                .include(Pattern.quote(benchmarks.getName() + "."))
                .addProfiler(GCProfiler.class);
        for (RunResult result : measure(run, options)) {
            double bytes = requireNonNull(result.getSecondaryResults().get("gc.alloc.rate.norm"))
                    .getScore();
            run.report(subject(result.getParams()), bytes, unit);
        }
    }

    private static Collection<RunResult> measure(CaseRun run, ChainedOptionsBuilder options) {
        if (run.quick()) {
            options.forks(1)
                    .warmupIterations(2)
                    .warmupTime(QUICK_ITERATION)
                    .measurementIterations(2)
                    .measurementTime(QUICK_ITERATION);
        }
        try {
            return new Runner(options.shouldFailOnError(true).build(), LOG).run();
        } catch (RunnerException e) {
            throw new BenchmarkFailedException("JMH stopped: " + e.getMessage(), e);
        }
    }

    private static String subject(BenchmarkParams params) {
        StringJoiner subject = new StringJoiner(",").setEmptyValue("default");
        params.getParamsKeys().forEach(key -> subject.add(key + "=" + params.getParam(key)));
        return subject.toString();
    }
}
