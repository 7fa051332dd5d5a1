package dev.rookery.internal.volery.gateway;

import dev.rookery.internal.volery.tree.ReserveZxids;
import dev.rookery.internal.volery.tree.ReservedCalls;
import dev.rookery.internal.volery.tree.Shards;
import dev.rookery.internal.volery.wire.OpCode;
import dev.rookery.internal.volery.wire.ZooKeeperRequest;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * The first queued calls of one session that can go in a series.
 *
 * @param inHead the calls that run in the {@link ReserveZxids}
 * @param reserved the calls after those, which run in {@link ReservedCalls}
 * @param commands about how many commands the calls would take outside a series
 */
record SeriesShare(List<Pipeline.Pending> inHead, List<Pipeline.Pending> reserved, int commands) {
    /** A share ends at a create or a delete after this many reserved calls. After fewer, all of them run in the head. */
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
            long headBytes = bytesOf(share.inHead) + identityBytes;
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

        private static long bytesOf(List<Pipeline.Pending> calls) {
            return calls.stream().mapToLong(call -> call.call().body().length).sum();
        }
    }

    /** Null if the calls are better sent as a batch. */
    static @Nullable SeriesShare of(Iterable<Pipeline.Pending> queue, ShardLocality locality) {
        List<Pipeline.Pending> calls = new ArrayList<>();

        int inHead = 0;
        int commands = 0;
        int reads = 0;
        long bytes = 0;
        long partition = 0;
        for (Pipeline.Pending next : queue) {
            String path = pathIfOnOneShard(next.request());
            bytes += next.call().body().length;
            reads += isLargeRead(next) ? 1 : 0;
            if (calls.size() == Pipeline.MAX_BATCH_CALLS
                    || bytes > Pipeline.MAX_BATCH_BYTES
                    || reads > Room.MAX_LARGE_READS) {
                break;
            } else if (path != null) {
                long shard = Shards.only(Shards.of(path));
                commands += (partition & shard) == 0 ? 1 : 0;
                partition = locality.colocatedWith(shard);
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

    /** The shard of a reserved call. */
    static int shardOf(Pipeline.Pending reserved) {
        return Shards.of(Objects.requireNonNull(pathIfOnOneShard(reserved.request())));
    }

    static boolean isLargeRead(Pipeline.Pending call) {
        return call.call().op() == OpCode.GET_DATA || call.call().op() == OpCode.GET_ACL;
    }

    /** The node of a call that uses no other, sets no watch, and has a reply of a megabyte at most; otherwise null. */
    private static @Nullable String pathIfOnOneShard(ZooKeeperRequest request) {
        if (request instanceof ZooKeeperRequest.Read read) {
            boolean lists = read.op() == OpCode.GET_CHILDREN || read.op() == OpCode.GET_CHILDREN2;
            return lists || read.watch() ? null : read.path();
        }
        return request instanceof ZooKeeperRequest.SetData || request instanceof ZooKeeperRequest.SetAcl
                ? ((ZooKeeperRequest.Write) request).path()
                : null;
    }

    private static boolean changesTree(ZooKeeperRequest request) {
        return request instanceof ZooKeeperRequest.Create || request instanceof ZooKeeperRequest.Delete;
    }
}
