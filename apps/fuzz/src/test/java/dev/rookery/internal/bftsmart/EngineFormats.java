package dev.rookery.internal.bftsmart;

import dev.rookery.fuzz.FuzzedParser;
import dev.rookery.internal.bytes.ByteSlice;
import java.net.ProtocolException;
import java.util.Arrays;
import java.util.List;
import java.util.stream.Stream;

/** Lends this package's parser to the fuzz targets. */
public final class EngineFormats {
    private EngineFormats() {}

    /** An input is a head, and then the body, whatever length the head gives it. */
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
        byte[] all = Arrays.copyOf(input.toArray(), Math.max(ConsensusFrame.HEAD_BYTES, input.length()));
        return new ConsensusFrame(
                        Arrays.copyOf(all, ConsensusFrame.HEAD_BYTES),
                        Arrays.copyOfRange(all, ConsensusFrame.HEAD_BYTES, all.length))
                .message();
    }

    private static ByteSlice write(PeerMessage message) {
        ConsensusFrame frame = ConsensusFrame.of(message);
        return FuzzedParser.written(out -> out.raw(ByteSlice.of(frame.head())).raw(ByteSlice.of(frame.body())));
    }
}
