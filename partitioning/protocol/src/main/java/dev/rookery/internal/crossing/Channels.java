package dev.rookery.internal.crossing;

import java.util.Collection;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** A partition's channels with the others. Each is made when it is first needed. */
final class Channels {
    private final Map<Integer, Channel> byPartition = new TreeMap<>();
    private @Nullable Function<Channel, Carrier> carriers;

    Channel with(int partition) {
        Channel channel = byPartition.get(partition);
        if (channel == null) {
            channel = new Channel(partition);
            byPartition.put(partition, channel);
            staff(channel);
        }
        return channel;
    }

    Collection<Channel> all() {
        return byPartition.values();
    }

    Optional<Channel> find(int partition) {
        return Optional.ofNullable(byPartition.get(partition));
    }

    /** With what makes a channel's carrier, or with null for a replica that sends nothing. */
    void use(@Nullable Function<Channel, Carrier> next) {
        carriers = next;
        all().forEach(this::staff);
    }

    private void staff(Channel channel) {
        channel.use(carriers == null ? null : carriers.apply(channel));
    }
}
