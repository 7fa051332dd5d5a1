package dev.rookery.internal.multipartition;

import dev.rookery.Execution;
import dev.rookery.Node;
import dev.rookery.internal.bytes.ByteSlice;
import dev.rookery.internal.bytes.Decoder;
import dev.rookery.internal.bytes.Encoder;
import dev.rookery.internal.bytes.MalformedException;
import dev.rookery.internal.codec.CommandType;
import dev.rookery.internal.connection.Connection;
import dev.rookery.internal.dispatch.CommandTask;
import dev.rookery.internal.execution.CommandExecutor;
import dev.rookery.internal.execution.Invocation;
import dev.rookery.internal.multipartition.channel.ByzantineChannelTransport;
import dev.rookery.internal.multipartition.channel.LeaderChannelTransport;
import dev.rookery.internal.multipartition.channel.ReliableChannel;
import dev.rookery.internal.multipartition.channel.ReliableChannels;
import dev.rookery.internal.multipartition.execution.RemoteObjectCache;
import dev.rookery.internal.multipartition.message.MultiPartitionCommand;
import dev.rookery.internal.multipartition.message.PartitionMessage;
import dev.rookery.internal.multipartition.migration.MovedKeyEventBuffer;
import dev.rookery.internal.multipartition.multicast.CreditFlowControl;
import dev.rookery.internal.multipartition.multicast.SkeenMulticast;
import dev.rookery.internal.multipartition.settlement.SettleRule;
import dev.rookery.internal.oracle.WorkloadSampler;
import dev.rookery.internal.placement.Placement;
import dev.rookery.internal.placement.PlacementChange;
import dev.rookery.internal.placement.WrongPartitionReply;
import dev.rookery.internal.protocol.Envelope;
import dev.rookery.internal.protocol.Failure;
import dev.rookery.internal.protocol.Frame;
import dev.rookery.internal.protocol.Outcome;
import dev.rookery.internal.replica.Site;
import dev.rookery.internal.sequencer.CommandRouter;
import dev.rookery.internal.session.ByteBudget;
import dev.rookery.internal.session.ReplySlot;
import dev.rookery.internal.transport.CoalescingTask;
import dev.rookery.scheduling.Footprint;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.BitSet;
import java.util.Comparator;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.function.Consumer;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * Routes each command. One with all its keys here takes its place at once, where it is logged. One with keys elsewhere
 * too is multicast, and this partition is its coordinator: the only one that knows its session, and answers.
 *
 * <p>Routing is checked again where a command takes its place. A step goes to all partitions, so all of a command's destinations are
 * then in the same epoch, and agree with no messages.
 */
public final class MultiPartitionRouter implements CommandRouter, SkeenMulticast.Output {
    /** Hears what the log does, for a recovery. */
    public interface Observer {
        /** The command is about to take its place, or to be refused there. */
        void deciding(long round, MultiPartitionCommand command, boolean refused);

        void logged(int from, PartitionMessage.Value value);
    }

    /** Times a replica's capacity, it is the room for the values and results of unsettled commands: 16 MiB. */
    private static final int BYTES_PER_COMMAND = 1 << 10;

    /** The tags of a cut's records. */
    private static final int MULTICAST = 1;

    private static final int CREDIT = 2;
    private static final int CHANNEL = 3;
    private static final int EXCHANGE = 4;
    private static final int CACHE = 5;
    private static final int PLACEMENT = 6;

    private final Site site;
    private final int self;
    public final SkeenMulticast multicast;
    private final CreditFlowControl credit;
    public final MultiPartitionCommandTable commandTable;
    private final SettleRule settleRule;
    private final RemoteObjectCache caches;
    public final ReliableChannels channels;
    private final PlacementChangeCoordinator placementChanges;
    private final MovedKeyEventBuffer movedKeyEvents;
    private final WorkloadSampler sampler;
    private final CoalescingTask tick;
    private @Nullable LogAppender appender;
    private @Nullable Observer observer;

    MultiPartitionRouter(Site site) {
        this.site = site;
        this.self = site.self().partition();
        this.channels = new ReliableChannels();
        this.movedKeyEvents = new MovedKeyEventBuffer(site);
        this.sampler = new WorkloadSampler(site);
        this.multicast = new SkeenMulticast(self, site.config().ordering(), this);
        // With the batch that is on its way, all that can wait for other partitions stays under the scheduler's
        // capacity.
        int capacity = site.environment().capacity();
        this.credit = new CreditFlowControl(capacity / 4);
        ByteBudget budget = new ByteBudget((long) capacity * BYTES_PER_COMMAND);
        this.settleRule = new SettleRule(capacity / 4, budget);
        this.caches = new RemoteObjectCache(site);
        this.commandTable = new MultiPartitionCommandTable(site, channels, settleRule, caches, movedKeyEvents, budget);
        this.placementChanges = new PlacementChangeCoordinator(site, multicast, commandTable, channels);
        this.tick = new CoalescingTask(
                site.loop(), site.config().ordering().roundLength().toMillis(), this::tick);
    }

