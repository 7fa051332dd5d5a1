package dev.rookery.internal.multipartition.channel;

import static org.assertj.core.api.Assertions.assertThat;

import dev.rookery.internal.bytes.ByteSlice;
import dev.rookery.internal.bytes.Encoder;
import dev.rookery.internal.multipartition.message.PartitionMessage;
import java.util.List;
import org.junit.jupiter.api.Test;

class DecodedFramesTest {
    private final DecodedFrames frames = new DecodedFrames();

    @Test
    void aFrameIsUsedOnlyForARecordWithItsBytes() {
        List<PartitionMessage> arrived = value(1, 10);
        List<PartitionMessage> ofEarlierLeader = value(2, 10);
        frames.add(encoded(arrived), arrived);

        assertThat(frames.read(encoded(ofEarlierLeader))).isEqualTo(ofEarlierLeader);
        assertThat(frames.read(encoded(arrived))).isSameAs(arrived);
    }

    @Test
    void aFrameThatFindsNoRoomIsDecodedAgain() {
        List<PartitionMessage> first = value(1, DecodedFrames.MAX_BYTES / 2);
        List<PartitionMessage> second = value(2, DecodedFrames.MAX_BYTES / 2);
        frames.add(encoded(first), first);
        frames.add(encoded(second), second);

        assertThat(frames.read(encoded(first))).isSameAs(first);
        assertThat(frames.read(encoded(second))).isNotSameAs(second).isEqualTo(second);

        frames.add(encoded(second), second);
        assertThat(frames.read(encoded(second))).isSameAs(second);
    }

    private static List<PartitionMessage> value(long command, int bytes) {
        return List.of(
                new PartitionMessage.Value(new PartitionMessage.MessageId(command, 1), ByteSlice.of(new byte[bytes])));
    }

    private static ByteSlice encoded(List<PartitionMessage> messages) {
        Encoder out = new Encoder();
        messages.forEach(message -> message.write(out));
        return out.done();
    }
}
