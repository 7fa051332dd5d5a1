package dev.rookery.internal.multipartition;

import dev.rookery.Execution;
import dev.rookery.PlacementKind;
import dev.rookery.internal.bytes.ByteSlice;
import dev.rookery.internal.bytes.Decoder;
import dev.rookery.internal.bytes.MalformedException;
import dev.rookery.internal.codec.CommandType;
import dev.rookery.internal.dispatch.AbortTable;
import dev.rookery.internal.dispatch.CommandTask;
import dev.rookery.internal.dispatch.Dispatcher;
import dev.rookery.internal.environment.ReplicaContext;
import dev.rookery.internal.execution.Invocation;
import dev.rookery.internal.multipartition.channel.LeaderChannelTransport;
import dev.rookery.internal.multipartition.channel.ReliableChannel;
import dev.rookery.internal.multipartition.channel.ReliableChannels;
import dev.rookery.internal.multipartition.execution.RemoteObjectCache;
import dev.rookery.internal.multipartition.message.MultiPartitionCommand;
import dev.rookery.internal.multipartition.message.PartitionMessage;
import dev.rookery.internal.multipartition.message.VoterState;
import dev.rookery.internal.multipartition.migration.MovedKeyEventBuffer;
import dev.rookery.internal.multipartition.multicast.CreditFlowControl;
import dev.rookery.internal.multipartition.multicast.SkeenMulticast;
import dev.rookery.internal.multipartition.settlement.SettleRule;
import dev.rookery.internal.oracle.WorkloadSampler;
import dev.rookery.internal.placement.CurrentPlacement;
import dev.rookery.internal.placement.Placement;
import dev.rookery.internal.placement.WrongPartitionReply;
import dev.rookery.internal.protocol.Envelope;
import dev.rookery.internal.protocol.Failure;
import dev.rookery.internal.protocol.Frame;
import dev.rookery.internal.protocol.Outcome;
import dev.rookery.internal.protocol.Series;
import dev.rookery.internal.protocol.SystemCommand;
import dev.rookery.internal.release.ActiveBuild;
import dev.rookery.internal.routing.CommandRouter;
import dev.rookery.internal.routing.LeadershipListener;
import dev.rookery.internal.routing.RouterLoad;
import dev.rookery.internal.routing.Routing;
import dev.rookery.internal.routing.SnapshotSection;
import dev.rookery.internal.session.ByteBudget;
import dev.rookery.internal.session.ReplySlot;
import dev.rookery.internal.state.ReplicatedState;
import java.util.Arrays;
import java.util.BitSet;
import java.util.List;
import java.util.function.BooleanSupplier;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * Routes each command. A command whose keys are all at this partition is sequenced as soon as it is read from the log.
 * A command with keys elsewhere too is multicast to its destinations, with this partition as its coordinator: the only
 * partition that knows the command's session and answers the client.
 *
 * <p>The route is checked again when a multi-partition command is sequenced. A placement change is multicast to all
 * partitions, so all of a command's destinations are then in the same epoch, and agree without further messages.
 */
public final class MultiPartitionRouter implements Routing, CommandRouter, SkeenMulticast.Output {
    /** Observes the replay of a log during a recovery. */
    public interface Observer {
        /** The command is about to be sequenced, or to be refused as misrouted. */
        void deciding(long round, MultiPartitionCommand command, boolean refused);

        void logged(int from, PartitionMessage.Value value);

        /** The command is the head of a series, and has been sequenced without this partition's calls. */
        void lacksCallsOf(MultiPartitionCommand head);
    }

    /**
     * Multiplied by a replica's capacity, this is the memory for the values and results of unsettled commands: 16 MiB.
     */
    private static final int BYTES_PER_COMMAND = 1 << 10;

    private final ReplicaContext context;
    private final int self;
    private final CurrentPlacement currentPlacement;
    private final Dispatcher dispatcher;
    private final AbortTable aborts;
    private final BooleanSupplier isStoreFull;
    private final ActiveBuild activeBuild;
    private final OracleAgreement oracles;
    public final SkeenMulticast multicast;
    public final MultiPartitionCommandTable commandTable;
    public final ReliableChannels channels = new ReliableChannels();
    private final CreditFlowControl credit;
    private final SettleRule settleRule;
    private final SeriesTable series;
    private final ExecutionPlanner planner;
    private final PlacementChangeAdmission placementChanges;
    private final MovedKeyEventBuffer movedKeyEvents;
    private final WorkloadSampler sampler;
    private final MultiPartitionLeader leader;
    private final RouterLoad load;
    private final SnapshotSection snapshotSection;
    private @Nullable Observer observer;

