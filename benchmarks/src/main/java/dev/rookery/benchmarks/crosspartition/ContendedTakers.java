package dev.rookery.benchmarks.crosspartition;

import dev.rookery.ClusterConfig;
import dev.rookery.Command;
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
import java.util.concurrent.locks.LockSupport;
import java.util.function.Function;

/**
 * Takers of one book, each of which needs the account of the book's next owner, and so changes the next taker's keys.
 * They are compared with the same takers under a footprint of everything. A command that fails also fails the case.
 */
final class ContendedTakers {
    private static final String BOOK = Testbed.key(0, 0);
    private static final int ACCOUNTS = 500;
    private static final int WORKERS = 4;
    private static final long SLOW_NANOS = 2_000_000;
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

    /** Needs a key that no other command uses, and then blocks for a while. */
    record SlowTake(String book, boolean everything) implements DataDependent<Void> {
        @Override
        public Footprint footprint() {
            return everything ? Footprint.everything() : Footprint.writes(book);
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
            onVoid(SlowTake.class, take -> {
                need(Footprint.writes(take.book() + "/owner"));
                LockSupport.parkNanos(SLOW_NANOS);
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
    private int slowTakes;

    private ContendedTakers(Testbed testbed, int partitions) throws InterruptedException {
        this.partitions = partitions;
        this.cluster =
                testbed.start(Book::new, partitions, ClusterConfig.builder().workers(WORKERS), null);
    }

    static void measure(CaseRun run, CrossPartitionSizes sizes, Testbed testbed) throws Exception {
        ContendedTakers single = new ContendedTakers(testbed, 1);
        single.compare(run, sizes, "1 partition");
        single.compareUnrelated(run, sizes);
        new ContendedTakers(testbed, 2).compare(run, sizes, "2 partitions");
    }

    private void compare(CaseRun run, CrossPartitionSizes sizes, String label) throws Exception {
        for (int open : OPEN) {
            String setting = label + ", " + open + " open, ";
            compare(run, sizes, setting, open, this::next);
        }
        long counted = cluster.client().call(next(true));
        if (counted != takes) {
            throw new BenchmarkFailedException("The book has counted " + counted + " of " + takes + " takes.");
        }
    }

    /** Commands that do not contend must still run side by side, and so gain up to a factor of {@link #WORKERS}. */
    private void compareUnrelated(CaseRun run, CrossPartitionSizes sizes) throws Exception {
        compare(
                run,
                sizes,
                "unrelated books, 2 ms each, ",
                OPEN.get(0),
                everything -> new SlowTake(Testbed.key(0, ++slowTakes), everything));
    }

    private void compare(
            CaseRun run, CrossPartitionSizes sizes, String setting, int open, Function<Boolean, Command<?>> commands)
            throws Exception {
        Comparison comparison = new Comparison(run, "commands/s");
        comparison.add(setting + "need", () -> cluster.load().rate(() -> commands.apply(false), open, sizes.turn()));
        comparison.add(
                setting + "everything", () -> cluster.load().rate(() -> commands.apply(true), open, sizes.turn()));
        double ratio = sizes.measure(comparison).ratio(setting + "need", setting + "everything");
        run.report(setting + "need / everything", ratio, "x");
    }

    private Take next(boolean everything) {
        takes++;
        return new Take(partitions, everything);
    }
}
