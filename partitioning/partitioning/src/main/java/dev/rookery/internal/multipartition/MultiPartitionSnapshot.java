package dev.rookery.internal.multipartition;

import dev.rookery.internal.bytes.ByteSlice;
import dev.rookery.internal.bytes.Decoder;
import dev.rookery.internal.bytes.Encoder;
import dev.rookery.internal.multipartition.channel.ReliableChannel;
import dev.rookery.internal.multipartition.channel.ReliableChannels;
import dev.rookery.internal.multipartition.execution.RemoteObjectCache;
import dev.rookery.internal.multipartition.message.MultiPartitionCommand;
import dev.rookery.internal.multipartition.message.PartitionMessage;
import dev.rookery.internal.multipartition.multicast.CreditFlowControl;
import dev.rookery.internal.multipartition.multicast.SkeenMulticast;
import dev.rookery.internal.placement.CurrentPlacement;
import dev.rookery.internal.placement.KeySlot;
import dev.rookery.internal.placement.Placement;
import dev.rookery.internal.placement.PlacementChange;
import dev.rookery.internal.routing.SnapshotSection;
import dev.rookery.internal.session.Subscriptions;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.function.Consumer;
import java.util.function.Supplier;
import java.util.stream.Collectors;

/** Saves and loads the state of the multi-partition protocol, as tagged records. */
final class MultiPartitionSnapshot implements SnapshotSection {
    /** The tags of the records. */
    private static final int MULTICAST = 1;

    private static final int CREDIT = 2;
    private static final int CHANNEL = 3;
    private static final int EXCHANGE = 4;
    private static final int CACHE = 5;
    private static final int PLACEMENT = 6;
    private static final int CACHE_BUILD = 7;
    private static final int EARLY_VALUE = 8;
    private static final int SUBSCRIBED_KEY = 9;
    private static final int SERIES = 10;

    private final CurrentPlacement currentPlacement;
    private final SkeenMulticast multicast;
    private final CreditFlowControl credit;
    private final MultiPartitionCommandTable commandTable;
    private final RemoteObjectCache caches;
    private final ReliableChannels channels;
    private final SeriesTable series;
    private final Subscriptions subscriptions;

    MultiPartitionSnapshot(
            CurrentPlacement currentPlacement,
            SkeenMulticast multicast,
            CreditFlowControl credit,
            MultiPartitionCommandTable commandTable,
            RemoteObjectCache caches,
            ReliableChannels channels,
            SeriesTable series,
            Subscriptions subscriptions) {
        this.currentPlacement = currentPlacement;
        this.multicast = multicast;
        this.credit = credit;
        this.commandTable = commandTable;
        this.caches = caches;
        this.channels = channels;
        this.series = series;
        this.subscriptions = subscriptions;
    }

    @Override
    public Supplier<List<ByteSlice>> begin() {
        Placement placement = currentPlacement.get();
        if (placement.isSole()
                && placement.epoch() == 0
                && multicast.size() == 0
                && channels.all().isEmpty()) {
            // Nothing has happened, so a replica without this module can load the snapshot too.
            return List::of;
        }
        List<Encoder> records = new ArrayList<>();
        multicast.save(tagged(MULTICAST, records));
        credit.save(tagged(CREDIT, records));
        caches.saveBuilds(tagged(CACHE_BUILD, records));
        commandTable.saveWaiting(tagged(EXCHANGE, records));
        series.save(tagged(SERIES, records));
        subscriptions
                .slots()
                .forEach((key, slot) ->
                        slot.write(tagged(SUBSCRIBED_KEY, records).get().text(key)));
        channels.all().forEach(channel -> channel.save(tagged(CHANNEL, records)));
        // A restored replica makes the values of later commands itself.
        Set<Long> earlier =
                commandTable.unsettled().map(MultiPartitionCommand::id).collect(Collectors.toCollection(HashSet::new));
        channels.all()
                .forEach(channel ->
                        channel.values().forEach(value -> earlier.add(value.id().command())));
        Consumer<Supplier<Encoder>> cached = caches.beginSnapshot();
        Consumer<Supplier<Encoder>> earlyValues = commandTable.beginSnapshotOfEarlyValues();
        return () -> {
            cached.accept(tagged(CACHE, records));
            earlyValues.accept(tagged(EARLY_VALUE, records));
            placement.pages().forEach(page -> tagged(PLACEMENT, records).get().raw(page));
            for (ReliableChannel channel : channels.all()) {
                channel.values().stream()
                        .filter(value -> earlier.contains(value.id().command()))
                        .sorted(Comparator.comparing(PartitionMessage.Value::id, PartitionMessage.MessageId.ORDER))
                        .forEach(value -> channel.save(value, tagged(CHANNEL, records)));
            }
            return records.stream().map(Encoder::done).toList();
        };
    }

    @Override
    public void load(Decoder record) {
        switch (record.upTo(SERIES)) {
            case MULTICAST -> multicast.load(record);
            case CREDIT -> credit.load(record);
            case CHANNEL -> channels.with(PlacementChange.readPartition(record)).load(record);
            case PLACEMENT -> currentPlacement.enter(currentPlacement.get().withPage(record));
            case CACHE -> caches.load(record);
            case CACHE_BUILD -> caches.loadBuild(record);
            case EARLY_VALUE -> commandTable.unlogged.load(record);
            case SUBSCRIBED_KEY -> subscriptions.setSlot(record.text(), KeySlot.read(record));
            case SERIES -> series.load(record);
            default -> commandTable.load(record);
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