    public MultiPartitionRouter(ReplicaContext context, ReplicatedState state) {
        this.context = context;
        this.self = context.self().partition();
        this.currentPlacement = state.currentPlacement();
        this.dispatcher = state.dispatcher();
        this.aborts = state.aborts();
        this.isStoreFull = state::isStoreFull;
        this.activeBuild = state.activeBuild();
        this.oracles = new OracleAgreement(context, state);
        this.movedKeyEvents = new MovedKeyEventBuffer(context);
        this.sampler = new WorkloadSampler(context, currentPlacement, state.store());
        this.multicast = new SkeenMulticast(self, context.config().ordering(), this);
        // Commands that wait for other partitions must leave room in the scheduler for commands on other keys. Of its
        // capacity, and of its 32 MiB, they can take 15/16 and 26 MiB:
        //   held commands 1/4 and 8 MiB, credit 1/4 and 8 MiB, batches in flight 1/4 and 4 MiB,
        //   staged series 1/8 and 4 MiB, the signal window 1/16 and 2 MiB.
        int capacity = context.environment().capacity();
        this.credit = new CreditFlowControl(capacity / 4);
        ByteBudget budget = new ByteBudget((long) capacity * BYTES_PER_COMMAND);
        this.settleRule =
                new SettleRule(capacity / 4, budget, context.environment().nonce());
        this.series = new SeriesTable(state, settleRule, capacity / 8);
        this.planner = new ExecutionPlanner(context.self().name());
        RemoteObjectCache caches = new RemoteObjectCache(context, currentPlacement);
        this.commandTable = new MultiPartitionCommandTable(
                context,
                state.sessions(),
                dispatcher,
                channels,
                settleRule,
                new MultiPartitionTaskFactory(context, state, planner, caches, movedKeyEvents),
                budget);
        this.placementChanges =
                new PlacementChangeAdmission(context, currentPlacement, multicast, commandTable, channels);
        this.leader = new MultiPartitionLeader(
                context,
                currentPlacement,
                multicast,
                commandTable,
                channels,
                placementChanges,
                sampler,
                (channel, appender) -> new LeaderChannelTransport(
                        context,
                        currentPlacement,
                        state.identity(),
                        channel,
                        budget,
                        appender,
                        oracles.objector(appender::admitsExclusive)));
        this.load = new MultiPartitionLoad(multicast, settleRule, commandTable, channels);
        this.snapshotSection = new MultiPartitionSnapshot(
                currentPlacement,
                multicast,
                credit,
                commandTable,
                caches,
                channels,
                series,
                state.sessions().subscriptions());
    }

    @Override
    public CommandRouter router() {
        return this;
    }

    @Override
    public RouterLoad load() {
        return load;
    }

    @Override
    public LeadershipListener leadership() {
        return leader;
    }

    @Override
    public SnapshotSection snapshotSection() {
        return snapshotSection;
    }

    public void observe(Observer next) {
        observer = next;
    }

    @Override
    public void sequence(Invocation invocation, ReplySlot slot) {
        SystemCommand system = invocation.envelope().system();
        boolean isForRouter = system instanceof SystemCommand.Placement || system instanceof SystemCommand.OfSeries;
        if (currentPlacement.get().isSole() && self == 0 && !isForRouter) {
            sequenceAlone(invocation, slot);
            return;
        }
        Runnable action;
        try {
            action = route(invocation, slot);
        } catch (MalformedException e) {
            action = () -> slot.answer(Outcome.refused("The command cannot be decoded: " + e.getMessage() + "."));
        } catch (RuntimeException e) {
            action = () -> slot.answer(Outcome.refused(Placement.failure(e)));
        }
        action.run();
    }

    @Override
    public boolean stagesNext(long session, long number) {
        return series.stagesNext(session, number);
    }

    @Override
    public void retired(CommandTask task) {
        movedKeyEvents.published(task.events());
        sampler.retired(task);
    }

    @Override
    public void advance(long logMillis) {
        multicast.advance(logMillis);
        leader.requestTickIfNeeded();
    }

    @Override
    public boolean isUnsequenced(long command) {
        return multicast
                .unsequenced()
                .anyMatch(multiPartition -> multiPartition.invocation().seed() == command);
    }

    @Override
    public boolean hasHeardFrom(int partition) {
        return channels.find(partition)
                .filter(channel -> channel.lastAccepted() > 0)
                .isPresent();
    }

