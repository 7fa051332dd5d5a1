package dev.rookery.internal.bftsmart;

import dev.rookery.internal.bftsmart.PeerMessage.Accept;
import dev.rookery.internal.bftsmart.PeerMessage.Decided;
import dev.rookery.internal.bftsmart.PeerMessage.Fetch;
import dev.rookery.internal.bftsmart.PeerMessage.Fetched;
import dev.rookery.internal.bftsmart.PeerMessage.Progress;
import dev.rookery.internal.bftsmart.PeerMessage.Propose;
import dev.rookery.internal.bftsmart.PeerMessage.RegencyStatus;
import dev.rookery.internal.bftsmart.PeerMessage.Status;
import dev.rookery.internal.bftsmart.PeerMessage.StopData;
import dev.rookery.internal.bftsmart.PeerMessage.Sync;
import java.net.ProtocolException;
import java.nio.BufferUnderflowException;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;

/**
 * A message on the wire: a head with its kind, position and regency, and then the body. An entry is the body, unchanged, so
 * it is copied only into and out of the socket's buffers. {@link PeerHello} carries the format's version.
 */
// The arrays are never compared.
@SuppressWarnings("ArrayRecordComponent")
record ConsensusFrame(byte[] head, byte[] body) {
    static final int HEAD_BYTES = 13;

    private static final byte PROPOSE = 1;
    private static final byte ACCEPT = 2;
    private static final byte STOP_DATA = 3;
    private static final byte SYNC = 4;
    private static final byte FETCH = 5;
    private static final byte DECIDED = 6;
    private static final byte FETCHED = 7;
    private static final byte STATUS = 8;
    private static final int STATUS_BYTES = 57;

    static ConsensusFrame of(PeerMessage message) {
        if (message instanceof Propose m) {
            return of(PROPOSE, m.position(), m.regency(), m.value());
        } else if (message instanceof Accept m) {
            return of(ACCEPT, m.position(), m.regency(), m.digest());
        } else if (message instanceof StopData m) {
            return of(STOP_DATA, 0, m.regency(), m.payload());
        } else if (message instanceof Sync m) {
            return of(SYNC, 0, m.regency(), m.payload());
        } else if (message instanceof Fetch m) {
            return of(FETCH, m.position(), 0, new byte[] {flag(m.maySkip())});
        } else if (message instanceof Decided m) {
            return of(DECIDED, m.position(), 0, m.value());
        } else if (message instanceof Status m) {
            return of(STATUS, 0, 0, encode(m.regencyStatus(), m.progress()));
        }
        return of(FETCHED, 0, 0, new byte[0]);
    }

    private static ConsensusFrame of(byte kind, long position, int regency, byte[] body) {
        ByteBuffer head = ByteBuffer.allocate(HEAD_BYTES);
        head.put(kind).putLong(position).putInt(regency);
        return new ConsensusFrame(head.array(), body);
    }

    static ConsensusFrame read(ByteBuffer frame) throws ProtocolException {
        if (frame.remaining() < HEAD_BYTES) {
            throw new ProtocolException("it sent a truncated message");
        }
        byte[] head = new byte[HEAD_BYTES];
        byte[] body = new byte[frame.remaining() - HEAD_BYTES];
        frame.get(head).get(body);
        return new ConsensusFrame(head, body);
    }

    PeerMessage message() throws ProtocolException {
        ByteBuffer fields = ByteBuffer.wrap(head);
        byte kind = fields.get();
        long position = fields.getLong();
        int regency = fields.getInt();
        try {
            return switch (kind) {
                case PROPOSE -> new Propose(position, regency, body);
                case ACCEPT -> new Accept(position, regency, body);
                case STOP_DATA -> new StopData(regency, body);
                case SYNC -> new Sync(regency, body);
                case FETCH -> new Fetch(position, flag(ByteBuffer.wrap(body)));
                case DECIDED -> new Decided(position, body);
                case FETCHED -> new Fetched();
                case STATUS -> decodeStatus(ByteBuffer.wrap(body));
                default -> throw new ProtocolException("it sent a message of unknown kind " + kind);
            };
        } catch (BufferUnderflowException e) {
            throw new ProtocolException("it sent a truncated message of kind " + kind);
        }
    }

    /** The initial members follow the fixed fields. One more byte after them says that the replica is unfit to lead. */
    private static byte[] encode(RegencyStatus regencyStatus, Progress progress) {
        ByteBuffer out = ByteBuffer.allocate(
                STATUS_BYTES + Long.BYTES * regencyStatus.initialMembers().size() + (regencyStatus.fit() ? 0 : 1));
        out.putLong(progress.first()).putLong(progress.last()).putLong(progress.delivered());
        out.put(flag(progress.voted()));
        out.putLong(regencyStatus.incarnation())
                .put(flag(regencyStatus.member()))
                .putLong(regencyStatus.awaited());
        out.putInt(regencyStatus.regency()).putInt(regencyStatus.nextRegency());
        out.put(flag(regencyStatus.synced()))
                .put(flag(regencyStatus.leading()))
                .put(flag(regencyStatus.suspectsLeader()));
        out.putInt(regencyStatus.graceTicks());
        regencyStatus.initialMembers().forEach(out::putLong);
        return out.array();
    }

    private static Status decodeStatus(ByteBuffer in) {
        List<Long> initialMembers = new ArrayList<>();
        for (int at = STATUS_BYTES; at + Long.BYTES <= in.limit(); at += Long.BYTES) {
            initialMembers.add(in.getLong(at));
        }
        Progress progress = new Progress(in.getLong(), in.getLong(), in.getLong(), flag(in));
        RegencyStatus regencyStatus = new RegencyStatus(
                in.getLong(),
                initialMembers,
                flag(in),
                in.getLong(),
                in.getInt(),
                in.getInt(),
                flag(in),
                flag(in),
                flag(in),
                in.getInt(),
                (in.limit() - STATUS_BYTES) % Long.BYTES == 0);
        return new Status(regencyStatus, progress);
    }

    private static byte flag(boolean value) {
        return (byte) (value ? 1 : 0);
    }

    private static boolean flag(ByteBuffer in) {
        return in.get() != 0;
    }
}
