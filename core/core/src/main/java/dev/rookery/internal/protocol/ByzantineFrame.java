package dev.rookery.internal.protocol;

import dev.rookery.internal.bytes.ByteSlice;
import dev.rookery.internal.bytes.Decoder;
import dev.rookery.internal.bytes.Encoder;
import dev.rookery.internal.bytes.MalformedException;

/** The frames of Byzantine mode. A caller sends them to every replica of a partition. */
public sealed interface ByzantineFrame extends Frame {
    int FIRST_TAG = 64;

    static ByzantineFrame read(int tag, Decoder in) {
        return switch (tag) {
            case 64 -> new ReplicaHello(in.text());
            case 65 -> new ClientHello(in.number());
            case 66 -> new Welcome(in.bytes());
            case 67 -> new Evidence(in.rest());
            case 68 -> new Consensus(in.rest());
            case 69 -> new SnapshotRequest(in.number());
            case 70 -> new Attest(in.number(), in.number(), in.number(), in.integer(), in.bytes());
            default -> throw new MalformedException("unknown frame " + tag);
        };
    }

    /** Opens a connection from a replica of any partition, and states the settings on which both must agree. */
    record ReplicaHello(String sharedSettings) implements ByzantineFrame {
        @Override
        public void write(Encoder out) {
            out.number(64).text(sharedSettings);
        }
    }

    /** A client asks for the outcomes of its session, which the log may have yet to open. */
    record ClientHello(long session) implements ByzantineFrame {
        @Override
        public void write(Encoder out) {
            out.number(65).number(session);
        }
    }

    /** Answers a replica's or a client's first frame with the log's id, which every signature for that log covers. */
    record Welcome(ByteSlice logId) implements ByzantineFrame {
        @Override
        public void write(Encoder out) {
            out.number(66).bytes(logId);
        }
    }

    /** Signed requests, or messages from other partitions with their attestations. */
    record Evidence(ByteSlice signedBatch) implements ByzantineFrame {
        @Override
        public void write(Encoder out) {
            out.number(67).raw(signedBatch);
        }
    }

    /** A message between the engines of one partition. */
    record Consensus(ByteSlice message) implements ByzantineFrame {
        @Override
        public void write(Encoder out) {
            out.number(68).raw(message);
        }
    }

    /** Asks a peer for a snapshot at the first position whose log time is at least {@code millis}. */
    record SnapshotRequest(long millis) implements ByzantineFrame {
        @Override
        public void write(Encoder out) {
            out.number(69).number(millis);
        }
    }

    /**
     * Describes the requested snapshot, with sizes that bound what a sender may send. Each block is sent on
     * request.
     */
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
