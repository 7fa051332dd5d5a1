package dev.rookery.internal.crossing;

import dev.rookery.Execution;
import dev.rookery.Node;
import dev.rookery.internal.codec.CommandType;
import dev.rookery.internal.net.Connection;
import dev.rookery.internal.net.Deferred;
import dev.rookery.internal.oracle.Informant;
import dev.rookery.internal.placement.Change;
import dev.rookery.internal.placement.Detour;
import dev.rookery.internal.placement.Placement;
import dev.rookery.internal.replica.Crossing;
import dev.rookery.internal.replica.Job;
import dev.rookery.internal.replica.Site;
import dev.rookery.internal.session.Allowance;
import dev.rookery.internal.session.Slot;
import dev.rookery.internal.state.Invocation;
import dev.rookery.internal.state.Service;
import dev.rookery.internal.wire.Bytes;
import dev.rookery.internal.wire.Decoder;
import dev.rookery.internal.wire.Encoder;
import dev.rookery.internal.wire.Envelope;
import dev.rookery.internal.wire.Failure;
import dev.rookery.internal.wire.Frame;
import dev.rookery.internal.wire.MalformedException;
import dev.rookery.internal.wire.Outcome;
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
final class PartitionedCrossing implements Crossing, Multicast.Output {
    /** Hears what the log does, for a recovery. */
    interface Observer {
        /** The command is about to take its place, or to be refused there. */
        void deciding(long round, Shared command, boolean refused);

        void logged(int from, Message.Value value);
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
    final Multicast multicast;
    private final Credit credit;
    final Exchanges exchanges;
    private final Settlement settlement;
    private final Caches caches;
    final Channels channels;
    private final Epochs epochs;
    private final Arrivals arrivals;
    private final Informant informant;
    private final Deferred tick;
    private @Nullable Journal journal;
    private @Nullable Observer observer;

    PartitionedCrossing(Site site) {
        this.site = site;
        this.self = site.self().partition();
        this.channels = new Channels();
        this.arrivals = new Arrivals(site);
        this.informant = new Informant(site);
        this.multicast = new Multicast(self, site.config().ordering(), this);
        // With the batch that is on its way, all that can wait for other partitions stays under the scheduler's
        // capacity.
        int capacity = site.environment().capacity();
        this.credit = new Credit(capacity / 4);
        Allowance allowance = new Allowance((long) capacity * BYTES_PER_COMMAND);
        this.settlement = new Settlement(capacity / 4, allowance);
        this.caches = new Caches(site);
        this.exchanges = new Exchanges(site, channels, settlement, caches, arrivals, allowance);
        this.epochs = new Epochs(site, multicast, exchanges, channels);
        this.tick =
                new Deferred(site.loop(), site.config().ordering().roundLength().toMillis(), this::tick);
    }

    void observe(Observer next) {
        observer = next;
    }

