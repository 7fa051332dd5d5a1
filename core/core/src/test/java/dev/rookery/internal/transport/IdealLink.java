package dev.rookery.internal.transport;

import dev.rookery.internal.protocol.Frame;
import java.util.function.Consumer;

/** A link that never fills or breaks. */
public record IdealLink(PeerIdentity peer, Consumer<Frame> carrier) implements Link {
    @Override
    public void send(Frame frame) {
        carrier.accept(frame);
    }

    @Override
    public void allowFrames(int maxBytes) {}

    @Override
    public void pause(boolean paused) {}

    @Override
    public long excessBytes() {
        return 0;
    }

    @Override
    public void close() {}
}
