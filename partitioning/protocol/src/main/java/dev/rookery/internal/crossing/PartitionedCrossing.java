package dev.rookery.internal.crossing;

import static java.util.Objects.requireNonNull;

import dev.rookery.internal.net.Connection;
import dev.rookery.internal.net.Deferred;
import dev.rookery.internal.placement.Placement;
import dev.rookery.internal.replica.Crossing;
import dev.rookery.internal.replica.Job;
import dev.rookery.internal.replica.Site;
import dev.rookery.internal.session.Allowance;
import dev.rookery.internal.session.Slot;
import dev.rookery.internal.state.Invocation;
import dev.rookery.internal.wire.Bytes;
import dev.rookery.internal.wire.Decoder;
import dev.rookery.internal.wire.Encoder;
import dev.rookery.internal.wire.Outcome;
import dev.rookery.scheduling.Footprint;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.List;
import java.util.ServiceLoader;
import java.util.Set;
import java.util.function.Consumer;
import java.util.function.Supplier;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * Routes each command. One with all its keys here takes its place at once, where it is logged. One with keys elsewhere
 * too is multicast, and this partition is its coordinator: the only one that knows its session, and answers.
 */
public final class PartitionedCrossing implements Crossing, Multicast.Output {
    /** What {@link ServiceLoader} finds. */
    public static final class Factory implements Crossing.Provider {
        @Override
        public Crossing start(Site site) {
            return new PartitionedCrossing(site);
        }
    }

    /** Times a replica's capacity, it is the room for the values and results of unsettled commands: 16 MiB. */
    private static final int BYTES_PER_COMMAND = 1 << 10;

    /** The tags of a cut's records. */
    private static final int MULTICAST = 1;

    private static final int CREDIT = 2;
    private static final int CHANNEL = 3;
    private static final int EXCHANGE = 4;
    private static final int CACHE = 5;

    private final Site site;
    private final int self;
    private final Multicast multicast;
    private final Credit credit;
    private final Exchanges exchanges;
    private final Settlement settlement;
    private final Caches caches;
    private final List<Channel> channels;
    private final Deferred tick;
    private @Nullable Journal journal;

    private PartitionedCrossing(Site site) {
        this.site = site;
        this.self = site.self().partition();
        this.channels = IntStream.range(0, site.config().partitions())
                .mapToObj(Channel::new)
                .toList();
        this.multicast = new Multicast(self, channels.size(), site.config().ordering(), this);
        // With the batch that is on its way, all that can wait for other partitions stays under the scheduler's
        // capacity.
        int capacity = site.environment().capacity();
        this.credit = new Credit(capacity / 4, channels.size());
        Allowance allowance = new Allowance((long) capacity * BYTES_PER_COMMAND);
        this.settlement = new Settlement(capacity / 4, allowance);
        this.caches = new Caches(site);
        this.exchanges = new Exchanges(site, channels::get, settlement, caches, allowance);
        this.tick =
                new Deferred(site.loop(), site.config().ordering().roundLength().toMillis(), this::tick);
    }

    @Override
    public void sequence(Invocation invocation, Slot slot) {
        BitSet destinations;
        try {
            destinations = site.placement().destinations(invocation.envelope().footprint());
        } catch (RuntimeException e) {
            slot.answer(Outcome.refused(Placement.failure(e)));
            return;
        }
        if (!destinations.isEmpty() && !destinations.get(self)) {
            slot.answer(Outcome.misrouted(destinations.nextSetBit(0)));
        } else if (destinations.cardinality() <= 1) {
            Job job = Job.local(site, invocation, slot);
            settlement.addLocal(job, slot);
            site.dispatcher().handOver(job);
        } else {
            coordinate(new Shared(multicast.nextId(), destinations, invocation), slot);
        }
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
    public int unplaced() {
        return multicast.size();
    }

    @Override
    public int unacknowledged() {
        return channels.stream().mapToInt(Channel::size).sum();
    }

    @Override
    public void logged(int from, Bytes messages) {
        Channel channel = channels.get(from);
        for (Message message : Message.readAll(messages)) {
            if (message instanceof Message.Numbered numbered && channel.accept(numbered)) {
                if (numbered.step() instanceof Message.Proposal proposal) {
                    exchanges.open(proposal.command().id(), null);
                }
                multicast.receive(from, numbered.step());
                keepTime();
            } else if (message instanceof Message.Value value) {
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
        channels.get(partition).send(step);
    }

    @Override
    public void decide(long round, List<Shared> commands) {
        commands.forEach(exchanges::start);
    }

    @Override
    public void lead(Journal log) {
        journal = log;
        channels.forEach(channel -> channel.useCourier(new Courier(site, channel, log)));
        keepTime();
    }

    @Override
    public void follow() {
        journal = null;
        channels.forEach(channel -> channel.useCourier(null));
    }

    @Override
    public void join(int from, Connection connection) {
        requireNonNull(channels.get(from).courier()).join(connection, value -> exchanges.receive(from, value));
    }

    @Override
    public Supplier<List<Bytes>> cut() {
        List<Encoder> records = new ArrayList<>();
        multicast.save(tagged(MULTICAST, records));
        credit.save(tagged(CREDIT, records));
        exchanges.saveWaiting(tagged(EXCHANGE, records));
        channels.forEach(channel -> channel.save(tagged(CHANNEL, records)));
        // A restored replica makes the values of later commands itself.
        Set<Long> earlier = exchanges.running();
        channels.forEach(channel ->
                channel.values().forEach(value -> earlier.add(value.subject().command())));
        Consumer<Supplier<Encoder>> cached = caches.cut();
        return () -> {
            cached.accept(tagged(CACHE, records));
            for (Channel channel : channels) {
                channel.values().stream()
                        .filter(value -> earlier.contains(value.subject().command()))
                        .forEach(value -> channel.save(value, tagged(CHANNEL, records)));
            }
            return records.stream().map(Encoder::done).toList();
        };
    }

    @Override
    public void load(Decoder record) {
        switch (record.upTo(CACHE)) {
            case MULTICAST -> multicast.load(record);
            case CREDIT -> credit.load(record);
            case CHANNEL -> channels.get(record.upTo(channels.size() - 1)).load(record);
            case CACHE -> caches.load(record);
            default -> exchanges.load(record);
        }
    }

    private void coordinate(Shared command, Slot slot) {
        if (credit.tryLend(command.others(self), command.id(), command.size())) {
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