    @Override
    public void sendAbortVote(int partition, long command, @Nullable Failure failure) {
        send(partition, new PartitionMessage.AbortVote(command, failure));
    }

    @Override
    public void logged(int from, ByteSlice messages) {
        ReliableChannel channel = channels.with(from);
        PartitionMessage previous = null;
        for (PartitionMessage message : channel.decode(messages)) {
            oracles.reading(message, previous);
            previous = message;
            if (message instanceof PartitionMessage.Numbered numbered && channel.accept(numbered)) {
                if (numbered.body() instanceof PartitionMessage.Proposal proposal) {
                    placementChanges.introduce(proposal.command().envelope());
                    commandTable.open(proposal.command().id(), null);
                } else if (numbered.body() instanceof PartitionMessage.PlacementPage placementPage) {
                    currentPlacement.enter(currentPlacement.get().withPage(new Decoder(placementPage.page())));
                } else if (numbered.body() instanceof PartitionMessage.AbortVote vote) {
                    aborts.voted(from, vote.command(), vote.failure());
                }
                multicast.receive(from, numbered.body());
                leader.requestTickIfNeeded();
            } else if (message instanceof PartitionMessage.Value value) {
                if (observer != null) {
                    observer.logged(from, value);
                }
                commandTable.logged(from, value);
                if (value.id().index() == PartitionMessage.MessageId.SIGNAL) {
                    credit.release(from, value.id().command());
                }
            } else if (message instanceof PartitionMessage.NumberedAck ack) {
                channel.acknowledged(ack);
            } else if (message instanceof PartitionMessage.ValueAck ack) {
                acknowledged(channel, ack.id());
            } else if (message instanceof PartitionMessage.ValueAcks acks) {
                acks.forEach(id -> acknowledged(channel, id));
            }
        }
    }

    private void acknowledged(ReliableChannel channel, PartitionMessage.MessageId value) {
        channel.acknowledged(value);
        commandTable.acknowledged(channel.partition, value);
    }

    @Override
    public void send(int partition, PartitionMessage.MulticastMessage body) {
        channels.with(partition).send(body);
    }

    @Override
    public VoterState voterState(MultiPartitionCommand command) {
        return series.vote(command, VoterState.of(isStoreFull.getAsBoolean(), activeBuild, oracles.vote(command)));
    }

    @Override
    public void decide(long round, List<MultiPartitionCommand> commands) {
        for (MultiPartitionCommand command : commands) {
            Outcome objection = OracleAgreement.refusal(command);
            if (objection == null) {
                oracles.route(command, () -> decide(round, command));
            } else {
                refuse(round, command, () -> objection);
            }
            series.decided(command);
        }
    }

    private void decide(long round, MultiPartitionCommand command) {
        Envelope envelope = command.envelope();
        boolean routed = currentPlacement.get().epoch() == 0
                || PlacementChangeAdmission.isPlacementChange(envelope)
                || currentPlacement.get().destinations(envelope.footprint()).equals(command.destinations());
        if (!routed) {
            refuse(round, command, () -> redirect(envelope));
            return;
        }
        ExecutionPlanner.Plan plan =
                series.isOutdated(command) ? ExecutionPlanner.Everywhere.BUSY : planner.plan(command);
        if (observer != null) {
            observer.deciding(round, command, plan == ExecutionPlanner.Everywhere.BUSY);
        }
        if (plan == ExecutionPlanner.Everywhere.BUSY) {
            commandTable.refuseAsBusy(command);
            dispatcher.refused(command.invocation().seed());
        } else {
            if (!series.sequenceCalls(command, commandTable.start(command, plan)) && observer != null) {
                observer.lacksCallsOf(command);
            }
            if (PlacementChangeAdmission.isPlacementChange(envelope)) {
                leader.placementChanged();
            }
        }
    }

    private void refuse(long round, MultiPartitionCommand command, Supplier<Outcome> why) {
        if (observer != null) {
            observer.deciding(round, command, true);
        }
        commandTable.refuse(command, why);
        dispatcher.refused(command.invocation().seed());
        Arrays.stream(command.others(self)).forEach(other -> credit.release(other, command.id()));
    }

