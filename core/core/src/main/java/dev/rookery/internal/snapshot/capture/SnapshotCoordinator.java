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
 * Shows the partition's state at one position of its log, while commands go on. A cut takes the sequencer's state at
 * once, and the objects and outcomes when every command before it has finished. That may need later entries, so nothing
 * waits for a cut. There is one at a time.
 */
public final class SnapshotCoordinator {
    /** Who wants a cut. It hears either {@link #taken} or {@link #failed}, on the loop. */
    public interface SnapshotConsumer {
        default long minPosition() {
            return 0;
        }

        default boolean isWaiting() {
            return true;
        }

        SnapshotSink begin(LogPosition at);

        /** Called after each object of the walk, on its thread. */
        default void breathe() {}

        void taken();

        void failed(String why);
    }

    private static final Logger LOG = LoggerFactory.getLogger(SnapshotCoordinator.class);

    private final ReplicaContext context;
    private final ReplicatedState state;
    private final SnapshotSection section;
    private final Supplier<LogPosition> checkpoint;

    private final long patienceMillis;
    /** Each has a connection, which bounds them. */
    private final List<SnapshotConsumer> waiting = new ArrayList<>();

    private @Nullable PendingSnapshot current;

    public SnapshotCoordinator(
            ReplicaContext context, ReplicatedState state, SnapshotSection section, Supplier<LogPosition> checkpoint) {

        this.context = context;
        this.state = state;
        this.section = section;
        this.checkpoint = checkpoint;
        this.patienceMillis = context.leaderTimeoutMillis();
    }

    public void request(SnapshotConsumer consumer) {
        waiting.add(consumer);
        advance();
        context.loop().schedule(patienceMillis, () -> {
            if (checkpoint.get().position() < consumer.minPosition() && waiting.remove(consumer)) {
                consumer.failed("it has not reached position " + consumer.minPosition());
            }
        });
    }

    /** Begins the next cut, if it can. Only between two positions of the log. */
    public void advance() {
        if (waiting.isEmpty()) {
            return;
        }
        waiting.removeIf(consumer -> !consumer.isWaiting());
        for (int i = 0; i < waiting.size() && current == null && !state.aborts().isInDoubt(); i++) {
            if (waiting.get(i).minPosition() <= checkpoint.get().position()) {
                current = new PendingSnapshot(
                        waiting.remove(i), state.sessions().cut(), section.begin(), state.saveControl());
                current.start();
            }
        }
    }

    public boolean isIdle() {
        return current == null;
    }

    /** Begins a cut of the objects alone, at the next place, also within an entry. One that is under way gives way. */
    public void beginNow(SnapshotConsumer consumer) {
        if (current != null) {
            current.end("a backup has begun");
        }
        current = new PendingSnapshot(consumer, () -> SessionTable.Saved.NONE, List::of, ByteSlice.EMPTY);
        current.start();
    }

    /**
     * The log has aborted a command. A cut that waits for it is given up: a replica that loaded it would read the abort afterwards, and
     * could not tell whether the command has failed in it.
     */
    public void aborted() {
        if (current != null && current.unfinished > 0) {
            current.end("an earlier command has been aborted");
            context.loop().execute(this::advance);
        }
    }

    public void retired(CommandTask task) {
        if (current != null && task.rank() < current.rank && --current.unfinished == 0) {
            current.walk();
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
        final Supplier<List<ByteSlice>> crossingRecords;
        final ByteSlice controlRecord;
        final CopyOnWriteSnapshot capture;
        int unfinished = state.dispatcher().unfinished();
        volatile @Nullable String failure;

        PendingSnapshot(
                SnapshotConsumer consumer,
                Supplier<SessionTable.Saved> sessionRecords,
                Supplier<List<ByteSlice>> crossingRecords,
                ByteSlice controlRecord) {
            this.controlRecord = controlRecord;
            this.consumer = consumer;
            this.sessionRecords = sessionRecords;
            this.crossingRecords = crossingRecords;
            this.sink = consumer.begin(checkpoint.get());
            this.capture =
                    state.dispatcher().beginCapture((key, name, object) -> attempt(() -> add(key, name, object)));
        }

        /** An object that cannot be encoded spoils every cut until it goes, so the operator must hear which it is. */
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
                walk();
            } else {
                watch();
            }
        }

        /** Gives up if no earlier command finishes for a while, as when they wait for a partition that is down. */
        void watch() {
            int before = unfinished;
            context.loop().schedule(patienceMillis, () -> {
                if (current == this && unfinished == before) {
                    end("its commands do not finish");
                    advance();
                } else if (current == this && unfinished > 0) {
                    watch();
                }
            });
        }

        void walk() {
            Invariant.check(
                    unfinished == 0, "a snapshot reads the store only after all earlier commands have been released");
            SessionTable.Saved sessions = sessionRecords.get();
            List<ByteSlice> records = crossingRecords.get();
            context.environment().inBackground(() -> {
                capture.finish(state.store(), () -> attempt(consumer::breathe));
                attempt(() -> sink.finish(sessions, records, controlRecord));
                context.loop().execute(() -> {
                    end(failure);
                    advance();
                });
            });
        }

        /** Workers come here too, and their commands must not fail because a cut does. */
        void attempt(Runnable step) {
            try {
                if (failure == null) {
                    step.run();
                }
            } catch (CodecException | UncheckedIOException e) {
                failure = e.getMessage();
                capture.abandon();
            } catch (Error e) {
                // A handler's stack can run out in the middle of a record, and its replica goes on.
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
