package dev.rookery.internal.routing;

import dev.rookery.internal.dispatch.CommandTask;
import dev.rookery.internal.dispatch.Dispatcher;
import dev.rookery.internal.execution.Invocation;
import dev.rookery.internal.execution.ReplicaFatalError;
import dev.rookery.internal.placement.CurrentPlacement;
import dev.rookery.internal.protocol.Outcome;
import dev.rookery.internal.protocol.SystemCommand;
import dev.rookery.internal.session.ReplySlot;

/** The router of the location oracle, and of a replica that has no other on its class path. It sequences each command at once. */
public final class SinglePartitionRouter implements CommandRouter {
    public static final String NEEDS_PARTITIONING =
            "Several partitions, and dynamic placement, need dev.rookery:rookery-partitioning on the class path.";

    private final Dispatcher dispatcher;
    private final CurrentPlacement placement;

    public SinglePartitionRouter(Dispatcher dispatcher, CurrentPlacement placement) {
        this.dispatcher = dispatcher;
        this.placement = placement;
    }

    @Override
    public boolean knows(String type) {
        SystemCommand system = SystemCommand.named(type);
        return system != SystemCommand.Placement.PROBE && system != SystemCommand.Placement.CHANGE;
    }

    @Override
    public void sequence(Invocation invocation, ReplySlot slot) {
        SystemCommand system = invocation.envelope().system();
        if (system != null && !knows(invocation.envelope().type())) {
            // The leader has another router, so it and its like apply the command.
            throw new ReplicaFatalError("The log adds or removes a partition. " + NEEDS_PARTITIONING, null);
        } else if (system == SystemCommand.Placement.LOCATE) {
            slot.answer(Outcome.refused("The command is for a partition of a cluster that can have several."));
        } else {
            dispatcher.dispatch(CommandTask.local(dispatcher.taskContext(), placement.get(), invocation, slot));
        }
    }
}
