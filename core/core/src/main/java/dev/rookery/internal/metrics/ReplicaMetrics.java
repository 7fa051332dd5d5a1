package dev.rookery.internal.metrics;

import dev.rookery.ClusterConfig;
import dev.rookery.Node;
import dev.rookery.internal.environment.MetricsListener;
import dev.rookery.internal.environment.Problems;
import dev.rookery.internal.protocol.Outcome;
import dev.rookery.internal.protocol.ReplicaStatus;
import dev.rookery.internal.protocol.ReplicaStatus.QueueDepths;
import dev.rookery.internal.tls.Tls;
import dev.rookery.internal.transport.CoalescingTask;
import dev.rookery.internal.transport.EventLoop;
import dev.rookery.internal.util.MessageText;
import dev.rookery.scheduling.Footprint;
import io.micrometer.core.instrument.Counter;
import io.micrometer.core.instrument.Gauge;
import io.micrometer.core.instrument.MeterRegistry;
import io.micrometer.core.instrument.MultiGauge;
import io.micrometer.core.instrument.Tags;
import io.micrometer.core.instrument.Timer;
import java.time.Duration;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.ThreadLocalRandom;
import java.util.concurrent.TimeUnit;
import java.util.function.Supplier;
import java.util.function.ToDoubleFunction;
import java.util.stream.LongStream;
import org.jspecify.annotations.Nullable;

/** A replica's meters. Every command is counted; times, conflicts and keys come from a sample. For the loop's thread. */
public final class ReplicaMetrics implements MetricsListener {
    private static final long REFRESH_MILLIS = 500;
    private static final int SAMPLES_PER_REFRESH = 1000;
    private static final double HOT_KEY_DECAY_PER_REFRESH = 0.95;

    /**
     * How many preceding commands are checked for a conflict with a sampled command: about as many as could run in
     * parallel.
     */
    private static final int NEIGHBOURS = 16;

    private static final Duration[] BUCKETS = LongStream.of(10, 100, 1000, 10_000, 100_000, 1_000_000)
            .flatMap(micros -> LongStream.of(micros, micros * 5 / 2, micros * 5))
            .mapToObj(micros -> Duration.ofNanos(1000 * micros))
            .toArray(Duration[]::new);

    private final MeterRegistry registry;
    private final Tags tags;
    private final Supplier<ReplicaStatus> source;
    private final CoalescingTask refresh;
    private final Counter alone;
    private final Counter coordinated;
    private final Counter joined;
    private final Counter failed;
    private final Counter conflicting;
    private final Counter independent;
    private final Counter busy;
    private final Counter snapshotFailures;
    private final Counter keysMoved;
    private final Timer order;
    private final Timer queue;
    private final Timer fetch;
    private final Timer execute;
    private final Timer settle;
    private final Timer snapshots;
    private final MultiGauge hotKeyShares;
    private final MultiGauge stuck;
    private List<String> stuckTypes = List.of();
    private final HotKeys hotKeys = new HotKeys();
    private final @Nullable Footprint[] latest = new Footprint[NEIGHBOURS];
    private long placed;
    private long placedAtRefresh;

    /** One command in so many is sampled. */
    private int period = 1;

    private @Nullable Long proposedNanos;
    private long timedBatch;
    private long lastBatch;
    private @Nullable Long snapshotNanos;

    /** The fields from here on are read by the registry's publishing thread. */
    private volatile ReplicaStatus status;

    private volatile long lagMillis;
    private volatile long snapshotBytes;
    private volatile double storeFill;
    private volatile double diskFill;
    private volatile boolean full;

