package dev.rookery.fuzz;

import static org.assertj.core.api.Assertions.assertThat;

import dev.rookery.internal.bftsmart.byzantine.NoteFormats;
import dev.rookery.internal.byzantine.EvidenceFormats;
import dev.rookery.internal.cli.SealFormats;
import dev.rookery.internal.engine.Checkpoint;
import dev.rookery.internal.session.Sessions;
import dev.rookery.internal.snapshot.Fingerprint;
import dev.rookery.internal.snapshot.SnapshotWriter;
import dev.rookery.internal.wire.Bytes;
import dev.rookery.internal.wire.Frame;
import dev.rookery.internal.wire.MalformedException;
import dev.rookery.internal.wire.Outcome;
import dev.rookery.internal.wire.Sha256;
import dev.rookery.internal.wire.Wary;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;
import java.util.zip.CRC32C;
import org.junit.jupiter.api.Test;

/** What a replica that lies can send in Byzantine mode. */
class ByzantineFuzzTest extends Target {
    private static final Bytes SOME = Bytes.of(new byte[] {1, 2});
    private static final int MAX_OBJECTS = 4;

    @Override
    List<Parser<?>> parsers() throws IOException {
        return List.of(
                Parser.wire("frame", Frame::read, frame -> Parser.written(frame::write), frames()),
                EvidenceFormats.bundles(),
                EvidenceFormats.requests(),
                EvidenceFormats.entries(),
                EvidenceFormats.replies(),
                SealFormats.seals(),
                new Parser<>(
                        "fingerprint",
                        List.of(MalformedException.class),
                        ByzantineFuzzTest::attest,
                        attest -> {
                            assertThat(attest.objects()).isLessThanOrEqualTo(MAX_OBJECTS);
                            assertThat(Frame.read(Parser.written(attest::write)))
                                    .isEqualTo(attest);
                        },
                        List.of(snapshot())),
                NoteFormats.notes());
    }

    /** As objects, the parts would not fit in the heap. */
    @Test
    void aClientCountsAReplyOfMillionsOfPartsWithoutKeepingThem() throws Exception {
        Outcome parts = new Outcome(Outcome.Kind.PARTS, Bytes.of(new byte[12 << 20]));
        assertThat(EvidenceFormats.replies().take(Parser.written(out -> parts.write(out.number(1)))))
                .isNull();
    }

    private static Stream<Bytes> frames() {
        return Stream.of(
                        new Wary.Confer("terms"),
                        new Wary.Consult(1),
                        new Wary.Welcome(SOME),
                        new Wary.Evidence(SOME),
                        new Wary.Consensus(SOME),
                        new Wary.AskCut(1),
                        new Wary.Attest(1, 2, 3, 4, Sha256.of(SOME)))
                .map(frame -> Parser.written(frame::write));
    }

    /** An input is blocks without their checksums. */
    private static Wary.Attest attest(Bytes input) {
        Fingerprint fingerprint = new Fingerprint(MAX_OBJECTS);
        for (Bytes content : Inputs.split(input)) {
            CRC32C crc = new CRC32C();
            crc.update(content.toArray());
            fingerprint.read(Bytes.of(ByteBuffer.allocate(content.length() + Integer.BYTES)
                    .put(content.toArray())
                    .putInt((int) crc.getValue())
                    .array()));
        }
        if (!fingerprint.isComplete()) {
            throw new MalformedException("the snapshot does not end");
        }
        return fingerprint.attest();
    }

    private static Bytes snapshot() {
        List<Bytes> blocks = new ArrayList<>();
        SnapshotWriter writer = new SnapshotWriter(
                new Checkpoint(1, 0),
                block -> blocks.add(new Bytes(block.array(), block.offset(), block.length() - Integer.BYTES)));
        writer.object("a", "", SOME);
        writer.object("b", "c", SOME);
        writer.finish(Sessions.Saved.NONE, List.of(SOME), SOME);
        return Inputs.join(blocks.stream());
    }
}