    public void observe(Observer next) {
        observer = next;
    }

    @Override
    public void sequence(Invocation invocation, ReplySlot slot) {
        Runnable way;
        try {
            way = route(invocation, slot);
        } catch (MalformedException e) {
            way = () -> slot.answer(Outcome.refused("The command cannot be decoded: " + e.getMessage() + "."));
        } catch (RuntimeException e) {
            way = () -> slot.answer(Outcome.refused(Placement.failure(e)));
        }
        way.run();
    }

    @Override
    public void retired(CommandTask task) {
        movedKeyEvents.published(task.events());
        sampler.retired(task);
    }

    @Override
    public void advance(long logMillis) {
        multicast.advance(logMillis);
        keepTime();
    }

    @Override
    public boolean isCrowded() {
        return settleRule.isCrowded();
    }

    @Override
    public boolean wouldWait(Footprint footprint, long session) {
        return settleRule.wouldWait(footprint, session);
    }

    @Override
    public boolean isLaden() {
        return commandTable.isLaden();
    }

    @Override
    public boolean isUnplaced(long command) {
        return multicast.unplaced().anyMatch(shared -> shared.invocation().seed() == command);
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
    public int unplaced() {
        return multicast.size();
    }

    @Override
    public int unacknowledged() {
        return channels.all().stream().mapToInt(ReliableChannel::size).sum();
    }

    @Override
    public void logged(int from, ByteSlice messages) {
        ReliableChannel channel = channels.with(from);
        for (PartitionMessage message : PartitionMessage.readAll(messages)) {
            if (message instanceof PartitionMessage.Numbered numbered && channel.accept(numbered)) {
                if (numbered.step() instanceof PartitionMessage.Proposal proposal) {
                    placementChanges.introduce(proposal.command().envelope());
                    commandTable.open(proposal.command().id(), null);
                } else if (numbered.step() instanceof PartitionMessage.PlacementPage briefing) {
                    site.currentPlacement().enter(site.placement().withPage(new Decoder(briefing.page())));
                } else if (numbered.step() instanceof PartitionMessage.AbortVote vote) {
                    site.aborts().voted(from, vote.command(), vote.failure());
                }
                multicast.receive(from, numbered.step());
                keepTime();
            } else if (message instanceof PartitionMessage.Value value) {
                if (observer != null) {
                    observer.logged(from, value);
                }
                commandTable.logged(from, value);
                if (value.subject().touch() == PartitionMessage.MessageId.SIGNAL) {
                    credit.repay(from, value.subject().command());
                }
            } else if (message instanceof PartitionMessage.NumberedAck ack) {
                channel.acknowledged(ack);
            } else if (message instanceof PartitionMessage.ValueAck ack) {
                channel.acknowledged(ack);
                commandTable.acknowledged(from, ack.subject());
            }
        }
    }

    @Override
    public void send(int partition, PartitionMessage.MulticastMessage step) {
        channels.with(partition).send(step);
    }

    @Override
    public void decide(long round, List<MultiPartitionCommand> commands) {
        for (MultiPartitionCommand command : commands) {
            Envelope envelope = command.envelope();
            boolean routed = site.placement().epoch() == 0
                    || PlacementChangeCoordinator.isStep(envelope)
                    || site.placement().destinations(envelope.footprint()).equals(command.destinations());
            if (observer != null) {
                observer.deciding(round, command, !routed);
            }
            if (routed) {
                commandTable.start(command);
            } else {
                commandTable.refuse(command, () -> detour(envelope));
                Arrays.stream(command.others(self)).forEach(other -> credit.repay(other, command.id()));
            }
        }
    }

    @Override
    public void lead(LogAppender log) {
        appender = log;
        multicast.unplaced().map(MultiPartitionCommand::envelope).forEach(placementChanges::introduce);
        channels.use(channel -> new LeaderChannelTransport(site, channel, log));
        commandTable.logEarlyValues(log);
        keepTime();
    }

    @Override
    public void follow() {
        appender = null;
        channels.use(null);
    }

    @Override
    public ChannelStateView testify(MessageSink sink) {
        return new ByzantineChannelTransport(channels, sink);
    }

    @Override
    public void join(int from, Connection connection) {
        if (from == Node.ORACLE) {
            sampler.serve(connection);
        } else if (channels.with(from).transport() instanceof LeaderChannelTransport transport) {
            transport.join(connection, value -> commandTable.receiveEarly(from, value));
        }
    }

    @Override
    public Supplier<List<ByteSlice>> cut() {
        List<Encoder> records = new ArrayList<>();
        multicast.save(tagged(MULTICAST, records));
        credit.save(tagged(CREDIT, records));
        commandTable.saveWaiting(tagged(EXCHANGE, records));
        channels.all().forEach(channel -> channel.save(tagged(CHANNEL, records)));
        Placement placement = site.placement();
        // A restored replica makes the values of later commands itself.
        Set<Long> earlier =
                commandTable.unsettled().map(MultiPartitionCommand::id).collect(Collectors.toCollection(HashSet::new));
        channels.all()
                .forEach(channel -> channel.values()
                        .forEach(value -> earlier.add(value.subject().command())));
        Consumer<Supplier<Encoder>> cached = caches.cut();
        return () -> {
            cached.accept(tagged(CACHE, records));
            if (placement.isDynamic()) {
                placement
                        .pages()
                        .forEach(page -> tagged(PLACEMENT, records).get().raw(page));
            }
            for (ReliableChannel channel : channels.all()) {
                channel.values().stream()
                        .filter(value -> earlier.contains(value.subject().command()))
                        .sorted(Comparator.comparing(PartitionMessage.Value::subject, PartitionMessage.MessageId.ORDER))
                        .forEach(value -> channel.save(value, tagged(CHANNEL, records)));
            }
            return records.stream().map(Encoder::done).toList();
        };
    }

    @Override
    public void load(Decoder record) {
        switch (record.upTo(PLACEMENT)) {
            case MULTICAST -> multicast.load(record);
            case CREDIT -> credit.load(record);
            case CHANNEL -> channels.with(PlacementChange.readPartition(record)).load(record);
            case PLACEMENT -> site.currentPlacement().enter(site.placement().withPage(record));
            case CACHE -> caches.load(record);
            default -> commandTable.load(record);
        }
    }

    /** Decides what to do, and changes nothing yet. It fails as the service's oracle does. */
    private Runnable route(Invocation invocation, ReplySlot slot) {
        Envelope command = invocation.envelope();
        if (command.type().equals(CommandExecutor.SURVEY)) {
            return here(placementChanges.survey(invocation, slot), slot);
        }
        if (PlacementChangeCoordinator.isStep(command)) {
            Outcome refusal = placementChanges.refusal(command);
            return refusal == null
                    ? () -> coordinate(invocation, placementChanges.destinations(command), slot)
                    : () -> slot.answer(refusal);
        }
        BitSet destinations = site.placement().destinations(command.footprint());
        if (!mayCoordinate(command, destinations, slot)) {
            Outcome detour = detour(command);
            return () -> slot.answer(detour);
        }
        if (destinations.cardinality() > 1) {
            return () -> coordinate(invocation, destinations, slot);
        }
        boolean goesOn = command.type().equals(CommandExecutor.SUBSCRIBE)
                && command.payload().length() > 0;
        return here(goesOn ? movedKeyEvents.resume(invocation, slot) : CommandTask.local(site, invocation, slot), slot);
    }

    /** A timer has no client that could take it to the partition that would borrow least. */
    private boolean mayCoordinate(Envelope command, BitSet destinations, ReplySlot slot) {
        if (destinations.isEmpty()) {
            return site.placement().layout().has(self);
        }
        boolean borrows = site.config().execution() == Execution.BORROW
                && destinations.cardinality() > 1
                && slot.sessionId() != Frame.Attach.NEW
                && site.executor().way(command.type()) == CommandType.Way.ATOMIC;
        return destinations.get(self) && (!borrows || site.placement().hasMost(self, command.footprint()));
    }

    private Outcome detour(Envelope command) {
        return WrongPartitionReply.of(
                        command.footprint(), site.placement(), site.config().execution())
                .outcome();
    }

    private Runnable here(CommandTask task, ReplySlot slot) {
        return () -> {
            settleRule.addLocal(task, slot);
            site.dispatcher().handOver(task);
        };
    }

    private void coordinate(Invocation invocation, BitSet destinations, ReplySlot slot) {
        MultiPartitionCommand command = new MultiPartitionCommand(multicast.nextId(), destinations, invocation);
        if (credit.tryLend(
                command.others(self),
                command.id(),
                command.size(),
                site.placement().layout().size())) {
            placementChanges.brief(command.envelope());
            commandTable.open(command.id(), slot);
            multicast.coordinate(command);
        } else {
            slot.answer(Outcome.BUSY);
        }
    }

    private void keepTime() {
        if (appender != null && multicast.needsTime()) {
            tick.request();
        }
    }

    private void tick() {
        if (appender != null && multicast.needsTime()) {
            appender.tick();
        }
    }

    private static Supplier<Encoder> tagged(int tag, List<Encoder> records) {
        return () -> {
            Encoder record = new Encoder().number(tag);
            records.add(record);
            return record;
        };
    }
}
