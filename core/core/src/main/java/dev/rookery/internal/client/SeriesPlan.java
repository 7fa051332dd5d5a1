package dev.rookery.internal.client;

import dev.rookery.ClusterConfig;
import dev.rookery.internal.bytes.ByteSlice;
import dev.rookery.internal.bytes.Encoder;
import dev.rookery.internal.placement.RoutingTable;
import dev.rookery.internal.protocol.Envelope;
import dev.rookery.internal.protocol.Series;
import dev.rookery.internal.protocol.SystemCommand;
import dev.rookery.scheduling.Footprint;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.List;
import java.util.function.BiPredicate;
import java.util.function.IntPredicate;
import org.jspecify.annotations.Nullable;

/**
 * The calls that go as one {@link CallSeries}, each routed to its only partition.
 *
 * @param headCall the call whose command is the head, or null if the head is the library's
 * @param coordinator of the head
 */
record SeriesPlan(List<Call> calls, Envelope head, @Nullable Call headCall, int coordinator) {
    /** A series takes four passes through a log, and each stretch of calls on one partition takes one without it. */
    static final int MIN_STRETCHES = 5;

    private static final int MAX_BYTES = 2 << 20;
    private static final int NO_PARTITION = -1;

    /** A key's flags in the head's footprint. */
    private static final int BYTES_PER_KEY = 1;

    /** A call may add a partition to the head's {@link Series}. */
    private static final int BYTES_PER_PARTITION = 40;

    /**
     * Plans a series of the first waiting calls, or returns null if they would be no faster as one. It ends before a
     * call that has several partitions, or that could come back for more keys after later calls have run.
     */
    static @Nullable SeriesPlan ofWaiting(
            Iterable<Call> waiting,
            int maxCalls,
            RoutingTable routes,
            ClusterConfig config,
            BiPredicate<Call, Integer> mayJoin) {
        List<Call> calls = new ArrayList<>();
        List<Integer> routed = new ArrayList<>();
        BitSet partitions = new BitSet();
        int previous = NO_PARTITION;
        int stretches = 0;
        long bytes = 0;
        long headBytes = 0;
        for (Call call : waiting) {
            int partition = onlyPartitionOf(call, routes);
            if (partition == NO_PARTITION) {
                break;
            }
            bytes += call.bodyLength;
            headBytes += bytesInHead(call) + (partitions.get(partition) ? 0 : BYTES_PER_PARTITION);
            if (calls.size() == Math.min(maxCalls, Series.MAX_CALLS)
                    || bytes > MAX_BYTES
                    || headBytes > config.maxCommandBytes() / 2
                    || !mayJoin.test(call, partition)) {
                break;
            }
            stretches += partition == previous ? 0 : 1;
            previous = partition;
            partitions.set(partition);
            calls.add(call);
            routed.add(partition);
        }
        if (stretches < MIN_STRETCHES) {
            return null;
        }
        // A call that goes alone keeps its coordinator, which a redirect may know better than the routes do.
        for (int i = 0; i < calls.size(); i++) {
            calls.get(i).coordinator = routed.get(i);
        }
        Envelope head = new Envelope(SystemCommand.OfSeries.HEAD, keysOf(calls), ByteSlice.EMPTY);
        return new SeriesPlan(calls, head, null, routes.coordinator(head.footprint(), config.execution()));
    }

    /** Plans the series that a call leads. Returns null if one of its calls has several partitions, if all have one, or if a partition seems to be down. */
    static @Nullable SeriesPlan ledBy(Call head, RoutingTable routes, ClusterConfig config, IntPredicate seemsDown) {
        for (Call call : head.behindHead) {
            int partition = onlyPartitionOf(call, routes);
            if (partition == NO_PARTITION) {
                return null;
            }
            call.coordinator = partition;
        }
        try {
            BitSet destinations = routes.destinations(head.footprint());
            return destinations.cardinality() < 2 || destinations.stream().anyMatch(seemsDown)
                    ? null
                    : new SeriesPlan(
                            head.behindHead,
                            head.envelope,
                            head,
                            routes.coordinator(head.footprint(), config.execution()));
        } catch (RuntimeException oracleFailure) {
            return null;
        }
    }

    private static int onlyPartitionOf(Call call, RoutingTable routes) {
        if (call.dataDependent
                || call.pinned
                || call.envelope.system() != null
                || !call.behindHead.isEmpty()
                || call.footprint().coversEverything()) {
            return NO_PARTITION;
        }
        try {
            BitSet destinations = routes.destinations(call.footprint());
            return destinations.cardinality() == 1 ? destinations.nextSetBit(0) : NO_PARTITION;
        } catch (RuntimeException oracleFailure) {
            return NO_PARTITION;
        }
    }

    private static long bytesInHead(Call call) {
        long bytes = 0;
        for (int i = 0; i < call.footprint().keyCount(); i++) {
            bytes += BYTES_PER_KEY + Encoder.sizeOf(call.footprint().key(i));
        }
        return bytes;
    }

    /** The head conflicts with whatever its calls do, so no partition signals it while one of them could be overtaken. */
    private static Footprint keysOf(List<Call> calls) {
        List<Footprint.Entry> keys = new ArrayList<>(calls.size());
        for (Call call : calls) {
            Footprint footprint = call.footprint();
            for (int i = 0; i < footprint.keyCount(); i++) {
                keys.add(new Footprint.Entry(footprint.key(i), null, footprint.writesKey(i)));
            }
        }
        return Footprint.of(keys.toArray(Footprint.Entry[]::new));
    }
}
