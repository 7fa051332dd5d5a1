package dev.rookery.internal.crossing;

import dev.rookery.internal.replica.Crossing;
import dev.rookery.internal.wire.Bytes;
import dev.rookery.internal.wire.Decoder;
import dev.rookery.internal.wire.Encoder;
import java.util.stream.Stream;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Where replicas may lie, each speaks for itself, and the other partition counts equal messages. So nothing is merged: every
 * honest replica must say the same bytes.
 */
final class Herald implements Crossing.Testimony {
    private static final Logger LOG = LoggerFactory.getLogger(Herald.class);

    private final Channels channels;

    Herald(Channels channels, Crossing.Voice voice) {
        this.channels = channels;
        channels.use(channel -> new Carrier() {
            @Override
            public void carry(Message message) {
                voice.say(channel.partition, bytes(message), true);
            }

            @Override
            public void acknowledgeUpTo(long number) {
                voice.say(channel.partition, bytes(new Message.NumberedAck(number)), false);
            }

            @Override
            public void acknowledge(Message.Subject subject) {
                voice.say(channel.partition, bytes(new Message.ValueAck(subject)), false);
            }

            @Override
            public void refused(String reason) {
                LOG.error("Partition {} does not fit this one: {}", channel.partition, reason);
            }
        });
    }

    @Override
    public Stream<Bytes> kept(int partition) {
        return channels.find(partition).stream()
                .flatMap(Channel::unacknowledged)
                .map(Herald::bytes);
    }

    @Override
    public long accepted(int partition) {
        return channels.find(partition).map(Channel::lastAccepted).orElse(0L);
    }

    @Override
    public long numberOf(Bytes message) {
        return Message.read(new Decoder(message)) instanceof Message.Numbered numbered ? numbered.number() : 0;
    }

    @Override
    public boolean isReceipt(Bytes message) {
        return Message.read(new Decoder(message)) instanceof Message.ValueAck;
    }

    private static Bytes bytes(Message message) {
        Encoder out = new Encoder();
        message.write(out);
        return out.done();
    }
}
