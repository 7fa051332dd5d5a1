package dev.rookery.internal.multipartition;

import dev.rookery.internal.dispatch.CommandTask;
import dev.rookery.internal.dispatch.TaskContext;
import dev.rookery.internal.environment.ReplicaContext;
import dev.rookery.internal.execution.Invocation;
import dev.rookery.internal.multipartition.channel.ReliableChannels;
import dev.rookery.internal.multipartition.message.MultiPartitionCommand;
import dev.rookery.internal.multipartition.message.PartitionMessage;
import dev.rookery.internal.multipartition.migration.PartitionProbeTask;
import dev.rookery.internal.multipartition.multicast.SkeenMulticast;
import dev.rookery.internal.placement.CurrentPlacement;
import dev.rookery.internal.placement.Placement;
import dev.rookery.internal.placement.PlacementChange;
import dev.rookery.internal.protocol.Envelope;
import dev.rookery.internal.protocol.Outcome;
import dev.rookery.internal.protocol.PartitionSet;
import dev.rookery.internal.protocol.SystemCommand;
import dev.rookery.internal.session.ReplySlot;
import java.util.BitSet;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Admits placement changes. The first member of the cluster coordinates all changes, one at a time, and validates each
 * against the current epoch. So a change that is multicast is valid, and its destinations need not check it again.
 */
public final class PlacementChangeAdmission {
    private final ReplicaContext context;
    private final CurrentPlacement currentPlacement;
    private final SkeenMulticast multicast;
    private final MultiPartitionCommandTable commandTable;
    private final ReliableChannels channels;

    PlacementChangeAdmission(
            ReplicaContext context,
            CurrentPlacement currentPlacement,
            SkeenMulticast multicast,
            MultiPartitionCommandTable commandTable,
            ReliableChannels channels) {
        this.context = context;
        this.currentPlacement = currentPlacement;
        this.multicast = multicast;
        this.commandTable = commandTable;
        this.channels = channels;
    }

    public static boolean isPlacementChange(Envelope command) {
        return command.system() == SystemCommand.Placement.CHANGE;
    }

    /**
     * Returns why this partition refuses to coordinate the placement change now, or null. Throws what the service's
     * oracle or the decoding throws.
     */
    @Nullable
    Outcome refusal(Envelope change) {
        Placement placement = currentPlacement.get();
        if (placement.layout().first() != context.self().partition()
                || PlacementChange.epochOf(change) != placement.epoch() + 1
                || multicast
                        .unsequenced()
                        .map(MultiPartitionCommand::envelope)
                        .anyMatch(PlacementChangeAdmission::isPlacementChange)) {
            return Outcome.refused(
                    "The placement change is not the next one, or this partition does not coordinate placement changes.");
        }
        String invalid = PlacementChange.of(change).refusal(placement);
        return invalid == null ? null : Outcome.refused(invalid);
    }

    BitSet destinations(Envelope change) {
        BitSet destinations = currentPlacement.get().layout().members();
        joining(change).ifPresent(join -> destinations.set(join.partition()));
        return destinations;
    }

    /** If the command adds a partition, sends that partition the placement ahead of the command. */
    void sendPlacement(Envelope command) {
        introduce(command);
        joining(command)
                .ifPresent(join -> currentPlacement
                        .get()
                        .pages()
                        .forEach(page ->
                                channels.with(join.partition()).send(new PartitionMessage.PlacementPage(page))));
    }

    /** If the command adds a partition, records its addresses: it must be sent votes before it is a member. */
    void introduce(Envelope command) {
        joining(command).ifPresent(join -> context.book().introduce(join.nodes()));
    }

    CommandTask newProbeTask(TaskContext taskContext, Invocation invocation, ReplySlot slot) {
        PartitionSet layout = currentPlacement.get().layout();
        boolean retired = layout.isRetired(context.self().partition());
        List<MultiPartitionCommand> open =
                Stream.concat(multicast.unsequenced(), commandTable.unsettled()).toList();
        boolean involvesRetired = open.stream()
                        .anyMatch(command -> command.destinations().stream().anyMatch(layout::isRetired))
                || channels.all().stream()
                        .anyMatch(channel -> channel.size() > 0 && (retired || layout.isRetired(channel.partition)));
        return new PartitionProbeTask(
                taskContext,
                currentPlacement.get(),
                invocation,
                slot,
                open.stream()
                        .map(MultiPartitionCommand::envelope)
                        .anyMatch(PlacementChangeAdmission::isPlacementChange),
                involvesRetired);
    }

    private static Optional<PlacementChange.Join> joining(Envelope command) {
        return isPlacementChange(command) && PlacementChange.of(command) instanceof PlacementChange.Join join
                ? Optional.of(join)
                : Optional.empty();
    }
}
