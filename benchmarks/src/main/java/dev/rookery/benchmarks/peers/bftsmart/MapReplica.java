package dev.rookery.benchmarks.peers.bftsmart;

import static java.nio.charset.StandardCharsets.UTF_8;

import bftsmart.tom.MessageContext;
import bftsmart.tom.server.defaultservices.DefaultSingleRecoverable;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.DataInputStream;
import java.io.DataOutputStream;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.HashMap;
import java.util.Map;

/** One replica's map, with the library's own in-memory log, checkpoints and state transfer. */
final class MapReplica extends DefaultSingleRecoverable {
    private static final byte[] NOTHING = {};

    private final Map<String, byte[]> values = new HashMap<>();

    /** A request is the key's length, the key and the value. One without a value is a read. */
    static byte[] request(String key, byte[] value) {
        byte[] keyBytes = key.getBytes(UTF_8);

        return ByteBuffer.allocate(Integer.BYTES + keyBytes.length + value.length)
                .putInt(keyBytes.length)
                .put(keyBytes)
                .put(value)
                .array();
    }

    @Override
    public byte[] appExecuteOrdered(byte[] request, MessageContext context) {
        int keyBytes = ByteBuffer.wrap(request).getInt();
        String key = new String(request, Integer.BYTES, keyBytes, UTF_8);
        if (request.length == Integer.BYTES + keyBytes) {
            return values.getOrDefault(key, NOTHING);
        }
        values.put(key, Arrays.copyOfRange(request, Integer.BYTES + keyBytes, request.length));
        return NOTHING;
    }

    @Override
    public byte[] appExecuteUnordered(byte[] request, MessageContext context) {
        throw new IllegalArgumentException("Every request must be ordered.");
    }

    @Override
    public byte[] getSnapshot() {
        ByteArrayOutputStream snapshot = new ByteArrayOutputStream();
        try (DataOutputStream out = new DataOutputStream(snapshot)) {
            for (Map.Entry<String, byte[]> entry : values.entrySet()) {
                out.writeUTF(entry.getKey());
                out.writeInt(entry.getValue().length);
                out.write(entry.getValue());
            }
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
        return snapshot.toByteArray();
    }

    @Override
    public void installSnapshot(byte[] snapshot) {
        values.clear();
        try (DataInputStream in = new DataInputStream(new ByteArrayInputStream(snapshot))) {
            while (in.available() > 0) {
                values.put(in.readUTF(), in.readNBytes(in.readInt()));
            }
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }
}
