package dev.rookery.internal.volery.tree;

import dev.rookery.Codec;
import dev.rookery.DataDependent;
import dev.rookery.Encoded;
import dev.rookery.WireName;
import dev.rookery.internal.volery.wire.ErrorCode;
import dev.rookery.internal.volery.wire.ErrorCodeException;
import dev.rookery.internal.volery.wire.Jute;
import dev.rookery.internal.volery.wire.OpCode;
import dev.rookery.internal.volery.wire.RequestParser;
import dev.rookery.internal.volery.wire.ZooKeeperRequest;
import dev.rookery.scheduling.Footprint;
import java.io.DataInput;
import java.io.DataOutput;
import java.io.IOException;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import org.apache.jute.Record;

/**
 * Calls that a session sent one after another. They run as one command, and a session has one open at a time, which keeps its order.
 * Each call succeeds or fails alone. The replies may be fewer than the calls, if they grow large, and then the rest have not run. There
 * are none if the session has ended or moved.
 *
 * @param epoch that of the connection, or 0 if the command only reads. Otherwise it leaves all its shards' clocks at its last zxid.
 * @param shards at least those of the calls' {@link RequestFootprint}
 * @param floor no reply has a lower zxid
 * @param crosses whether it may have several partitions, so that its footprint should name objects
 */
@Encoded(CallBatch.Format.class)
@WireName("Batch")
public record CallBatch(
        long session, long epoch, List<AuthInfo> identities, long shards, long floor, boolean crosses, List<Call> calls)
        implements DataDependent<Replies> {
    private static final int ENOUGH_REPLY_BYTES = 512 << 10;

    /** A request as it came from the client, without its number. */
    @SuppressWarnings("ArrayRecordComponent") // Calls are never compared.
    public record Call(int op, byte[] body) {
        public ZooKeeperRequest parse() {
            return RequestParser.parse(op, body);
        }
    }

    @Override
    public Footprint footprint() {
        RequestFootprint reach = new RequestFootprint();
        calls.stream().filter(call -> crosses || mayNeedHome(call.op())).forEach(call -> reach.add(call.parse()));
        List<Footprint.Entry> entries = new ArrayList<>(crosses ? reach.ahead().entries() : List.of());
        for (int shard : Shards.in(shards)) {
            entries.add(new Footprint.Entry(Shards.key(shard), null, epoch != 0));
        }
        if (reach.needsHome()) {
            entries.add(new Footprint.Entry(Shards.home(session), null, epoch != 0));
        }
        if (epoch != 0) {
            entries.add(new Footprint.Entry(Shards.fence(session), null, false));
        }
        return Footprint.of(entries.toArray(Footprint.Entry[]::new));
    }

    public Replies run(StateAccess state) {
        if (epoch != 0 && SessionCommands.epoch(state, session) != epoch) {
            return new Replies(List.of());
        }
        List<ZooKeeperRequest> requests = calls.stream().map(Call::parse).toList();
        needOwners(state, requests);
        ZxidClock journal = new ZxidClock(state, shards, floor);
        List<Reply> replies = new ArrayList<>();
        for (int i = 0, bytes = 0; i < requests.size() && bytes < ENOUGH_REPLY_BYTES; i++) {
            replies.add(answer(state, journal, requests.get(i)));
            bytes += replies.get(i).body().length;
        }
        if (epoch != 0) {
            journal.publish();
        }
        return new Replies(replies);
    }

    private Reply answer(StateAccess state, ZxidClock journal, ZooKeeperRequest request) {
        ReadOperations reads = new ReadOperations(new Tree(state), session, identities);
        List<Record> records = List.of();
        ErrorCode code = ErrorCode.OK;
        try {
            if (request instanceof ZooKeeperRequest.Write write) {
                records = new WriteOperations(new PendingTxn(state, journal), session, identities).alone(write);
            } else if (request instanceof ZooKeeperRequest.Multi multi) {
                records = multi.writes().isEmpty()
                        ? new MultiReply().done()
                        : new WriteOperations(new PendingTxn(state, journal), session, identities)
                                .together(multi.writes());
            } else {
                records = reads.answer(request);
            }
        } catch (ErrorCodeException e) {
            code = e.code;
        }
        return new Reply(journal.zxid(), code, Jute.bytes(records), reads.watches, reads.missed);
    }

    /** Only a node knows the session that lists it. */
    private static void needOwners(StateAccess state, List<ZooKeeperRequest> requests) {
        Set<String> homes = new HashSet<>();
        for (ZooKeeperRequest request : requests) {
            for (ZooKeeperRequest.Write write : request.writes()) {
                Znode node = write instanceof ZooKeeperRequest.Delete ? new Tree(state).find(write.path()) : null;
                if (node != null && node.owner != 0) {
                    homes.add(Shards.home(node.owner));
                }
            }
        }
        if (!homes.isEmpty()) {
            state.need(Footprint.writes(homes));
        }
    }

    /** Spares the most common calls a second decoding. */
    private static boolean mayNeedHome(int op) {
        return op != OpCode.GET_DATA && op != OpCode.SET_DATA;
    }

    static final class Format implements Codec<CallBatch> {
        private static final int VERSION = 1;

        @Override
        public void write(CallBatch batch, DataOutput out) throws IOException {
            out.writeByte(VERSION);
            out.writeLong(batch.session);
            out.writeLong(batch.epoch);
            CodecSupport.writeList(out, batch.identities, identity -> {
                CodecSupport.writeText(out, identity.scheme());
                CodecSupport.writeText(out, identity.id());
            });
            out.writeLong(batch.shards);
            out.writeLong(batch.floor);
            out.writeBoolean(batch.crosses);
            CodecSupport.writeList(out, batch.calls, call -> {
                out.writeInt(call.op);
                CodecSupport.writeBytes(out, call.body);
            });
        }

        @Override
        public CallBatch read(DataInput in) throws IOException {
            CodecSupport.expectVersion(in, VERSION);
            return new CallBatch(
                    in.readLong(),
                    in.readLong(),
                    CodecSupport.readList(in, () -> new AuthInfo(CodecSupport.readText(in), CodecSupport.readText(in))),
                    in.readLong(),
                    in.readLong(),
                    in.readBoolean(),
                    CodecSupport.readList(in, () -> new Call(in.readInt(), CodecSupport.readBytes(in))));
        }
    }
}
