package dev.rookery.internal.snapshot.capture;

import dev.rookery.PRObject;
import dev.rookery.internal.bytes.ByteSlice;
import dev.rookery.internal.codec.CodecException;
import dev.rookery.internal.consensus.LogPosition;
import dev.rookery.internal.dispatch.CommandTask;
import dev.rookery.internal.environment.ReplicaContext;
import dev.rookery.internal.execution.CopyOnWriteSnapshot;
import dev.rookery.internal.routing.SnapshotSection;
import dev.rookery.internal.session.SessionTable;
import dev.rookery.internal.snapshot.SnapshotSink;
import dev.rookery.internal.state.ReplicatedState;
import dev.rookery.internal.util.Invariant;
import dev.rookery.internal.util.MessageText;
import java.io.UncheckedIOException;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Takes a snapshot of the partition's state at one log position, while commands keep running. The sequencer's state is
 * captured at once; the objects and outcomes are captured when every earlier command has been released. Those commands
 * may need later log entries, so nothing ever waits for a snapshot. One snapshot is taken at a time.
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

        SnapshotSink begin(LogPosition at);

        /** Called after each object, on the thread that scans the store. It may sleep to throttle the scan. */
        default void throttle() {}

        void taken();

        void failed(String why);
    }

    private static final Logger LOG = LoggerFactory.getLogger(SnapshotCoordinator.class);

    private final ReplicaContext context;
    private final ReplicatedState state;
    private final SnapshotSection section;
    private final Supplier<LogPosition> checkpoint;

    private final long timeoutMillis;
    /** The consumers that wait for a snapshot. Each has a connection, so the connection limit bounds the list. */
    private final List<SnapshotConsumer> waiting = new ArrayList<>();

    private @Nullable PendingSnapshot current;

    public SnapshotCoordinator(
            ReplicaContext context, ReplicatedState state, SnapshotSection section, Supplier<LogPosition> checkpoint) {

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
        for (int i = 0; i < waiting.size() && current == null && !state.aborts().isInDoubt(); i++) {
            if (waiting.get(i).minPosition() <= checkpoint.get().position()) {
                current = new PendingSnapshot(
                        waiting.remove(i), state.sessions().beginSnapshot(), section.begin(), state.saveControl());
                current.start();
            }
        }
    }

    public boolean isIdle() {
        return current == null;
    }

    /**
     * Begins a snapshot of the objects alone, at the next sequence number, even in the middle of a log entry. A
     * snapshot in progress is abandoned.
     */
    public void beginNow(SnapshotConsumer consumer) {
        if (current != null) {
            current.end("a backup has begun");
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
    }

    private final class PendingSnapshot {
        final SnapshotConsumer consumer;
        final SnapshotSink sink;
        final long rank = state.dispatcher().ranks();
        final Supplier<SessionTable.Saved> sessionRecords;
        final Supplier<List<ByteSlice>> routerRecords;
        final ByteSlice controlRecord;
        final CopyOnWriteSnapshot capture;
        int unfinished = state.dispatcher().unfinished();
        volatile @Nullable String failure;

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
            this.capture =
                    state.dispatcher().beginCapture((key, name, object) -> attempt(() -> add(key, name, object)));
        }

        /** An object that cannot be encoded fails every snapshot until it is replaced, so the warning names it. */
        void add(String key, String name, PRObject object) {
            try {
                sink.object(key, name, state.executor().encode(object));
            } catch (CodecException e) {
                String why = "the object at the key " + MessageText.quote(key)
                        + (name.isEmpty() ? "" : " under the name " + MessageText.quote(name))
                        + " must be replaced or deleted, since " + e.getMessage();
                LOG.warn("{} can make no snapshot or digest: {}", context.self().name(), why);
                failure = why;
            }
        }

        void start() {
            if (unfinished == 0) {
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
            context.environment().inBackground(() -> {
                capture.finish(state.store(), () -> attempt(consumer::throttle));
                attempt(() -> sink.finish(sessions, records, controlRecord));
                context.loop().execute(() -> {
                    end(failure);
                    advance();
                });
            });
        }

        /** Runs a part of the snapshot. Workers call this too, and a failed snapshot must not fail their commands. */
        void attempt(Runnable step) {
            try {
                if (failure == null) {
                    step.run();
                }
            } catch (CodecException | UncheckedIOException e) {
                failure = e.getMessage();
                capture.abandon();
            } catch (Error e) {
                // A handler's stack can overflow in the middle of a record, and the replica survives that error.
                failure = "a command met an error while its object was saved";
                throw e;
            }
        }

        void end(@Nullable String why) {
            if (current != this) {
                return;
            }
            current = null;
            failure = why;
            capture.abandon();
            if (why == null) {
                consumer.taken();
            } else {
                consumer.failed(why);
            }
        }
    }
}
