package dev.rookery.benchmarks.crosspartition;

import dev.rookery.ClusterConfig;
import dev.rookery.DataDependent;
import dev.rookery.PRObject;
import dev.rookery.PartitioningOracle;
import dev.rookery.StateMachine;
import dev.rookery.benchmarks.BenchmarkFailedException;
import dev.rookery.benchmarks.CaseRun;
import dev.rookery.benchmarks.Comparison;
import dev.rookery.benchmarks.cluster.Testbed;
import dev.rookery.scheduling.Footprint;
import java.util.List;

/**
 * Takers of one book, each of which needs the account of the book's next owner, and so changes the next taker's keys.
 * They are compared with the same takers under a footprint of everything. A command that fails also fails the case.
 */
final class ContendedTakers {
    private static final String BOOK = Testbed.key(0, 0);
    private static final int ACCOUNTS = 500;
    private static final List<Integer> OPEN = List.of(16, 64);

    static final class Count extends PRObject {
        long value;
    }

    /** Returns how many takes there have been. The accounts are spread over that many partitions. */
    record Take(int partitions, boolean everything) implements DataDependent<Long> {
        @Override
        public Footprint footprint() {
            return everything ? Footprint.everything() : Footprint.writes(BOOK);
        }
    }

    static final class Book extends StateMachine {
        Book() {
            stores(Count.class);
            on(Take.class, take -> {
                Count book = write(Count.class, BOOK);
                int account = (int) (book.value % ACCOUNTS);
                String owner = Testbed.key(account % take.partitions(), 1 + account);
                need(Footprint.writes(owner));
                write(Count.class, owner).value++;
                return ++book.value;
            });
        }

        @Override
        public PartitioningOracle oracle() {
            return Testbed.ORACLE;
        }
    }

    private final Testbed.Cluster cluster;
    private final int partitions;
    private long takes;

    private ContendedTakers(Testbed testbed, int partitions) throws InterruptedException {
        this.partitions = partitions;
        this.cluster = testbed.start(Book::new, partitions, ClusterConfig.builder().workers(2), null);
    }

    static void measure(CaseRun run, CrossPartitionSizes sizes, Testbed testbed) throws Exception {
        new ContendedTakers(testbed, 1).compare(run, sizes, "1 partition");
        new ContendedTakers(testbed, 2).compare(run, sizes, "2 partitions");
    }

    private void compare(CaseRun run, CrossPartitionSizes sizes, String label) throws Exception {
        for (int open : OPEN) {
            String setting = label + ", " + open + " open, ";
            Comparison comparison = new Comparison(run, "ops/s");
            comparison.add(setting + "need", () -> cluster.load().rate(() -> next(false), open, sizes.turn()));
            comparison.add(setting + "everything", () -> cluster.load().rate(() -> next(true), open, sizes.turn()));
            double ratio = sizes.measure(comparison).ratio(setting + "need", setting + "everything");
            run.report(setting + "need / everything", ratio, "x");
        }
        long counted = cluster.client().call(next(true));
        if (counted != takes) {
            throw new BenchmarkFailedException("The book has counted " + counted + " of " + takes + " takes.");
        }
    }

    private Take next(boolean everything) {
        takes++;
        return new Take(partitions, everything);
    }
}
