package dev.rookery.internal.volery.tree;

import dev.rookery.Codec;
import dev.rookery.Command;
import dev.rookery.Encoded;
import dev.rookery.internal.volery.wire.OpCode;
import dev.rookery.scheduling.Footprint;
import java.io.DataInput;
import java.io.DataOutput;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;

/**
 * Calls of any sessions on shards of one partition, behind a {@link ReserveZxids}. A call's zxid follows from its index in the series
 * alone. There is a reply for each call of a session that the head has admitted, and none if the head has failed.
 *
 * @param lastOn the shards that no later command of the series has
 */
@Encoded(ReservedCalls.Format.class)
public record ReservedCalls(long token, long shards, long lastOn, List<Entry> entries) implements Command<Replies> {
    /** A write's zxid is less than this far above its floor. */
    private static final long ZXIDS_PER_CALL = 2L * Shards.COUNT;

    /** Only calls on ephemeral nodes use their session's id, and those are never reserved. */
    private static final long NO_SESSION = 0;

    /**
     * One call.
     *
     * @param sessionIndex the session's index in the head
     * @param index the call's index in the series
     */
    public record Entry(int sessionIndex, int index, List<AuthInfo> identities, CallBatch.Call call) {
        public boolean writes() {
            return call.op() != OpCode.EXISTS && call.op() != OpCode.GET_DATA && call.op() != OpCode.GET_ACL;
        }
    }

    @Override
    public Footprint footprint() {
        return Footprint.writes(Shards.keys(shards));
    }

    /** Reads and deletes may add a shard's clock or a container's timer, which must not make them fail. */
    @Override
    public boolean runsWhenFull() {
        return entries.stream().allMatch(entry -> !entry.writes() || entry.call.op() == OpCode.DELETE);
    }

    public Replies run(StateAccess state) {
        Reservation reservation =
                state.get(Reservation.class, Shards.key(Long.numberOfTrailingZeros(shards)), Reservation.NAME);
        if (reservation == null || reservation.token != token) {
            return new Replies(List.of());
        }
        ZxidClock clock = ZxidClock.reserved(state, shards, reservation.zxid);
        List<Reply> replies = new ArrayList<>();
        for (Entry entry : entries) {
            if (ReserveZxids.admits(reservation.admitted, entry.sessionIndex)) {
                clock.advanceTo(Math.max(clock.zxid(), reservation.zxid + entry.index * ZXIDS_PER_CALL));
                replies.add(CallBatch.answer(state, clock, NO_SESSION, entry.identities, entry.call.parse()));
            }
        }
        clock.publish();
        // The next head then grows the store, and so fails before any call has run if the store is full.
        Shards.keys(lastOn).forEach(key -> state.set(key, Reservation.NAME, null));
        return new Replies(replies);
    }

    static final class Format implements Codec<ReservedCalls> {
        private static final int VERSION = 1;

        @Override
        public void write(ReservedCalls calls, DataOutput out) throws IOException {
            out.writeByte(VERSION);
            out.writeLong(calls.token);
            out.writeLong(calls.shards);
            out.writeLong(calls.lastOn);
            CodecSupport.writeList(out, calls.entries, entry -> {
                out.writeByte(entry.sessionIndex);
                out.writeShort(entry.index);
                CallBatch.Format.writeIdentities(out, entry.identities);
                out.writeInt(entry.call.op());
                CodecSupport.writeBytes(out, entry.call.body());
            });
        }

        @Override
        public ReservedCalls read(DataInput in) throws IOException {
            CodecSupport.expectVersion(in, VERSION);
            return new ReservedCalls(
                    in.readLong(),
                    in.readLong(),
                    in.readLong(),
                    CodecSupport.readList(
                            in,
                            () -> new Entry(
                                    in.readUnsignedByte(),
                                    in.readUnsignedShort(),
                                    CallBatch.Format.readIdentities(in),
                                    new CallBatch.Call(in.readInt(), CodecSupport.readBytes(in)))));
        }
    }
}
