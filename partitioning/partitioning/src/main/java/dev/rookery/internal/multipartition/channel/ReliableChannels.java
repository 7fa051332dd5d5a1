package dev.rookery.internal.multipartition.channel;

import java.util.Collection;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** A partition's channels with the others. Each is made when it is first needed. */
public final class ReliableChannels {
    private final Map<Integer, ReliableChannel> byPartition = new TreeMap<>();
    private @Nullable Function<ReliableChannel, ChannelTransport> transports;

    public ReliableChannel with(int partition) {
        ReliableChannel channel = byPartition.get(partition);
        if (channel == null) {
            channel = new ReliableChannel(partition);
            byPartition.put(partition, channel);
            attachTransport(channel);
        }
        return channel;
    }

    public Collection<ReliableChannel> all() {
        return byPartition.values();
    }

    public Optional<ReliableChannel> find(int partition) {
        return Optional.ofNullable(byPartition.get(partition));
    }

    /** Sets the factory of each channel's transport, or null if this replica sends nothing. */
    public void use(@Nullable Function<ReliableChannel, ChannelTransport> next) {
        transports = next;
        all().forEach(this::attachTransport);
    }

    private void attachTransport(ReliableChannel channel) {
        channel.use(transports == null ? null : transports.apply(channel));
    }
}
