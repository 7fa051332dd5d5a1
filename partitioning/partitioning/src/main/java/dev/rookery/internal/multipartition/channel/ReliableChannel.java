package dev.rookery.internal.multipartition.channel;

import dev.rookery.internal.bytes.Decoder;
import dev.rookery.internal.bytes.Encoder;
import dev.rookery.internal.multipartition.message.PartitionMessage;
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
public final class ReliableChannel {
    public final int partition;

    /** Credit bounds both. */
    private final Queue<PartitionMessage.Numbered> numbered = new ArrayDeque<>();

    private final Map<PartitionMessage.MessageId, PartitionMessage.Value> values = new LinkedHashMap<>();
    private long lastSent;
    private long lastAccepted;
    private @Nullable ChannelTransport transport;

    ReliableChannel(int partition) {
        this.partition = partition;
    }

    /** Has the carrier carry what is kept and what comes; with null, nobody does. */
    void use(@Nullable ChannelTransport next) {
        if (transport != null) {
            transport.close();
        }
        transport = next;
        if (next != null && size() > 0) {
            next.connect();
        }
    }

    public @Nullable ChannelTransport transport() {
        return transport;
    }

    public void send(PartitionMessage.MulticastMessage step) {
        keep(new PartitionMessage.Numbered(++lastSent, step));
    }

    public void keep(PartitionMessage message) {
        if (message instanceof PartitionMessage.Numbered next) {
            numbered.add(next);
        } else if (message instanceof PartitionMessage.Value value) {
            values.put(value.subject(), value);
        }
        if (transport != null) {
            transport.carry(message);
        }
    }

    /** Whether a logged message is the next in order. Either way, the sender hears how far the log has come. */
    public boolean accept(PartitionMessage.Numbered message) {
        boolean next = message.number() == lastAccepted + 1;
        if (next) {
            lastAccepted++;
        }
        if (transport != null) {
            transport.acknowledgeUpTo(lastAccepted);
        }
        return next;
    }

    /** For a value that has been logged. */
    public void acknowledge(PartitionMessage.MessageId subject) {
        if (transport != null) {
            transport.acknowledge(subject);
        }
    }

    public void acknowledged(PartitionMessage.NumberedAck ack) {
        if (ack.number() > lastSent && transport != null) {
            transport.refused(
                    "it remembers messages that this partition does not, so this one has lost its memory; restart the whole cluster.");
        }
        while (!numbered.isEmpty() && numbered.element().number() <= ack.number()) {
            numbered.remove();
        }
    }

    public void acknowledged(PartitionMessage.ValueAck ack) {
        values.remove(ack.subject());
    }

    public long lastSent() {
        return lastSent;
    }

    public long lastAcknowledged() {
        return lastSent - numbered.size();
    }

    public long lastAccepted() {
        return lastAccepted;
    }

    public int size() {
        return numbered.size() + values.size();
    }

    public Stream<PartitionMessage> unacknowledged() {
        return Stream.concat(numbered.stream(), values.values().stream());
    }

    public Collection<PartitionMessage.Value> values() {
        return values.values();
    }

    /** What the sequencer decides; the values are saved later, when the workers have made them. */
    public void save(Supplier<Encoder> records) {
        records.get().number(partition).flag(false).number(lastSent).number(lastAccepted);
        numbered.forEach(message -> save(message, records));
    }

    public void save(PartitionMessage message, Supplier<Encoder> records) {
        message.write(records.get().number(partition).flag(true));
    }

    /** The caller has read the partition's number. */
    public void load(Decoder in) {
        if (in.flag()) {
            keep(PartitionMessage.read(in));
        } else {
            lastSent = in.number();
            lastAccepted = in.number();
        }
    }
}
