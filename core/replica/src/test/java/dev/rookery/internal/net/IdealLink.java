package dev.rookery.internal.net;

import dev.rookery.internal.wire.Frame;
import dev.rookery.internal.wire.Peer;
import java.util.function.Consumer;

/** A link that never fills or breaks. */
public record IdealLink(Peer peer, Consumer<Frame> carrier) implements Link {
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
