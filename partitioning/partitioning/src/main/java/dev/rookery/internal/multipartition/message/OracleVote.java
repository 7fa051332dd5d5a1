package dev.rookery.internal.multipartition.message;

import dev.rookery.internal.bytes.Decoder;
import dev.rookery.internal.bytes.Encoder;
import dev.rookery.internal.placement.CommandSlots;

/**
 * What a destination's oracle says about a command's keys, as a part of its vote.
 *
 * @param slots the coordinator's slots, by which all destinations route the command; empty in the other votes
 * @param objection the {@linkplain CommandSlots#firstConflict index} of a key that the voter's oracle puts elsewhere,
 *     {@link #AGREES}, {@link #HELD_UP} or {@link #UNCHECKED}
 */
public record OracleVote(CommandSlots slots, int objection) {
    public static final int AGREES = -1;

    /** The voter's leader was a standby, and so may not have had the oracle that the partition uses. */
    public static final int UNCHECKED = -2;

    /** The oracles agree, but the command is exclusive, and would make the voter's whole partition wait long. */
    public static final int HELD_UP = CommandSlots.MAX_LISTED + 1;

    public static final OracleVote NONE = new OracleVote(CommandSlots.NONE, AGREES);

    public void write(Encoder out) {
        writeObjection(objection, out.bytes(slots.encoded()));
    }

    public static OracleVote read(Decoder in) {
        return new OracleVote(new CommandSlots(in.bytes().copy()), readObjection(in));
    }

    static void writeObjection(int objection, Encoder out) {
        out.number((long) objection - UNCHECKED);
    }

    static int readObjection(Decoder in) {
        return in.upTo(HELD_UP - UNCHECKED) + UNCHECKED;
    }
}
