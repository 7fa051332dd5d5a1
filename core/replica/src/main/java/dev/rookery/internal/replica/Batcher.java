package dev.rookery.internal.replica;

import dev.rookery.internal.net.Deferred;
import dev.rookery.internal.net.Link;
import dev.rookery.internal.wire.Limits;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Queue;
import java.util.Set;
import java.util.function.BooleanSupplier;
import org.jspecify.annotations.Nullable;

/**
 * A leader's way into the log. One batch is in flight, and the next gathers meanwhile, so an idle leader sends at once
 * and a busy one sends much at a time. It also keeps each connection's records in order.
 */
final class Batcher {
    /** Records that wait for a batch. A full lane stops reading from whoever adds to it. */
    final class Lane {
        private static final int FULL_BYTES = 4 * Limits.BATCH_TARGET_BYTES;

        private final Queue<LogRecord> records = new ArrayDeque<>();
        private final Set<Link> paused = new LinkedHashSet<>();
        private long bytes;

        void add(LogRecord record, Link source) {
            records.add(record);
            bytes += record.size();
            if (bytes > FULL_BYTES && paused.add(source)) {
                source.pause(true);
            }
            send.request();
        }

        /** Moves one record, if it has any, and returns its size. */
        private int moveTo(List<LogRecord> batch) {
            LogRecord record = records.poll();
            if (record == null) {
                return 0;
            }
            batch.add(record);
            int size = record.size();
            bytes -= size;
            if (bytes <= FULL_BYTES / 2 && !paused.isEmpty()) {
                paused.forEach(link -> link.pause(false));
                paused.clear();
            }
            return size;
        }
    }

    /** New work, which waits while the replica has enough. */
    final Lane commands = new Lane();
    /** What work under way may depend on, and so is never held back: sessions, and other partitions' messages. */
    final Lane urgent = new Lane();

    private final Environment environment;
    private final BooleanSupplier hasRoom;
    private final BooleanSupplier isBehind;
    private final Deferred send;
    private final Deferred resend;
    private long id;
    private long idAtLastLook;
    private byte @Nullable [] inFlight;
    private boolean first = true;
    private boolean closed;

    /**
     * @param hasRoom whether the replica takes new work
     * @param isBehind whether the replica has entries that it has not read, among which the batch may be
     */
    Batcher(Environment environment, Duration leaderTimeout, BooleanSupplier hasRoom, BooleanSupplier isBehind) {
        this.environment = environment;
        this.hasRoom = hasRoom;
        this.isBehind = isBehind;
        this.send = new Deferred(environment.loop(), this::send);
        this.resend = new Deferred(environment.loop(), leaderTimeout.toMillis() / 2, this::resend);
        this.id = environment.nonce();
    }

    /** The sequencer has come to this batch. */
    void read(long batchId) {
        if (batchId == id && inFlight != null) {
            inFlight = null;
            send.request();
        }
    }

    void roomMade() {
        if (inFlight == null && !commands.records.isEmpty()) {
            send.request();
        }
    }

    void close() {
        closed = true;
    }

    private void send() {
        if (closed || inFlight != null) {
            return;
        }
        boolean admits = hasRoom.getAsBoolean();
        List<LogRecord> records = new ArrayList<>();
        int bytes = 0;
        int before = -1;
        while (bytes > before && bytes < Limits.BATCH_TARGET_BYTES) {
            before = bytes;
            // In turn, so that neither lane starves the other.
            if (admits && id % 2 == 0) {
                bytes += commands.moveTo(records);
            }
            if (bytes == before) {
                bytes += urgent.moveTo(records);
            }
            if (admits && bytes == before) {
                bytes += commands.moveTo(records);
            }
        }
        if (!records.isEmpty()) {
            inFlight = new Batch(++id, environment.wallMillis(), first, records).toBytes();
            first = false;
            environment.propose(inFlight);
            resend.request();
        }
    }

    private void resend() {
        if (closed || inFlight == null) {
            return;
        }
        if (id == idAtLastLook && !isBehind.getAsBoolean()) {
            environment.propose(inFlight);
        }
        idAtLastLook = id;
        resend.request();
    }
}
