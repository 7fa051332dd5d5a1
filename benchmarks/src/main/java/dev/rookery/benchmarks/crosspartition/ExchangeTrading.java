package dev.rookery.benchmarks.crosspartition;

import dev.rookery.Client;
import dev.rookery.ClusterConfig;
import dev.rookery.Execution;
import dev.rookery.apps.exchange.Exchange;
import dev.rookery.apps.exchange.ExchangeWorkload;
import dev.rookery.benchmarks.BenchmarkFailedException;
import dev.rookery.benchmarks.CaseRun;
import dev.rookery.benchmarks.Comparison;
import dev.rookery.benchmarks.cluster.Testbed;
import dev.rookery.testkit.Workload;
import java.time.Duration;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.concurrent.ArrayBlockingQueue;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.CompletableFuture;
import java.util.stream.IntStream;

/**
 * The bundled exchange, with the same traders and books on 1, 2 and 4 partitions. Its keys go by hash, so most orders
 * cross partitions. A command that fails is counted, and its trader goes on.
 */
final class ExchangeTrading {
    private static final int SYMBOLS = 16;
    private static final int MAX_TRADERS = 64;

    private record Answer(Workload.User trader, CompletableFuture<?> call) {}

    private final Workload workload;
    private final Client client;
    private final List<Workload.User> traders;
    /** Never fills up: each trader has one call open. */
    private final BlockingQueue<Answer> answers;

    private long failures;

    private ExchangeTrading(Testbed testbed, int partitions, Execution execution, int traderCount)
            throws InterruptedException {
        workload = new ExchangeWorkload(SYMBOLS, traderCount);
        ClusterConfig.Builder settings = ClusterConfig.builder().execution(execution);
        Testbed.Cluster cluster = testbed.start(Exchange::new, partitions, settings, null);
        cluster.load().rate(workload.setUp(), traderCount);
        client = cluster.client();
        traders = IntStream.range(0, traderCount)
                .mapToObj(index -> workload.user(index, 1))
                .toList();
        answers = new ArrayBlockingQueue<>(traderCount);
    }

    static void measure(CaseRun run, CrossPartitionSizes sizes, Testbed testbed) throws Exception {
        int traderCount = Math.min(MAX_TRADERS, sizes.outstanding());
        Map<String, ExchangeTrading> subjects = new LinkedHashMap<>();
        subjects.put("1 partition", new ExchangeTrading(testbed, 1, Execution.EXCHANGE, traderCount));
        for (int partitions : List.of(2, 4)) {
            for (Execution execution : Execution.values()) {
                subjects.put(
                        partitions + " partitions by " + execution.name().toLowerCase(Locale.ROOT),
                        new ExchangeTrading(testbed, partitions, execution, traderCount));
            }
        }
        Comparison rates = new Comparison(run, "commands/s");
        subjects.forEach((name, subject) -> rates.add(name, () -> subject.rate(sizes.turn())));
        // The suite's warm-up has run none of the exchange's code, and no tables.
        rates.measure(3 * sizes.warmUpRounds(), sizes.rounds());
        subjects.forEach((name, subject) -> {
            run.report("failed, " + name, (double) subject.failures, "commands");
            subject.requireInvariant(name);
        });
    }

    /** A closed loop. Gives the results per second from the first request to the last answer. */
    private double rate(Duration turn) throws InterruptedException {
        long startNanos = System.nanoTime();
        long results = 0;
        traders.forEach(this::send);
        int open = traders.size();
        while (open > 0) {
            Answer answer = answers.take();
            if (answer.call().isCompletedExceptionally()) {
                failures++;
            } else {
                answer.trader().receive(answer.call().join());
                results++;
            }
            if (System.nanoTime() - startNanos < turn.toNanos()) {
                send(answer.trader());
            } else {
                open--;
            }
        }
        return results * 1e9 / (System.nanoTime() - startNanos);
    }

    @SuppressWarnings("FutureReturnValueIgnored") // The call itself carries the outcome to the queue.
    private void send(Workload.User trader) {
        CompletableFuture<?> call = client.submit(trader.next());
        call.whenComplete((result, failure) -> answers.add(new Answer(trader, call)));
    }

    private void requireInvariant(String name) {
        try {
            workload.check(client::call);
        } catch (IllegalStateException e) {
            throw new BenchmarkFailedException("On " + name + ": " + e.getMessage(), e);
        }
    }
}