    /** A sole partition has nothing to route. Only an operator's order can be unsettled there. */
    private void sequenceAlone(Invocation invocation, ReplySlot slot) {
        Placement placement = currentPlacement.get();
        // The first release logged no builds. With dynamic placement it asked the oracle even on one partition.
        if (placement.checksSlots()
                || (activeBuild.id() == ActiveBuild.NONE && context.config().placement() == PlacementKind.DYNAMIC)) {
            try {
                invocation.envelope().footprint().entries().forEach(entry -> placement.requirePlaceable(entry.key()));
            } catch (RuntimeException e) {
                slot.answer(Outcome.refused(Placement.failure(e)));
                return;
            }
        }
        CommandTask task = CommandTask.local(dispatcher.taskContext(), placement, invocation, slot);
        settleRule.addLocal(task, slot);
        dispatcher.dispatch(task);
    }

    /**
     * Returns the action that routes the command, without changing any state. Throws what the service's oracle throws.
     */
    private Runnable route(Invocation invocation, ReplySlot slot) {
        Envelope command = invocation.envelope();
        if (command.system() == SystemCommand.Placement.LOCATE) {
            Outcome locations = WrongPartitionReply.locating(command.footprint(), currentPlacement.get(), self)
                    .outcome();
            return () -> slot.answer(locations);
        }
        if (command.system() == SystemCommand.Placement.PROBE) {
            return sequenceLocally(placementChanges.newProbeTask(dispatcher.taskContext(), invocation, slot), slot);
        }
        if (PlacementChangeAdmission.isPlacementChange(command)) {
            Outcome refusal = placementChanges.refusal(command);
            return refusal == null
                    ? () -> coordinate(invocation, placementChanges.destinations(command), slot)
                    : () -> slot.answer(refusal);
        }
        if (command.system() == SystemCommand.OfSeries.STAGE) {
            int calls = Series.callsOf(command);
            return () -> series.open(calls, invocation.caller(), slot);
        }
        BitSet destinations = currentPlacement.get().destinations(command.footprint());
        boolean isStaged = slot.isOrdered() && series.stagesNext(slot.sessionId(), slot.number());
        if (!mayCoordinate(command, destinations, slot)
                || (isStaged && destinations.cardinality() > 1)
                || !SeriesTable.reachesItsCalls(command, destinations)) {
            Outcome redirect = redirect(command);
            return () -> slot.answer(redirect);
        }
        if (isStaged) {
            return () -> series.stage(command, slot);
        }
        if (destinations.cardinality() > 1) {
            return () -> coordinate(invocation, destinations, slot);
        }
        boolean resumes = command.system() == SystemCommand.Subscription.SUBSCRIBE
                && command.payload().length() > 0;
        return sequenceLocally(
                resumes
                        ? movedKeyEvents.resume(dispatcher.taskContext(), currentPlacement.get(), invocation, slot)
                        : CommandTask.local(dispatcher.taskContext(), currentPlacement.get(), invocation, slot),
                slot);
    }

    /**
     * Whether this partition may coordinate the command. Under borrowing, the coordinator must hold the most keys,
     * except for a timer's command, which has no client to redirect.
     */
    private boolean mayCoordinate(Envelope command, BitSet destinations, ReplySlot slot) {
        if (destinations.isEmpty()) {
            return currentPlacement.get().layout().has(self);
        }
        boolean borrows = context.config().execution() == Execution.BORROW
                && destinations.cardinality() > 1
                && slot.sessionId() != Frame.Attach.NEW
                && activeBuild.executionKind(command, dispatcher.taskContext().executor())
                        == CommandType.ExecutionKind.ATOMIC;
        return destinations.get(self) && (!borrows || currentPlacement.get().hasMost(self, command.footprint()));
    }

    private Outcome redirect(Envelope command) {
        return WrongPartitionReply.of(
                        command.footprint(),
                        currentPlacement.get(),
                        context.config().execution())
                .outcome();
    }

    private Runnable sequenceLocally(CommandTask task, ReplySlot slot) {
        return () -> {
            settleRule.addLocal(task, slot);
            dispatcher.dispatch(task);
        };
    }

    private void coordinate(Invocation invocation, BitSet destinations, ReplySlot slot) {
        MultiPartitionCommand command = new MultiPartitionCommand(multicast.nextId(), destinations, invocation);
        if (credit.tryAcquire(
                command.others(self),
                command.id(),
                command.size(),
                currentPlacement.get().layout().size())) {
            placementChanges.sendPlacement(command.envelope());
            commandTable.open(command.id(), slot);
            multicast.coordinate(command);
            leader.requestTickIfNeeded();
        } else {
            slot.answer(Outcome.BUSY);
        }
    }
}
