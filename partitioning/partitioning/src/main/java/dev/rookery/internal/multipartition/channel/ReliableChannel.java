package dev.rookery.internal.multipartition.channel;

import dev.rookery.internal.bytes.ByteSlice;
import dev.rookery.internal.bytes.Decoder;
import dev.rookery.internal.bytes.Encoder;
import dev.rookery.internal.multipartition.message.PartitionMessage;
import java.util.ArrayDeque;
import java.util.Collection;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Queue;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The messages between this partition and one other partition. Every replica keeps each outgoing message until its own
 * log holds the acknowledgement, and the receiver acknowledges only what its log holds. So any replica can take over
 * sending.
 */
public final class ReliableChannel {
    public final int partition;

    /** The unacknowledged messages. Credit-based flow control bounds both collections. */
    private final Queue<PartitionMessage.Numbered> numbered = new ArrayDeque<>();

    private final Map<PartitionMessage.MessageId, PartitionMessage.Value> values = new LinkedHashMap<>();
    private long valueBytes;
    private long lastSent;
    private long lastAccepted;
    private @Nullable ChannelTransport transport;

    ReliableChannel(int partition) {
        this.partition = partition;
    }

    /** Sets the transport for unacknowledged and future messages. With null, nothing is sent. */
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

    public void send(PartitionMessage.MulticastMessage body) {
        keep(new PartitionMessage.Numbered(++lastSent, body));
    }

    public void keep(PartitionMessage message) {
        if (message instanceof PartitionMessage.Numbered next) {
            numbered.add(next);
        } else if (message instanceof PartitionMessage.Value value) {
            valueBytes += value.content().length() - bytesOf(values.put(value.id(), value));
        }
        if (transport != null) {
            transport.send(message);
        }
    }

    /**
     * Accepts a logged message if it is the next in order, and returns whether it was. Either way, acknowledges the
     * last accepted number.
     */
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

    /** The messages in a log record from the other partition. */
    public List<PartitionMessage> decode(ByteSlice logged) {
        return transport == null ? PartitionMessage.readAll(logged) : transport.decode(logged);
    }

    /** Acknowledges a value that has been logged. */
    public void acknowledge(PartitionMessage.MessageId id) {
        if (transport != null) {
            transport.acknowledge(id);
        }
    }

    public void acknowledged(PartitionMessage.NumberedAck ack) {
        if (ack.number() > lastSent && transport != null) {
            transport.refused(
                    "it acknowledges messages that this partition has no record of, so this partition has lost its state; restart the whole cluster.");
        }
        while (!numbered.isEmpty() && numbered.element().number() <= ack.number()) {
            numbered.remove();
        }
    }

    public void acknowledged(PartitionMessage.MessageId value) {
        valueBytes -= bytesOf(values.remove(value));
    }

    /** The size of the unacknowledged values. */
    long valueBytes() {
        return valueBytes;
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

    /** Saves the counters and the numbered messages. The values are saved later, when the workers have made them. */
    public void save(Supplier<Encoder> records) {
        records.get().number(partition).flag(false).number(lastSent).number(lastAccepted);
        numbered.forEach(message -> save(message, records));
    }

    public void save(PartitionMessage message, Supplier<Encoder> records) {
        message.write(records.get().number(partition).flag(true));
    }

    /** Loads a saved record, from which the caller has already read the partition's number. */
    public void load(Decoder in) {
        if (in.flag()) {
            keep(PartitionMessage.read(in));
        } else {
            lastSent = in.number();
            lastAccepted = in.number();
        }
    }

    private static int bytesOf(PartitionMessage.@Nullable Value value) {
        return value == null ? 0 : value.content().length();
    }
}
