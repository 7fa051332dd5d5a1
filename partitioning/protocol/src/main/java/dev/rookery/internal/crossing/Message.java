package dev.rookery.internal.crossing;

import dev.rookery.internal.wire.Bytes;
import dev.rookery.internal.wire.Decoder;
import dev.rookery.internal.wire.Encoder;
import dev.rookery.internal.wire.MalformedException;
import java.util.ArrayList;
import java.util.List;

/** What one partition tells another. Every replica of the sender makes the same. The first number of each is its tag. */
sealed interface Message {
    void write(Encoder out);

    static Message read(Decoder in) {
        int tag = in.integer();
        return switch (tag) {
            case 1 -> new Numbered(in.number(), new Proposal(in.number(), Shared.read(in)));
            case 2 -> new Numbered(in.number(), new Vote(in.number(), in.number()));
            case 3 -> new Value(Subject.read(in), in.bytes());
            case 4 -> new NumberedAck(in.number());
            case 5 -> new ValueAck(Subject.read(in));
            default -> throw new MalformedException("unknown message " + tag);
        };
    }

    static List<Message> readAll(Bytes bytes) {
        List<Message> messages = new ArrayList<>();
        for (Decoder in = new Decoder(bytes); in.hasMore(); ) {
            messages.add(read(in));
        }
        return messages;
    }

    /** A step of the multicast. */
    sealed interface Step {}

    /** The coordinator passes a command on, with its own vote. */
    record Proposal(long timestamp, Shared command) implements Step {}

    record Vote(long timestamp, long command) implements Step {}

    /** Sequencers make these, so they can be numbered for each pair of partitions, and accepted in order. */
    record Numbered(long number, Step step) implements Message {
        @Override
        public void write(Encoder out) {
            if (step instanceof Proposal proposal) {
                proposal.command().write(out.number(1).number(number).number(proposal.timestamp()));
            } else if (step instanceof Vote vote) {
                out.number(2).number(number).number(vote.timestamp()).number(vote.command());
            }
        }
    }

    /**
     * Names a message made by a worker. Replicas run their workers in different orders, so no counter could.
     *
     * @param touch {@link #AHEAD}, or the number of the handler's access that needed the value
     */
    record Subject(long command, int touch) {
        static final int AHEAD = 0;

        void write(Encoder out) {
            out.number(command).number(touch);
        }

        static Subject read(Decoder in) {
            return new Subject(in.number(), in.integer());
        }
    }

    /** Objects for a command. Those that are sent {@link Subject#AHEAD} are also the sender's signal. */
    record Value(Subject subject, Bytes content) implements Message {
        @Override
        public void write(Encoder out) {
            subject.write(out.number(3));
            out.bytes(content);
        }
    }

    /** The receiver's log holds every {@link Numbered} message up to this one. */
    record NumberedAck(long number) implements Message {
        @Override
        public void write(Encoder out) {
            out.number(4).number(number);
        }
    }

    /** The receiver's log holds this {@link Value}. */
    record ValueAck(Subject subject) implements Message {
        @Override
        public void write(Encoder out) {
            subject.write(out.number(5));
        }
    }
}
