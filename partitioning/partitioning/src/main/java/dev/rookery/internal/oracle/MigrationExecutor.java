package dev.rookery.internal.oracle;

import static java.util.Objects.requireNonNull;

import dev.rookery.internal.environment.ReplicaContext;
import dev.rookery.internal.placement.PartitionProbe;
import dev.rookery.internal.placement.Placement;
import dev.rookery.internal.placement.PlacementChange;
import dev.rookery.internal.protocol.Outcome;
import dev.rookery.internal.protocol.PartitionSet;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.function.BiPredicate;
import java.util.function.Consumer;
import java.util.function.LongPredicate;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * Makes one small placement change at a time, at a limited rate. A change blocks later multi-partition commands while
 * any partition is down, so every partition must first answer a probe. A change names the epoch that it starts, so a
 * duplicate, or a change from a deposed leader, does no harm.
 */
final class MigrationExecutor {
    static final int MAX_KEYS = 1024;

    /** Keeps a placement change within the smallest allowed limit on a command's size. */
    private static final int MAX_KEY_CHARS = 256 * Placement.MAX_OVERRIDE_KEY_CHARS;

    static final int MAX_SLOTS = 1024;

    /** The target size of a change. A single key or slot that is larger still moves in one change. */
    private static final int MAX_CHANGE_BYTES = 1 << 20;

    private final ReplicaContext context;
    private final OracleRpcClient rpc;
    private final PartitionMonitor monitor;
    private final Runnable onIdle;
    private boolean busy;

    MigrationExecutor(ReplicaContext context, OracleRpcClient rpc, PartitionMonitor monitor, Runnable onIdle) {
        this.context = context;
        this.rpc = rpc;
        this.monitor = monitor;
        this.onIdle = onIdle;
    }

    /** Returns a move of as many of the first keys as one placement change can name. */
    static PlacementChange.Move firstOf(Stream<Map.Entry<String, Integer>> targets) {
        SortedMap<String, Integer> chosen = new TreeMap<>();
        int chars = 0;
        for (Map.Entry<String, Integer> target : targets.limit(MAX_KEYS).toList()) {
            chars += target.getKey().length();
            if (chars <= MAX_KEY_CHARS) {
                chosen.put(target.getKey(), target.getValue());
            }
        }
        return PlacementChange.Move.ofKeys(chosen);
    }

    boolean isBusy() {
        return busy;
    }

    /**
     * Moves as many of one partition's keys, or of its slots, as fit in one placement change.
     *
     * @param shouldMove decides from the size of a key or slot, in bytes, whether it should move
     * @param onSkipped receives the keys or slots that stay for that reason, or because they cannot be encoded, or
     *     because their target is full
     */
    void move(
            int source,
            PlacementChange.Move wanted,
            LongPredicate shouldMove,
            Consumer<PlacementChange.Move> onSkipped) {
        long perSecond = context.config().repartitioning().moveBytesPerSecond();
        PartitionProbe sizeProbe = PartitionProbe.of(wanted, (int) Math.min(MAX_CHANGE_BYTES, perSecond / 4));
        ifAllHealthy(Map.of(source, sizeProbe), reports -> {
            List<Long> sizes = requireNonNull(reports.get(source)).bytes();
            BiPredicate<Integer, Long> moves = (target, size) -> shouldMove.test(size)
                    && size != PartitionProbe.UNMOVABLE
                    && (size == 0 || !requireNonNull(reports.get(target)).full());
            onSkipped.accept(select(wanted, sizes, moves.negate()));
            PlacementChange.Move chosen = select(wanted, sizes, moves);
            long bytes = sizes.stream()
                    .mapToLong(Long::longValue)
                    .filter(size -> size > 0 && shouldMove.test(size))
                    .sum();
            if (chosen.isEmpty()) {
                pauseFor(0);
            } else {
                send(chosen, 1000 * bytes / perSecond);
            }
        });
    }

    /**
     * Adds a partition to the cluster.
     *
     * @param onSkipped runs instead if the keys that are placed everywhere cannot be encoded
     */
    void join(PlacementChange.Join join, Runnable onSkipped) {
        int source = monitor.placement().layout().first();
        ifAllHealthy(Map.of(join.partition(), PartitionProbe.HEALTH, source, PartitionProbe.EVERYWHERE), reports -> {
            if (requireNonNull(reports.get(source)).bytes().contains(PartitionProbe.UNMOVABLE)) {
                onSkipped.run();
                pauseFor(0);
            } else {
                send(join, 0);
            }
        });
    }

