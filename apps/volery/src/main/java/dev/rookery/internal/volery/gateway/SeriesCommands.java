package dev.rookery.internal.volery.gateway;

import static java.util.Objects.requireNonNull;

import dev.rookery.CommandFailedException;
import dev.rookery.internal.volery.tree.CallBatch;
import dev.rookery.internal.volery.tree.Replies;
import dev.rookery.internal.volery.tree.Reply;
import dev.rookery.internal.volery.tree.ReserveZxids;
import dev.rookery.internal.volery.tree.ReservedCalls;
import dev.rookery.internal.volery.wire.ZooKeeperRequest;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.HashMap;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.function.LongUnaryOperator;
import org.jspecify.annotations.Nullable;

/** Packs the sessions' calls into the commands of one series, by partition or by shard, and hands each session its replies. */
final class SeriesCommands {
    /** These three keep a command's bytes, events and result within their limits. */
    private static final int MAX_CALLS = 128;

    private static final int MAX_BYTES = 256 << 10;
    private static final int MAX_LARGE_READS = 3;

    /** The calls of one {@link ReservedCalls}. */
    private static final class Group {
        final List<ReservedCalls.Entry> entries = new ArrayList<>();
        long shards;
        long bytes;
        int largeReads;

        @Nullable
        Iterator<Reply> replies;

        @Nullable
        Throwable failure;

        boolean isFull() {
            return entries.size() == MAX_CALLS || bytes >= MAX_BYTES || largeReads == MAX_LARGE_READS;
        }
    }

    private record Placed(Group group, ReservedCalls.Entry entry) {}

    private record Member(Pipeline pipeline, CallBatch inHead, List<Placed> reserved) {}

    private final long token;
    private final List<Member> members = new ArrayList<>();
    private final List<Group> groups = new ArrayList<>();
    private final LongUnaryOperator packedWith;
    private final List<ReserveZxids.Delete> deletes = new ArrayList<>();

    /** The last group of each set of shards that are packed together. */
    private final Map<Long, Group> open = new HashMap<>();

    private int calls;

    /** @param packedWith gives all shards whose calls may share a command with a call on the given shards */
    SeriesCommands(long token, LongUnaryOperator packedWith) {
        this.token = token;
        this.packedWith = packedWith;
    }

    /** Puts a session's share in flight. */
    void add(Pipeline pipeline, SeriesShare share) {
        CallBatch inHead = pipeline.enterSeries(share);
        long identityBytes = pipeline.identityBytes();
        List<Placed> reserved = new ArrayList<>();
        for (PendingCall call : share.reserved()) {
            long shards = SeriesShare.reservableShards(call.request());
            Group group = groupWithRoom(packedWith.applyAsLong(shards));
            group.shards |= shards;
            if (call.request() instanceof ZooKeeperRequest.Delete delete) {
                deletes.add(new ReserveZxids.Delete(members.size(), delete.path()));
            }
            ReservedCalls.Entry entry =
                    new ReservedCalls.Entry(members.size(), calls++, inHead.identities(), call.call());
            group.entries.add(entry);
            group.bytes += call.call().body().length + identityBytes;
            group.largeReads += SeriesShare.isLargeRead(call) ? 1 : 0;
            reserved.add(new Placed(group, entry));
        }
        members.add(new Member(pipeline, inHead, reserved));
    }

    ReserveZxids head() {
        List<CallBatch> batches = members.stream().map(Member::inHead).toList();
        return new ReserveZxids(
                token,
                groups.stream().mapToLong(group -> group.shards).reduce(0, (a, b) -> a | b),
                batches.stream().mapToLong(CallBatch::floor).max().orElseThrow(),
                batches,
                deletes);
    }

    List<ReservedCalls> behindHead() {
        Deque<ReservedCalls> commands = new ArrayDeque<>();
        long later = 0;
        for (int i = groups.size() - 1; i >= 0; i--) {
            Group group = groups.get(i);
            commands.addFirst(new ReservedCalls(token, group.shards, group.shards & ~later, group.entries));
            later |= group.shards;
        }
        return List.copyOf(commands);
    }

    List<Pipeline> pipelines() {
        return members.stream().map(Member::pipeline).toList();
    }

    /** @param results one for each command {@linkplain #behindHead behind the head} */
    void deliver(ReserveZxids.Result ofHead, List<CompletableFuture<Replies>> results) {
        for (int i = 0; i < groups.size(); i++) {
            try {
                groups.get(i).replies = results.get(i).join().list().iterator();
            } catch (CompletionException e) {
                groups.get(i).failure = e.getCause();
            }
        }
        for (int i = 0; i < members.size(); i++) {
            Member member = members.get(i);
            deliver(
                    member.pipeline,
                    ofHead.sessions().get(i),
                    ReserveZxids.admits(ofHead.admitted(), i) ? member.reserved : List.of());
        }
    }

    /** A call cannot be repeated once later calls have run. So a write fails with its command, and a read is lost. */
    private static void deliver(Pipeline pipeline, Replies ofHead, List<Placed> reserved) {
        List<Reply> replies = new ArrayList<>(ofHead.list());
        Throwable lostBy = null;
        for (Placed call : reserved) {
            Group group = call.group;
            if (group.replies != null) {
                replies.add(group.replies.next());
            } else if (group.failure instanceof CommandFailedException undone && call.entry.writes()) {
                replies.add(pipeline.replyTo(
                        undone,
                        replies.isEmpty() ? 0 : replies.get(replies.size() - 1).zxid()));
            } else {
                lostBy = requireNonNull(group.failure);
            }
        }
        if (lostBy == null) {
            pipeline.seriesEnded(replies);
        } else {
            pipeline.fail(lostBy);
        }
    }

    private Group groupWithRoom(long packed) {
        Group group = open.get(packed);
        if (group == null || group.isFull()) {
            group = new Group();
            open.put(packed, group);
            groups.add(group);
        }
        return group;
    }
}