    public ReplicaMetrics(
            MeterRegistry registry,
            ClusterConfig config,
            Node self,
            EventLoop loop,
            Supplier<ReplicaStatus> source,
            Problems problems,
            @Nullable Tls tls) {
        this.registry = registry;
        this.source = source;
        this.status = source.get();
        this.refresh = new CoalescingTask(loop, REFRESH_MILLIS, this::refresh);
        tags = tagsOf(config, self);

        String commands = "Commands that have ended at this replica";
        alone = counter("commands", commands, "part", "only");
        coordinated = counter("commands", commands, "part", "coordinator");
        joined = counter("commands", commands, "part", "participant");
        failed = counter("commands.failed", "Commands whose handler threw");
        String sampled = "Sampled commands, by whether they conflict with one of the " + NEIGHBOURS + " before";
        conflicting = counter("commands.sampled", sampled, "conflict", "true");
        independent = counter("commands.sampled", sampled, "conflict", "false");
        busy = counter("busy.seconds", "Time spent in commands, estimated from the sample");
        snapshotFailures = counter("snapshots.failed", "Snapshots that were abandoned");
        keysMoved = counter("keys.moved", "Keys that have left for another partition");
        order = stage("order");
        queue = stage("queue");
        fetch = stage("fetch");
        execute = stage("execute");
        settle = stage("settle");
        snapshots = Timer.builder("rookery.snapshots")
                .description("Snapshots written to disk")
                .tags(tags)
                .register(registry);
        hotKeyShares = MultiGauge.builder("rookery.hot.key")
                .description("The share of recent commands that name the key")
                .tags(tags)
                .register(registry);

        stuck = MultiGauge.builder("rookery.commands.stuck")
                .description("Commands of that type that do not end")
                .tags(tags)
                .register(registry);
        int workers = config.workers();
        gauge("workers", "The most threads that run commands", now -> workers);
        gauge("leader", "1 if it leads its partition", now -> now.leader() ? 1 : 0);
        gauge("ready", "1 if it can serve", now -> now.ready() && !problems.has(Problems.Kind.LOOP) ? 1 : 0);
        gauge(
                "problem",
                "1 if its status names a problem",
                now -> problems.describe().isEmpty() ? 0 : 1);
        gauge(
                "build",
                "1, with its build of the service as a label",
                now -> 1,
                "build",
                ReplicaStatus.BuildInfo.format(status.builds().own()));
        gauge(
                "standby",
                "1 if its build is not the active one",
                now -> now.builds().isStandby() ? 1 : 0);
        gauge(
                "repairing",
                "1 while its state differs or is not confirmed",
                now -> now.builds().repairing() ? 1 : 0);
        gauge(
                "repairs",
                "How often it has replaced its state with a peer's",
                now -> now.builds().repairs());
        gauge("position", "How far it has read its log", ReplicaStatus::position);
        gauge("lag.seconds", "The age of the latest entry when it was read", now -> lagMillis / 1000.0);
        gauge("epoch", "The number of placement changes so far", ReplicaStatus::epoch);
        gauge("keys", "Keys that hold an object or a timer", ReplicaStatus::keys);
        String fill = "The share of its limit that the resource has reached";
        gauge("fill", fill, now -> storeFill, "resource", "store");
        gauge("fill", fill, now -> diskFill, "resource", "disk");
        gauge("full", "1 while its partition refuses commands that grow the state", now -> full ? 1 : 0);
        gauge("sessions", "Clients that the partition remembers", ReplicaStatus::sessions);
        gauge("connections", "Open connections to this replica", ReplicaStatus::connections);
        gauge("snapshot.bytes", "The size of the latest snapshot that it wrote", now -> snapshotBytes);
        if (tls != null) {
            gauge(
                    "certificate.remaining.seconds",
                    "How long its certificate is still valid",
                    now -> Instant.now().until(tls.expiry(), ChronoUnit.SECONDS));
        }
        depth("admission", QueueDepths::admitting);
        depth("log", QueueDepths::unread);
        depth("votes", QueueDepths::unordered);
        depth("scheduler", QueueDepths::running);
        depth("signals", QueueDepths::settling);
        depth("outgoing", QueueDepths::outgoing);
        refresh.request();
    }

    @Override
    public void proposed(long batch) {
        // One batch is timed at a time. An id that does not follow the last is of a new leadership.
        if (proposedNanos == null || batch != lastBatch + 1) {
            proposedNanos = System.nanoTime();
            timedBatch = batch;
        }
        lastBatch = batch;
    }

    @Override
    public void ordered(long batch) {
        // A first batch that is proposed again gets the next id.
        if (batch - timedBatch >= 0) {
            recordSince(proposedNanos, order);
            proposedNanos = null;
        }
    }

    @Override
    public void read(long stampMillis) {
        lagMillis = Math.max(0, System.currentTimeMillis() - stampMillis);
    }

    @Override
    public @Nullable Trace dispatched(Command task) {
        if (task.invocation().envelope().runsNoHandler()) {
            return null;
        }
        Footprint footprint = task.footprint();
        boolean sampled = ThreadLocalRandom.current().nextInt(period) == 0;
        if (sampled) {
            boolean conflicts = Arrays.stream(latest).filter(Objects::nonNull).anyMatch(footprint::conflictsWith);
            (conflicts ? conflicting : independent).increment();
            hotKeys.add(footprint);
        }
        latest[(int) (placed++ % NEIGHBOURS)] = footprint;
        return sampled ? new Sample(task.isMultiPartition()) : null;
    }

    @Override
    public void retired(Command task) {
        if (task.isLoad()) {
            (!task.isMultiPartition() ? alone : task.isAnsweredHere() ? coordinated : joined).increment();
            if (Objects.requireNonNull(task.outcome()).kind() == Outcome.Kind.FAILED) {
                failed.increment();
            }
        }
    }

