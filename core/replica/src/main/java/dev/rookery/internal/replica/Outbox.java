package dev.rookery.internal.replica;

import dev.rookery.internal.net.Connection;
import dev.rookery.internal.net.Deferred;
import dev.rookery.internal.wire.Bytes;
import dev.rookery.internal.wire.Encoder;
import dev.rookery.internal.wire.Frame;
import dev.rookery.internal.wire.Limits;
import dev.rookery.internal.wire.Outcome;
import java.util.function.Consumer;

/** Packs one client's replies and events into frames, and drops a client that leaves too much unread. */
final class Outbox {
    /** Over what a session can hold, with the events that are kept for it. */
    private static final long MAX_UNREAD_BYTES = 80 << 20;

    private final Connection connection;
    private final Limits limits;
    private final Deferred flush;
    /** Replies or events, never both, so that they leave in order. */
    private Encoder unsent = new Encoder();

    private boolean unsentAreEvents;

    Outbox(Site site, Connection connection) {
        this.connection = connection;
        this.limits = site.limits();
        this.flush = new Deferred(site.loop(), this::flush);
    }

    void reply(long number, Outcome outcome) {
        append(false, out -> outcome.write(out.number(number)));
    }

    void event(long subscription, long id, Bytes event) {
        append(true, out -> out.number(subscription).number(id).bytes(event));
    }

    /** Also gives up the buffer, which a quiet client does not need. */
    void flush() {
        send();
        unsent = new Encoder();
    }

    private void send() {
        if (connection.excessBytes() > MAX_UNREAD_BYTES + limits.maxValueBytes()) {
            connection.close();
        }
        if (unsent.size() > 0) {
            connection.send(unsentAreEvents ? new Frame.Events(unsent.done()) : new Frame.Replies(unsent.done()));
            unsent.clear();
        }
    }

    private void append(boolean isEvent, Consumer<Encoder> writer) {
        if (isEvent != unsentAreEvents) {
            send();
            unsentAreEvents = isEvent;
        }
        writer.accept(unsent);
        if (unsent.size() >= Limits.FRAME_TARGET_BYTES) {
            send();
        }
        flush.request();
    }
}
