package dev.rookery.internal.protocol;

import dev.rookery.Node;
import dev.rookery.internal.bytes.ByteSlice;
import dev.rookery.internal.bytes.Decoder;
import dev.rookery.internal.bytes.Encoder;
import dev.rookery.internal.bytes.MalformedException;
import dev.rookery.internal.config.SizeLimits;

/**
 * One message on a connection to a replica. The caller sends a {@link Hello}, and then one frame that says what it
 * wants: {@link Attach}, {@link Reads}, {@link Join}, {@link Introduce}, {@link PollFrame.Ask}, or one of the {@link AdminFrame} frames. The first number of each is its tag.
 */
public interface Frame {
    int VERSION = 2;

    void write(Encoder out);

    /** Writes the frame but for the bytes that end it, and returns those, so that a sender need not copy them twice. */
    default ByteSlice writeHead(Encoder out) {
        write(out);
        return ByteSlice.EMPTY;
    }

    static Frame read(ByteSlice bytes) {
        Decoder in = new Decoder(bytes);
        int tag = in.integer();
        return switch (tag) {
            case 1 -> Hello.read(in);
            case 2 -> new Refused(in.text());
            case 3 -> new Redirect(in.integer() - 1);
            case 4 -> new Heartbeat();
            case 5 -> new Attach(in.number());
            case 6 -> new Accepted(in.number(), in.integer(), in.flag(), in.number());
            case 7 -> new Submit(RequestBatch.read(in));
            case 8 -> new Replies(in.rest());
            case 9 -> new Expired();
            case 10 -> new Detach();
            case 11 -> new Join(in.upTo(SizeLimits.MAX_PARTITIONS) + Node.ORACLE, in.text(), in.number());
            case 12 -> new PartitionMessages(in.rest());
            case 13 -> new Reads(in.flag());
            case 14 -> new Events(in.rest());
            case 15 -> new Cancel(in.number());
            case PollFrame.ASK_TAG -> PollFrame.Ask.read(in);
            case PollFrame.REPORT_TAG -> PollFrame.Report.read(in);
            case 18 -> new Introduce(in.upTo(SizeLimits.MAX_PARTITIONS - 1), in.number(), in.flag());
            case 19 -> new Introduced(in.flag(), in.number());
            default -> tag < ByzantineFrame.FIRST_TAG ? AdminFrame.read(tag, in) : ByzantineFrame.read(tag, in);
        };
    }

    /**
     * Names the node that the caller means to reach, and how often both ends send a heartbeat. The first fields of this
     * frame, and {@link Refused}, are the same in every version.
     */
    record Hello(int version, String cluster, int partitions, String node, int beatMillis) implements Frame {
        private static final long MAGIC = 0x526F6F6B657279L; // "Rookery"
        private static final int MAX_BEAT_MILLIS = 75_000;

        @Override
        public void write(Encoder out) {
            out.number(1)
                    .number(MAGIC)
                    .number(version)
                    .text(cluster)
                    .number(partitions)
                    .text(node)
                    .number(beatMillis);
        }

        private static Hello read(Decoder in) {
            if (in.number() != MAGIC) {
                throw new MalformedException("not Rookery's protocol");
            }
            int version = in.integer();
            return version == VERSION
                    ? new Hello(version, in.text(), in.integer(), in.text(), in.upTo(MAX_BEAT_MILLIS))
                    : new Hello(version, "", 0, "", 0);
        }
    }

    /** The replica will not serve this caller, and closes the connection. */
    record Refused(String reason) implements Frame {
        @Override
        public void write(Encoder out) {
            out.number(2).text(reason);
        }
    }

    /** The replica does not lead, and closes the connection. The leader is -1 if unknown. */
    record Redirect(int leader) implements Frame {
        @Override
        public void write(Encoder out) {
            out.number(3).number(leader + 1L);
        }
    }

