package dev.rookery.internal.connection;

import dev.rookery.ClusterConfig;
import dev.rookery.Node;
import dev.rookery.internal.protocol.Frame;
import dev.rookery.internal.transport.EventLoop;
import dev.rookery.internal.transport.Link;
import java.util.function.Consumer;

/** One request to one node, on a connection of its own. */
public final class OneShotRpc implements Link.Listener {
    private final Connection connection;
    private final Consumer<Frame> listener;

    private OneShotRpc(EventLoop loop, ClusterConfig config, Node node, Frame question, Consumer<Frame> listener) {
        this.listener = listener;
        this.connection = Connection.call(loop, config, node, question, this);
    }

    /** The listener gets one frame. If the node gives none, that is a {@link Frame.Refused} with the cause. */
    public static void ask(EventLoop loop, ClusterConfig config, Node node, Frame question, Consumer<Frame> listener) {
        new OneShotRpc(loop, config, node, question, listener);
    }

    /** For an answer that may be larger than a handshake's frames. */
    public static void ask(
            EventLoop loop, ClusterConfig config, Node node, Frame question, int maxBytes, Consumer<Frame> listener) {
        new OneShotRpc(loop, config, node, question, listener).connection.allowFrames(maxBytes);
    }

    @Override
    public void received(Frame answer) {
        connection.close();
        listener.accept(answer);
    }

    @Override
    public void broken(String cause) {
        listener.accept(new Frame.Refused(cause));
    }
}
