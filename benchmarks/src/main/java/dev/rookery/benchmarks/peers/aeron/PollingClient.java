package dev.rookery.benchmarks.peers.aeron;

import dev.rookery.benchmarks.peers.PendingPut;
import dev.rookery.benchmarks.peers.QueueingClient;
import dev.rookery.benchmarks.peers.ReplicaMap;
import io.aeron.cluster.client.AeronCluster;
import java.util.ArrayDeque;
import java.util.List;
import java.util.Objects;
import java.util.Queue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicLong;
import java.util.stream.Stream;
import org.agrona.ExpandableDirectByteBuffer;
import org.agrona.MutableDirectBuffer;
import org.agrona.concurrent.IdleStrategy;
import org.agrona.concurrent.ManyToOneConcurrentArrayQueue;

/** Aeron's client is for one thread, so a thread of this class sends the queued writes and polls for the replies. */
final class PollingClient extends QueueingClient<Queue<PendingPut>> {
    private static final int MAX_REPLIES_PER_POLL = 1024;

    /** In the order of sending, which is that of the replies. The load's window bounds it. */
    private final Queue<PendingPut> unanswered = new ArrayDeque<>();

    private final AtomicLong acknowledged = new AtomicLong();
    private final MutableDirectBuffer request = new ExpandableDirectByteBuffer();
    private final List<ReplicaMap> replicas;
    private final AeronCluster cluster;
    private final int leader;
    private long sent;

    PollingClient(AeronCluster.Context context, IdleStrategy idle, List<ReplicaMap> replicas) {
        super(ManyToOneConcurrentArrayQueue::new);
        this.replicas = replicas;
        this.cluster = AeronCluster.connect(context.egressListener(
                (session, time, reply, offset, length, header) -> answer(reply.getLong(offset))));
        this.leader = cluster.leaderMemberId();
        new Thread(() -> poll(idle), "aeron-client-poller").start();
    }

    long acknowledged() {
        return acknowledged.get();
    }

    @Override
    public CompletableFuture<byte[]> get(String key) {
        return CompletableFuture.completedFuture(replicas.get(leader).get(key));
    }

    private void poll(IdleStrategy idle) {
        try {
            while (true) {
                idle.idle(send() + receive());
            }
        } catch (RuntimeException e) {
            Stream.concat(unanswered.stream(), Stream.generate(unsent::poll).takeWhile(Objects::nonNull))
                    .forEach(put -> put.completeExceptionally(e));
            throw e;
        }
    }

    private int send() {
        int count = 0;
        for (PendingPut put = unsent.peek(); put != null; put = unsent.peek()) {
            if (!MapService.taken(cluster.offer(request, 0, MapService.encode(sent, put, request)))) {
                break;
            }
            unanswered.add(unsent.remove());
            sent++;
            count++;
        }
        return count;
    }

    private int receive() {
        int count = 0;
        int polled;
        do {
            polled = cluster.pollEgress();
            count += polled;
        } while (polled > 0 && count < MAX_REPLIES_PER_POLL);
        return count;
    }

    private void answer(long number) {
        PendingPut put = unanswered.remove();
        long expected = acknowledged.getPlain();
        acknowledged.setRelease(expected + 1);
        if (number == expected) {
            put.complete(null);
        } else {
            put.completeExceptionally(new IllegalStateException("Reply " + number + " came in place of " + expected));
        }
    }
}
