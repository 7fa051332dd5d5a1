package dev.rookery.internal.snapshot;

import dev.rookery.internal.engine.Checkpoint;
import dev.rookery.internal.wire.Bytes;
import dev.rookery.internal.wire.Decoder;
import dev.rookery.internal.wire.Encoder;
import dev.rookery.internal.wire.MalformedException;
import dev.rookery.internal.wire.Sha256;
import dev.rookery.internal.wire.Wary;
import java.security.MessageDigest;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;

/**
 * Covers all that loading a snapshot would use, and holds against a forger. Replicas write their objects in different orders,
 * so it sorts a hash of each: a sum, as in {@link Digest}, could be matched with made-up objects.
 */
public final class Fingerprint {
    private final List<byte[]> objects = new ArrayList<>();
    private final MessageDigest rest = Sha256.digest();
    private final SnapshotReader reader = new SnapshotReader(this::object, this::record);
    private final long maxObjects;
    private long recordBytes;
    private int largestBytes;

    public Fingerprint(long maxObjects) {
        this.maxObjects = maxObjects;
    }

    /** Takes the next block; a {@link MalformedException} says what is wrong with it. */
    public void read(Bytes block) {
        reader.read(block);
    }

    public boolean isComplete() {
        return reader.isComplete();
    }

    /** Once, after the last block. */
    public Wary.Attest attest() {
        objects.sort(Arrays::compare);
        MessageDigest all = Sha256.digest();
        all.update(rest.digest());
        objects.forEach(all::update);
        int count = objects.size();
        objects.clear();
        Checkpoint at = reader.checkpoint();
        return new Wary.Attest(
                at.position(),
                count,
                recordBytes,
                largestBytes,
                Sha256.of(new Encoder().number(at.term()).done(), Bytes.of(all.digest())));
    }

    private void object(String key, String name, Bytes encoded) {
        if (objects.size() >= maxObjects) {
            throw new MalformedException("the snapshot has over " + maxObjects + " objects");
        }
        objects.add(hash(SnapshotFormat.object(key, name, encoded)));
    }

    private void record(int tag, Decoder in) {
        rest.update(hash(new Encoder().number(tag).raw(in.rest()).done()));
    }

    private byte[] hash(Bytes record) {
        recordBytes += record.length();
        largestBytes = Math.max(largestBytes, record.length());
        return Sha256.of(record).array();
    }
}
