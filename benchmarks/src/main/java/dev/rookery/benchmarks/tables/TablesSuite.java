package dev.rookery.benchmarks.tables;

import dev.rookery.Client;
import dev.rookery.Command;
import dev.rookery.LocalCluster;
import dev.rookery.benchmarks.CaseRun;
import dev.rookery.benchmarks.Comparison;
import dev.rookery.benchmarks.Suite;
import dev.rookery.benchmarks.load.CommandLoad;
import java.time.Duration;
import java.util.List;
import java.util.SplittableRandom;
import java.util.function.Supplier;
import java.util.stream.IntStream;

/** One change to a small table, beside the same change to a large one. */
public final class TablesSuite implements Suite {
    private static final int SMALL_ROWS = 500;
    private static final int LARGE_ROWS = 500_000;
    private static final int OUTSTANDING = 1024;

    @Override
    public String name() {
        return "tables";
    }

    @Override
    public String description() {
        return "The cost of one change to a table of 500 rows, and of 500,000.";
    }

    @Override
    public List<String> cases() {
        return List.of("update", "queue");
    }

    @Override
    public void run(CaseRun run) throws Exception {
        try (LocalCluster replica =
                        LocalCluster.of(TableService::new).replicas(1).start();
                Client client = replica.client()) {
            CommandLoad<Command<?>> load = new CommandLoad<>(client::submit);
            Duration turn = Duration.ofMillis(run.quick() ? 500 : 2000);
            Comparison comparison = new Comparison(run, "us/change");
            SplittableRandom random = new SplittableRandom(1);
            for (int rows : List.of(SMALL_ROWS, LARGE_ROWS)) {
                String key = subject(rows);
                run.progress("loading " + key);
                client.load(
                        IntStream.range(0, rows / SMALL_ROWS)
                                .mapToObj(piece -> new TableService.Fill(key, piece * SMALL_ROWS, SMALL_ROWS)),
                        done -> {});
                Supplier<Command<?>> change = run.caseName().equals("update")
                        ? () -> new TableService.Update(key, random.nextInt(rows))
                        : () -> new TableService.Rotate(key, rows);
                comparison.add(key, () -> 1e6 / load.rate(change, OUTSTANDING, turn));
            }
            Comparison.Medians costs = comparison.measure(4, 5);
            run.report(
                    subject(LARGE_ROWS),
                    costs.ratio(subject(LARGE_ROWS), subject(SMALL_ROWS)),
                    "x " + subject(SMALL_ROWS));
        }
    }

    private static String subject(int rows) {
        return rows + "-rows";
    }
}