    /** Also for the watchdog's thread, while the loop hangs. */
    @Override
    public synchronized void stuck(List<String> types) {
        if (!types.equals(stuckTypes)) {
            stuckTypes = types;
            stuck.register(
                    types.stream()
                            .distinct()
                            .<MultiGauge.Row<?>>map(type -> MultiGauge.Row.of(
                                    Tags.of("command", MessageText.line(type)), Collections.frequency(types, type)))
                            .toList(),
                    true);
        }
    }

    @Override
    public void fill(double store, double disk, boolean refusesGrowth) {
        storeFill = store;
        diskFill = disk;
        full = refusesGrowth;
    }

    @Override
    public void snapshotBegun() {
        snapshotNanos = System.nanoTime();
    }

    @Override
    public void snapshotSaved(long bytes) {
        recordSince(snapshotNanos, snapshots);
        snapshotBytes = bytes;
    }

    @Override
    public void snapshotFailed() {
        snapshotFailures.increment();
    }

    @Override
    public void keysMoved(int keys) {
        keysMoved.increment(keys);
    }

    /** Once the loop has stopped. The node's next server can then register the same names. */
    public void remove() {
        registry.getMeters().stream()
                .filter(meter -> meter.getId().getName().startsWith("rookery.")
                        && meter.getId().getTags().containsAll(tags.stream().toList()))
                .forEach(registry::remove);
    }

    private void refresh() {
        ReplicaStatus before = status;
        status = source.get();
        if (status.position() == before.position() && status.queues().unread() == 0) {
            lagMillis = 0;
        }
        period = (int) Math.max(1, (placed - placedAtRefresh) / SAMPLES_PER_REFRESH);
        placedAtRefresh = placed;
        List<MultiGauge.Row<?>> rows = hotKeys.hottest().stream()
                .<MultiGauge.Row<?>>map(
                        hot -> MultiGauge.Row.of(Tags.of("key", MessageText.line(hot.key())), hot.share()))
                .toList();
        hotKeyShares.register(rows, true);
        hotKeys.decay(HOT_KEY_DECAY_PER_REFRESH);
        refresh.request();
    }

    private static Tags tagsOf(ClusterConfig config, Node self) {
        String partition = self.partition() == Node.ORACLE ? "oracle" : Integer.toString(self.partition());
        return Tags.of("cluster", config.name(), "partition", partition, "node", self.name());
    }

    /** The start is null if the event began before these meters were registered. */
    private static void recordSince(@Nullable Long startNanos, Timer timer) {
        if (startNanos != null) {
            timer.record(System.nanoTime() - startNanos, TimeUnit.NANOSECONDS);
        }
    }

    private Counter counter(String name, String description, String... more) {
        return Counter.builder("rookery." + name)
                .description(description)
                .tags(tags.and(more))
                .register(registry);
    }

    private Timer stage(String stage) {
        return Timer.builder("rookery.stage")
                .description("The time that commands spend in a stage")
                .tags(tags.and("stage", stage))
                .serviceLevelObjectives(BUCKETS)
                .register(registry);
    }

    private void depth(String queueName, ToDoubleFunction<QueueDepths> value) {
        gauge("queue", "What waits in a queue", now -> value.applyAsDouble(now.queues()), "queue", queueName);
    }

    private void gauge(String name, String description, ToDoubleFunction<ReplicaStatus> value, String... more) {
        Gauge.builder("rookery." + name, () -> value.applyAsDouble(status))
                .description(description)
                .tags(tags.and(more))
                .register(registry);
    }

    /** The scheduler and the mailbox of finished tasks order the calls to a sample, so it needs no lock. */
    private final class Sample implements Trace {
        private final boolean multiPartition;
        private final int weight = period;
        private final long placedNanos = System.nanoTime();
        private boolean begun;
        private long firstRunNanos;
        private long lastRunNanos;
        private long endNanos;

        Sample(boolean multiPartition) {
            this.multiPartition = multiPartition;
        }

        @Override
        public void runBegins() {
            lastRunNanos = System.nanoTime();
            firstRunNanos = begun ? firstRunNanos : lastRunNanos;
            begun = true;
        }

        @Override
        public void lastRunEnded() {
            endNanos = System.nanoTime();
        }

        @Override
        public void retired() {
            queue.record(firstRunNanos - placedNanos, TimeUnit.NANOSECONDS);
            execute.record(endNanos - lastRunNanos, TimeUnit.NANOSECONDS);
            busy.increment((endNanos - lastRunNanos) / 1e9 * weight);
            if (multiPartition) {
                fetch.record(lastRunNanos - firstRunNanos, TimeUnit.NANOSECONDS);
            }
            recordSince(endNanos, settle);
        }
    }
}
