package dev.rookery.internal.resize;

import static java.util.Objects.requireNonNull;

import dev.rookery.ClusterConfig;
import dev.rookery.internal.environment.ReplicaContext;
import dev.rookery.internal.placement.PartitionProbe;
import dev.rookery.internal.placement.Placement;
import dev.rookery.internal.placement.PlacementChange;
import dev.rookery.internal.protocol.Outcome;
import dev.rookery.internal.protocol.PartitionSet;
import java.util.HashMap;
import java.util.HashSet;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.function.BiPredicate;
import java.util.function.Consumer;
import java.util.function.LongPredicate;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * Makes one small placement change at a time, at a limited rate. A change blocks later multi-partition commands while
 * any partition is down, so every partition must first answer a probe. A change names the epoch that it starts, so a
 * duplicate, or a change from a deposed leader, does no harm.
 */
public final class MigrationExecutor {
    public static final int MAX_KEYS = 1024;

    /** Keeps a placement change within the smallest allowed limit on a command's size. */
    private static final int MAX_KEY_CHARS = 256 * Placement.MAX_OVERRIDE_KEY_CHARS;

    private static final int MAX_SLOTS = 1024;

    /** More than a slot takes in a placement change. */
    private static final int BYTES_PER_SLOT = 8;

    private static final int PERIODS_PER_TIMEOUT = 8;

    /** The target size of a change. A single key or slot that is larger still moves in one change. */
    private static final int MAX_CHANGE_BYTES = 1 << 20;

    private final ReplicaContext context;
    private final ReplicaRpcClient rpc;
    private final Supplier<Placement> current;
    private final Consumer<Placement> onChanged;
    private final Runnable onIdle;

    /** For each partition, the slots for whose keys it has scanned its store. */
    private final Map<Integer, Set<Integer>> scanned = new HashMap<>();

    private boolean busy;

    /**
     * @param current the latest placement that the caller knows
     * @param onChanged gets the placement after each change that is known to have been made
     */
    public MigrationExecutor(
            ReplicaContext context,
            ReplicaRpcClient rpc,
            Supplier<Placement> current,
            Consumer<Placement> onChanged,
            Runnable onIdle) {
        this.context = context;
        this.rpc = rpc;
        this.current = current;
        this.onChanged = onChanged;
        this.onIdle = onIdle;
    }

    /** The interval at which leaders report their load, and look for placement changes to make. */
    public static long periodMillis(ClusterConfig config) {
        return config.leaderTimeout().toMillis() / PERIODS_PER_TIMEOUT;
    }

    /** How many slots one placement change can name. */
    int maxSlots() {
        return Math.min(MAX_SLOTS, context.config().maxCommandBytes() / BYTES_PER_SLOT);
    }

