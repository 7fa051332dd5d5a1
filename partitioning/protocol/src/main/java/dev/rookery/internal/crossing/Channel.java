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
    private @Nullable Carrier carrier;

    Channel(int partition) {
        this.partition = partition;
    }

    /** Has the carrier carry what is kept and what comes; with null, nobody does. */
    void use(@Nullable Carrier next) {
        if (carrier != null) {
            carrier.close();
        }
        carrier = next;
        if (next != null && size() > 0) {
            next.connect();
        }
    }

    @Nullable
    Carrier carrier() {
        return carrier;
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
        if (carrier != null) {
            carrier.carry(message);
        }
    }

    /** Whether a logged message is the next in order. Either way, the sender hears how far the log has come. */
    boolean accept(Message.Numbered message) {
        boolean next = message.number() == lastAccepted + 1;
        if (next) {
            lastAccepted++;
        }
        if (carrier != null) {
            carrier.acknowledgeUpTo(lastAccepted);
        }
        return next;
    }

    /** For a value that has been logged. */
    void acknowledge(Message.Subject subject) {
        if (carrier != null) {
            carrier.acknowledge(subject);
        }
    }

    void acknowledged(Message.NumberedAck ack) {
        if (ack.number() > lastSent && carrier != null) {
            carrier.refused(
                    "it remembers messages that this partition does not, so this one has lost its memory; restart the whole cluster.");
        }
        while (!numbered.isEmpty() && numbered.element().number() <= ack.number()) {
            numbered.remove();
        }
    }

    void acknowledged(Message.ValueAck ack) {
        values.remove(ack.subject());
    }

    long lastSent() {
        return lastSent;
    }

    long lastAcknowledged() {
        return lastSent - numbered.size();
    }

    long lastAccepted() {
        return lastAccepted;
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
