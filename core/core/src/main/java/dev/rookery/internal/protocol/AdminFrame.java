package dev.rookery.internal.protocol;

import dev.rookery.Node;
import dev.rookery.internal.bytes.ByteSlice;
import dev.rookery.internal.bytes.Decoder;
import dev.rookery.internal.bytes.Encoder;
import dev.rookery.internal.bytes.MalformedException;
import dev.rookery.internal.config.SizeLimits;
import dev.rookery.internal.consensus.GroupConfiguration;
import dev.rookery.internal.consensus.Member;
import org.jspecify.annotations.Nullable;

/** The frames that carry no commands: status, snapshots, members and digests. */
public sealed interface AdminFrame extends Frame {
    static Frame read(int tag, Decoder in) {
        return switch (tag) {
            case 32 -> new AskStatus(in.flag());
            case ReplicaStatus.TAG -> ReplicaStatus.read(in);
            case 34 -> new AskSnapshot(in.number(), in.flag());
            case 35 -> new AskBackup(in.number());
            case 36 -> new Chunk(in.rest());
            case 37 -> new NextChunk();
            case 38 -> new Members(in.upTo(SizeLimits.MAX_PARTITIONS) + Node.ORACLE, readConfiguration(in));

            case 41 -> new ChangeMembers(in.integer() - 1, in.flag() ? readMember(in) : null);
            case 42 -> new TransferLeadership(in.integer());
            case 43 -> new Done();
            case 44 -> new AskDigest(in.flag(), in.number(), in.number());
            case 45 -> new Digest(in.flag(), in.flag(), in.number());
            case 46 -> new AskPartitions();
            case 47 -> new Partitions(PartitionSet.read(in));
            case 48 -> new SaveSnapshot();
            case 49 -> new SnapshotSaved(in.number());
            case 56 -> new AskResize(in.rest());
            case 57 -> new ResizeEnded(in.text());
            case 58 -> new AskKeySlots();
            case 59 -> new KeySlots(in.number(), in.rest());
            case 60 -> new AskSchema();
            case 61 -> new ActiveSchema(in.text());
            case 62 -> new ActFor(in.text());
            default -> throw new MalformedException("unknown frame " + tag);
        };
    }

    /** The replica answers at once with a {@link ReplicaStatus}, and again when it has computed a requested digest. */
    record AskStatus(boolean withDigest) implements AdminFrame {
        @Override
        public void write(Encoder out) {
            out.number(32).flag(withDigest);
        }
    }

    /**
     * Asks for a snapshot at or after that position.
     *
     * @param takesUnconfirmed whether the caller wants even a state that the log's digests do not confirm */
    record AskSnapshot(long minPosition, boolean takesUnconfirmed) implements AdminFrame {
        public AskSnapshot(long minPosition) {
            this(minPosition, false);
        }

        @Override
        public void write(Encoder out) {
            out.number(34).number(minPosition).flag(takesUnconfirmed);
        }
    }

    /**
     * Asks for the objects as of the {@link BackupCommandType#MARK} with this token. The answer {@link Done} tells the
     * caller to send the mark.
     */
    record AskBackup(long token) implements AdminFrame {
        @Override
        public void write(Encoder out) {
            out.number(35).number(token);
        }
    }

    /** The next block of a snapshot. */
    record Chunk(ByteSlice bytes) implements AdminFrame {
        @Override
        public void write(Encoder out) {
            out.number(36).raw(bytes);
        }
    }

    /** Acknowledges one block of a snapshot, which makes room for another. */
    record NextChunk() implements AdminFrame {
        @Override
        public void write(Encoder out) {
            out.number(37);
        }
    }

    /** A partition has members that the settings may lack. Its replicas tell their callers, and the other partitions. */
    record Members(int partition, GroupConfiguration configuration) implements AdminFrame {
        @Override
        public void write(Encoder out) {
            writeConfiguration(configuration, out.number(38).number((long) partition - Node.ORACLE));
        }
    }

    /** For a leader, which answers {@link Done} or refuses. No member leaves if {@code leaving} is -1. */
    record ChangeMembers(int leaving, @Nullable Member joining) implements AdminFrame {
        @Override
        public void write(Encoder out) {
            out.number(41).number(leaving + 1L).flag(joining != null);
            if (joining != null) {
                writeMember(joining, out);
            }
        }
    }

