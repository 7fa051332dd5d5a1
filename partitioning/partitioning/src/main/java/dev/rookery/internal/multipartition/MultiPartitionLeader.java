package dev.rookery.internal.multipartition;

import static java.util.Objects.requireNonNull;

import dev.rookery.Node;
import dev.rookery.internal.connection.Connection;
import dev.rookery.internal.environment.ReplicaContext;
import dev.rookery.internal.multipartition.channel.ByzantineChannelTransport;
import dev.rookery.internal.multipartition.channel.ChannelTransport;
import dev.rookery.internal.multipartition.channel.LeaderChannelTransport;
import dev.rookery.internal.multipartition.channel.ReliableChannel;
import dev.rookery.internal.multipartition.channel.ReliableChannels;
import dev.rookery.internal.multipartition.message.MultiPartitionCommand;
import dev.rookery.internal.multipartition.multicast.SkeenMulticast;
import dev.rookery.internal.oracle.WorkloadSampler;
import dev.rookery.internal.placement.CurrentPlacement;
import dev.rookery.internal.placement.ResizeOrder;
import dev.rookery.internal.resize.ResizeCoordinator;
import dev.rookery.internal.routing.ChannelStateView;
import dev.rookery.internal.routing.LeadershipListener;
import dev.rookery.internal.transport.CoalescingTask;
import java.util.function.BiFunction;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * What only the leader does for the multi-partition protocol: it connects the channels, adds and removes partitions, and keeps the log's time moving
 * for the rounds.
 */
final class MultiPartitionLeader implements LeadershipListener {
    private final Supplier<ResizeCoordinator> newResizes;
    private final SkeenMulticast multicast;
    private final MultiPartitionCommandTable commandTable;
    private final ReliableChannels channels;
    private final PlacementChangeAdmission placementChanges;
    private final WorkloadSampler sampler;
    private final BiFunction<ReliableChannel, LogAppender, ChannelTransport> transports;
    private final CoalescingTask tick;
    private @Nullable LogAppender appender;
    private @Nullable ResizeCoordinator resizes;

    MultiPartitionLeader(
            ReplicaContext context,
            CurrentPlacement placement,
            SkeenMulticast multicast,
            MultiPartitionCommandTable commandTable,
            ReliableChannels channels,
            PlacementChangeAdmission placementChanges,
            WorkloadSampler sampler,
            BiFunction<ReliableChannel, LogAppender, ChannelTransport> transports) {
        this.newResizes = () -> new ResizeCoordinator(context, placement);
        this.multicast = multicast;
        this.commandTable = commandTable;
        this.channels = channels;
        this.placementChanges = placementChanges;
        this.sampler = sampler;
        this.transports = transports;
        this.tick = new CoalescingTask(
                context.loop(), context.config().ordering().roundLength().toMillis(), this::tick);
    }

    @Override
    public void lead(LogAppender log) {
        appender = log;
        resizes = newResizes.get();
        multicast.unsequenced().map(MultiPartitionCommand::envelope).forEach(placementChanges::introduce);
        channels.use(channel -> transports.apply(channel, log));
        commandTable.unlogged.use(log);
        requestTickIfNeeded();
    }

    @Override
    public void follow() {
        appender = null;
        channels.use(null);
        commandTable.unlogged.use(null);
        if (resizes != null) {
            resizes.close();
            resizes = null;
        }
    }

    @Override
    public void resize(ResizeOrder order, Connection connection) {
        requireNonNull(resizes).serve(order, connection);
    }

    /** Called when a placement change has been sequenced. */
    void placementChanged() {
        if (resizes != null) {
            resizes.placementChanged();
        }
    }

    @Override
    public ChannelStateView attachByzantineSender(ChannelStateView.MessageSink sink) {
        return new ByzantineChannelTransport(channels, sink);
    }

    @Override
    public void join(int from, Connection connection) {
        if (from == Node.ORACLE) {
            sampler.serve(connection);
        } else if (channels.with(from).transport() instanceof LeaderChannelTransport transport) {
            transport.join(connection, message -> commandTable.receiveEarly(from, message));
        }
    }

    /** Schedules a log entry if a round waits for the log's time to advance. */
    void requestTickIfNeeded() {
        if (appender != null && multicast.needsTime()) {
            tick.request();
        }
    }

    private void tick() {
        if (appender != null && multicast.needsTime()) {
            appender.tick();
        }
    }
}
