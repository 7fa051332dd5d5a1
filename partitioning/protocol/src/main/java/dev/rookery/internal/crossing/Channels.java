package dev.rookery.internal.crossing;

import dev.rookery.internal.replica.Crossing;
import dev.rookery.internal.replica.Site;
import java.util.Collection;
import java.util.Map;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/** A partition's channels with the others. Each is made when it is first needed. */
final class Channels {
    private final Site site;
    private final Map<Integer, Channel> byPartition = new TreeMap<>();
    private Crossing.@Nullable Journal journal;

    Channels(Site site) {
        this.site = site;
    }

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

    /** With the leader's way into its log, or with null for a follower. */
    void use(Crossing.@Nullable Journal next) {
        journal = next;
        all().forEach(this::staff);
    }

    private void staff(Channel channel) {
        channel.useCourier(journal == null ? null : new Courier(site, channel, journal));
    }
}
