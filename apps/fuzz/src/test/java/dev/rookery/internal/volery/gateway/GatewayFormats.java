package dev.rookery.internal.volery.gateway;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.rookery.fuzz.FuzzedParser;
import dev.rookery.internal.bytes.ByteSlice;
import dev.rookery.internal.volery.wire.Connect;
import dev.rookery.internal.volery.wire.ErrorCodeException;
import io.netty.buffer.ByteBuf;
import io.netty.buffer.Unpooled;
import io.netty.channel.embedded.EmbeddedChannel;
import io.netty.handler.codec.CorruptedFrameException;
import java.util.List;
import java.util.stream.Stream;

/** Lends this package's parser to the fuzz targets. */
public final class GatewayFormats {
    private GatewayFormats() {}

    /** All that a client sends. It must give the same frames however the network cuts it up. */
    public static FuzzedParser<?> streams(ByteSlice connect, List<ByteSlice> more) {
        ByteBuf stream = Unpooled.buffer();
        Stream.concat(Stream.of(connect), more.stream())
                .forEach(frame -> stream.writeInt(frame.length()).writeBytes(frame.toArray()));
        return new FuzzedParser<>(
                "stream",
                List.of(CorruptedFrameException.class, ErrorCodeException.class),
                input -> {
                    if (frames(input, input.length()).stream().findFirst().orElse("") instanceof ByteSlice first) {
                        Connect.parse(first.toArray());
                    }
                    return input;
                },
                input -> assertThat(frames(input, 3)).isEqualTo(frames(input, input.length())),
                List.of(new ByteSlice(stream.array(), 0, stream.writerIndex()), ByteSlice.of("ruok".getBytes(UTF_8))));
    }

    private static List<Object> frames(ByteSlice input, int pieceBytes) {
        EmbeddedChannel channel = new EmbeddedChannel(new ZooKeeperFrameDecoder());
        try {
            for (int at = 0; at < input.length(); at += pieceBytes) {
                channel.writeInbound(Unpooled.copiedBuffer(
                        input.array(), input.offset() + at, Math.min(pieceBytes, input.length() - at)));
            }
            return channel.inboundMessages().stream()
                    .map(frame -> frame instanceof byte[] bytes ? ByteSlice.of(bytes) : frame)
                    .toList();
        } finally {
            channel.finishAndReleaseAll();
        }
    }
}
