package dev.rookery.internal.protocol;

import dev.rookery.internal.bytes.ByteSlice;
import dev.rookery.internal.bytes.Decoder;
import dev.rookery.internal.bytes.Encoder;
import dev.rookery.internal.bytes.MalformedException;

/** The frames of a cluster whose replicas may lie. A caller sends them to every replica of a partition. */
public sealed interface ByzantineFrame extends Frame {
    int FIRST_TAG = 64;

    static ByzantineFrame read(int tag, Decoder in) {
        return switch (tag) {
            case 64 -> new Confer(in.text());
            case 65 -> new Consult(in.number());
            case 66 -> new Welcome(in.bytes());
            case 67 -> new Evidence(in.rest());
            case 68 -> new Consensus(in.rest());
            case 69 -> new AskCut(in.number());
            case 70 -> new Attest(in.number(), in.number(), in.number(), in.integer(), in.bytes());
            default -> throw new MalformedException("unknown frame " + tag);
        };
    }

    /** A replica, of this partition or another, opens its way here, and states the settings on which both must agree. */
    record Confer(String terms) implements ByzantineFrame {
        @Override
        public void write(Encoder out) {
            out.number(64).text(terms);
        }
    }

    /** A client asks for the outcomes of its session, which the log may have yet to open. */
    record Consult(long session) implements ByzantineFrame {
        @Override
        public void write(Encoder out) {
            out.number(65).number(session);
        }
    }

    /** Answers either with the name of the partition's log, which all that is signed for it covers. */
    record Welcome(ByteSlice logId) implements ByzantineFrame {
        @Override
        public void write(Encoder out) {
            out.number(66).bytes(logId);
        }
    }

    /** Signed requests, or facts with their vouchers. */
    record Evidence(ByteSlice bundle) implements ByzantineFrame {
        @Override
        public void write(Encoder out) {
            out.number(67).raw(bundle);
        }
    }

    /** A message between the engines of one partition. */
    record Consensus(ByteSlice message) implements ByzantineFrame {
        @Override
        public void write(Encoder out) {
            out.number(68).raw(message);
        }
    }

    /** Asks a peer for a snapshot at the first position whose time is no earlier. */
    record AskCut(long millis) implements ByzantineFrame {
        @Override
        public void write(Encoder out) {
            out.number(69).number(millis);
        }
    }

    /** Says what that snapshot is, with sizes that bound what a donor may send. Its blocks come as they are asked for. */
    record Attest(long position, long objects, long recordBytes, int largestBytes, ByteSlice fingerprint)
            implements ByzantineFrame {
        @Override
        public void write(Encoder out) {
            out.number(70)
                    .number(position)
                    .number(objects)
                    .number(recordBytes)
                    .number(largestBytes)
                    .bytes(fingerprint);
        }
    }
}
