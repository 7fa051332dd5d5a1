package dev.rookery.internal.transport;

import dev.rookery.internal.bytes.MalformedException;
import dev.rookery.internal.config.SizeLimits;
import dev.rookery.internal.protocol.Frame;
import java.util.function.UnaryOperator;

/** A connection that carries frames in order until it breaks. For its loop's thread only. */
public interface Link {
    /**
     * Gets the events of one link, never from within a call to that link. If it throws a {@link MalformedException},
     * the link breaks.
     */
    interface Listener {
        void received(Frame frame);

        /** The link broke, or the other side closed it. No call follows. */
        default void broken(String cause) {}
    }

    /** Copies the frame's bytes, so the caller may overwrite them afterwards. */
    void send(Frame frame);

    /** The identity of the other end. It is known once a frame has arrived. */
    default PeerIdentity peer() {
        return PeerIdentity.UNKNOWN;
    }

    /** Raises the size limit on incoming frames from {@link SizeLimits#HANDSHAKE_FRAME_BYTES}. */
    void allowFrames(int maxBytes);

    /**
     * Lets the link apply this step to incoming frames before the listener gets them, which it may do on another
     * thread. The listener must also take frames that have not been through the step.
     */
    default void prepareFrames(UnaryOperator<Frame> step) {}

    /** Stops or resumes reading. Frames that were already read may still arrive. */
    void pause(boolean paused);

    /** By how many bytes the send queue exceeds a small buffer. */
    long excessBytes();

    /** Whether the send queue is nearly empty. */
    default boolean isWritable() {
        return excessBytes() == 0;
    }

    /** Closes the link. The listener gets no more calls. */
    void close();
}
