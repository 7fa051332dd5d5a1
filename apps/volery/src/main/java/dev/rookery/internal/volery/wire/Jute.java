package dev.rookery.internal.volery.wire;

import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.DataInputStream;
import java.io.DataOutputStream;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.Arrays;
import java.util.List;
import org.apache.jute.BinaryInputArchive;
import org.apache.jute.BinaryOutputArchive;
import org.apache.jute.Record;

/** Reads and writes the protocol's records. */
public final class Jute {
    /** ZooKeeper's default for {@code jute.maxbuffer}. */
    public static final int MAX_FRAME_BYTES = 0xfffff;

    private final BinaryInputArchive in;

    /** A reader of these bytes, which never allocates more than their length for a field. */
    public Jute(byte[] bytes) {
        in = new BinaryInputArchive(new DataInputStream(new ByteArrayInputStream(bytes)), bytes.length, 0);
    }

    /** Fills the empty record from the next bytes. */
    public <R extends Record> R read(R record) throws ErrorCodeException {
        try {
            record.deserialize(in, "");
            return record;
        } catch (IOException e) {
            throw new ErrorCodeException(ErrorCode.MARSHALLING_ERROR);
        }
    }

    public static byte[] bytes(Record... records) {
        return bytes(Arrays.asList(records));
    }

    public static byte[] bytes(List<? extends Record> records) {
        ByteArrayOutputStream buffer = new ByteArrayOutputStream(128);
        BinaryOutputArchive out = new BinaryOutputArchive(new DataOutputStream(buffer));
        try {
            for (Record record : records) {
                record.serialize(out, "");
            }
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
        return buffer.toByteArray();
    }
}
