package dev.rookery.internal.raft;

import dev.rookery.internal.consensus.Credentials;
import dev.rookery.internal.consensus.EngineSettings;
import dev.rookery.internal.socket.FrameSocket;
import java.net.ProtocolException;
import java.nio.ByteBuffer;
import java.security.cert.X509Certificate;
import java.util.UUID;
import java.util.function.Supplier;
import javax.net.ssl.SSLEngine;
import org.apache.ratis.protocol.RaftPeerId;
import org.jspecify.annotations.Nullable;

/**
 * The first frame from each end of a connection. Its size is fixed, so an unknown caller cannot make a replica
 * allocate. It binds the connection to two members of one group. Ratis would answer requests that are meant for
 * another member, so a replica that was wiped would vote in the name of the member that had its address before.
 */
final class RaftHello {
    static final int BYTES = 48;

    private static final int MAGIC = 0x526b5266;
    private static final int VERSION = 1;

    private final UUID group;
    private final RaftPeerId self;
    private final @Nullable Credentials credentials;

    RaftHello(EngineSettings settings) {
        this.group = LogFiles.of(settings).group();
        this.self = RatisPeers.peer(settings.self()).getId();
        this.credentials = settings.credentials();
    }

    /** Null for plain text. */
    @Nullable
    Supplier<SSLEngine> tls(boolean client) {
        Credentials tls = credentials;
        return tls == null ? null : () -> Credentials.newEngine(tls.own(), tls.peers(), client, null);
    }

    /** The end that accepts a connection does not know its caller yet, and names itself as the recipient. */
    void send(FrameSocket socket, @Nullable RaftPeerId recipient) {
        socket.write(BYTES, out -> write(out, recipient == null ? self : recipient));
        socket.flush();
    }

    void write(ByteBuffer out, RaftPeerId recipient) {
        out.putInt(MAGIC)
                .putInt(VERSION)
                .putLong(group.getMostSignificantBits())
                .putLong(group.getLeastSignificantBits())
                .putInt(RatisPeers.replica(self))
                .putLong(RatisPeers.incarnation(self))
                .putInt(RatisPeers.replica(recipient))
                .putLong(RatisPeers.incarnation(recipient));
    }

    /** Checks the hello of a peer that has dialled this replica, and returns that peer. */
    RaftPeerId checkCaller(@Nullable X509Certificate certificate, ByteBuffer frame) throws ProtocolException {
        RaftPeerId caller = checkSender(certificate, frame);
        if (!readMember(frame).equals(self)) {
            throw new ProtocolException("it asks for another member, which may have had this address before");
        }
        return caller;
    }

    void checkCallee(@Nullable X509Certificate certificate, ByteBuffer frame, RaftPeerId dialled)
            throws ProtocolException {
        if (!checkSender(certificate, frame).equals(dialled)) {
            throw new ProtocolException("what answers there is not that replica's engine, but another member's");
        }
    }

    private RaftPeerId checkSender(@Nullable X509Certificate certificate, ByteBuffer frame) throws ProtocolException {
        if (frame.remaining() != BYTES || frame.getInt() != MAGIC) {
            throw new ProtocolException("it is not a raft engine; check who uses this port");
        }
        int version = frame.getInt();
        if (version != VERSION) {
            throw new ProtocolException(
                    "it speaks version " + version + ", not " + VERSION + "; run the same release on all replicas");
        }
        if (!new UUID(frame.getLong(), frame.getLong()).equals(group)) {
            throw new ProtocolException(
                    "it belongs to another group; check the cluster's name, settings and addresses");
        }
        RaftPeerId sender = readMember(frame);
        int claimed = RatisPeers.replica(sender);
        if (credentials != null
                && (certificate == null || credentials.replicaOf().applyAsInt(certificate) != claimed)) {
            throw new ProtocolException("it claims to be replica " + claimed + ", with the certificate of another");
        }
        return sender;
    }

    private static RaftPeerId readMember(ByteBuffer frame) throws ProtocolException {
        int replica = frame.getInt();
        if (replica < 0) {
            throw new ProtocolException("it names a replica with a negative number");
        }
        return RatisPeers.id(replica, frame.getLong());
    }
}
