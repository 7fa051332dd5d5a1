package dev.rookery.internal.bftsmart;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.rookery.internal.consensus.EngineSettings;
import java.net.ProtocolException;
import java.nio.ByteBuffer;
import java.security.MessageDigest;
import java.security.NoSuchAlgorithmException;
import java.time.Duration;

/** The first frame from each end of a link. Its size is fixed, so an unknown caller cannot make a replica allocate. */
final class PeerHello {
    static final int BYTES = 56;

    private static final int MAGIC = 0x526b4253;
    private static final int VERSION = 2;

    /** What a hello says about its sender. */
    record Sender(int replica, Duration leaderTimeout) {}

    private final EngineSettings settings;
    private final byte[] groupDigest;

    PeerHello(EngineSettings settings) {
        this.settings = settings;
        try {
            groupDigest =
                    MessageDigest.getInstance("SHA-256").digest(settings.group().getBytes(UTF_8));
        } catch (NoSuchAlgorithmException e) {
            throw new IllegalStateException("Every JDK has SHA-256", e);
        }
    }

    byte[] bytes() {
        return ByteBuffer.allocate(BYTES)
                .putInt(MAGIC)
                .putInt(VERSION)
                .putInt(settings.initialMembers().size())
                .putInt(settings.self().replica())
                .putLong(settings.leaderTimeout().toMillis())
                .put(groupDigest)
                .array();
    }

    Sender check(ByteBuffer in) throws ProtocolException {
        if (in.remaining() != BYTES || in.getInt() != MAGIC) {
            throw new ProtocolException("it is not a bft-smart engine; check who uses this port");
        }
        int version = in.getInt();
        if (version != VERSION) {
            throw new ProtocolException(
                    "it speaks version " + version + ", not " + VERSION + "; run the same release on all replicas");
        }
        int size = in.getInt();
        int sender = in.getInt();
        Duration leaderTimeout = Duration.ofMillis(in.getLong());
        if (!in.equals(ByteBuffer.wrap(groupDigest))) {
            throw new ProtocolException(
                    "it belongs to another group; check the cluster's name, settings and addresses");
        }
        if (size != settings.initialMembers().size() || sender < 0 || sender >= size) {
            throw new ProtocolException(
                    "it is replica " + sender + " of " + size + "; give all replicas the same list of members");
        }
        return new Sender(sender, leaderTimeout);
    }
}
