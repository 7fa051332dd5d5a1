package dev.rookery.internal.volery.gateway;

import dev.rookery.internal.volery.tree.CallBatch;
import java.util.ArrayDeque;
import java.util.Iterator;
import java.util.Queue;

/** A connection's unanswered calls, in order. The connection stops reading while the queue is full. */
final class PendingCalls implements Iterable<PendingCall> {
    private static final int MAX_CALLS = 1000;
    private static final int MAX_QUEUED_BYTES = 1 << 20;

    private final Queue<PendingCall> queue = new ArrayDeque<>();
    private long queuedBytes;

    /** How many calls of the last series are unanswered. Those that it has not run stay out of the next. */
    private int callsOutsideSeries;

    /** How many of the next calls are sent alone, because their batch failed. */
    private int unbatchedCalls;

    void add(int xid, CallBatch.Call call) {
        queue.add(new PendingCall(xid, call, call.parse()));
        queuedBytes += call.body().length;
    }

    PendingCall first() {
        return queue.element();
    }

    PendingCall removeFirst() {
        PendingCall answered = queue.remove();
        queuedBytes -= answered.call().body().length;
        unbatchedCalls = Math.max(0, unbatchedCalls - 1);
        callsOutsideSeries = Math.max(0, callsOutsideSeries - 1);
        return answered;
    }

    void clear() {
        queue.clear();
    }

    @Override
    public Iterator<PendingCall> iterator() {
        return queue.iterator();
    }

    int size() {
        return queue.size();
    }

    boolean isEmpty() {
        return queue.isEmpty();
    }

    boolean isFull() {
        return queue.size() >= MAX_CALLS || queuedBytes >= MAX_QUEUED_BYTES;
    }

    long encodedBytes() {
        return queuedBytes;
    }

    void keepOutOfBatches(int firstCalls) {
        unbatchedCalls = firstCalls;
    }

    void keepOutOfSeries(int firstCalls) {
        callsOutsideSeries = firstCalls;
    }

    boolean mayBatch() {
        return unbatchedCalls == 0;
    }

    boolean mayJoinSeries() {
        return mayBatch() && callsOutsideSeries == 0;
    }
}
