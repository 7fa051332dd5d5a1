package dev.rookery.internal.volery.gateway;

import dev.rookery.internal.volery.tree.RequestFootprint;
import dev.rookery.internal.volery.tree.ReserveZxids;
import dev.rookery.internal.volery.tree.ReservedCalls;
import dev.rookery.internal.volery.tree.Shards;
import dev.rookery.internal.volery.wire.OpCode;
import dev.rookery.internal.volery.wire.ZooKeeperRequest;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * The first queued calls of one session that can go in a series.
 *
 * @param inHead the calls that run in the {@link ReserveZxids}
 * @param reserved the calls after those, which run in {@link ReservedCalls}
 * @param commands about how many commands the calls would take outside a series
 */
record SeriesShare(List<PendingCall> inHead, List<PendingCall> reserved, int commands) {
    /** A share ends at a call that only the head can run, after this many reserved calls. After fewer, all of them run in the head. */
    private static final int MIN_RESERVED = 2;

    private static final int MAX_IN_HEAD = 8;

    /** Calls that change partitions more rarely than this cost less in batches. */
    private static final int MAX_CALLS_PER_COMMAND = 8;

    /** What still fits in a series. */
    static final class Room {
        private static final int MAX_CALLS = 2048;
        private static final int MAX_BYTES = 2 << 20;

        /** Each reply may have a megabyte, and all are held until the series ends. */
        private static final int MAX_LARGE_READS = 64;

        private int calls = MAX_CALLS;
        private long bytes = MAX_BYTES;

        /** These two keep the head within the limits on a command and on its events. */
        private int callsInHead = 256;

        private long bytesInHead = 256 << 10;

        private int largeReads = MAX_LARGE_READS;

        /** Takes the room for a share, if there is enough. */
        boolean tryTake(SeriesShare share, long identityBytes) {
            long headBytes = bytesOf(share.inHead)
                    + bytesOf(share.reserved.stream()
                            .filter(call -> call.call().op() == OpCode.DELETE)
                            .toList())
                    + identityBytes;
            long callBytes = bytesOf(share.reserved) + identityBytes * share.reserved.size();
            int reads = (int)
                    share.reserved.stream().filter(SeriesShare::isLargeRead).count();
            if (share.reserved.size() > calls
                    || callBytes > bytes
                    || share.inHead.size() > callsInHead
                    || headBytes > bytesInHead
                    || reads > largeReads) {
                return false;
            }
            calls -= share.reserved.size();
            bytes -= callBytes;
            callsInHead -= share.inHead.size();
            bytesInHead -= headBytes;
            largeReads -= reads;
            return true;
        }

        /** Whether a session that does not fit should wait for the next series, as the sessions before it have. */
        boolean isMostlyTaken() {
            return calls < MAX_CALLS / 2 || bytes < MAX_BYTES / 2;
        }

        private static long bytesOf(List<PendingCall> calls) {
            return calls.stream().mapToLong(call -> call.call().body().length).sum();
        }
    }

    /**
     * Returns null if the calls are better sent as a batch.
     *
     * @param byPartition whether a reserved call may have several shards that the locality puts on one partition
     */
    static @Nullable SeriesShare of(Iterable<PendingCall> queue, ShardLocality locality, boolean byPartition) {
        List<PendingCall> calls = new ArrayList<>();

        int inHead = 0;
        int commands = 0;
        int reads = 0;
        long bytes = 0;
        long partition = 0;
        for (PendingCall next : queue) {
            long shards = reservableShards(next.request());
            long home = locality.surelyColocatedWithLowest(shards);
            bytes += next.call().body().length;
            reads += isLargeRead(next) ? 1 : 0;
            if (calls.size() == BatchBuilder.MAX_BATCH_CALLS
                    || bytes > BatchBuilder.MAX_BATCH_BYTES
                    || reads > Room.MAX_LARGE_READS) {
                break;
            } else if (byPartition ? shards != 0 && (shards & ~home) == 0 : Long.bitCount(shards) == 1) {
                commands += home == partition ? 0 : 1;
                partition = home;
            } else if (!changesTree(next.request()) || calls.size() - inHead >= MIN_RESERVED) {
                break;
            } else if (calls.size() >= MAX_IN_HEAD) {
                return null;
            } else {
                inHead = calls.size() + 1;
                commands++;
            }
            calls.add(next);
        }
        return calls.isEmpty() || calls.size() > commands * MAX_CALLS_PER_COMMAND
                ? null
                : new SeriesShare(calls.subList(0, inHead), calls.subList(inHead, calls.size()), commands);
    }

    static boolean isLargeRead(PendingCall call) {
        return call.call().op() == OpCode.GET_DATA || call.call().op() == OpCode.GET_ACL;
    }

    /**
     * The shards of a call that needs no session's key, sets no watch, and has a reply of a megabyte at most; otherwise
     * none. The head checks that a delete needs no such key.
     */
    static long reservableShards(ZooKeeperRequest request) {
        if (request instanceof ZooKeeperRequest.Read read) {
            boolean lists = read.op() == OpCode.GET_CHILDREN || read.op() == OpCode.GET_CHILDREN2;
            return lists || read.watch() ? 0 : Shards.only(Shards.of(read.path()));
        } else if (request instanceof ZooKeeperRequest.SetData || request instanceof ZooKeeperRequest.SetAcl) {
            return Shards.only(Shards.of(((ZooKeeperRequest.Write) request).path()));
        }
        boolean isEphemeral = request instanceof ZooKeeperRequest.Create create && create.isEphemeral();
        return changesTree(request) && !isEphemeral
                ? new RequestFootprint().add(request).shards()
                : 0;
    }

    private static boolean changesTree(ZooKeeperRequest request) {
        return request instanceof ZooKeeperRequest.Create || request instanceof ZooKeeperRequest.Delete;
    }
}
