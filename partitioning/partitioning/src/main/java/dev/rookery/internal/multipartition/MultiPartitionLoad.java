package dev.rookery.internal.multipartition;

import dev.rookery.internal.multipartition.channel.ReliableChannel;
import dev.rookery.internal.multipartition.channel.ReliableChannels;
import dev.rookery.internal.multipartition.multicast.SkeenMulticast;
import dev.rookery.internal.multipartition.settlement.SettleRule;
import dev.rookery.internal.routing.RouterLoad;
import dev.rookery.scheduling.Footprint;

/** Reports how much work waits for other partitions. */
final class MultiPartitionLoad implements RouterLoad {
    private final SkeenMulticast multicast;
    private final SettleRule settleRule;
    private final MultiPartitionCommandTable commandTable;
    private final ReliableChannels channels;

    MultiPartitionLoad(
            SkeenMulticast multicast,
            SettleRule settleRule,
            MultiPartitionCommandTable commandTable,
            ReliableChannels channels) {
        this.multicast = multicast;
        this.settleRule = settleRule;
        this.commandTable = commandTable;
        this.channels = channels;
    }

    @Override
    public boolean isOverCommandLimit() {
        return settleRule.isOverLimit();
    }

    @Override
    public boolean wouldWait(Footprint footprint, long session) {
        return settleRule.wouldWait(footprint, session);
    }

    @Override
    public boolean isOverByteLimit() {
        return commandTable.isOverByteLimit();
    }

    @Override
    public int unsequenced() {
        return multicast.size();
    }

    @Override
    public boolean hasUnsequenced(long build) {
        return multicast.hasUnsequenced(build);
    }

    @Override
    public int unacknowledged() {
        return channels.all().stream().mapToInt(ReliableChannel::size).sum();
    }
}
