package dev.rookery.internal.crossing;

import dev.rookery.internal.replica.AbortTable;
import dev.rookery.internal.wire.Bytes;
import dev.rookery.internal.wire.Decoder;
import dev.rookery.internal.wire.Encoder;
import dev.rookery.internal.wire.Failure;
import dev.rookery.internal.wire.MalformedException;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import org.jspecify.annotations.Nullable;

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
            case 6 -> new Numbered(in.number(), new Briefing(in.bytes().copy()));
            case 7 ->
                new Numbered(in.number(), new AbortVote(in.number(), in.flag() ? Failure.read(in.bytes()) : null));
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

    /** What one sequencer tells another. */
    sealed interface Step {}

    /** The coordinator passes a command on, with its own vote. */
    record Proposal(long round, Shared command) implements Step {}

    record Vote(long round, long command) implements Step {}

    /** A page of the placement, for a partition that is about to join. */
    record Briefing(Bytes page) implements Step {}

    /** A vote to fail a command whose handler threw an error, or with no failure a veto. See {@link AbortTable}. */
    record AbortVote(long command, @Nullable Failure failure) implements Step {}

    /** Sequencers make these, so they can be numbered for each pair of partitions, and accepted in order. */
    record Numbered(long number, Step step) implements Message {
        @Override
        public void write(Encoder out) {
            if (step instanceof Proposal proposal) {
                proposal.command().write(out.number(1).number(number).number(proposal.round()));
            } else if (step instanceof Vote vote) {
                out.number(2).number(number).number(vote.round()).number(vote.command());
            } else if (step instanceof Briefing briefing) {
                out.number(6).number(number).bytes(briefing.page());
            } else if (step instanceof AbortVote vote) {
                out.number(7).number(number).number(vote.command()).flag(vote.failure() != null);
                if (vote.failure() != null) {
                    out.bytes(vote.failure().body());
                }
            }
        }
    }

    /**
     * Names a signal, or a message made by a worker. Replicas make those in different orders, so no counter could.
     *
     * @param touch {@link #SIGNAL}, {@link #SHARE}, or counted on from there, the handler's access that needed the value, or
     *     a piece of what a step moves
     */
    record Subject(long command, int touch) {
        /** It has no content. It changes no state either, but the log is how it reaches followers. */
        static final int SIGNAL = 0;
        /** The objects that go ahead, a borrower's completion, or the results of an independent command's steps. */
        static final int SHARE = 1;

        /** For a cut, which is the same on every replica. */
        static final Comparator<Subject> ORDER =
                Comparator.comparingLong(Subject::command).thenComparingInt(Subject::touch);

        void write(Encoder out) {
            out.number(command).number(touch);
        }

        static Subject read(Decoder in) {
            return new Subject(in.number(), in.integer());
        }
    }

    /** Something for one command that has its place at the sender. */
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