    @Override
    public void sequence(Invocation invocation, Slot slot) {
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
    public void retired(Job job) {
        arrivals.published(job.events());
        informant.retired(job);
    }

    @Override
    public void advance(long logMillis) {
        multicast.advance(logMillis);
        keepTime();
    }

    @Override
    public boolean isCrowded() {
        return settlement.isCrowded();
    }

    @Override
    public boolean wouldWait(Footprint footprint, long session) {
        return settlement.wouldWait(footprint, session);
    }

    @Override
    public boolean isLaden() {
        return exchanges.isLaden();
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
        send(partition, new Message.AbortVote(command, failure));
    }

    @Override
    public int unplaced() {
        return multicast.size();
    }

    @Override
    public int unacknowledged() {
        return channels.all().stream().mapToInt(Channel::size).sum();
    }

    @Override
    public void logged(int from, Bytes messages) {
        Channel channel = channels.with(from);
        for (Message message : Message.readAll(messages)) {
            if (message instanceof Message.Numbered numbered && channel.accept(numbered)) {
                if (numbered.step() instanceof Message.Proposal proposal) {
                    epochs.introduce(proposal.command().envelope());
                    exchanges.open(proposal.command().id(), null);
                } else if (numbered.step() instanceof Message.Briefing briefing) {
                    site.atlas().enter(site.placement().withPage(new Decoder(briefing.page())));
                } else if (numbered.step() instanceof Message.AbortVote vote) {
                    site.aborts().voted(from, vote.command(), vote.failure());
                }
                multicast.receive(from, numbered.step());
                keepTime();
            } else if (message instanceof Message.Value value) {
                if (observer != null) {
                    observer.logged(from, value);
                }
                exchanges.logged(from, value);
                if (value.subject().touch() == Message.Subject.SIGNAL) {
                    credit.repay(from, value.subject().command());
                }
            } else if (message instanceof Message.NumberedAck ack) {
                channel.acknowledged(ack);
            } else if (message instanceof Message.ValueAck ack) {
                channel.acknowledged(ack);
                exchanges.acknowledged(from, ack.subject());
            }
        }
    }

    @Override
    public void send(int partition, Message.Step step) {
        channels.with(partition).send(step);
    }

    @Override
    public void decide(long round, List<Shared> commands) {
        for (Shared command : commands) {
            Envelope envelope = command.envelope();
            boolean routed = site.placement().epoch() == 0
                    || Epochs.isStep(envelope)
                    || site.placement().destinations(envelope.footprint()).equals(command.destinations());
            if (observer != null) {
                observer.deciding(round, command, !routed);
            }
            if (routed) {
                exchanges.start(command);
            } else {
                exchanges.refuse(command, () -> detour(envelope));
                Arrays.stream(command.others(self)).forEach(other -> credit.repay(other, command.id()));
            }
        }
    }

    @Override
    public void lead(Journal log) {
        journal = log;
        multicast.unplaced().map(Shared::envelope).forEach(epochs::introduce);
        channels.use(channel -> new Courier(site, channel, log));
        exchanges.logEarlyValues(log);
        keepTime();
    }

    @Override
    public void follow() {
        journal = null;
        channels.use(null);
    }

    @Override
    public Testimony testify(Voice voice) {
        return new Herald(channels, voice);
    }

    @Override
    public void join(int from, Connection connection) {
        if (from == Node.ORACLE) {
            informant.serve(connection);
        } else if (channels.with(from).carrier() instanceof Courier courier) {
            courier.join(connection, value -> exchanges.receiveEarly(from, value));
        }
    }

    @Override
    public Supplier<List<Bytes>> cut() {
        List<Encoder> records = new ArrayList<>();
        multicast.save(tagged(MULTICAST, records));
        credit.save(tagged(CREDIT, records));
        exchanges.saveWaiting(tagged(EXCHANGE, records));
        channels.all().forEach(channel -> channel.save(tagged(CHANNEL, records)));
        Placement placement = site.placement();
        // A restored replica makes the values of later commands itself.
        Set<Long> earlier = exchanges.unsettled().map(Shared::id).collect(Collectors.toCollection(HashSet::new));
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
            for (Channel channel : channels.all()) {
                channel.values().stream()
                        .filter(value -> earlier.contains(value.subject().command()))
                        .sorted(Comparator.comparing(Message.Value::subject, Message.Subject.ORDER))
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
            case CHANNEL -> channels.with(Change.readPartition(record)).load(record);
            case PLACEMENT -> site.atlas().enter(site.placement().withPage(record));
            case CACHE -> caches.load(record);
            default -> exchanges.load(record);
        }
    }

    /** Decides what to do, and changes nothing yet. It fails as the service's oracle does. */
    private Runnable route(Invocation invocation, Slot slot) {
        Envelope command = invocation.envelope();
        if (command.type().equals(Service.SURVEY)) {
            return here(epochs.survey(invocation, slot), slot);
        }
        if (Epochs.isStep(command)) {
            Outcome refusal = epochs.refusal(command);
            return refusal == null
                    ? () -> coordinate(invocation, epochs.destinations(command), slot)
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
        boolean goesOn =
                command.type().equals(Service.SUBSCRIBE) && command.payload().length() > 0;
        return here(goesOn ? arrivals.resume(invocation, slot) : Job.local(site, invocation, slot), slot);
    }

    /** A timer has no client that could take it to the partition that would borrow least. */
    private boolean mayCoordinate(Envelope command, BitSet destinations, Slot slot) {
        if (destinations.isEmpty()) {
            return site.placement().layout().has(self);
        }
        boolean borrows = site.config().execution() == Execution.BORROW
                && destinations.cardinality() > 1
                && slot.sessionId() != Frame.Attach.NEW
                && site.service().way(command.type()) == CommandType.Way.ATOMIC;
        return destinations.get(self) && (!borrows || site.placement().hasMost(self, command.footprint()));
    }

    private Outcome detour(Envelope command) {
        return Detour.of(command.footprint(), site.placement(), site.config().execution())
                .outcome();
    }

    private Runnable here(Job job, Slot slot) {
        return () -> {
            settlement.addLocal(job, slot);
            site.dispatcher().handOver(job);
        };
    }

    private void coordinate(Invocation invocation, BitSet destinations, Slot slot) {
        Shared command = new Shared(multicast.nextId(), destinations, invocation);
        if (credit.tryLend(
                command.others(self),
                command.id(),
                command.size(),
                site.placement().layout().size())) {
            epochs.brief(command.envelope());
            exchanges.open(command.id(), slot);
            multicast.coordinate(command);
        } else {
            slot.answer(Outcome.BUSY);
        }
    }

    private void keepTime() {
        if (journal != null && multicast.needsTime()) {
            tick.request();
        }
    }

    private void tick() {
        if (journal != null && multicast.needsTime()) {
            journal.tick();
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