    /** Returns a move of as many of the first keys as one placement change can name. */
    public static PlacementChange.Move firstOf(Stream<Map.Entry<String, Integer>> targets) {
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

    public boolean isBusy() {
        return busy;
    }

    /**
     * Moves as many of one partition's keys, or of its slots, as fit in one placement change.
     *
     * @param shouldMove decides from the size of a key or slot, in bytes, whether it should move
     * @param onSkipped receives the keys or slots that stay for that reason, or because they cannot be encoded, or
     *     because their target is full
     */
    public void move(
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

    /** As {@link #move}, for slots. The source first scans its store for their keys, and those slots then go before others. */
    void moveSlots(int source, SortedMap<Integer, Integer> targets, Consumer<PlacementChange.Move> onSkipped) {
        SortedMap<Integer, Integer> ready = new TreeMap<>(targets);
        ready.keySet().retainAll(scanned.getOrDefault(source, Set.of()));
        if (ready.isEmpty()) {
            scan(source, PartitionProbe.scanStep(targets.keySet()), 0);
        } else {
            move(source, PlacementChange.Move.ofSlots(ready), bytes -> true, onSkipped);
        }
    }

    /**
     * Adds a partition to the cluster, or takes a step towards that.
     *
     * @param onImpossible hears why no partition can join; the partition's order is then closed
     */
    void join(PlacementChange.Join join, Consumer<String> onImpossible) {
        int source = current.get().layout().first();
        if (!scanned.getOrDefault(source, Set.of()).containsAll(PartitionProbe.BEFORE_JOIN.slots())) {
            scan(source, PartitionProbe.scanStep(PartitionProbe.BEFORE_JOIN.slots()), 0);
            return;
        }
        ifAllHealthy(Map.of(join.partition(), PartitionProbe.HEALTH, source, PartitionProbe.BEFORE_JOIN), reports -> {
            List<Long> sizes = requireNonNull(reports.get(source)).bytes();
            if (sizes.get(0) == 0 && !sizes.contains(PartitionProbe.UNMOVABLE)) {
                send(join, 0);
                return;
            }
            onImpossible.accept(
                    sizes.get(0) != 0
                            ? "The service's oracle cannot place a key that is stored, which the log of partition "
                                    + source + " names; release an oracle that knows every key."
                            : "A key that is placed everywhere holds an object that cannot be encoded, which a snapshot's warning names.");
            send(new PlacementChange.Close(join.partition()), 0);
        });
    }

    /** Has a partition scan its store in short steps, with pauses as long as those. */
    private void scan(int source, PartitionProbe probe, long keysDone) {
        busy = true;
        long startMillis = context.loop().monotonicMillis();
        rpc.probe(Map.of(source, probe), reports -> {
            PartitionProbe.Report report = reports.get(source);
            long done = keysDone + PartitionProbe.KEYS_PER_SCAN_STEP;
            if (report == null) {
                pause();
            } else if (done >= report.keys()) {
                scanned.computeIfAbsent(source, unused -> new HashSet<>()).addAll(probe.slots());
                pauseFor(0);
            } else {
                context.loop().schedule(millisSince(startMillis), () -> scan(source, probe, done));
            }
        });
    }

    /** Makes a change that moves no key. */
    void change(PlacementChange change) {
        ifAllHealthy(Map.of(), reports -> send(change, 0));
    }

    /**
     * Closes the first retired partition's order if none of them is needed any more. A first round of probes shows that no command for
     * them can still be in flight. A second round shows that all commands which reached them are done, and their
     * messages logged. They are probed together, because one retired partition can still need another.
     */
    void closeRemoval(List<Integer> retired) {
        ifRetiredAreIdle(
                retired, () -> ifRetiredAreIdle(retired, () -> send(new PlacementChange.Close(retired.get(0)), 0)));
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
        Placement placement = current.get();
        PartitionSet layout = placement.layout();
        Map<Integer, PartitionProbe> probes = new TreeMap<>(besides);
        layout.stream().forEach(partition -> probes.putIfAbsent(partition, PartitionProbe.HEALTH));
        rpc.probe(probes, reports -> {
            boolean healthy = reports.size() == probes.size()
                    && current.get().epoch() == placement.epoch()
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
     * Sends a placement change, then pauses for at least as long as the change took, up to one period. So
     * short changes block keys at most half of the time.
     */
    private void send(PlacementChange change, long pauseMillis) {
        Placement before = current.get();
        long startMillis = context.loop().monotonicMillis();
        rpc.send(before.layout().first(), change.envelope(before.epoch() + 1), outcome -> {
            if (outcome.kind() == Outcome.Kind.DONE) {
                onChanged.accept(before.after(change));
                pauseFor(Math.max(pauseMillis, millisSince(startMillis)));
            } else {
                pauseFor(Math.max(pauseMillis, periodMillis(context.config())));
            }
        });
    }

    /** At most one period. */
    private long millisSince(long startMillis) {
        return Math.min(context.loop().monotonicMillis() - startMillis, periodMillis(context.config()));
    }

    private void pause() {
        pauseFor(periodMillis(context.config()) / 4);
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