    /** For a leader, which answers {@link Done} or refuses. */
    record TransferLeadership(int successor) implements AdminFrame {
        @Override
        public void write(Encoder out) {
            out.number(42).number(successor);
        }
    }

    record Done() implements AdminFrame {
        @Override
        public void write(Encoder out) {
            out.number(43);
        }
    }

    /**
     * Asks a peer for a digest to compare, in Byzantine mode.
     *
     * @param ofState if true, the digest covers all objects once {@code to} commands have a sequence number, and {@code
     *     from} only identifies the comparison; otherwise it covers the effects of the commands between the two
     *     sequence numbers
     */
    record AskDigest(boolean ofState, long from, long to) implements AdminFrame {
        @Override
        public void write(Encoder out) {
            out.number(44).flag(ofState).number(from).number(to);
        }
    }

    /** A pending digest is not known yet, but may be known later. */
    record Digest(boolean known, boolean pending, long value) implements AdminFrame {
        public static final Digest NONE = new Digest(false, false, 0);
        public static final Digest PENDING = new Digest(false, true, 0);

        public static Digest of(long value) {
            return new Digest(true, false, value);
        }

        @Override
        public void write(Encoder out) {
            out.number(45).flag(known).flag(pending).number(value);
        }
    }

    record AskPartitions() implements AdminFrame {
        @Override
        public void write(Encoder out) {
            out.number(46);
        }
    }

    /** Replicas also send this to their callers unasked, when partitions are added or retired. */
    record Partitions(PartitionSet layout) implements AdminFrame {
        @Override
        public void write(Encoder out) {
            layout.write(out.number(47));
        }
    }

    /** Gives the first partition's leader an encoded order to add or remove a partition. It answers when that has ended. */
    record AskResize(ByteSlice order) implements AdminFrame {
        @Override
        public void write(Encoder out) {
            out.number(56).raw(order);
        }
    }

    /** The order is done if the refusal is empty, and otherwise cannot be carried out. */
    record ResizeEnded(String refusal) implements AdminFrame {
        @Override
        public void write(Encoder out) {
            out.number(57).text(refusal);
        }
    }

    /** Asks a replica to write a snapshot to its disk. It answers {@link SnapshotSaved}, or refuses. */
    record SaveSnapshot() implements AdminFrame {
        @Override
        public void write(Encoder out) {
            out.number(48);
        }
    }

    record SnapshotSaved(long position) implements AdminFrame {
        @Override
        public void write(Encoder out) {
            out.number(49).number(position);
        }
    }

    /** Asks a replica of another partition for {@link KeySlots}. */
    record AskKeySlots() implements AdminFrame {
        @Override
        public void write(Encoder out) {
            out.number(58);
        }
    }

    /** Two lists of keys with their slots: some that the partition stores, and some that every replica knows. */
    record KeySlots(long build, ByteSlice keys) implements AdminFrame {
        @Override
        public void write(Encoder out) {
            out.number(59).number(build).raw(keys);
        }
    }

    record AskSchema() implements AdminFrame {
        @Override
        public void write(Encoder out) {
            out.number(60);
        }
    }

    /** The text of the schema of the partition's active build, or of the replica's own if the log names none. */
    record ActiveSchema(String text) implements AdminFrame {
        @Override
        public void write(Encoder out) {
            out.number(61).text(text);
        }
    }

    /** A proxy sends this before its {@link Frame.Hello}. The connection then counts as that of a client with this name. */
    record ActFor(String client) implements AdminFrame {
        @Override
        public void write(Encoder out) {
            out.number(62).text(client);
        }
    }

    static void writeConfiguration(GroupConfiguration configuration, Encoder out) {
        out.number(configuration.version()).list(configuration.members(), AdminFrame::writeMember);
    }

    static GroupConfiguration readConfiguration(Decoder in) {
        return new GroupConfiguration(in.number(), in.list(SizeLimits.MAX_REPLICAS, AdminFrame::readMember));
    }

    static void writeMember(Member member, Encoder out) {
        out.number(member.replica())
                .number(member.incarnation())
                .text(member.host())
                .number(member.port())
                .number(member.enginePort());
    }

    static Member readMember(Decoder in) {
        Member member = new Member(in.integer(), in.number(), in.text(), in.upTo(65_535), in.upTo(65_535));
        if (!member.host().matches("[\\w.:%-]{1,253}") || member.port() == 0 || member.enginePort() == 0) {
            throw new MalformedException("a member has no valid address");
        }
        return member;
    }
}
