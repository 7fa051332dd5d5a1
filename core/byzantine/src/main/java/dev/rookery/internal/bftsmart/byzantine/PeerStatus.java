package dev.rookery.internal.bftsmart.byzantine;

import dev.rookery.internal.bftsmart.byzantine.ByzantineConsensus.BadMessageException;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;

/**
 * A replica's heartbeat.
 *
 * @param incarnation distinguishes this start of the replica from its other starts
 * @param member whether the replica may vote
 * @param requestedRegency the latest regency that the replica has asked for or entered: BFT-SMaRt's STOP
 * @param first the position of the oldest decision that the replica can send
 * @param last the position of its latest decision, or 0
 * @param initialMembers the incarnations of its log's initial members; empty if it knows of no log
 */
record PeerStatus(
        long incarnation, boolean member, int requestedRegency, long first, long last, List<Long> initialMembers) {
    private static final int FIXED_BYTES = 17;

    ByzantineMessage toMessage() {
        ByteBuffer out = ByteBuffer.allocate(FIXED_BYTES + Long.BYTES * initialMembers.size());
        out.putLong(incarnation).put((byte) (member ? 1 : 0)).putLong(first);
        initialMembers.forEach(out::putLong);
        return new ByzantineMessage(ByzantineMessage.Kind.STATUS, last, requestedRegency, out.array());
    }

    static PeerStatus read(ByzantineMessage message, int size) throws BadMessageException {
        if (message.body().length != FIXED_BYTES && message.body().length != FIXED_BYTES + Long.BYTES * size) {
            throw new BadMessageException("a status of another group");
        }
        ByteBuffer in = ByteBuffer.wrap(message.body());
        List<Long> founders = new ArrayList<>();
        for (int at = FIXED_BYTES; at < in.limit(); at += Long.BYTES) {
            founders.add(in.getLong(at));
        }
        return new PeerStatus(
                in.getLong(), in.get() != 0, message.regency(), in.getLong(), message.position(), founders);
    }
}
