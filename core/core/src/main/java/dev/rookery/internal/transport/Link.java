package dev.rookery.internal.transport;

import dev.rookery.internal.bytes.MalformedException;
import dev.rookery.internal.config.SizeLimits;
import dev.rookery.internal.protocol.Frame;

/** A connection that carries frames in order until it breaks. For its loop's thread only. */
public interface Link {
    /** Hears of one link, never from within a call to it. A {@link MalformedException} breaks the link. */
    interface Listener {
        void received(Frame frame);

        /** The link broke, or the other side closed it. Nothing follows. */
        default void broken(String cause) {}
    }

    /** Keeps none of the frame's bytes, so the caller may write over them. */
    void send(Frame frame);

    /** Who is at the other end, once a frame has come. */
    default PeerIdentity peer() {
        return PeerIdentity.UNKNOWN;
    }

    /** Raises the size limit on incoming frames from {@link SizeLimits#HANDSHAKE_FRAME_BYTES}. */
    void allowFrames(int maxBytes);

    /** Stops or resumes reading. Frames that were already read may still arrive. */
    void pause(boolean paused);

    /** How far what the other side has not yet taken exceeds a small buffer. */
    long excessBytes();

    /** Whether the other side has taken nearly all that was sent. */
    default boolean isWritable() {
        return excessBytes() == 0;
    }

    /** Hangs up. The listener hears nothing more. */
    void close();
}
