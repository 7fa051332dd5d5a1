package dev.rookery.internal.session;

import dev.rookery.internal.bytes.ByteSlice;
import dev.rookery.internal.bytes.Encoder;
import dev.rookery.internal.config.SizeLimits;
import dev.rookery.internal.connection.Connection;
import dev.rookery.internal.protocol.Frame;
import dev.rookery.internal.protocol.Outcome;
import dev.rookery.internal.transport.CoalescingTask;
import dev.rookery.internal.transport.EventLoop;
import java.util.function.Consumer;

/** Packs one client's replies and events into frames, and disconnects a client that leaves too much unread. */
public final class ReplyBuffer {
    /** More than the results and events that a session can hold. */
    private static final long MAX_UNREAD_BYTES = 80 << 20;

    private final Connection connection;
    private final SizeLimits limits;
    private final CoalescingTask flush;
    /** Replies or events, never both, so that they leave in order. */
    private Encoder unsent = new Encoder();

    private boolean unsentAreEvents;

    public ReplyBuffer(EventLoop loop, SizeLimits limits, Connection connection) {
        this.connection = connection;
        this.limits = limits;
        this.flush = new CoalescingTask(loop, this::flush);
    }

    public void reply(long number, Outcome outcome) {
        append(false, out -> outcome.write(out.number(number)));
    }

    public void event(long subscription, long id, ByteSlice event) {
        append(true, out -> out.number(subscription).number(id).bytes(event));
    }

    /** Sends what is buffered, and releases the buffer, which an idle client does not need. */
    public void flush() {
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
        if (unsent.size() >= SizeLimits.FRAME_TARGET_BYTES) {
            send();
        }
        flush.request();
    }
}
