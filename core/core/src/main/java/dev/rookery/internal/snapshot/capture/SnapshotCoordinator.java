package dev.rookery.internal.snapshot.capture;

import dev.rookery.internal.bytes.ByteSlice;
import dev.rookery.internal.bytes.Encoder;
import dev.rookery.internal.consensus.LogPosition;
import dev.rookery.internal.dispatch.CommandTask;
import dev.rookery.internal.environment.ReplicaContext;
import dev.rookery.internal.routing.SnapshotSection;
import dev.rookery.internal.session.SessionTable;
import dev.rookery.internal.snapshot.SnapshotSink;
import dev.rookery.internal.state.ReplicatedState;
import dev.rookery.internal.store.CopyOnWriteSnapshot;
import dev.rookery.internal.util.Invariant;
import java.io.UncheckedIOException;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Function;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * Takes a snapshot of the partition's state at one log position, while commands keep running. The sequencer's state is
 * captured at once; the objects and outcomes are captured when every earlier command has been released. Those commands
 * may need later log entries, so nothing ever waits for a snapshot. One snapshot at a time collects pre-images.
 */
public final class SnapshotCoordinator {
    /** Requests and receives a snapshot. Either {@link #taken} or {@link #failed} is called, on the event loop. */
    public interface SnapshotConsumer {
        default long minPosition() {
            return 0;
        }

        default boolean isWaiting() {
            return true;
        }

        default SnapshotDigestStatus.Need need() {
            return SnapshotDigestStatus.Need.COMPARED;
        }

        SnapshotSink begin(LogPosition at);

        /** Called after each object, on the thread that scans the store. It may sleep to throttle the scan. */
        default void throttle() {}

        /**
         * How the objects get to the sink that {@link #begin} has just returned. The function is not called on the event
         * loop, and returns why it has failed, or null.
         */
        default Function<CopyOnWriteSnapshot, @Nullable String> objectSaver(SnapshotSink sink) {
            return objects -> objects.finish(sink::object, this::throttle);
        }

        /** A checkpoint is short, so it may begin while an earlier snapshot scans a frozen view of the store. */
        default boolean isCheckpoint() {
            return false;
        }

        /** Whether a digest may end this snapshot, since it is cheap to take again and nobody waits for it. */
        default boolean givesWay() {
            return false;
        }

        /** Called in place of {@link #failed} on a consumer that has given way. */
        default void displaced() {}

        void taken();

        void failed(String why);
    }

    private final ReplicaContext context;
    private final ReplicatedState state;
    private final SnapshotSection section;
    private final Supplier<LogPosition> checkpoint;
    private final Supplier<SnapshotDigestStatus> cuts;

    private final long timeoutMillis;
    /** The consumers that wait for a snapshot. Each has a connection, so the connection limit bounds the list. */
    private final List<SnapshotConsumer> waiting = new ArrayList<>();

    private @Nullable PendingSnapshot current;
    /** An earlier snapshot that still scans a frozen view, which can take minutes. */
    private @Nullable PendingSnapshot scanning;

    public SnapshotCoordinator(
            ReplicaContext context,
            ReplicatedState state,
            SnapshotSection section,
            Supplier<LogPosition> checkpoint,
            Supplier<SnapshotDigestStatus> cuts) {
        this.cuts = cuts;

        this.context = context;
        this.state = state;
        this.section = section;
        this.checkpoint = checkpoint;
        this.timeoutMillis = context.leaderTimeoutMillis();
    }

    public void request(SnapshotConsumer consumer) {
        waiting.add(consumer);
        advance();
        context.loop().schedule(timeoutMillis, () -> {
            if (checkpoint.get().position() < consumer.minPosition() && waiting.remove(consumer)) {
                consumer.failed("it has not reached position " + consumer.minPosition());
            }
        });
    }

    /** Begins the next snapshot, if it can. Call only between two log positions. */
    public void advance() {
        if (waiting.isEmpty()) {
            return;
        }
        waiting.removeIf(consumer -> !consumer.isWaiting());
        if (scanning == null && current != null && current.capture.allowsNext()) {
            scanning = current;
            current = null;
        }
        for (int i = 0; i < waiting.size() && current == null && !state.aborts().isInDoubt(); i++) {
            SnapshotConsumer next = waiting.get(i);
            if (next.minPosition() <= checkpoint.get().position() && (scanning == null || next.isCheckpoint())) {
                current = new PendingSnapshot(
                        waiting.remove(i), state.sessions().beginSnapshot(), section.begin(), state.saveControl());
                current.start();
            }
        }
    }

    /** Whether {@link #beginNow} would end no snapshot that matters. */
    public boolean isIdle() {
        return current == null || current.consumer.givesWay();
    }

