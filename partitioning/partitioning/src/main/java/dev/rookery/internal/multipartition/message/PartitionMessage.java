package dev.rookery.internal.multipartition.message;

import dev.rookery.internal.bytes.ByteSlice;
import dev.rookery.internal.bytes.Decoder;
import dev.rookery.internal.bytes.Encoder;
import dev.rookery.internal.bytes.MalformedException;
import dev.rookery.internal.config.SizeLimits;
import dev.rookery.internal.dispatch.AbortTable;
import dev.rookery.internal.protocol.Failure;
import dev.rookery.internal.store.ObjectId;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * A message from one partition to another. Every replica of the sender produces the same messages. Each encoding starts
 * with a tag.
 */
public sealed interface PartitionMessage {
    void write(Encoder out);

    static PartitionMessage read(Decoder in) {
        int tag = in.integer();
        return switch (tag) {
            case 1, 8 ->
                new Numbered(
                        in.number(),
                        new Proposal(
                                in.number(),
                                MultiPartitionCommand.read(in),
                                tag == 1 ? VoterState.FIRST_RELEASE : VoterState.read(in)));
            case 2, 9 ->
                new Numbered(
                        in.number(),
                        new Vote(in.number(), in.number(), tag == 2 ? VoterState.FIRST_RELEASE : VoterState.read(in)));
            case 3 -> new Value(MessageId.read(in), in.bytes());
            case 4 -> new NumberedAck(in.number());
            case 5 -> new ValueAck(MessageId.read(in));
            case 6 -> new Numbered(in.number(), new PlacementPage(in.bytes().copy()));
            case 7 ->
                new Numbered(in.number(), new AbortVote(in.number(), in.flag() ? Failure.read(in.bytes()) : null));
            case 12 -> new Objection(OracleVote.readObjection(in));
            case 13 -> new RunDigest(in.number(), (int) in.number());
            case 14 ->
                new Forward(
                        in.number(),
                        in.number(),
                        in.list(Forward.MAX_OBJECTS, from -> new ObjectId(from.text(), from.text())));
            case 15 -> new ValueAcks(MessageId.read(in), in.number());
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

    /** A message from one partition's sequencer to another's. */
    sealed interface MulticastMessage {}

    /** The coordinator passes a command on, with its own vote. */
    record Proposal(long round, MultiPartitionCommand command, VoterState voter) implements MulticastMessage {}

    record Vote(long round, long command, VoterState voter) implements MulticastMessage {}

    /** A page of the placement, for a partition that is about to join. */
    record PlacementPage(ByteSlice page) implements MulticastMessage {}

    /**
     * A vote to abort a command whose handler threw an error, or a veto if the failure is null. See {@link AbortTable}.
     */
    record AbortVote(long command, @Nullable Failure failure) implements MulticastMessage {}

    /**
     * A sequencer's message with its number. Messages are numbered for each pair of partitions, and accepted in order.
     */
    record Numbered(long number, MulticastMessage body) implements PartitionMessage {
        @Override
        public void write(Encoder out) {
            if (body instanceof Proposal proposal) {
                proposal.command().write(out.number(8).number(number).number(proposal.round()));
                proposal.voter().write(out);
            } else if (body instanceof Vote vote) {
                vote.voter()
                        .write(out.number(9).number(number).number(vote.round()).number(vote.command()));
            } else if (body instanceof PlacementPage placementPage) {
                out.number(6).number(number).bytes(placementPage.page());
            } else if (body instanceof AbortVote vote) {
                out.number(7).number(number).number(vote.command()).flag(vote.failure() != null);
                if (vote.failure() != null) {
                    out.bytes(vote.failure().body());
                }
            }
        }
    }

    /**
     * Identifies a signal, or a message that a worker made. Replicas make these in different orders, so a counter could
     * not identify them.
     *
     * @param index {@link #SIGNAL}, {@link #SHARE}, or a number counted on from there, which identifies a remote read
     *     of the handler, a lookahead or a piece of a migration
     */
    record MessageId(long command, int index) {
        /** A signal. It has no content and changes no state, but is logged so that it reaches the followers. */
        public static final int SIGNAL = 0;
        /** The prefetched objects, a borrower's completion, or the results of an independent command's steps. */
        public static final int SHARE = 1;

        /** The order of values in a snapshot, which must be the same on every replica. */
        public static final Comparator<MessageId> ORDER =
                Comparator.comparingLong(MessageId::command).thenComparingInt(MessageId::index);

        @Override
        public boolean equals(@Nullable Object other) {
            return other instanceof MessageId id && id.command == command && id.index == index;
        }

        @Override
        public int hashCode() {
            return 31 * Long.hashCode(CommandMap.keyOf(command)) + index;
        }

        void write(Encoder out) {
            out.number(command).number(index);
        }

        static MessageId read(Decoder in) {
            return new MessageId(in.number(), in.integer());
        }
    }

    /** A signal or data for one command that the sender has sequenced. */
    record Value(MessageId id, ByteSlice content) implements PartitionMessage {
        @Override
        public void write(Encoder out) {
            id.write(out.number(3));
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
    record ValueAck(MessageId id) implements PartitionMessage {
        @Override
        public void write(Encoder out) {
            id.write(out.number(5));
        }
    }

    /**
     * Stands for a {@link ValueAck} for each of up to 64 values, which have one index and one coordinator.
     *
     * @param mask bit {@code i} is for the command that the coordinator has numbered {@code i} after the first
     */
    record ValueAcks(MessageId first, long mask) implements PartitionMessage {
        public void forEach(Consumer<MessageId> visitor) {
            for (long left = mask; left != 0; left &= left - 1) {
                long offset = (long) Long.numberOfTrailingZeros(left) * SizeLimits.MAX_PARTITIONS;
                visitor.accept(new MessageId(first.command() + offset, first.index()));
            }
        }

        @Override
        public void write(Encoder out) {
            first.write(out.number(15));
            out.number(mask);
        }
    }

    /** Never logged: a leader tells the coordinator's what a command did, in a frame that has no other messages. */
    record RunDigest(long command, int digest) implements PartitionMessage {
        @Override
        public void write(Encoder out) {
            out.number(13).number(command).number(Integer.toUnsignedLong(digest));
        }
    }

    /**
     * Never logged: a leader says that its partition's {@linkplain MessageId#SHARE share} for a command is these objects
     * as an earlier command leaves them. It goes in a frame that has only such messages.
     */
    record Forward(long command, long earlier, List<ObjectId> objects) implements PartitionMessage {
        public static final int MAX_OBJECTS = 64;

        @Override
        public void write(Encoder out) {
            out.number(14).number(command).number(earlier);
            out.list(objects, (object, to) -> to.text(object.key()).text(object.name()));
        }
    }

    /**
     * Never sent: a leader logs it right before a proposal whose slots its oracle does not confirm.
     *
     * @param index as {@link OracleVote#objection}
     */
    record Objection(int index) implements PartitionMessage {
        @Override
        public void write(Encoder out) {
            OracleVote.writeObjection(index, out.number(12));
        }
    }
}
