package dev.rookery.internal.bftsmart.byzantine;

import dev.rookery.fuzz.Parser;
import dev.rookery.internal.engine.Agreement;
import dev.rookery.internal.engine.Agreement.BadMessageException;
import dev.rookery.internal.wire.Bytes;
import java.util.List;
import java.util.stream.Stream;

/** Lends this package's parsers to the fuzz targets. */
public final class NoteFormats {
    private static final int GROUP_SIZE = 4;
    private static final byte[] SOME = {1, 2};

    private NoteFormats() {}

    public static Parser<?> notes() {
        Report.Vote vote = new Report.Vote(1, Hash.of(SOME));
        return new Parser<>(
                "note",
                List.of(BadMessageException.class),
                NoteFormats::rewritten,
                written -> Parser.same(rewritten(written), written),
                Stream.of(
                                new Note(Note.Kind.PROPOSE, 1, 2, SOME),
                                new Note(Note.Kind.WRITE, 1, 2, vote.entry().bytes()),
                                new Status(1, false, 0, 0, 0, List.of()).note(),
                                new Status(1, true, 2, 3, 4, List.of(1L, 2L, 3L, 4L)).note(),
                                new Report(0, 1, 2, null, List.of()).signed(new Signer(), SOME),
                                new Report(3, 2, 1, vote, List.of(vote)).signed(new Signer(), SOME))
                        .map(note -> Bytes.of(note.bytes()))
                        .toList());
    }

    private static Bytes rewritten(Bytes input) throws BadMessageException {
        Note note = Note.read(input.toArray());
        if (note.kind() == Note.Kind.STATUS) {
            return Bytes.of(Status.read(note, GROUP_SIZE).note().bytes());
        }
        if (note.kind() == Note.Kind.REPORT) {
            Report report = Report.read(note, GROUP_SIZE);
            if (!report.isSignedIn(note, new Signer(), SOME)) {
                throw new BadMessageException("a report without a seal");
            }
            return Bytes.of(report.signed(new Signer(), SOME).bytes());
        }
        return Bytes.of(note.bytes());
    }

    /** Takes any seal but an empty one. */
    private static final class Signer implements Agreement.Host {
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
