package dev.rookery.internal.multipartition.migration;

import dev.rookery.internal.codec.CodecException;
import dev.rookery.internal.dispatch.CommandTask;
import dev.rookery.internal.dispatch.TaskContext;
import dev.rookery.internal.execution.Invocation;
import dev.rookery.internal.placement.PartitionProbe;
import dev.rookery.internal.placement.Placement;
import dev.rookery.internal.session.ReplySlot;
import dev.rookery.internal.util.MessageText;
import dev.rookery.scheduling.Footprint;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.atomic.LongAdder;
import java.util.stream.Stream;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Answers a {@link PartitionProbe}. It measures the objects in this partition's store, whoever owns their keys. */
public final class PartitionProbeTask extends CommandTask {
    private static final Logger LOG = LoggerFactory.getLogger(PartitionProbeTask.class);

    private final PartitionProbe probe;
    private final boolean moving;
    private final boolean involvesRetired;

    /** The flags are as in {@link PartitionProbe.Report}. */
    public PartitionProbeTask(
            TaskContext context,
            Placement placement,
            Invocation invocation,
            ReplySlot slot,
            boolean moving,
            boolean involvesRetired) {
        super(context, placement, invocation, slot);
        this.probe = PartitionProbe.of(invocation.envelope());
        this.moving = moving;
        this.involvesRetired = involvesRetired;
    }

    @Override
    protected Status attempt(Resumer resumer) {
        Footprint keys = probe.footprint();
        boolean ofSlots = !probe.slots().isEmpty();
        context.store()
                .slotIndex()
                .extend(probe.slots(), probe.measures() ? Long.MAX_VALUE : PartitionProbe.KEYS_PER_SCAN_STEP);
        List<Long> sizes = new ArrayList<>();
        long total = 0;
        for (int i = 0; i < (ofSlots ? probe.slots().size() : keys.keyCount()) && total < probe.maxBytes(); i++) {
            long bytes = sizeOf(ofSlots ? keysMovingWith(probe.slots().get(i)) : Stream.of(keys.key(i)));
            sizes.add(bytes);
            total += bytes;
        }
        return finish(new PartitionProbe.Report(
                        placement().epoch(),
                        moving,
                        involvesRetired,
                        sizes,
                        !invocation().fullPartitions().isEmpty(),
                        ofSlots ? context.store().size() : 0)
                .outcome());
    }

    private Stream<String> keysMovingWith(int slot) {
        List<String> keys = context.store().slotIndex().keysIn(slot);
        if (slot == Placement.UNPLACEABLE_SLOT && !keys.isEmpty()) {
            LOG.warn(
                    "No partition can be added, since the service's oracle throws for the stored key {}.",
                    MessageText.quote(keys.get(0)));
            return Stream.of(keys.get(0));
        }
        return keys.stream().filter(key -> !placement().hasOverride(key));
    }

    private long sizeOf(Stream<String> keys) {
        LongAdder bytes = new LongAdder();
        try {
            keys.forEach(key -> context.store()
                    .reader()
                    .forEachUnder(
                            key,
                            (same, name, encoded) ->
                                    bytes.add((long) key.length() + name.length() + encoded.length())));
            return bytes.sum();
        } catch (CodecException e) {
            return PartitionProbe.UNMOVABLE;
        }
    }
}
