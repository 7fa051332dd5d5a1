package dev.rookery.internal.netty;

import dev.rookery.Node;
import dev.rookery.internal.config.SizeLimits;
import dev.rookery.internal.protocol.AdminFrame;
import dev.rookery.internal.protocol.Frame;
import dev.rookery.internal.socket.ClientLoop;
import dev.rookery.internal.socket.FrameSocket;
import dev.rookery.internal.socket.SocketLoop;
import dev.rookery.internal.tls.Tls;
import dev.rookery.internal.transport.EventLoop;
import dev.rookery.internal.transport.Link;
import dev.rookery.internal.transport.PeerIdentity;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** The {@link EventLoop} of a real replica or client: a socket loop whose connections carry {@link Frame}s. */
public final class NettyLoop extends SocketLoop implements EventLoop {
    /** The loop that will own an incoming connection, and the factory of that connection's listener. */
    public record Acceptor(NettyLoop loop, Function<Link, Link.Listener> listeners) {}

    private final @Nullable Tls tls;

    /** Anything that a task or a listener throws, except for malformed input, goes to {@code onFailure}. */
    public NettyLoop(String name, boolean daemon, @Nullable Tls tls, Consumer<Throwable> onFailure) {
        this(name, daemon, tls, 0, onFailure);
    }

    /** As the other constructor, with I/O threads for the connections that the loop accepts. */
    public NettyLoop(String name, boolean daemon, @Nullable Tls tls, int ioThreads, Consumer<Throwable> onFailure) {
        super(name, daemon, SizeLimits.HANDSHAKE_FRAME_BYTES, ioThreads, onFailure);
        this.tls = tls;
    }

    /** A loop on the given one, which it shuts down with itself. */
    public NettyLoop(ClientLoop loop, @Nullable Tls tls, Consumer<Throwable> onFailure) {
        super(loop, SizeLimits.HANDSHAKE_FRAME_BYTES, onFailure);
        this.tls = tls;
    }

    @Override
    public Link connect(Node node, Link.Listener listener) {
        Tls secure = tls;
        Link link = new NettyLink(
                this,
                dial(
                        node.host(),
                        node.port(),
                        secure == null ? null : () -> secure.clientEngine(node.name()),
                        socket -> new NettyLink(this, socket).receiver(listener)));
        if (secure != null) {
            secure.proxiedClient().ifPresent(client -> link.send(new AdminFrame.ActFor(client)));
        }
        return link;
    }

    /** Listens on the address, and makes a listener for each incoming connection. Not for the loop's thread. */
    public void listen(InetSocketAddress address, Function<Link, Link.Listener> listeners) throws IOException {
        bind(address, () -> endpoint(listeners));
    }

    /** As {@link #listen(InetSocketAddress, Function)}, but chooses the owning loop anew for each connection. */
    public void listen(InetSocketAddress address, Supplier<Acceptor> choice) throws IOException {
        bind(address, () -> {
            Acceptor acceptor = choice.get();
            return acceptor.loop().endpoint(acceptor.listeners());
        });
    }

    private Endpoint endpoint(Function<Link, Link.Listener> listeners) {
        return new Endpoint(this, tls == null ? null : tls::serverEngine, socket -> {
            NettyLink link = new NettyLink(this, socket);
            return link.receiver(listeners.apply(link));
        });
    }

    PeerIdentity peerOn(FrameSocket socket) {
        return tls == null ? PeerIdentity.UNKNOWN : tls.peerOf(socket.peerCertificate());
    }
}
