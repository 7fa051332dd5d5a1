package dev.rookery.internal.bftsmart.byzantine;

import dev.rookery.internal.bftsmart.byzantine.ByzantineConsensus.BadMessageException;
import java.nio.ByteBuffer;
import java.util.Arrays;

/** A consensus message: a version, a kind, a position, a regency, and a body. Any message may be lost. */
@SuppressWarnings("ArrayRecordComponent") // The array is never compared.
record ByzantineMessage(Kind kind, long position, int regency, byte[] body) {
    /** The order is part of the wire format. */
    enum Kind {
        /** The heartbeat. The body is a {@link PeerStatus}. */
        STATUS,
        /** Asks for the decisions from a position on, and for all the peer's messages about the next position. */
        FETCH,
        /** The body is a signed {@link StopData}, on its way to the leader or from it. */
        REPORT,
        /** The body is an entry that the sender's report names, for the leader. */
        OFFER,
        /** The body is the leader's entry. */
        PROPOSE,
        /** WRITE and ACCEPT are BFT-SMaRt's two votes. The body is an {@link EntryHash}. */
        WRITE,
        ACCEPT,
        /** The sender knows that the entry with this {@link EntryHash} is decided. */
        COMMIT,
        /** A COMMIT whose body is the entry itself. */
        DECIDED,
        /** Ends the answer to a FETCH. */
        FETCHED
    }

    private static final byte VERSION = 1;
    private static final int HEAD_BYTES = 14;

    /** The size that counts against a buffer's limit. The overhead makes a limit on bytes also limit the messages. */
    long weight() {
        return body.length + 128L;
    }

    @SuppressWarnings("EnumOrdinal") // The order is fixed by the format.
    byte[] bytes() {
        return ByteBuffer.allocate(HEAD_BYTES + body.length)
                .put(VERSION)
                .put((byte) kind.ordinal())
                .putLong(position)
                .putInt(regency)
                .put(body)
                .array();
    }

    static ByzantineMessage read(byte[] bytes) throws BadMessageException {
        if (bytes.length < HEAD_BYTES || bytes[0] != VERSION || bytes[1] < 0 || bytes[1] >= Kind.values().length) {
            throw new BadMessageException("a message of an unknown version or kind");
        }
        ByteBuffer in = ByteBuffer.wrap(bytes).position(2);
        ByzantineMessage message = new ByzantineMessage(
                Kind.values()[bytes[1]],
                in.getLong(),
                in.getInt(),
                Arrays.copyOfRange(bytes, HEAD_BYTES, bytes.length));
        boolean isVote = message.kind == Kind.WRITE || message.kind == Kind.ACCEPT || message.kind == Kind.COMMIT;
        if (message.position < 0 || message.regency < 0 || (isVote && message.body.length != EntryHash.BYTES)) {
            throw new BadMessageException("a malformed " + message.kind);
        }
        return message;
    }
}
