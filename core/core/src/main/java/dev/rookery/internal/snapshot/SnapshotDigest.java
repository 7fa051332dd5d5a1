package dev.rookery.internal.snapshot;

import dev.rookery.internal.bytes.ByteSlice;
import dev.rookery.internal.protocol.Outcome;
import dev.rookery.internal.session.SessionTable;
import java.nio.ByteBuffer;
import java.security.MessageDigest;
import java.security.NoSuchAlgorithmException;
import java.util.HexFormat;
import java.util.List;

/** Sums a hash of each object, session and outcome, so that the order in which they come does not matter. */
public final class SnapshotDigest implements SnapshotSink {
    private final MessageDigest sha256;
    private long high;
    private long low;

    public SnapshotDigest() {
        try {
            sha256 = MessageDigest.getInstance("SHA-256");
        } catch (NoSuchAlgorithmException e) {
            throw new IllegalStateException("Every JVM has SHA-256.", e);
        }
    }

    @Override
    public void object(String key, String name, ByteSlice encoded) {
        add(SnapshotFormat.object(key, name, encoded));
    }

    @Override
    public void finish(SessionTable.Saved sessions, List<ByteSlice> multiPartition, ByteSlice control) {
        SnapshotFormat.sessions(sessions, Outcome::comparable, this::add);
    }

    public synchronized String value() {
        return HexFormat.of().toHexDigits(high) + HexFormat.of().toHexDigits(low);
    }

    private synchronized void add(ByteSlice record) {
        sha256.update(record.array(), record.offset(), record.length());
        ByteBuffer hash = ByteBuffer.wrap(sha256.digest());
        high += hash.getLong();
        low += hash.getLong();
    }
}