    /**
     * Begins a snapshot of the objects alone, at the next sequence number, even in the middle of a log entry. A
     * snapshot in progress is abandoned.
     */
    public void beginNow(SnapshotConsumer consumer) {
        PendingSnapshot earlier = current;
        if (earlier != null && earlier.consumer.givesWay()) {
            current = null;
            earlier.capture.abandon();
            earlier.consumer.displaced();
        } else if (earlier != null) {
            earlier.end("a backup has begun");
        }
        current = new PendingSnapshot(consumer, () -> SessionTable.Saved.NONE, List::of, ByteSlice.EMPTY);
        current.start();
    }

    /**
     * Called when the log has aborted a command. Abandons a snapshot that still waits for commands: a replica that
     * loaded it would read the abort afterwards, and could not tell whether the command had failed in the snapshot.
     */
    public void aborted() {
        if (current != null && current.unfinished > 0) {
            current.end("an earlier command has been aborted");
            context.loop().execute(this::advance);
        }
    }

    public void retired(CommandTask task) {
        if (current != null && task.rank() < current.rank && --current.unfinished == 0) {
            current.scanStore();
        }
    }

    public void close() {
        String why = "it is being restored";
        waiting.forEach(consumer -> consumer.failed(why));
        waiting.clear();
        if (current != null) {
            current.end(why);
        }
        if (scanning != null) {
            scanning.end(why);
        }
    }

    private final class PendingSnapshot {
        final SnapshotConsumer consumer;
        final SnapshotSink sink;
        final Function<CopyOnWriteSnapshot, @Nullable String> objectSaver;
        final long rank = state.dispatcher().ranks();
        final Supplier<SessionTable.Saved> sessionRecords;
        final Supplier<List<ByteSlice>> routerRecords;
        final ByteSlice controlRecord;
        final CopyOnWriteSnapshot capture;
        final SnapshotDigestStatus digests = cuts.get();
        int unfinished = state.dispatcher().unfinished();

        PendingSnapshot(
                SnapshotConsumer consumer,
                Supplier<SessionTable.Saved> sessionRecords,
                Supplier<List<ByteSlice>> routerRecords,
                ByteSlice controlRecord) {
            this.controlRecord = controlRecord;
            this.consumer = consumer;
            this.sessionRecords = sessionRecords;
            this.routerRecords = routerRecords;
            this.sink = consumer.begin(checkpoint.get());
            this.objectSaver = consumer.objectSaver(sink);
            this.capture = state.store().beginSnapshot();
        }

        void start() {
            if (digests.isWrong() && consumer.need() != SnapshotDigestStatus.Need.NOTHING) {
                // Deferred, because the caller may be going through the waiting consumers.
                unfinished = Integer.MAX_VALUE;
                context.loop().execute(() -> {
                    end(SnapshotDigestStatus.UNCONFIRMED);
                    advance();
                });
            } else if (unfinished == 0) {
                scanStore();
            } else {
                scheduleTimeout();
            }
        }

        /** Abandons the snapshot if no earlier command finishes for a leader timeout, as when a partition is down. */
        void scheduleTimeout() {
            int before = unfinished;
            context.loop().schedule(timeoutMillis, () -> {
                if (current == this && unfinished == before) {
                    end("the commands before the snapshot have not finished");
                    advance();
                } else if (current == this && unfinished > 0) {
                    scheduleTimeout();
                }
            });
        }

        void scanStore() {
            Invariant.check(
                    unfinished == 0, "a snapshot reads the store only after all earlier commands have been released");
            SessionTable.Saved sessions = sessionRecords.get();
            List<ByteSlice> records = routerRecords.get();
            ByteSlice control = controlRecord.length() == 0
                    ? controlRecord
                    : new Encoder()
                            .raw(controlRecord)
                            .raw(digests.save(consumer.need() == SnapshotDigestStatus.Need.NOTHING))
                            .done();
            context.environment().inBackground(() -> {
                String failure = write(sessions, records, control);
                context.loop().execute(() -> {
                    end(failure);
                    advance();
                });
            });
        }

        /** Passes the state to the sink, and returns why that has failed, or null. */
        @Nullable
        String write(SessionTable.Saved sessions, List<ByteSlice> records, ByteSlice control) {
            try {
                String failure = objectSaver.apply(capture);
                if (failure == null) {
                    sink.finish(sessions, records, control);
                }
                return failure;
            } catch (UncheckedIOException e) {
                return String.valueOf(e.getMessage());
            }
        }

        void end(@Nullable String why) {
            if (current == this) {
                current = null;
            } else if (scanning == this) {
                scanning = null;
            } else {
                return;
            }
            capture.abandon();
            if (why == null) {
                digests.await(context, consumer.need(), this::handOver);
            } else {
                handOver(why);
            }
        }

        void handOver(@Nullable String why) {
            if (why == null) {
                consumer.taken();
            } else {
                consumer.failed(why);
            }
        }
    }
}
