package dev.rookery.internal.bftsmart;

import dev.rookery.fuzz.Parser;
import dev.rookery.internal.wire.Bytes;
import java.net.ProtocolException;
import java.util.Arrays;
import java.util.List;
import java.util.stream.Stream;

/** Lends this package's parser to the fuzz targets. */
public final class EngineFormats {
    private EngineFormats() {}

    /** An input is a head, and then the body, whatever length the head gives it. */
    public static Parser<?> frames() {
        Message.Stance stance = new Message.Stance(1, List.of(1L, 2L), true, 0, 3, 4, true, false, true, 5, true);
        return new Parser<>(
                "bft-smart",
                List.of(ProtocolException.class),
                EngineFormats::read,
                message -> Parser.same(write(read(write(message))), write(message)),
                Stream.of(
                                new Message.Propose(1, 2, new byte[] {3}),
                                new Message.Fetch(1, true),
                                new Message.Status(stance, new Message.Progress(1, 3, 2, true)))
                        .map(EngineFormats::write)
                        .toList());
    }

    private static Message read(Bytes input) throws ProtocolException {
        byte[] all = Arrays.copyOf(input.toArray(), Math.max(Frame.HEAD_BYTES, input.length()));
        return new Frame(Arrays.copyOf(all, Frame.HEAD_BYTES), Arrays.copyOfRange(all, Frame.HEAD_BYTES, all.length))
                .message();
    }

    private static Bytes write(Message message) {
        Frame frame = Frame.of(message);
        return Parser.written(out -> out.raw(Bytes.of(frame.head())).raw(Bytes.of(frame.body())));
    }
}
