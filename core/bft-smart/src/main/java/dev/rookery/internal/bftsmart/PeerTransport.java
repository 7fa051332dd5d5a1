package dev.rookery.internal.bftsmart;

import dev.rookery.internal.consensus.Credentials;
import dev.rookery.internal.consensus.EngineListener;
import dev.rookery.internal.consensus.EngineSettings;
import dev.rookery.internal.consensus.LinkFailures;
import dev.rookery.internal.consensus.WarningLimiter;
import java.io.Closeable;
import java.io.IOException;
import java.net.BindException;
import java.net.InetSocketAddress;
import java.net.ProtocolException;
import java.net.SocketAddress;
import java.net.StandardSocketOptions;
import java.nio.ByteBuffer;
import java.nio.channels.SelectionKey;
import java.nio.channels.Selector;
import java.nio.channels.ServerSocketChannel;
import java.nio.channels.SocketChannel;
import java.nio.channels.UnresolvedAddressException;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.TimeUnit;
import javax.net.ssl.SSLException;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * A link to every peer that is alive; the replica with the higher index dials. A link that is silent for the leader
 * timeout is closed, so having a link is the one sign of life. Only {@link #wake} may be called by other threads.
 */
final class PeerTransport implements MessageSender, PeerSocket.Reader, Closeable {
    private static final Logger LOG = LoggerFactory.getLogger(PeerTransport.class);
    private static final int MAX_STRANGERS = 32;
    private static final int SCRATCH_BYTES = 256 << 10;

    private final EngineSettings settings;
    private final EngineLimits limits;
    private final String name;
    private final PeerHello greeting;
    private final PeerResolver addresses;
    private final @Nullable Credentials tls;
    private final Selector selector;
    private final ServerSocketChannel server;
    private final ByteBuffer scratch = ByteBuffer.allocateDirect(SCRATCH_BYTES);
    /** Oldest first. */
    private final List<PeerSocket> links = new ArrayList<>();

    private final @Nullable PeerSocket[] byPeer;
    private final WarningLimiter complaints = new WarningLimiter();
    private final Listener listener;
    private final EngineListener host;
    /** Why it last refused a caller that it could not tell for a peer. */
    private String lastRefusal = "";

    /** Binds this replica's address. */
    PeerTransport(EngineSettings settings, EngineLimits limits, String name, Listener listener, EngineListener host)
            throws IOException {
        this.host = host;
        this.settings = settings;
        this.limits = limits;
        this.name = name;
        this.listener = listener;
        greeting = new PeerHello(settings);
        addresses = new PeerResolver(settings.members());
        tls = settings.credentials();
        byPeer = new PeerSocket[settings.members().size()];
        selector = Selector.open();
        try {
            server = listen(settings.members().get(settings.self()), selector);
        } catch (IOException e) {
            selector.close();
            throw e;
        }
    }

    private static ServerSocketChannel listen(InetSocketAddress address, Selector selector) throws IOException {
        ServerSocketChannel server = ServerSocketChannel.open();
        try {
            server.setOption(StandardSocketOptions.SO_REUSEADDR, true).bind(PeerResolver.resolve(address));
            server.configureBlocking(false).register(selector, SelectionKey.OP_ACCEPT);
            return server;
        } catch (IOException | UnresolvedAddressException e) {
            server.close();
            BindException failure = new BindException("The engine cannot listen on " + address.getHostString() + ":"
                    + address.getPort() + " (" + e + "). Free that port, or configure another address.");
            failure.initCause(e);
            throw failure;
        }
    }

    @Override
    public boolean send(int peer, PeerMessage message) {
        PeerSocket link = byPeer[peer];
        return link != null && link.offer(ConsensusFrame.of(message));
    }

    /** Writes what was sent, then waits for something to read, a {@link #wake} or the timeout. */
    void poll(long timeoutMillis) throws IOException {
        boolean dropped = false;
        for (int i = links.size() - 1; i >= 0; i--) {
            try {
                links.get(i).flush(scratch);
            } catch (IOException e) {
                drop(links.get(i), e);
                dropped = true;
            }
        }
        if (dropped) {
            return;
        }
        selector.select(timeoutMillis);
        for (SelectionKey key : selector.selectedKeys()) {
            if (key.isValid() && key.attachment() instanceof PeerSocket link) {
                try {
                    link.ready(scratch, this);
                } catch (IOException e) {
                    drop(link, e);
                }
            } else if (key.isValid()) {
                accept();
            }
        }
        selector.selectedKeys().clear();
    }

    void wake() {
        selector.wakeup();
    }

    void tick() {
        for (int peer = settings.self() + 1; peer < byPeer.length; peer++) {
            if (byPeer[peer] == null) {
                host.linkChanged(peer, awaited());
            }
        }
        for (PeerSocket link : List.copyOf(links)) {
            if (++link.silentTicks > link.patienceTicks) {
                drop(link, new IOException(LinkFailures.SILENT));
            }
        }
        server.keyFor(selector).interestOps(SelectionKey.OP_ACCEPT);
    }

    /** Dials the peers that are this replica's to dial and have no link. Returns whether there were any. */
    boolean dial() {
        boolean missing = false;
        for (int i = 0; i < settings.self(); i++) {
            int peer = i;
            missing |= byPeer[peer] == null;
            InetSocketAddress address =
                    links.stream().anyMatch(link -> link.peer == peer) ? null : addresses.next(peer);
            if (address != null) {
                try {
                    open(SocketChannel.open(), address, peer);
                } catch (IOException | UnresolvedAddressException e) {
                    host.linkChanged(peer, LinkFailures.describe(e));
                }
            }
        }
        return missing;
    }

    private void accept() {
        try {
            SocketChannel channel = server.accept();
            if (channel != null) {
                open(channel, channel.socket().getRemoteSocketAddress(), PeerSocket.UNKNOWN);
            }
        } catch (IOException e) {
            // Out of descriptors, probably. Trying again at once would spin.
            server.keyFor(selector).interestOps(0);
            complain("cannot accept a connection", e);
        }
        List<PeerSocket> strangers =
                links.stream().filter(link -> link.peer == PeerSocket.UNKNOWN).toList();
        if (strangers.size() > MAX_STRANGERS) {
            drop(strangers.get(0), new IOException("too many connections have yet to greet"));
        }
    }

    private void open(SocketChannel channel, SocketAddress remote, int peer) throws IOException {
        try {
            channel.setOption(StandardSocketOptions.TCP_NODELAY, true).configureBlocking(false);
            // Or this end of the link could, by chance, hold the port that a replica is about to listen on.
            channel.setOption(StandardSocketOptions.SO_REUSEADDR, true);
            boolean connected = channel.isConnected() || channel.connect(remote);
            SelectionKey key = channel.register(selector, connected ? SelectionKey.OP_READ : SelectionKey.OP_CONNECT);
            PlainChannel wire =
                    tls == null ? new PlainChannel(channel) : new TlsChannel(channel, tls, peer != PeerSocket.UNKNOWN);
            PeerSocket link = new PeerSocket(key, wire, remote, peer, limits, greeting.bytes());
            key.attach(link);
            links.add(link);
        } catch (IOException | RuntimeException e) {
            channel.close();
            throw e;
        }
    }

    @Override
    public void greeted(PeerSocket link, byte[] bytes) throws ProtocolException {
        PeerHello.Sender sender = greeting.check(bytes);
        int peer = sender.replica();
        if (link.peer == PeerSocket.UNKNOWN ? peer <= settings.self() : peer != link.peer) {
            throw new ProtocolException(
                    "it claims to be replica " + peer + "; give all replicas the same list of members");
        }
        if (!link.mayBe(peer)) {
            throw new ProtocolException("it claims to be replica " + peer + ", with the certificate of another");
        }
        PeerSocket old = byPeer[peer];
        if (old != null) {
            drop(old, new IOException("it has dialled again"));
        }
        link.peer = peer;
        // A peer's heartbeats follow its own timeout, which differs while that setting is being changed.
        link.patienceTicks = Math.max(link.patienceTicks, limits.ticksIn(sender.leaderTimeout()));
        byPeer[peer] = link;
        host.linkChanged(peer, "");
        lastRefusal = peer > settings.self() ? "" : lastRefusal;
        listener.connected(peer);
    }

    @Override
    public void received(PeerSocket link, PeerMessage message) {
        listener.received(link.peer, message);
    }

    private void drop(PeerSocket link, IOException cause) {
        links.remove(link);
        try {
            link.close();
        } catch (IOException e) {
            cause.addSuppressed(e);
        }
        if (cause instanceof ProtocolException || cause instanceof SSLException) {
            complain("refuses " + link.remote, cause);
            lastRefusal = link.peer == PeerSocket.UNKNOWN ? LinkFailures.describe(cause) : lastRefusal;
        }
        if (link.peer != PeerSocket.UNKNOWN) {
            host.linkChanged(link.peer, LinkFailures.describe(cause));
        }
        if (link.greeted()) {
            LOG.info("{} lost replica {}: {}", name, link.peer, cause.toString());
            byPeer[link.peer] = null;
            listener.disconnected(link.peer);
        }
    }

    /** Why a peer that dials has no link, as far as this end can tell. */
    private String awaited() {
        InetSocketAddress own = settings.members().get(settings.self());
        return "it has not connected to this replica's engine port, " + own.getHostString() + ":" + own.getPort()
                + (lastRefusal.isEmpty() ? "" : ", where the last caller was refused: " + lastRefusal);
    }

    private void complain(String what, IOException cause) {
        if (complaints.allows(String.valueOf(cause.getMessage()), TimeUnit.NANOSECONDS.toMillis(System.nanoTime()))) {
            LOG.warn("{} {}: {}", name, what, cause.getMessage());
        }
    }

    @Override
    public void close() throws IOException {
        try (selector;
                server) {
            for (PeerSocket link : links) {
                link.close();
            }
        }
    }
}
