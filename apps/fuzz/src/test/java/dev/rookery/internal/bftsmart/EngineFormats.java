package dev.rookery.internal.bftsmart;

import dev.rookery.fuzz.FuzzedParser;
import dev.rookery.internal.bytes.ByteSlice;
import java.net.ProtocolException;
import java.nio.ByteBuffer;
import java.util.List;
import java.util.stream.Stream;

/** Lends this package's parser to the fuzz targets. */
public final class EngineFormats {
    private EngineFormats() {}

    /** An input is one frame, without its length. */
    public static FuzzedParser<?> frames() {
        PeerMessage.RegencyStatus stance =
                new PeerMessage.RegencyStatus(1, List.of(1L, 2L), true, 0, 3, 4, true, false, true, 5, true);
        return new FuzzedParser<>(
                "bft-smart",
                List.of(ProtocolException.class),
                EngineFormats::read,
                message -> FuzzedParser.same(write(read(write(message))), write(message)),
                Stream.of(
                                new PeerMessage.Propose(1, 2, new byte[] {3}),
                                new PeerMessage.Fetch(1, true),
                                new PeerMessage.Status(stance, new PeerMessage.Progress(1, 3, 2, true)))
                        .map(EngineFormats::write)
                        .toList());
    }

    private static PeerMessage read(ByteSlice input) throws ProtocolException {
        return ConsensusFrame.read(ByteBuffer.wrap(input.toArray())).message();
    }

    private static ByteSlice write(PeerMessage message) {
        ConsensusFrame frame = ConsensusFrame.of(message);
        return FuzzedParser.written(out -> out.raw(ByteSlice.of(frame.head())).raw(ByteSlice.of(frame.body())));
    }
}
