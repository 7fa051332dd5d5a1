package dev.rookery.internal.bftsmart;

import dev.rookery.internal.consensus.Credentials;
import dev.rookery.internal.consensus.EngineListener;
import dev.rookery.internal.consensus.EngineSettings;
import dev.rookery.internal.consensus.LinkFailures;
import dev.rookery.internal.consensus.Member;
import dev.rookery.internal.socket.FrameSocket;
import dev.rookery.internal.socket.SocketLoop;
import java.net.BindException;
import java.net.InetSocketAddress;
import java.net.ProtocolException;
import java.nio.ByteBuffer;
import java.security.cert.X509Certificate;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Supplier;
import javax.net.ssl.SSLEngine;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Keeps a link to every live peer; the replica with the higher index dials. A link that is silent for the leader timeout
 * is closed, so a peer counts as alive exactly while it has a link. Except for {@link #bind}, for the loop's thread only.
 */
final class PeerTransport implements MessageSender {
    private static final Logger LOG = LoggerFactory.getLogger(PeerTransport.class);
    private static final int MAX_UNIDENTIFIED_LINKS = 32;
    private static final int UNKNOWN = -1;

    private final SocketLoop loop;
    private final EngineSettings settings;
    private final int self;
    private final EngineLimits limits;
    private final String name;
    private final PeerHello hello;
    private final Listener listener;
    private final EngineListener host;
    private final Runnable requestStep;
    /** All open links, oldest first. */
    private final List<PeerLink> links = new ArrayList<>();
    /** The links on which a valid hello has arrived. */
    private final @Nullable PeerLink[] byPeer;
    /** Why the last unidentified caller was refused. */
    private String lastRefusal = "";

    /** @param requestStep runs after each call to the listener */
    PeerTransport(
            SocketLoop loop,
            EngineSettings settings,
            EngineLimits limits,
            String name,
            Listener listener,
            EngineListener host,
            Runnable requestStep) {
        this.loop = loop;
        this.settings = settings;
        this.limits = limits;
        this.name = name;
        this.listener = listener;
        this.host = host;
        this.requestStep = requestStep;
        self = settings.self().replica();
        hello = new PeerHello(settings);
        byPeer = new PeerLink[settings.initialMembers().size()];
    }

    /** Listens on this replica's engine port. */
    void bind() throws BindException {
        SocketLoop.Endpoint endpoint = new SocketLoop.Endpoint(loop, tls(false), socket -> open(socket, UNKNOWN));
        loop.bind(new InetSocketAddress(settings.self().host(), settings.self().enginePort()), () -> endpoint);
    }

    /** The message waits for {@link #flush}. */
    @Override
    public boolean send(int peer, PeerMessage message) {
        PeerLink link = byPeer[peer];
        if (link == null) {
            return false;
        }
        ConsensusFrame frame = ConsensusFrame.of(message);
        if (!link.sendLimit.admits(link.socket.queuedBytes(), frame.body().length)) {
            return false;
        }
        link.socket.write(frame.head(), frame.body(), 0, frame.body().length);
        return true;
    }

    void flush() {
        links.forEach(link -> link.socket.flush());
    }

    /** Reports the peers that have not dialled, and closes silent links. */
    void tick() {
        for (int peer = self + 1; peer < byPeer.length; peer++) {
            if (byPeer[peer] == null) {
                host.linkChanged(peer, whyNotConnected());
            }
        }
        List.copyOf(links).forEach(PeerLink::tick);
    }

    /** Dials each peer with a lower index that has no link. Returns whether any of those peers is not connected yet. */
    boolean dial() {
        boolean missing = false;
        for (Member member : settings.initialMembers().subList(0, self)) {
            int peer = member.replica();
            missing |= byPeer[peer] == null;
            if (links.stream().noneMatch(link -> link.peer == peer)) {
                loop.dial(member.host(), member.enginePort(), tls(true), socket -> open(socket, peer));
            }
        }
        return missing;
    }

    private @Nullable Supplier<SSLEngine> tls(boolean client) {
        Credentials credentials = settings.credentials();
        return credentials == null
                ? null
                : () -> Credentials.newEngine(credentials.own(), credentials.peers(), client, null);
    }

    private PeerLink open(FrameSocket socket, int peer) {
        PeerLink opened = new PeerLink(socket, peer);
        links.add(opened);
        socket.write(hello.bytes(), 0, PeerHello.BYTES);
        socket.flush();
        List<PeerLink> unidentified =
                links.stream().filter(link -> link.peer == UNKNOWN).toList();
        if (unidentified.size() > MAX_UNIDENTIFIED_LINKS) {
            unidentified.get(0).close("too many connections have not sent their hello");
        }
        return opened;
    }

    /** Why a peer that should dial this replica has no link, as far as this end can tell. */
    private String whyNotConnected() {
        return "it has not connected to this replica's engine port, "
                + settings.self().host() + ":"
                + settings.self().enginePort()
                + (lastRefusal.isEmpty() ? "" : ", where the last caller was refused: " + lastRefusal);
    }

    /** One connection: a {@link PeerHello} from each end, and then {@link ConsensusFrame}s. */
    private final class PeerLink implements FrameSocket.Listener {
        final FrameSocket socket;
        final SendQueueLimit sendLimit = new SendQueueLimit(limits.queueBytes());
        /** The replica that was dialled or that has sent its hello, or {@code UNKNOWN}. */
        int peer;

        private boolean established;
        private long readCountAtTick;
        /** Ticks since the last byte or, until the hello has arrived, since the link was opened. */
        private int silentTicks;

        private int timeoutTicks = EngineLimits.TICKS_PER_TIMEOUT;

        PeerLink(FrameSocket socket, int peer) {
            this.socket = socket;
            this.peer = peer;
        }

        @Override
        public void received(ByteBuffer frame) {
            try {
                if (established) {
                    listener.received(peer, ConsensusFrame.read(frame).message());
                } else {
                    establish(hello.check(frame));
                }
                requestStep.run();
            } catch (ProtocolException e) {
                socket.refuse(String.valueOf(e.getMessage()));
            }
        }

        private void establish(PeerHello.Sender sender) throws ProtocolException {
            int claimed = sender.replica();
            if (peer == UNKNOWN ? claimed <= self : claimed != peer) {
                throw new ProtocolException(
                        "it claims to be replica " + claimed + "; give all replicas the same list of members");
            }
            Credentials credentials = settings.credentials();
            X509Certificate certificate = socket.peerCertificate();
            if (credentials != null
                    && (certificate == null || credentials.replicaOf().applyAsInt(certificate) != claimed)) {
                throw new ProtocolException("it claims to be replica " + claimed + ", with the certificate of another");
            }
            PeerLink old = byPeer[claimed];
            if (old != null) {
                old.close("it has dialled again");
            }
            peer = claimed;
            established = true;
            // A peer's heartbeats follow its own timeout, which differs while that setting is being changed.
            timeoutTicks = Math.max(timeoutTicks, limits.ticksIn(sender.leaderTimeout()));
            socket.allowFrames(ConsensusFrame.HEAD_BYTES + limits.frameBytes());
            byPeer[peer] = this;
            host.linkChanged(peer, "");
            lastRefusal = peer > self ? "" : lastRefusal;
            listener.connected(peer);
        }

        void tick() {
            if (established && readCountAtTick != socket.readCount()) {
                readCountAtTick = socket.readCount();
                silentTicks = 0;
            }
            if (++silentTicks > timeoutTicks) {
                close(LinkFailures.SILENT);
            }
        }

        void close(String cause) {
            socket.close();
            broken(cause);
        }

        @Override
        public void broken(String cause) {
            links.remove(this);
            if (peer != UNKNOWN) {
                host.linkChanged(peer, cause);
            } else if (socket.isRefused()) {
                lastRefusal = cause;
            }
            if (established) {
                LOG.info("{} lost replica {}: {}", name, peer, cause);
                byPeer[peer] = null;
                listener.disconnected(peer);
                requestStep.run();
            }
        }
    }
}
