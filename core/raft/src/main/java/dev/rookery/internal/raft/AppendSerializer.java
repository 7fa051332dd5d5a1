package dev.rookery.internal.raft;

import java.io.IOException;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.Queue;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import org.jspecify.annotations.Nullable;

/**
 * Orders peers' requests at a follower. Ratis checks entries against the log in its memory, and fsyncs them later. It
 * would acknowledge a retransmission of entries that are not fsynced yet, and after a truncation also new entries that
 * others follow. So only routine appends, which continue the log, overlap. Every other request runs alone, on a thread
 * that may block. For the loop's thread only.
 */
final class AppendSerializer {
    private static final int MAX_WAITING = 256;
    private static final int MAX_IN_FLIGHT = 256;

    /** Starts an append if it is routine, and otherwise returns null. Does not block. */
    interface Routine<T> {
        @Nullable
        CompletableFuture<T> tryStart();
    }

    private record Request<T>(
            int bytes,
            Routine<T> routine,
            Callable<CompletableFuture<T>> exclusive,
            CompletableFuture<T> reply,
            long arrivedNanos) {}

    private final Executor loop;
    private final Executor blocking;
    private final long timeoutNanos;
    private final long maxBytes;
    private final Queue<Request<?>> waiting = new ArrayDeque<>();
    private long waitingBytes;
    private int inFlight;
    private long bytesInFlight;
    private boolean exclusiveInFlight;

    /**
     * @param timeout how long a request may wait for earlier ones
     * @param maxBytes the limit on the entries in flight, and also on those that wait
     */
    AppendSerializer(Executor loop, Executor blocking, Duration timeout, long maxBytes) {
        this.loop = loop;
        this.blocking = blocking;
        this.timeoutNanos = timeout.toNanos();
        this.maxBytes = maxBytes;
    }

    <T> CompletableFuture<T> append(int bytes, Routine<T> routine, Callable<CompletableFuture<T>> exclusive) {
        startWaiting();
        if (waiting.size() >= MAX_WAITING || waitingBytes > maxBytes) {
            return CompletableFuture.failedFuture(busy());
        }
        Request<T> request = new Request<>(bytes, routine, exclusive, new CompletableFuture<>(), System.nanoTime());
        waiting.add(request);
        waitingBytes += bytes;
        startWaiting();
        return request.reply();
    }

    /** Runs a vote request, a snapshot notification or the like while no append is in flight. */
    <T> CompletableFuture<T> runExclusively(Callable<T> action) {
        return runExclusivelyAsync(() -> CompletableFuture.completedFuture(action.call()));
    }

    /** Later requests wait until the action's future completes. */
    <T> CompletableFuture<T> runExclusivelyAsync(Callable<CompletableFuture<T>> action) {
        return append(0, () -> null, action);
    }

    private void startWaiting() {
        for (Request<?> first = waiting.peek(); first != null && tryStart(first); ) {
            first = waiting.peek();
        }
    }

    /** Returns whether the request has left the queue. */
    private <T> boolean tryStart(Request<T> first) {
        if (System.nanoTime() - first.arrivedNanos() > timeoutNanos) {
            dequeue(first);
            first.reply().completeExceptionally(busy());
            return true;
        }
        if (exclusiveInFlight || inFlight >= MAX_IN_FLIGHT || bytesInFlight > maxBytes) {
            return false;
        }
        CompletableFuture<T> routine = first.routine().tryStart();
        if (routine == null && inFlight > 0) {
            return false;
        }
        dequeue(first);
        inFlight++;
        bytesInFlight += first.bytes();
        if (routine != null) {
            finishAfter(routine, first);
        } else {
            exclusiveInFlight = true;
            blocking.execute(() -> finishAfter(startExclusively(first), first));
        }
        return true;
    }

    private void dequeue(Request<?> first) {
        waiting.remove();
        waitingBytes -= first.bytes();
    }

    private static <T> CompletableFuture<T> startExclusively(Request<T> request) {
        try {
            return request.exclusive().call();
        } catch (Exception e) {
            return CompletableFuture.failedFuture(e);
        }
    }

    @SuppressWarnings("FutureReturnValueIgnored") // The callback passes the failure on.
    private <T> void finishAfter(CompletableFuture<T> started, Request<T> request) {
        started.whenComplete((reply, failure) -> loop.execute(() -> {
            inFlight--;
            bytesInFlight -= request.bytes();
            exclusiveInFlight = false;
            if (failure == null) {
                request.reply().complete(reply);
            } else {
                request.reply().completeExceptionally(failure);
            }
            startWaiting();
        }));
    }

    private static IOException busy() {
        return new IOException("The log is busy with earlier requests.");
    }
}
