package dev.rookery.internal.replica;

import dev.rookery.internal.wire.Bytes;
import dev.rookery.internal.wire.Decoder;
import dev.rookery.internal.wire.Encoder;
import dev.rookery.internal.wire.MalformedException;
import dev.rookery.internal.wire.Peer;
import dev.rookery.internal.wire.Requests;
import java.util.BitSet;

/** One item of a {@link Batch}. Reading one a second time is harmless. The first number of each is its tag. */
sealed interface LogRecord {
    /** About what it takes when written. */
    default int size() {
        return 24;
    }

    void write(Encoder out);

    static LogRecord read(Decoder in) {
        int tag = in.integer();
        return switch (tag) {
            case 1 -> new Attach(in.number(), in.number(), Peer.read(in));
            case 2 ->
                new Submit(in.number(), in.number(), BitSet.valueOf(in.bytes().toArray()), Requests.read(in));
            case 3 -> new Detach(in.number());
            case 4 -> new Post(in.integer(), in.bytes());
            case 5 -> new Cancel(in.number(), in.number());
            case 6 -> new Fire(in.number(), in.bytes());
            default -> throw new MalformedException("unknown log record " + tag);
        };
    }

    /** Opens a session or renews one. The token names the connection that waits at the leader, if any does. */
    record Attach(long token, long session, Peer caller) implements LogRecord {
        @Override
        public void write(Encoder out) {
            caller.write(out.number(1).number(token).number(session));
        }
    }

    /**
     * A client's commands, with the leader's verdicts.
     *
     * @param unknownTypes marks the types that the leader's version of the service lacks
     * @param shed marks the commands that are turned away for now
     */
    record Submit(long session, long unknownTypes, BitSet shed, Requests requests) implements LogRecord {

        @Override
        public int size() {
            return 24 + requests.size();
        }

        @Override
        public void write(Encoder out) {
            requests.write(out.number(2).number(session).number(unknownTypes).bytes(Bytes.of(shed.toByteArray())));
        }
    }

    record Detach(long session) implements LogRecord {
        @Override
        public void write(Encoder out) {
            out.number(3).number(session);
        }
    }

    /** Messages from another partition. */
    record Post(int from, Bytes messages) implements LogRecord {
        @Override
        public int size() {
            return 24 + messages.length();
        }

        @Override
        public void write(Encoder out) {
            out.number(4).number(from).bytes(messages);
        }
    }

    record Cancel(long session, long subscription) implements LogRecord {
        @Override
        public void write(Encoder out) {
            out.number(5).number(session).number(subscription);
        }
    }

    /** The body of a command that fires a timer. The token names it for the leader. */
    record Fire(long token, Bytes body) implements LogRecord {
        @Override
        public int size() {
            return 24 + body.length();
        }

        @Override
        public void write(Encoder out) {
            out.number(6).number(token).bytes(body);
        }
    }
}
