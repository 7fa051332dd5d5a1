package dev.rookery.internal.connection;

import dev.rookery.ClusterConfig;
import dev.rookery.Node;
import dev.rookery.internal.protocol.Frame;
import dev.rookery.internal.transport.EventLoop;
import dev.rookery.internal.transport.Link;
import dev.rookery.internal.transport.PeerIdentity;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;

/** A link on which both ends send heartbeats, and which breaks when the other end falls silent. */
public final class Connection implements Link {
    /** A replica waits this many times longer than a caller, since a caller can turn to other replicas. */
    private static final int REPLICA_TIMEOUT_FACTOR = 4;

    private static final int BEATS_PER_TIMEOUT = 4;

    private static final int MIN_BEAT_MILLIS = 25;

    private final EventLoop loop;
    private final int timeoutBeats;
    private final Link.Listener inbound = new Inbound();
    private final Link link;
    private final List<Runnable> onEnd = new ArrayList<>();
    private Link.@Nullable Listener listener;
    private @Nullable PeerIdentity proxiedPeer;
    /** Counted in heartbeats, not by the clock, so that a pause of this process is not taken for the peer's silence. */
    private int silentBeats;

    private int beatMillis;
    private int pauses;
    private long lastBeat;
    private boolean ended;

    private Connection(EventLoop loop, ClusterConfig config, int timeoutFactor, Function<Link.Listener, Link> opener) {
        this.loop = loop;
        this.beatMillis = (int) config.leaderTimeout().toMillis() / BEATS_PER_TIMEOUT;
        this.timeoutBeats = timeoutFactor * BEATS_PER_TIMEOUT;
        this.link = opener.apply(inbound);
        beatAfter(beatMillis);
    }

    /** Connects to a node, and sends the handshake and the request. */
    public static Connection call(
            EventLoop loop, ClusterConfig config, Node node, Frame purpose, Link.Listener listener) {
        Connection connection = new Connection(loop, config, 1, inbound -> loop.connect(node, inbound));
        connection.listen(listener);
        connection.send(new Frame.Hello(
                Frame.VERSION, config.name(), config.initialPartitions(), node.name(), connection.beatMillis));
        connection.send(purpose);
        return connection;
    }

    /** Accepts a caller's link, and returns the listener for that link. */
    public static Link.Listener answer(
            EventLoop loop, ClusterConfig config, Link link, Consumer<Connection> onAccepted) {
        Connection connection = new Connection(loop, config, REPLICA_TIMEOUT_FACTOR, inbound -> link);
        onAccepted.accept(connection);
        return connection.inbound;
    }

    /** Adopts the caller's heartbeat interval, since the two ends may have different timeouts. */
    public void adoptHeartbeatInterval(Frame.Hello hello) {
        if (hello.beatMillis() != beatMillis) {
            beatAfter(Math.max(MIN_BEAT_MILLIS, hello.beatMillis()));
        }
    }

    /** Hands all further frames but heartbeats to this listener. */
    public void listen(Link.Listener next) {
        listener = next;
    }

    /** Runs the action when the connection ends, in whichever way. */
    public void onEnd(Runnable action) {
        onEnd.add(action);
    }

    public boolean isOpen() {
        return !ended;
    }

    @Override
    public void send(Frame frame) {
        if (!ended) {
            link.send(frame);
        }
    }

    @Override
    public PeerIdentity peer() {
        return proxiedPeer == null ? link.peer() : proxiedPeer;
    }

    /** Replaces the identity in a proxy's certificate by that of the client for which it acts. */
    public void setPeer(PeerIdentity client) {
        proxiedPeer = client;
    }

    @Override
    public void allowFrames(int maxBytes) {
        link.allowFrames(maxBytes);
    }

    @Override
    public void prepareFrames(UnaryOperator<Frame> step) {
        link.prepareFrames(step);
    }

    /** Reading resumes when every pause has been lifted. */
    @Override
    public void pause(boolean paused) {
        pauses += paused ? 1 : -1;
        link.pause(pauses > 0);
    }

    @Override
    public long excessBytes() {
        return link.excessBytes();
    }

    /**
     * Sends a last frame, and closes at the next heartbeat: closing at once could reset the link and lose the frame.
     */
    public void finish(Frame last) {
        send(last);
        end();
    }

    @Override
    public void close() {
        link.close();
        end();
    }

    private void end() {
        if (!ended) {
            ended = true;
            listener = null;
            onEnd.forEach(Runnable::run);
        }
    }

    private void beat() {
        if (ended) {
            link.close();
        } else if (pauses == 0 && ++silentBeats > timeoutBeats) {
            inbound.broken("it is silent");
        } else {
            if (link.isWritable()) {
                link.send(new Frame.Heartbeat());
            }
            beatAfter(beatMillis);
        }
    }

    private void beatAfter(int millis) {
        beatMillis = millis;
        long beat = ++lastBeat;
        loop.schedule(millis, () -> {
            if (beat == lastBeat) {
                beat();
            }
        });
    }

    private final class Inbound implements Link.Listener {
        @Override
        public void received(Frame frame) {
            silentBeats = 0;
            if (listener != null && !(frame instanceof Frame.Heartbeat)) {
                listener.received(frame);
            }
        }

        @Override
        public void broken(String cause) {
            Link.Listener last = listener;
            close();
            if (last != null) {
                last.broken(cause);
            }
        }
    }
}
