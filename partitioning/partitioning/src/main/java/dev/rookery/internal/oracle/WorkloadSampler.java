package dev.rookery.internal.oracle;

import dev.rookery.internal.bytes.ByteSlice;
import dev.rookery.internal.bytes.MalformedException;
import dev.rookery.internal.connection.Connection;
import dev.rookery.internal.dispatch.CommandTask;
import dev.rookery.internal.environment.ReplicaContext;
import dev.rookery.internal.placement.CurrentPlacement;
import dev.rookery.internal.placement.Placement;
import dev.rookery.internal.protocol.Frame;
import dev.rookery.internal.resize.MigrationExecutor;
import dev.rookery.internal.state.StoreQuery;
import dev.rookery.internal.store.ObjectStore;
import dev.rookery.internal.transport.CoalescingTask;
import dev.rookery.scheduling.Footprint;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.Iterator;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.SplittableRandom;
import java.util.stream.Stream;

/**
 * A partition's side of the location oracle. While the oracle is connected, the partition's leader samples the commands
 * that it answers. For the event loop only.
 */
public final class WorkloadSampler {

    private static final int MAX_EMPTY_OVERRIDES = 256;
    private static final int OVERRIDES_PER_PERIOD = 4096;

    private final ReplicaContext context;
    private final CurrentPlacement currentPlacement;
    private final ObjectStore store;
    private final WorkloadSample sample;
    private final CoalescingTask report;
    private final StoreQuery query;

    /** The connections from the oracle. There can be several while the oracle changes its leader. */
    private final Set<Connection> listeners = new LinkedHashSet<>();

    /** The connections that have asked for the placement. Each gets the placement when it is writable. */
    private final Set<Connection> asking = new HashSet<>();

    /** For the next report. */
    private List<String> emptyOverrides = List.of();

    private long multiPartition;
    private int nextSlot;

    public WorkloadSampler(ReplicaContext context, CurrentPlacement currentPlacement, ObjectStore store) {
        this.context = context;
        this.currentPlacement = currentPlacement;
        this.store = store;
        this.query = new StoreQuery(context.environment());
        this.sample = new WorkloadSample(new SplittableRandom(context.self().partition()));
        this.report =
                new CoalescingTask(context.loop(), MigrationExecutor.periodMillis(context.config()), this::report);
    }

    public void serve(Connection connection) {
        listeners.add(connection);
        connection.onEnd(() -> listeners.remove(connection));
        connection.onEnd(() -> asking.remove(connection));
        connection.listen(frame -> {
            if (!frame.equals(WorkloadReport.ASK_PLACEMENT)) {
                throw MalformedException.unexpected(frame);
            }
            asking.add(connection);
            sendPlacement(connection);
        });
        report();
    }

    public void retired(CommandTask task) {
        if (!listeners.isEmpty() && task.isAnsweredHere() && task.isLoad()) {
            Footprint footprint = task.invocation().envelope().footprint();
            sample.offer(footprint, task.placement());
            multiPartition += task.isMultiPartition() && !footprint.coversEverything() ? 1 : 0;
        }
    }

    private void sendPlacement(Connection connection) {
        if (connection.isWritable() && asking.remove(connection)) {
            for (Iterator<ByteSlice> pages = currentPlacement.get().pages().iterator(); pages.hasNext(); ) {
                ByteSlice page = pages.next();
                connection.send(new WorkloadReport.Page(!pages.hasNext(), page).frame());
            }
        }
    }

    private void report() {
        Placement placement = currentPlacement.get();
        long epoch = placement.layout().has(context.self().partition()) ? placement.epoch() : 0;
        findEmptyOverrides(placement);
        Frame hints = new WorkloadReport.Hints(epoch, multiPartition, emptyOverrides, sample.take()).frame();
        emptyOverrides = List.of();
        multiPartition = 0;
        for (Connection listener : listeners) {
            sendPlacement(listener);
            if (listener.isWritable()) {
                listener.send(hints);
            }
            report.request();
        }
    }

    /** Finds overridden keys that hold no object. Each call scans the next part of the table of key overrides. */
    private void findEmptyOverrides(Placement placement) {
        if (query.isRunning()) {
            return;
        }
        List<Map.Entry<String, Integer>> seen = new ArrayList<>();
        int from = nextSlot;
        nextSlot = 0;
        placement.slotsWithOverrides().filter(slot -> slot >= from).forEach(slot -> {
            if (seen.size() < OVERRIDES_PER_PERIOD) {
                seen.addAll(placement.overrides(slot).entrySet());
            } else if (nextSlot == 0) {
                nextSlot = slot;
            }
        });
        seen.removeIf(override -> override.getValue() != context.self().partition());
        query.run(
                store,
                reader -> seen.stream()
                        .map(Map.Entry::getKey)
                        .filter(key -> !reader.has(key))
                        .limit(MAX_EMPTY_OVERRIDES)
                        .toList(),
                empty -> emptyOverrides = Stream.concat(emptyOverrides.stream(), empty.stream())
                        .distinct()
                        .limit(MAX_EMPTY_OVERRIDES)
                        .toList());
    }
}
