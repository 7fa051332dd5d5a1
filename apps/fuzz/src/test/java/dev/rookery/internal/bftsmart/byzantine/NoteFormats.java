package dev.rookery.internal.bftsmart.byzantine;

import dev.rookery.fuzz.FuzzedParser;
import dev.rookery.internal.bftsmart.byzantine.ByzantineConsensus.BadMessageException;
import dev.rookery.internal.bytes.ByteSlice;
import java.util.List;
import java.util.stream.Stream;

/** Lends this package's parsers to the fuzz targets. */
public final class NoteFormats {
    private static final int GROUP_SIZE = 4;
    private static final byte[] SOME = {1, 2};

    private NoteFormats() {}

    public static FuzzedParser<?> notes() {
        StopData.Vote vote = new StopData.Vote(1, EntryHash.of(SOME));
        return new FuzzedParser<>(
                "note",
                List.of(BadMessageException.class),
                NoteFormats::rewritten,
                written -> FuzzedParser.same(rewritten(written), written),
                Stream.of(
                                new ByzantineMessage(ByzantineMessage.Kind.PROPOSE, 1, 2, SOME),
                                new ByzantineMessage(
                                        ByzantineMessage.Kind.WRITE,
                                        1,
                                        2,
                                        vote.entry().bytes()),
                                new PeerStatus(1, false, 0, 0, 0, List.of()).toMessage(),
                                new PeerStatus(1, true, 2, 3, 4, List.of(1L, 2L, 3L, 4L)).toMessage(),
                                new StopData(0, 1, 2, null, List.of()).signed(new Signer(), SOME),
                                new StopData(3, 2, 1, vote, List.of(vote)).signed(new Signer(), SOME))
                        .map(message -> ByteSlice.of(message.bytes()))
                        .toList());
    }

    private static ByteSlice rewritten(ByteSlice input) throws BadMessageException {
        ByzantineMessage message = ByzantineMessage.read(input.toArray());
        if (message.kind() == ByzantineMessage.Kind.STATUS) {
            return ByteSlice.of(PeerStatus.read(message, GROUP_SIZE).toMessage().bytes());
        }
        if (message.kind() == ByzantineMessage.Kind.REPORT) {
            StopData report = StopData.read(message, GROUP_SIZE);
            if (!report.isSignedIn(message, new Signer(), SOME)) {
                throw new BadMessageException("a report without a seal");
            }
            return ByteSlice.of(report.signed(new Signer(), SOME).bytes());
        }
        return ByteSlice.of(message.bytes());
    }

    /** Takes any seal but an empty one. */
    private static final class Signer implements ByzantineConsensus.Host {
        @Override
        public byte[] sign(byte[] content) {
            return SOME;
        }

        @Override
        public boolean isSigned(int replica, byte[] content, byte[] seal) {
            return seal.length > 0;
        }

        @Override
        public void send(int peer, byte[] message) {}

        @Override
        public byte[] proposal(boolean due) {
            return null;
        }

        @Override
        public boolean isValid(byte[] entry) {
            return false;
        }

        @Override
        public boolean hasRoom() {
            return false;
        }

        @Override
        public void deliver(long position, byte[] entry) {}
    }
}
