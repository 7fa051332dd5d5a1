package dev.rookery.internal.crossing;

import dev.rookery.internal.wire.Decoder;
import dev.rookery.internal.wire.Encoder;
import java.util.ArrayDeque;
import java.util.Collection;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Queue;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * This partition's messages to and from one other. Every replica keeps each outgoing message until its own log holds the
 * acknowledgement, which the other side gives only for what its log holds. So any replica can take over sending.
 */
final class Channel {
    final int partition;

    /** Credit bounds both. */
    private final Queue<Message.Numbered> numbered = new ArrayDeque<>();

    private final Map<Message.Subject, Message.Value> values = new LinkedHashMap<>();
    private long lastSent;
    private long lastAccepted;
    private @Nullable Courier courier;

    Channel(int partition) {
        this.partition = partition;
    }

    /** Has the courier carry what is kept and what comes; with null, nobody does. */
    void useCourier(@Nullable Courier next) {
        if (courier != null) {
            courier.close();
        }
        courier = next;
        if (next != null && size() > 0) {
            next.connect();
        }
    }

    @Nullable
    Courier courier() {
        return courier;
    }

    void send(Message.Step step) {
        keep(new Message.Numbered(++lastSent, step));
    }

    void keep(Message message) {
        if (message instanceof Message.Numbered next) {
            numbered.add(next);
        } else if (message instanceof Message.Value value) {
            values.put(value.subject(), value);
        }
        if (courier != null) {
            courier.carry(message);
        }
    }

    /** Whether a logged message is the next in order. Either way, the sender hears how far the log has come. */
    boolean accept(Message.Numbered message) {
        boolean next = message.number() == lastAccepted + 1;
        if (next) {
            lastAccepted++;
        }
        if (courier != null) {
            courier.acknowledgeUpTo(lastAccepted);
        }
        return next;
    }

    /** For a value that has been logged. */
    void acknowledge(Message.Subject subject) {
        if (courier != null) {
            courier.acknowledge(subject);
        }
    }

    void acknowledged(Message.NumberedAck ack) {
        if (ack.number() > lastSent && courier != null) {
            courier.refused(
                    "it remembers messages that this partition does not, so this one has lost its memory; restart the whole cluster.");
        }
        while (!numbered.isEmpty() && numbered.element().number() <= ack.number()) {
            numbered.remove();
        }
    }

    void acknowledged(Message.ValueAck ack) {
        values.remove(ack.subject());
    }

    int size() {
        return numbered.size() + values.size();
    }

    Stream<Message> unacknowledged() {
        return Stream.concat(numbered.stream(), values.values().stream());
    }

    Collection<Message.Value> values() {
        return values.values();
    }

    /** What the sequencer decides; the values are saved later, when the workers have made them. */
    void save(Supplier<Encoder> records) {
        records.get().number(partition).flag(false).number(lastSent).number(lastAccepted);
        numbered.forEach(message -> save(message, records));
    }

    void save(Message message, Supplier<Encoder> records) {
        message.write(records.get().number(partition).flag(true));
    }

    /** The caller has read the partition's number. */
    void load(Decoder in) {
        if (in.flag()) {
            keep(Message.read(in));
        } else {
            lastSent = in.number();
            lastAccepted = in.number();
        }
    }
}
