package dev.rookery.internal.placement;

import dev.rookery.internal.bytes.ByteSlice;
import dev.rookery.internal.bytes.Decoder;
import dev.rookery.internal.bytes.Encoder;
import dev.rookery.internal.execution.Event;
import dev.rookery.internal.protocol.Envelope;
import dev.rookery.internal.protocol.Outcome;
import dev.rookery.internal.protocol.SystemCommand;
import dev.rookery.scheduling.Footprint;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * The last event that a partition sends for a key that moves away. The subscriber continues at the new partition, with
 * a subscription that names the epoch, and whose {@link Backlog} holds the events since the move.
 */
public record KeyMovedEvent(long epoch, int partition) {
    /** Null for a service's event, whose type has a name. */
    public static @Nullable KeyMovedEvent of(ByteSlice event) {
        Decoder in = new Decoder(event);
        return in.number() == 0 ? new KeyMovedEvent(in.number(), PlacementChange.readPartition(in)) : null;
    }

    public Event event(String key) {
        return new Event(
                key, new Encoder().text("").number(epoch).number(partition).done());
    }

    public Envelope subscription(String key) {
        return new Envelope(
                SystemCommand.Subscription.SUBSCRIBE,
                Footprint.reads(key),
                new Encoder().number(epoch).done());
    }

    /**
     * The events that a continued subscription has missed. The backlog is incomplete if the key has moved again, or its
     * events are no longer kept.
     */
    public record Backlog(boolean complete, List<ByteSlice> events) {
        public static final Backlog LOST = new Backlog(false, List.of());

        public static Backlog of(Outcome outcome) {
            Decoder in = new Decoder(outcome.body());
            return outcome.kind() == Outcome.Kind.REPORT ? new Backlog(in.flag(), in.list(Decoder::bytes)) : LOST;
        }

        public Outcome outcome() {
            return Outcome.report(new Encoder()
                    .flag(complete)
                    .list(events, (event, out) -> out.bytes(event))
                    .done());
        }
    }
}
