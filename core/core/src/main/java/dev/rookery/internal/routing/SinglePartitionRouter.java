package dev.rookery.internal.routing;

import dev.rookery.internal.dispatch.CommandTask;
import dev.rookery.internal.dispatch.Dispatcher;
import dev.rookery.internal.execution.Invocation;
import dev.rookery.internal.placement.CurrentPlacement;
import dev.rookery.internal.session.ReplySlot;

/** Gives each command its sequence number as soon as the sequencer reads it from the log. */
public final class SinglePartitionRouter implements CommandRouter {
    private final Dispatcher dispatcher;
    private final CurrentPlacement placement;

    public SinglePartitionRouter(Dispatcher dispatcher, CurrentPlacement placement) {
        this.dispatcher = dispatcher;
        this.placement = placement;
    }

    @Override
    public void sequence(Invocation invocation, ReplySlot slot) {
        dispatcher.dispatch(CommandTask.local(dispatcher.taskContext(), placement.get(), invocation, slot));
    }
}