    record Heartbeat() implements Frame {
        @Override
        public void write(Encoder out) {
            out.number(4);
        }
    }

    /** A client resumes its session, or with {@link #NEW} asks for one. */
    record Attach(long session) implements Frame {
        public static final long NEW = 0;

        @Override
        public void write(Encoder out) {
            out.number(5).number(session);
        }
    }

    /** A client asks for reads that skip the log, from the leader or from any replica that follows one. */
    record Reads(boolean fromFollowers) implements Frame {
        @Override
        public void write(Encoder out) {
            out.number(13).flag(fromFollowers);
        }
    }

    /**
     * A replica accepts an {@link Attach}; or a {@link Join}, which has no session; or {@link Reads}, whose session
     * lasts as long as the connection.
     *
     * @param identity the partition's identity, which the caller remembers; 0 if it has none
     */
    record Accepted(long session, int maxCommandBytes, boolean readsSkipLog, long identity) implements Frame {
        @Override
        public void write(Encoder out) {
            out.number(6)
                    .number(session)
                    .number(maxCommandBytes)
                    .flag(readsSkipLog)
                    .number(identity);
        }
    }

    record Submit(RequestBatch requests) implements Frame {
        @Override
        public void write(Encoder out) {
            out.raw(writeHead(out));
        }

        @Override
        public ByteSlice writeHead(Encoder out) {
            requests.writeHead(out.number(7));
            return requests.commands();
        }
    }

    /** Pairs of a command's number and its {@link Outcome}. */
    record Replies(ByteSlice outcomes) implements Frame {
        @Override
        public void write(Encoder out) {
            out.raw(writeHead(out));
        }

        @Override
        public ByteSlice writeHead(Encoder out) {
            out.number(8);
            return outcomes;
        }
    }

    /**
     * For each event: its subscription's number, its id and its bytes. An event without bytes is lost, unless the
     * client has it already.
     */
    record Events(ByteSlice events) implements Frame {
        @Override
        public void write(Encoder out) {
            out.raw(writeHead(out));
        }

        @Override
        public ByteSlice writeHead(Encoder out) {
            out.number(14);
            return events;
        }
    }

    /** A client ends the subscription that its command of this number made. */
    record Cancel(long subscription) implements Frame {
        @Override
        public void write(Encoder out) {
            out.number(15).number(subscription);
        }
    }

    /** The log no longer knows the session. */
    record Expired() implements Frame {
        @Override
        public void write(Encoder out) {
            out.number(9);
        }
    }

    /** A client ends its session. */
    record Detach() implements Frame {
        @Override
        public void write(Encoder out) {
            out.number(10);
        }
    }

    /**
     * The leader of another partition, or of the location oracle, opens its channel, and states the settings on which
     * both must agree.
     */
    record Join(int partition, String settings, long identity) implements Frame {
        @Override
        public void write(Encoder out) {
            out.number(11).number((long) partition - Node.ORACLE).text(settings).number(identity);
        }
    }

    /**
     * The leader of another partition asks this partition to log that partition's identity, and says whether the
     * identity is already confirmed.
     */
    record Introduce(int partition, long identity, boolean confirmed) implements Frame {
        @Override
        public void write(Encoder out) {
            out.number(18).number(partition).number(identity).flag(confirmed);
        }
    }

    /**
     * Accepted once the caller's identity is logged. Not accepted if the calling partition had another identity before.
     *
     * @param identity that of the answering partition
     */
    record Introduced(boolean accepted, long identity) implements Frame {
        @Override
        public void write(Encoder out) {
            out.number(19).flag(accepted).number(identity);
        }
    }

    /** Messages between partitions. */
    record PartitionMessages(ByteSlice messages) implements Frame {
        @Override
        public void write(Encoder out) {
            out.raw(writeHead(out));
        }

        @Override
        public ByteSlice writeHead(Encoder out) {
            out.number(12);
            return messages;
        }
    }
}
