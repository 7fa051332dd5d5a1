package dev.rookery.internal.cli;

import dev.rookery.ClusterConfig;
import dev.rookery.Node;
import dev.rookery.internal.net.Connection;
import dev.rookery.internal.net.Link;
import dev.rookery.internal.netty.NettyLoop;
import dev.rookery.internal.netty.Tls;
import dev.rookery.internal.wire.Frame;
import dev.rookery.internal.wire.Upkeep;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.LinkedBlockingQueue;

/** One bare connection to a node, for frames that no client would send. */
final class Probe implements Link.Listener, AutoCloseable {
    record Broken(String cause) {}

    private final BlockingQueue<Object> heard = new LinkedBlockingQueue<>();
    private final NettyLoop loop;
    private Connection connection;

    Probe(ClusterConfig config, Node node, Frame purpose) {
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
        if (!(frame instanceof Upkeep.Members || frame instanceof Upkeep.Partitions)) {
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
