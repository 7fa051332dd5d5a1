package dev.rookery.benchmarks.jmh;

import dev.rookery.benchmarks.BenchmarkFailedException;
import dev.rookery.benchmarks.Run;
import dev.rookery.benchmarks.Suite;
import java.util.List;
import java.util.StringJoiner;
import java.util.regex.Pattern;
import org.openjdk.jmh.infra.BenchmarkParams;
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

    private final OutputFormat log = OutputFormatFactory.createFormatInstance(System.err, VerboseMode.NORMAL);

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
        return BenchmarkList.defaultList().getAll(log, List.of()).stream()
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
    public void run(Run run) {
        ChainedOptionsBuilder options = new OptionsBuilder()
                .include(Pattern.quote("." + run.caseName()) + "$")
                .shouldFailOnError(true);
        if (run.quick()) {
            options.forks(1)
                    .warmupIterations(2)
                    .warmupTime(QUICK_ITERATION)
                    .measurementIterations(2)
                    .measurementTime(QUICK_ITERATION);
        }
        try {
            for (RunResult result : new Runner(options.build(), log).run()) {
                run.report(
                        subject(result.getParams()),
                        result.getPrimaryResult().getScore(),
                        result.getPrimaryResult().getScoreUnit());
            }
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
