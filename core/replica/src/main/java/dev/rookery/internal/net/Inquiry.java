package dev.rookery.internal.net;

import dev.rookery.ClusterConfig;
import dev.rookery.Node;
import dev.rookery.internal.wire.Frame;
import java.util.function.Consumer;

/** One question to one node, on a connection of its own. */
public final class Inquiry implements Link.Listener {
    private final Connection connection;
    private final Consumer<Frame> listener;

    private Inquiry(Loop loop, ClusterConfig config, Node node, Frame question, Consumer<Frame> listener) {
        this.listener = listener;
        this.connection = Connection.call(loop, config, node, question, this);
    }

    /** The listener gets one frame. If the node gives none, that is a {@link Frame.Refused} with the cause. */
    public static void ask(Loop loop, ClusterConfig config, Node node, Frame question, Consumer<Frame> listener) {
        new Inquiry(loop, config, node, question, listener);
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
