package dev.rookery.internal.replica;

import dev.rookery.PRObject;
import dev.rookery.internal.codec.CodecException;
import dev.rookery.internal.engine.Checkpoint;
import dev.rookery.internal.session.Sessions;
import dev.rookery.internal.snapshot.Image;
import dev.rookery.internal.state.Capture;
import dev.rookery.internal.wire.Bytes;
import dev.rookery.internal.wire.Text;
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
final class Cuts {
    /** Who wants a cut. It hears either {@link #taken} or {@link #failed}, on the loop. */
    interface Taker {
        default long minPosition() {
            return 0;
        }

        default boolean isWaiting() {
            return true;
        }

        Image begin(Checkpoint at);

        /** Called after each object of the walk, on its thread. */
        default void breathe() {}

        void taken();

        void failed(String why);
    }

    private static final Logger LOG = LoggerFactory.getLogger(Cuts.class);

    private final Site site;
    private final Crossing crossing;
    private final Supplier<Checkpoint> checkpoint;
    private final Supplier<Bytes> control;
    private final long patienceMillis;
    /** Each has a connection, which bounds them. */
    private final List<Taker> waiting = new ArrayList<>();

    private @Nullable Cut current;

    Cuts(Site site, Crossing crossing, Supplier<Checkpoint> checkpoint, Supplier<Bytes> control) {
        this.control = control;
        this.site = site;
        this.crossing = crossing;
        this.checkpoint = checkpoint;
        this.patienceMillis = site.config().leaderTimeout().toMillis();
    }

    void request(Taker taker) {
        waiting.add(taker);
        advance();
        site.loop().schedule(patienceMillis, () -> {
            if (checkpoint.get().position() < taker.minPosition() && waiting.remove(taker)) {
                taker.failed("it has not reached position " + taker.minPosition());
            }
        });
    }

    /** Begins the next cut, if it can. Only between two positions of the log. */
    void advance() {
        if (waiting.isEmpty()) {
            return;
        }
        waiting.removeIf(taker -> !taker.isWaiting());
        for (int i = 0; i < waiting.size() && current == null && !site.aborts().isInDoubt(); i++) {
            if (waiting.get(i).minPosition() <= checkpoint.get().position()) {
                current = new Cut(waiting.remove(i), site.sessions().cut(), crossing.cut(), control.get());
                current.start();
            }
        }
    }

    boolean isIdle() {
        return current == null;
    }

    /** Begins a cut of the objects alone, at the next place, also within an entry. One that is under way gives way. */
    void beginNow(Taker taker) {
        if (current != null) {
            current.end("a backup has begun");
        }
        current = new Cut(taker, () -> Sessions.Saved.NONE, List::of, Bytes.EMPTY);
        current.start();
    }

    /**
     * The log has aborted a command. A cut that waits for it is given up: a replica that loaded it would read the abort afterwards, and
     * could not tell whether the command has failed in it.
     */
    void aborted() {
        if (current != null && current.unfinished > 0) {
            current.end("an earlier command has been aborted");
            site.loop().execute(this::advance);
        }
    }

    void retired(Job job) {
        if (current != null && job.rank < current.rank && --current.unfinished == 0) {
            current.walk();
        }
    }

    void close() {
        String why = "it is being restored";
        waiting.forEach(taker -> taker.failed(why));
        waiting.clear();
        if (current != null) {
            current.end(why);
        }
    }

    private final class Cut {
        final Taker taker;
        final Image image;
        final long rank = site.dispatcher().ranks();
        final Supplier<Sessions.Saved> sessionRecords;
        final Supplier<List<Bytes>> crossingRecords;
        final Bytes controlRecord;
        final Capture capture;
        int unfinished = site.dispatcher().unfinished();
        volatile @Nullable String failure;

        Cut(
                Taker taker,
                Supplier<Sessions.Saved> sessionRecords,
                Supplier<List<Bytes>> crossingRecords,
                Bytes controlRecord) {
            this.controlRecord = controlRecord;
            this.taker = taker;
            this.sessionRecords = sessionRecords;
            this.crossingRecords = crossingRecords;
            this.image = taker.begin(checkpoint.get());
            this.capture = site.dispatcher().beginCapture((key, name, object) -> attempt(() -> add(key, name, object)));
        }

        /** An object that cannot be encoded spoils every cut until it goes, so the operator must hear which it is. */
        void add(String key, String name, PRObject object) {
            try {
                image.object(key, name, site.service().encode(object));
            } catch (CodecException e) {
                String why = "the object at the key " + Text.quote(key)
                        + (name.isEmpty() ? "" : " under the name " + Text.quote(name))
                        + " must be replaced or deleted, since " + e.getMessage();
                LOG.warn("{} can make no snapshot or digest: {}", site.self().name(), why);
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
            site.loop().schedule(patienceMillis, () -> {
                if (current == this && unfinished == before) {
                    end("its commands do not finish");
                    advance();
                } else if (current == this && unfinished > 0) {
                    watch();
                }
            });
        }

        void walk() {
            Sessions.Saved sessions = sessionRecords.get();
            List<Bytes> records = crossingRecords.get();
            site.environment().inBackground(() -> {
                capture.finish(site.store(), () -> attempt(taker::breathe));
                attempt(() -> image.finish(sessions, records, controlRecord));
                site.loop().execute(() -> {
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
                taker.taken();
            } else {
                taker.failed(why);
            }
        }
    }
}
