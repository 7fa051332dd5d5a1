package dev.rookery.internal.snapshot;

import dev.rookery.internal.bytes.ByteSlice;
import dev.rookery.internal.bytes.Decoder;
import dev.rookery.internal.bytes.Encoder;
import dev.rookery.internal.bytes.MalformedException;
import dev.rookery.internal.bytes.Sha256;
import dev.rookery.internal.consensus.LogPosition;
import dev.rookery.internal.protocol.ByzantineFrame;
import java.security.MessageDigest;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;

/**
 * A cryptographic hash of everything that loading a snapshot would use, for Byzantine mode. Replicas write their
 * objects in different orders, so the objects' hashes are sorted. A sum, as in {@link SnapshotDigest}, could be matched
 * with forged objects.
 */
public final class SnapshotHash {
    private final List<byte[]> objects = new ArrayList<>();
    private final MessageDigest rest = Sha256.digest();
    private final SnapshotReader reader = new SnapshotReader(this::object, this::record);
    private final long maxObjects;
    private long recordBytes;
    private int largestBytes;

    public SnapshotHash(long maxObjects) {
        this.maxObjects = maxObjects;
    }

    /** Takes the next block; a {@link MalformedException} says what is wrong with it. */
    public void read(ByteSlice block) {
        reader.read(block);
    }

    public boolean isComplete() {
        return reader.isComplete();
    }

    /** Returns the hash and the snapshot's sizes. Call it once, after the last block. */
    public ByzantineFrame.Attest attest() {
        objects.sort(Arrays::compare);
        MessageDigest all = Sha256.digest();
        all.update(rest.digest());
        objects.forEach(all::update);
        int count = objects.size();
        objects.clear();
        LogPosition at = reader.checkpoint();
        return new ByzantineFrame.Attest(
                at.position(),
                count,
                recordBytes,
                largestBytes,
                Sha256.of(new Encoder().number(at.term()).done(), ByteSlice.of(all.digest())));
    }

    private void object(String key, String name, ByteSlice encoded) {
        if (objects.size() >= maxObjects) {
            throw new MalformedException("the snapshot has over " + maxObjects + " objects");
        }
        objects.add(hash(SnapshotFormat.object(key, name, encoded)));
    }

    private void record(int tag, Decoder in) {
        rest.update(hash(new Encoder().number(tag).raw(in.rest()).done()));
    }

    private byte[] hash(ByteSlice record) {
        recordBytes += record.length();
        largestBytes = Math.max(largestBytes, record.length());
        return Sha256.of(record).array();
    }
}
