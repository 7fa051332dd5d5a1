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
 * Consecutive calls of one session, run as one command. A session has one batch in flight at a time, which preserves
 * the order of its calls. Each call succeeds or fails on its own. If the replies grow large, there are fewer replies
 * than calls, and the remaining calls have not run. There are no replies if the session has ended or moved.
 *
 * @param epoch the connection's session epoch, or 0 if the command only reads. With an epoch, the command advances the
 *     clocks of all its shards to its last zxid.
 * @param shards at least the shards of the calls' {@link RequestFootprint}
 * @param floor the lowest zxid that a reply may have
 * @param crosses whether the command may span partitions, in which case its footprint names the objects to send ahead
 */
@Encoded(CallBatch.Format.class)
@WireName("Batch")
public record CallBatch(
        long session, long epoch, List<AuthInfo> identities, long shards, long floor, boolean crosses, List<Call> calls)
        implements DataDependent<Replies> {
    private static final int ENOUGH_REPLY_BYTES = 512 << 10;

    /** A request as it came from the client, without its xid. */
    @SuppressWarnings("ArrayRecordComponent") // Calls are never compared.
    public record Call(int op, byte[] body) {
        public ZooKeeperRequest parse() {
            return RequestParser.parse(op, body);
        }
    }

    @Override
    public Footprint footprint() {
        RequestFootprint accessed = new RequestFootprint();
        calls.stream().filter(call -> crosses || mayNeedHome(call.op())).forEach(call -> accessed.add(call.parse()));
        List<Footprint.Entry> entries =
                new ArrayList<>(crosses ? accessed.ahead().entries() : List.of());
        for (int shard : Shards.in(shards)) {
            entries.add(new Footprint.Entry(Shards.key(shard), null, epoch != 0));
        }
        if (accessed.needsHome()) {
            entries.add(new Footprint.Entry(Shards.home(session), null, epoch != 0));
        }
        if (epoch != 0) {
            entries.add(new Footprint.Entry(Shards.fence(session), null, false));
        }
        return Footprint.of(entries.toArray(Footprint.Entry[]::new));
    }

    /** Reads and deletes may add a shard's clock or a container's timer, which must not make them fail. */
    @Override
    public boolean runsWhenFull() {
        return calls.stream()
                .flatMap(call -> call.parse().writes().stream())
                .allMatch(write -> write instanceof ZooKeeperRequest.Delete || write instanceof ZooKeeperRequest.Check);
    }

    public Replies run(StateAccess state) {
        if (!isCurrent(state)) {
            return new Replies(List.of());
        }
        List<ZooKeeperRequest> requests = calls.stream().map(Call::parse).toList();
        Set<String> homes = ownersHomes(state, requests);
        if (!homes.isEmpty()) {
            state.need(Footprint.writes(homes));
        }
        return new Replies(answerAll(state, requests));
    }

    /** As {@link #run}, within a command that cannot need more keys. If the calls do, none of them runs. */
    List<Reply> runWithoutNeed(StateAccess state) {
        List<ZooKeeperRequest> requests = calls.stream().map(Call::parse).toList();
        return !requests.isEmpty()
                        && isCurrent(state)
                        && ownersHomes(state, requests).isEmpty()
                ? answerAll(state, requests)
                : List.of();
    }

    /** Whether the session has neither ended nor moved, or the command only reads. */
    boolean isCurrent(StateAccess state) {
        return epoch == 0 || SessionCommands.epoch(state, session) == epoch;
    }

    private List<Reply> answerAll(StateAccess state, List<ZooKeeperRequest> requests) {
        ZxidClock clock = new ZxidClock(state, shards, floor);
        List<Reply> replies = new ArrayList<>();
        for (int i = 0, bytes = 0; i < requests.size() && bytes < ENOUGH_REPLY_BYTES; i++) {
            replies.add(answer(state, clock, session, identities, requests.get(i)));
            bytes += replies.get(i).body().length;
        }
        if (epoch != 0) {
            clock.publish();
        }
        return replies;
    }

    static Reply answer(
            StateAccess state, ZxidClock clock, long session, List<AuthInfo> identities, ZooKeeperRequest request) {
        ReadOperations reads = new ReadOperations(new Tree(state), session, identities);
        List<Record> records = List.of();
        ErrorCode code = ErrorCode.OK;
        try {
            if (request instanceof ZooKeeperRequest.Write write) {
                records = new WriteOperations(new PendingTxn(state, clock), session, identities).applySingle(write);
            } else if (request instanceof ZooKeeperRequest.Multi multi) {
                records = multi.writes().isEmpty()
                        ? new MultiReply().done()
                        : new WriteOperations(new PendingTxn(state, clock), session, identities)
                                .applyMulti(multi.writes());
            } else {
                records = reads.answer(request);
            }
        } catch (ErrorCodeException e) {
            code = e.code;
        }
        return new Reply(clock.zxid(), code, Jute.bytes(records), reads.watches, reads.missed);
    }

    /**
     * The home keys of the sessions that own the nodes to be deleted. The owner is known only once the node has
     * been read.
     */
    private static Set<String> ownersHomes(StateAccess state, List<ZooKeeperRequest> requests) {
        Set<String> homes = new HashSet<>();
        for (ZooKeeperRequest request : requests) {
            for (ZooKeeperRequest.Write write : request.writes()) {
                Znode node = write instanceof ZooKeeperRequest.Delete ? new Tree(state).find(write.path()) : null;
                if (node != null && node.owner != 0) {
                    homes.add(Shards.home(node.owner));
                }
            }
        }
        return homes;
    }

    /** Lets {@link #footprint} skip decoding the most common calls. */
    private static boolean mayNeedHome(int op) {
        return op != OpCode.GET_DATA && op != OpCode.SET_DATA;
    }

    static final class Format implements Codec<CallBatch> {
        private static final int VERSION = 1;

        static void writeIdentities(DataOutput out, List<AuthInfo> identities) throws IOException {
            CodecSupport.writeList(out, identities, identity -> {
                CodecSupport.writeText(out, identity.scheme());
                CodecSupport.writeText(out, identity.id());
            });
        }

        static List<AuthInfo> readIdentities(DataInput in) throws IOException {
            return CodecSupport.readList(in, () -> new AuthInfo(CodecSupport.readText(in), CodecSupport.readText(in)));
        }

        @Override
        public void write(CallBatch batch, DataOutput out) throws IOException {
            out.writeByte(VERSION);
            out.writeLong(batch.session);
            out.writeLong(batch.epoch);
            writeIdentities(out, batch.identities);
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
                    readIdentities(in),
                    in.readLong(),
                    in.readLong(),
                    in.readBoolean(),
                    CodecSupport.readList(in, () -> new Call(in.readInt(), CodecSupport.readBytes(in))));
        }
    }
}
