package dev.rookery.internal.multipartition;

import dev.rookery.Faults;
import dev.rookery.internal.bytes.ByteSlice;
import dev.rookery.internal.bytes.Encoder;
import dev.rookery.internal.environment.ReplicaContext;
import dev.rookery.internal.multipartition.message.MultiPartitionCommand;
import dev.rookery.internal.multipartition.message.OracleVote;
import dev.rookery.internal.multipartition.message.PartitionMessage;
import dev.rookery.internal.multipartition.message.VoterState;
import dev.rookery.internal.placement.CommandSlots;
import dev.rookery.internal.placement.CurrentPlacement;
import dev.rookery.internal.placement.check.LoggedRouting;
import dev.rookery.internal.protocol.Outcome;
import dev.rookery.internal.protocol.SystemCommand;
import dev.rookery.internal.release.ActiveBuild;
import dev.rookery.internal.state.ReplicatedState;
import dev.rookery.internal.util.MessageText;
import java.util.List;
import java.util.Map;
import java.util.function.BiFunction;
import java.util.function.BooleanSupplier;
import org.jspecify.annotations.Nullable;

/**
 * Lets a multi-partition command run only if the oracles of all its destinations put its keys in the same places. A
 * proposal has the coordinator's slots. The leader that receives it compares them with its own oracle, and logs any
 * objection with the proposal. The partition's vote then tells all destinations, which refuse the command for good.
 * A leader that admits no exclusive commands objects to one in the same way, and it then runs without the mark.
 */
final class OracleAgreement {
    private final int self;
    private final boolean hasTrustedLeader;
    private final CurrentPlacement placement;
    private final LoggedRouting routing;
    private final ActiveBuild activeBuild;
    private final long ownBuild;

    /** The objection to the proposal that is being read from the log. */
    private int objection = OracleVote.AGREES;

    OracleAgreement(ReplicaContext context, ReplicatedState state) {
        this.self = context.self().partition();
        this.hasTrustedLeader = context.config().faults() != Faults.BYZANTINE;
        this.placement = state.currentPlacement();
        this.routing = state.loggedRouting();
        this.activeBuild = state.activeBuild();
        this.ownBuild = state.executor().build();
    }

    /** For a leader: gives what to log for some messages, from them and the encoding in which they have arrived. */
    BiFunction<List<PartitionMessage>, ByteSlice, ByteSlice> objector(BooleanSupplier admitsExclusive) {
        return (messages, encoded) -> withObjections(messages, encoded, admitsExclusive.getAsBoolean());
    }

    private ByteSlice withObjections(List<PartitionMessage> messages, ByteSlice encoded, boolean admitsExclusive) {
        boolean agrees = true;
        for (int i = 0; i < messages.size() && agrees; i++) {
            agrees = objectionTo(messages.get(i), admitsExclusive) == OracleVote.AGREES;
        }
        if (agrees) {
            return encoded;
        }
        Encoder out = new Encoder();
        for (PartitionMessage message : messages) {
            int found = objectionTo(message, admitsExclusive);
            if (found != OracleVote.AGREES) {
                new PartitionMessage.Objection(found).write(out);
            }
            message.write(out);
        }
        return out.done();
    }

    /** Called before the router applies a message of the log, with the message before it in the same record. */
    void reading(PartitionMessage message, @Nullable PartitionMessage previous) {
        if (hasTrustedLeader) {
            objection = previous instanceof PartitionMessage.Objection logged ? logged.index() : OracleVote.AGREES;
        } else {
            objection = objectionTo(message);
        }
    }

    /** This partition's vote on the command that it is routing, or whose proposal it is reading. */
    OracleVote vote(MultiPartitionCommand command) {
        if (command.coordinator() != self) {
            return objection == OracleVote.AGREES ? OracleVote.NONE : new OracleVote(CommandSlots.NONE, objection);
        }
        CommandSlots slots = hasTrustedLeader ? routing.slots() : CommandSlots.of(command.envelope(), placement.get());
        return new OracleVote(new CommandSlots(slots.encoded().copy()), OracleVote.AGREES);
    }

    /** The outcome of a decided command to which a destination has objected, or null. */
    static @Nullable Outcome refusal(MultiPartitionCommand command) {
        for (Map.Entry<Integer, VoterState> vote : command.votes().entrySet()) {
            int index = vote.getValue().oracle().objection();
            if (index == OracleVote.UNCHECKED) {
                return Outcome.BUSY;
            } else if (index == OracleVote.HELD_UP) {
                // A firing without the mark may drop a timer that misses again, so the timer is fired later.
                if (command.envelope().system() == SystemCommand.Timer.FIRE) {
                    return Outcome.BUSY;
                }
            } else if (index != OracleVote.AGREES) {
                return Outcome.refused("The oracles of partitions " + command.coordinator() + " and " + vote.getKey()
                        + " put " + (index == CommandSlots.MAX_LISTED ? "a key from " : "the key ")
                        + MessageText.quote(
                                CommandSlots.keysOf(command.envelope()).get(index))
                        + (index == CommandSlots.MAX_LISTED ? " on" : "")
                        + " in different places; give every replica the same oracle.");
            }
        }
        return null;
    }

    /** Runs the action that sequences a decided command, with the coordinator's slots. */
    void route(MultiPartitionCommand command, Runnable action) {
        VoterState coordinator = command.votes().get(command.coordinator());
        routing.route(
                command.envelope(),
                coordinator == null ? CommandSlots.NONE : coordinator.oracle().slots(),
                action);
    }

    private int objectionTo(PartitionMessage message, boolean admitsExclusive) {
        int found = objectionTo(message);
        return found == OracleVote.AGREES
                        && !admitsExclusive
                        && message instanceof PartitionMessage.Numbered numbered
                        && numbered.body() instanceof PartitionMessage.Proposal proposal
                        && proposal.command().envelope().isExclusive()
                ? OracleVote.HELD_UP
                : found;
    }

    private int objectionTo(PartitionMessage message) {
        if (!(message instanceof PartitionMessage.Numbered numbered
                        && numbered.body() instanceof PartitionMessage.Proposal proposal)
                || proposal.voter().oracle().slots().isEmpty()) {
            return OracleVote.AGREES;
        } else if (hasTrustedLeader && activeBuild.isOtherThan(ownBuild)) {
            return OracleVote.UNCHECKED;
        }
        List<String> keys = CommandSlots.keysOf(proposal.command().envelope());
        return proposal.voter().oracle().slots().firstConflict(keys, placement.get());
    }
}
