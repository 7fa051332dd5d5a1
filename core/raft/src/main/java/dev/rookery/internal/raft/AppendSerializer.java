package dev.rookery.internal.raft;

import java.io.IOException;
import java.time.Duration;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.atomic.AtomicReference;
import java.util.concurrent.locks.ReentrantLock;
import java.util.function.Consumer;
import org.apache.ratis.proto.RaftProtos.AppendEntriesRequestProto;
import org.jspecify.annotations.Nullable;

/**
 * Lets peers' requests reach a follower's log one at a time. Ratis checks entries against its log, and writes them
 * later, on another thread. A request that came in between would be checked against a log that is about to change: a
 * vote request, entries that overtake, or a longer retransmission, which Ratis acknowledges without writing it. So only
 * entries that directly follow the entries in flight pass without waiting.
 */
final class AppendSerializer {
    private final long timeoutMillis;
    private final long maxBytes;
    private final Consumer<Throwable> onStuck;
    private final AtomicLong bytesInFlight = new AtomicLong();
    private final AtomicReference<@Nullable Throwable> lastFailure = new AtomicReference<>();
    private final ReentrantLock lock = new ReentrantLock(true);

    /** The term of the appends that may be in flight. Written under the lock, like the next two fields. */
    private volatile long term = -1;

    private long nextIndex = -1;
    private CompletableFuture<?> inFlight = CompletableFuture.completedFuture(null);

    /**
     * The timeout limits each wait for earlier requests.
     *
     * @param maxBytes the limit on the entries in flight, since a leader keeps sending to a follower whose disk hangs
     * @param onStuck called if the log will take no more entries
     */
    AppendSerializer(Duration timeout, long maxBytes, Consumer<Throwable> onStuck) {
        this.maxBytes = maxBytes;
        this.timeoutMillis = timeout.toMillis();
        this.onStuck = onStuck;
    }

    /** The leader's heartbeats do not wait, or a slow disk would cause elections. */
    <T extends @Nullable Object> T append(AppendEntriesRequestProto request, Callable<T> proceed) throws Exception {
        int count = request.getEntriesCount();
        if (count == 0 && request.getLeaderTerm() == term) {
            return proceed.call();
        }
        enter();
        try {
            long first = count == 0 ? -1 : request.getEntries(0).getIndex();
            if (request.getLeaderTerm() != term || first != nextIndex || bytesInFlight.get() > maxBytes) {
                drain();
            }
            term = request.getLeaderTerm();
            nextIndex = first + count;
            T reply = proceed.call();
            if (count > 0 && reply instanceof CompletableFuture<?> written) {
                long bytes = request.getSerializedSize();
                bytesInFlight.addAndGet(bytes);
                inFlight = CompletableFuture.allOf(inFlight, written.handle((done, failure) -> {
                    bytesInFlight.addAndGet(-bytes);
                    return failure == null ? done : recordFailure(failure);
                }));
            }
            return reply;
        } finally {
            lock.unlock();
        }
    }

    /** Runs a vote request, a snapshot notification or the server's start while no append is in flight. */
    <T extends @Nullable Object> T runExclusively(Callable<T> proceed) throws Exception {
        enter();
        try {
            drain();
            return proceed.call();
        } finally {
            lock.unlock();
        }
    }

    private void enter() throws InterruptedException, IOException {
        if (!lock.tryLock(timeoutMillis, TimeUnit.MILLISECONDS)) {
            throw new IOException("The log is busy with an earlier request.");
        }
    }

    private void drain() throws InterruptedException, ExecutionException, IOException {
        try {
            inFlight.get(timeoutMillis, TimeUnit.MILLISECONDS);
        } catch (TimeoutException e) {
            throw new IOException("The log is busy with earlier entries.", e);
        }
    }

    /**
     * Detects a stuck log. Ratis chains its appends, so after one append has failed, all later appends fail with the
     * same exception object, while heartbeats succeed.
     */
    @SuppressWarnings("ReferenceEquality")
    private Throwable recordFailure(Throwable failure) {
        Throwable cause = RatisServerFactory.rootOf(failure);
        if (lastFailure.getAndSet(cause) == cause) {
            onStuck.accept(cause);
        }
        return cause;
    }
}
