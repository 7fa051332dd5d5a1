package dev.rookery.internal.cli;

import dev.rookery.ClusterConfig;
import dev.rookery.Node;
import dev.rookery.internal.connection.Connection;
import dev.rookery.internal.netty.NettyLoop;
import dev.rookery.internal.protocol.AdminFrame;
import dev.rookery.internal.protocol.Frame;
import dev.rookery.internal.tls.Tls;
import dev.rookery.internal.transport.Link;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.LinkedBlockingQueue;

/** One bare connection to a node, for frames that no client would send. */
final class RawConnection implements Link.Listener, AutoCloseable {
    record Broken(String cause) {}

    private final BlockingQueue<Object> heard = new LinkedBlockingQueue<>();
    private final NettyLoop loop;
    private Connection connection;

    RawConnection(ClusterConfig config, Node node, Frame purpose) {
        loop = new NettyLoop("probe", true, Tls.of(config), heard::add);
        loop.execute(() -> connection = Connection.call(loop, config, node, purpose, this));
    }

    void send(Frame frame) {
        loop.execute(() -> connection.send(frame));
    }

    /** A frame, or that the connection is {@link Broken}. */
    Object next() throws InterruptedException {
        return heard.take();
    }

    @Override
    public void received(Frame frame) {
        if (!(frame instanceof AdminFrame.Members || frame instanceof AdminFrame.Partitions)) {
            heard.add(frame);
        }
    }

    @Override
    public void broken(String cause) {
        heard.add(new Broken(cause));
    }

    @Override
    public void close() {
        loop.close();
    }
}
