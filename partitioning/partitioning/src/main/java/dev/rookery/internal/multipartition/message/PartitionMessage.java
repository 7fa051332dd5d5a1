package dev.rookery.internal.multipartition.message;

import dev.rookery.internal.bytes.ByteSlice;
import dev.rookery.internal.bytes.Decoder;
import dev.rookery.internal.bytes.Encoder;
import dev.rookery.internal.bytes.MalformedException;
import dev.rookery.internal.dispatch.AbortTable;
import dev.rookery.internal.protocol.Failure;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** What one partition tells another. Every replica of the sender makes the same. The first number of each is its tag. */
public sealed interface PartitionMessage {
    void write(Encoder out);

    static PartitionMessage read(Decoder in) {
        int tag = in.integer();
        return switch (tag) {
            case 1 -> new Numbered(in.number(), new Proposal(in.number(), MultiPartitionCommand.read(in)));
            case 2 -> new Numbered(in.number(), new Vote(in.number(), in.number()));
            case 3 -> new Value(MessageId.read(in), in.bytes());
            case 4 -> new NumberedAck(in.number());
            case 5 -> new ValueAck(MessageId.read(in));
            case 6 -> new Numbered(in.number(), new PlacementPage(in.bytes().copy()));
            case 7 ->
                new Numbered(in.number(), new AbortVote(in.number(), in.flag() ? Failure.read(in.bytes()) : null));
            default -> throw new MalformedException("unknown message " + tag);
        };
    }

    static List<PartitionMessage> readAll(ByteSlice bytes) {
        List<PartitionMessage> messages = new ArrayList<>();
        for (Decoder in = new Decoder(bytes); in.hasMore(); ) {
            messages.add(read(in));
        }
        return messages;
    }

    /** What one sequencer tells another. */
    sealed interface MulticastMessage {}

    /** The coordinator passes a command on, with its own vote. */
    record Proposal(long round, MultiPartitionCommand command) implements MulticastMessage {}

    record Vote(long round, long command) implements MulticastMessage {}

    /** A page of the placement, for a partition that is about to join. */
    record PlacementPage(ByteSlice page) implements MulticastMessage {}

    /** A vote to fail a command whose handler threw an error, or with no failure a veto. See {@link AbortTable}. */
    record AbortVote(long command, @Nullable Failure failure) implements MulticastMessage {}

    /** Sequencers make these, so they can be numbered for each pair of partitions, and accepted in order. */
    record Numbered(long number, MulticastMessage step) implements PartitionMessage {
        @Override
        public void write(Encoder out) {
            if (step instanceof Proposal proposal) {
                proposal.command().write(out.number(1).number(number).number(proposal.round()));
            } else if (step instanceof Vote vote) {
                out.number(2).number(number).number(vote.round()).number(vote.command());
            } else if (step instanceof PlacementPage briefing) {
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
    record MessageId(long command, int touch) {
        /** It has no content. It changes no state either, but the log is how it reaches followers. */
        public static final int SIGNAL = 0;
        /** The objects that go ahead, a borrower's completion, or the results of an independent command's steps. */
        public static final int SHARE = 1;

        /** For a cut, which is the same on every replica. */
        public static final Comparator<MessageId> ORDER =
                Comparator.comparingLong(MessageId::command).thenComparingInt(MessageId::touch);

        void write(Encoder out) {
            out.number(command).number(touch);
        }

        static MessageId read(Decoder in) {
            return new MessageId(in.number(), in.integer());
        }
    }

    /** Something for one command that has its place at the sender. */
    record Value(MessageId subject, ByteSlice content) implements PartitionMessage {
        @Override
        public void write(Encoder out) {
            subject.write(out.number(3));
            out.bytes(content);
        }
    }

    /** The receiver's log holds every {@link Numbered} message up to this one. */
    record NumberedAck(long number) implements PartitionMessage {
        @Override
        public void write(Encoder out) {
            out.number(4).number(number);
        }
    }

    /** The receiver's log holds this {@link Value}. */
    record ValueAck(MessageId subject) implements PartitionMessage {
        @Override
        public void write(Encoder out) {
            subject.write(out.number(5));
        }
    }
}