    /** Runs the action if the monitor's placement is the latest, and no placement change is in progress. */
    void ifCurrent(Runnable action) {
        ifAllHealthy(Map.of(), reports -> {
            action.run();
            pause();
        });
    }

    void retire(int partition) {
        ifAllHealthy(Map.of(), reports -> send(new PlacementChange.Retire(partition), 0));
    }

    /**
     * Runs the action if the retired partitions are no longer needed. A first round of probes shows that no command for
     * them can still be in flight. A second round shows that all commands which reached them are done, and their
     * messages logged. They are probed together, because one retired partition can still need another.
     */
    void release(List<Integer> retired, Runnable action) {
        ifRetiredAreIdle(
                retired,
                () -> ifRetiredAreIdle(retired, () -> {
                    action.run();
                    pause();
                }));
    }

    private void ifRetiredAreIdle(List<Integer> retired, Runnable action) {
        ifAllHealthy(
                retired.stream().collect(Collectors.toMap(partition -> partition, partition -> PartitionProbe.HEALTH)),
                reports -> {
                    if (reports.values().stream().anyMatch(PartitionProbe.Report::involvesRetired)) {
                        pause();
                    } else {
                        action.run();
                    }
                });
    }

    private void ifAllHealthy(
            Map<Integer, PartitionProbe> besides, Consumer<Map<Integer, PartitionProbe.Report>> action) {
        busy = true;
        Placement placement = monitor.placement();
        PartitionSet layout = placement.layout();
        Map<Integer, PartitionProbe> probes = new TreeMap<>(besides);
        layout.stream().forEach(partition -> probes.putIfAbsent(partition, PartitionProbe.HEALTH));
        rpc.probe(probes, reports -> {
            boolean healthy = reports.size() == probes.size()
                    && monitor.placement().epoch() == placement.epoch()
                    && reports.entrySet().stream()
                            .allMatch(report -> isReadyForChange(report.getKey(), report.getValue(), placement));
            if (healthy) {
                action.accept(reports);
            } else {
                pause();
            }
        });
    }

    /**
     * Whether the partition has no change open, and is in the placement's epoch if it is a member. A partition that has
     * yet to join may still wait for the votes on a join that a release has put off. A member that has restarted since
     * then has no address to send its vote to, until the next join brings one.
     */
    static boolean isReadyForChange(int partition, PartitionProbe.Report report, Placement placement) {
        PartitionSet layout = placement.layout();
        return layout.isNew(partition)
                || (!report.moving() && (!layout.has(partition) || report.epoch() == placement.epoch()));
    }

    /**
     * Sends a placement change, then pauses for at least as long as the change took, up to one sampling period. So
     * short changes block keys at most half of the time.
     */
    private void send(PlacementChange change, long pauseMillis) {
        Placement before = monitor.placement();
        long startMillis = context.loop().monotonicMillis();
        rpc.send(before.layout().first(), change.envelope(before.epoch() + 1), outcome -> {
            if (outcome.kind() == Outcome.Kind.DONE) {
                monitor.learn(before.after(change));
                pauseFor(Math.max(
                        pauseMillis,
                        Math.min(
                                context.loop().monotonicMillis() - startMillis,
                                WorkloadSampler.periodMillis(context.config()))));
            } else {
                pauseFor(Math.max(pauseMillis, WorkloadSampler.periodMillis(context.config())));
            }
        });
    }

    private void pause() {
        pauseFor(WorkloadSampler.periodMillis(context.config()) / 4);
    }

    private void pauseFor(long millis) {
        context.loop().schedule(millis, () -> {
            busy = false;
            onIdle.run();
        });
    }

    private static PlacementChange.Move select(
            PlacementChange.Move move, List<Long> sizes, BiPredicate<Integer, Long> which) {
        return new PlacementChange.Move(select(move.slots(), sizes, which), select(move.keys(), sizes, which));
    }

    private static <T> SortedMap<T, Integer> select(
            SortedMap<T, Integer> targets, List<Long> sizes, BiPredicate<Integer, Long> which) {
        SortedMap<T, Integer> chosen = new TreeMap<>();
        Iterator<Long> size = sizes.iterator();
        targets.forEach((item, target) -> {
            if (size.hasNext() && which.test(target, size.next())) {
                chosen.put(item, target);
            }
        });
        return chosen;
    }
}
