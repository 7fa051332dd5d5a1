package dev.rookery.internal.session;

import dev.rookery.internal.bytes.ByteSlice;
import dev.rookery.internal.bytes.Encoder;
import dev.rookery.internal.config.SizeLimits;
import dev.rookery.internal.connection.Connection;
import dev.rookery.internal.protocol.Frame;
import dev.rookery.internal.protocol.Outcome;
import dev.rookery.internal.transport.CoalescingTask;
import dev.rookery.internal.transport.EventLoop;

/** Packs one client's replies and events into frames, and disconnects a client that leaves too much unread. */
public final class ReplyBuffer {
    /** More than the results and events that a session can hold. */
    private static final long MAX_UNREAD_BYTES = 80 << 20;

    private static final int MAX_KEPT_BYTES = 4 << 10;

    private final Connection connection;
    private final SizeLimits limits;
    private final CoalescingTask flush;
    /** Replies or events, never both, so that they leave in order. */
    private Encoder unsent = new Encoder();

    private boolean unsentAreEvents;
    private boolean hasGrown;

    public ReplyBuffer(EventLoop loop, SizeLimits limits, Connection connection) {
        this.connection = connection;
        this.limits = limits;
        this.flush = new CoalescingTask(loop, this::flush);
    }

    public void reply(long number, Outcome outcome) {
        outcome.write(begin(false).number(number));
        end();
    }

    public void event(long subscription, long id, ByteSlice event) {
        begin(true).number(subscription).number(id).bytes(event);
        end();
    }

    /** Sends what is buffered. It keeps only a small buffer, since the client may stay idle. */
    public void flush() {
        send();
        if (hasGrown) {
            unsent = new Encoder();
            hasGrown = false;
        }
    }

    private void send() {
        if (connection.excessBytes() > MAX_UNREAD_BYTES + limits.maxValueBytes()) {
            connection.close();
        }
        hasGrown |= unsent.size() > MAX_KEPT_BYTES;
        if (unsent.size() > 0) {
            connection.send(unsentAreEvents ? new Frame.Events(unsent.done()) : new Frame.Replies(unsent.done()));
            unsent.clear();
        }
    }

    private Encoder begin(boolean isEvent) {
        if (isEvent != unsentAreEvents) {
            send();
            unsentAreEvents = isEvent;
        }
        return unsent;
    }

    private void end() {
        if (unsent.size() >= SizeLimits.FRAME_TARGET_BYTES) {
            send();
        }
        flush.request();
    }
}
