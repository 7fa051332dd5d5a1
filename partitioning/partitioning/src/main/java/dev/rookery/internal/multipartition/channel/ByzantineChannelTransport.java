package dev.rookery.internal.multipartition.channel;

import dev.rookery.internal.bytes.ByteSlice;
import dev.rookery.internal.bytes.Decoder;
import dev.rookery.internal.bytes.Encoder;
import dev.rookery.internal.multipartition.message.PartitionMessage;
import dev.rookery.internal.routing.ChannelStateView;
import java.util.stream.Stream;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Sends the channels' messages in Byzantine mode. Every replica sends for itself, and the receiving partition counts
 * identical messages. So messages are never merged: every correct replica must send the same bytes.
 */
public final class ByzantineChannelTransport implements ChannelStateView {
    private static final Logger LOG = LoggerFactory.getLogger(ByzantineChannelTransport.class);

    private final ReliableChannels channels;

    public ByzantineChannelTransport(ReliableChannels channels, ChannelStateView.MessageSink sink) {
        this.channels = channels;
        channels.use(channel -> new ChannelTransport() {
            @Override
            public void send(PartitionMessage message) {
                sink.send(channel.partition, bytes(message), true);
            }

            @Override
            public void acknowledgeUpTo(long number) {
                sink.send(channel.partition, bytes(new PartitionMessage.NumberedAck(number)), false);
            }

            @Override
            public void acknowledge(PartitionMessage.MessageId id) {
                sink.send(channel.partition, bytes(new PartitionMessage.ValueAck(id)), false);
            }

            @Override
            public void refused(String reason) {
                LOG.error("Partition {} is inconsistent with this partition: {}", channel.partition, reason);
            }
        });
    }

    @Override
    public Stream<ByteSlice> unacknowledged(int partition) {
        return channels.find(partition).stream()
                .flatMap(ReliableChannel::unacknowledged)
                .map(ByzantineChannelTransport::bytes);
    }

    @Override
    public long accepted(int partition) {
        return channels.find(partition).map(ReliableChannel::lastAccepted).orElse(0L);
    }

    @Override
    public long numberOf(ByteSlice message) {
        return PartitionMessage.read(new Decoder(message)) instanceof PartitionMessage.Numbered numbered
                ? numbered.number()
                : 0;
    }

    @Override
    public boolean isValueAck(ByteSlice message) {
        return PartitionMessage.read(new Decoder(message)) instanceof PartitionMessage.ValueAck;
    }

    private static ByteSlice bytes(PartitionMessage message) {
        Encoder out = new Encoder();
        message.write(out);
        return out.done();
    }
}
