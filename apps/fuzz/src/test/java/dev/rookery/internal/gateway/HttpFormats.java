package dev.rookery.internal.gateway;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.assertj.core.api.Assertions.assertThat;

import dev.rookery.NotRunException;
import dev.rookery.fuzz.FuzzedParser;
import dev.rookery.internal.bytes.ByteSlice;
import dev.rookery.internal.json.JsonService;
import io.netty.buffer.ByteBuf;
import io.netty.buffer.Unpooled;
import io.netty.channel.embedded.EmbeddedChannel;
import java.util.List;
import java.util.stream.Stream;

/** Lends this package's parser to the fuzz targets. */
public final class HttpFormats {
    private static final int MAX_BYTES = 1 << 16;

    private HttpFormats() {}

    /** All that a client sends. It may never cause an internal error, or leave a byte in the budget. */
    public static FuzzedParser<?> streams(JsonService service, Stream<ByteSlice> seeds) {
        HttpRoutes routes = new HttpRoutes(service, MAX_BYTES, true, Runnable::run, (caller, command) -> {
            throw new NotRunException("There is no cluster.");
        });
        return new FuzzedParser<>(
                "stream",
                List.of(),
                input -> input,
                input -> {
                    serve(routes, input, input.length());
                    serve(routes, input, 7);
                },
                seeds.toList());
    }

    private static void serve(HttpRoutes routes, ByteSlice input, int pieceBytes) {
        BufferBudget budget = new BufferBudget(MAX_BYTES);
        EmbeddedChannel channel = new EmbeddedChannel();
        HttpConnection.serve(channel, MAX_BYTES, budget, routes::answer);
        for (int at = 0; at < input.length() && channel.isOpen(); at += pieceBytes) {
            boolean isFaultless = true;
            channel.writeInbound(Unpooled.copiedBuffer(
                    input.array(), input.offset() + at, Math.min(pieceBytes, input.length() - at)));
            for (ByteBuf part = channel.readOutbound(); part != null; part = channel.readOutbound()) {
                isFaultless &= !part.toString(ISO_8859_1).startsWith("HTTP/1.1 500");
                part.release();
            }
            assertThat(isFaultless).isTrue();
        }
        channel.finishAndReleaseAll();
        budget.add(MAX_BYTES);
        assertThat(budget.isExceeded()).isFalse();
    }
}
