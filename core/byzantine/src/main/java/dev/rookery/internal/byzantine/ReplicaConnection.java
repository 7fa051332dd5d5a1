package dev.rookery.internal.byzantine;

import static java.util.Objects.requireNonNull;

import dev.rookery.ClusterConfig;
import dev.rookery.Node;
import dev.rookery.internal.bytes.ByteSlice;
import dev.rookery.internal.bytes.MalformedException;
import dev.rookery.internal.config.SizeLimits;
import dev.rookery.internal.connection.Connection;
import dev.rookery.internal.protocol.ByzantineFrame;
import dev.rookery.internal.protocol.Frame;
import dev.rookery.internal.transport.EventLoop;
import dev.rookery.internal.transport.Link;
import dev.rookery.internal.util.MessageText;
import org.jspecify.annotations.Nullable;

/** A connection to one replica that reconnects whenever it breaks. No frame from a single replica is trusted. */
final class ReplicaConnection implements Link.Listener {
    interface Owner {
        /** The replica has accepted a new connection. Frames sent on an earlier connection may be lost. */
        void welcomed(ReplicaConnection source);

        default void received(ReplicaConnection source, Frame frame) {
            throw MalformedException.unexpected(frame);
        }

        void refused(ReplicaConnection source, String reason);
    }

    /**
     * More than a partition can have unacknowledged, so that a full resend is not truncated at the same message each
     * time.
     */
    private static final long MAX_EXCESS_BYTES = 48 << 20;

    private static final long MIN_BACKOFF_MILLIS = 20;

    final Node node;

    private final EventLoop loop;
    private final ClusterConfig config;
    private final Frame purpose;
    private final Owner owner;

    private @Nullable Connection connection;
    private @Nullable ByteSlice logId;
    private long backoffMillis = MIN_BACKOFF_MILLIS;
    private long dialledMillis;
    private String problem = "it has not answered yet";
    private boolean closed;

    ReplicaConnection(EventLoop loop, ClusterConfig config, Node node, Frame purpose, Owner owner) {
        this.loop = loop;
        this.config = config;
        this.node = node;
        this.purpose = purpose;
        this.owner = owner;
        loop.execute(this::dial);
    }

    /** The log id that the replica has reported; null while there is no connection. */
    @Nullable
    ByteSlice logId() {
        return logId;
    }

    /** The replica's name and the last failure. */
    String problem() {
        return node.name() + ": " + problem;
    }

    /** The last failure. */
    String cause() {
        return problem;
    }

    long excessBytes() {
        return connection == null || logId == null ? Long.MAX_VALUE : connection.excessBytes();
    }

    /** Drops the frame if the replica is not connected, or does not read. */
    void send(Frame frame) {
        if (connection != null && excessBytes() < MAX_EXCESS_BYTES) {
            connection.send(frame);
        }
    }

    void close() {
        closed = true;
        hangUp();
    }

    @Override
    public void received(Frame frame) {
        if (frame instanceof Frame.Refused refused) {
            broken(MessageText.line(MessageText.truncate(refused.reason(), 500)));
            owner.refused(this, problem);
        } else if (logId != null) {
            owner.received(this, frame);
        } else if (frame instanceof ByzantineFrame.Welcome welcome) {
            logId = welcome.logId().copy();
            if (purpose instanceof ByzantineFrame.ClientHello) {
                requireNonNull(connection).allowFrames(new SizeLimits(config.maxCommandBytes()).maxFrameBytes());
            }
            owner.welcomed(this);
        } else if (frame instanceof Frame.Redirect) {
            broken("it is not ready");
        } else {
            throw MalformedException.unexpected(frame);
        }
    }

    @Override
    public void broken(String cause) {
        problem = cause;
        hangUp();
        long timeoutMillis = config.leaderTimeout().toMillis();
        backoffMillis = loop.monotonicMillis() - dialledMillis > timeoutMillis
                ? MIN_BACKOFF_MILLIS
                : Math.min(2 * backoffMillis, timeoutMillis / 4);
        loop.schedule(backoffMillis, this::dial);
    }

    private void dial() {
        if (!closed) {
            dialledMillis = loop.monotonicMillis();
            connection = Connection.call(loop, config, node, purpose, this);
        }
    }

    private void hangUp() {
        if (connection != null) {
            connection.close();
        }
        connection = null;
        logId = null;
    }
}
