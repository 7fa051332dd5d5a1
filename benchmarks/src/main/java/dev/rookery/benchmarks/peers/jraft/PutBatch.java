package dev.rookery.benchmarks.peers.jraft;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import com.alipay.remoting.CustomSerializerManager;
import com.alipay.remoting.DefaultCustomSerializer;
import com.alipay.remoting.InvokeContext;
import com.alipay.remoting.rpc.RequestCommand;
import com.alipay.remoting.rpc.ResponseCommand;
import com.alipay.remoting.rpc.protocol.RpcRequestCommand;
import com.alipay.remoting.rpc.protocol.RpcResponseCommand;
import dev.rookery.benchmarks.peers.PendingPut;
import dev.rookery.benchmarks.peers.ReplicaMap;
import java.io.Serializable;
import java.nio.ByteBuffer;
import java.util.List;

/** The writes of one call and one log entry: for each the key's length, the value's length, the key and the value. */
@SuppressWarnings("ArrayRecordComponent") // Batches are never compared.
record PutBatch(byte[] bytes) implements Serializable {

    /** @param error empty if the batch was applied */
    record Reply(String error) implements Serializable {}

    static PutBatch of(List<PendingPut> puts) {
        int size = 0;
        for (PendingPut put : puts) {
            size += 1 + Integer.BYTES + put.key.length() + put.value.length;
        }
        ByteBuffer bytes = ByteBuffer.allocate(size);
        for (PendingPut put : puts) {
            bytes.put((byte) put.key.length())
                    .putInt(put.value.length)
                    .put(put.key.getBytes(ISO_8859_1))
                    .put(put.value);
        }
        return new PutBatch(bytes.array());
    }

    static void apply(ByteBuffer entry, ReplicaMap map) {
        while (entry.hasRemaining()) {
            byte[] key = new byte[entry.get()];
            byte[] value = new byte[entry.getInt()];
            entry.get(key).get(value);
            map.put(new String(key, ISO_8859_1), value);
        }
    }

    /** Makes Bolt send batches and replies as they are. Its default, Hessian, works by reflection. */
    static void registerSerializer() {
        CustomSerializerManager.registerCustomSerializer(PutBatch.class.getName(), new Serializer());
        CustomSerializerManager.registerCustomSerializer(Reply.class.getName(), new Serializer());
    }

    private static final class Serializer extends DefaultCustomSerializer {
        @Override
        public <T extends RequestCommand> boolean serializeContent(T request, InvokeContext context) {
            PutBatch batch = (PutBatch) ((RpcRequestCommand) request).getRequestObject();
            request.setContent(batch.bytes());
            return true;
        }

        @Override
        public <T extends RequestCommand> boolean deserializeContent(T request) {
            ((RpcRequestCommand) request).setRequestObject(new PutBatch(request.getContent()));
            return true;
        }

        /** Bolt takes an empty content for none, so the error follows one byte. */
        @Override
        public <T extends ResponseCommand> boolean serializeContent(T response) {
            Reply reply = (Reply) ((RpcResponseCommand) response).getResponseObject();
            response.setContent((" " + reply.error()).getBytes(ISO_8859_1));
            return true;
        }

        @Override
        public <T extends ResponseCommand> boolean deserializeContent(T response, InvokeContext context) {
            byte[] content = response.getContent();
            ((RpcResponseCommand) response)
                    .setResponseObject(new Reply(new String(content, 1, content.length - 1, ISO_8859_1)));
            return true;
        }
    }
}
