package dev.rookery.fuzz;

import static org.assertj.core.api.Assertions.assertThat;

import dev.rookery.internal.bftsmart.byzantine.NoteFormats;
import dev.rookery.internal.bytes.ByteSlice;
import dev.rookery.internal.bytes.MalformedException;
import dev.rookery.internal.bytes.Sha256;
import dev.rookery.internal.byzantine.EvidenceFormats;
import dev.rookery.internal.cli.SealFormats;
import dev.rookery.internal.consensus.LogPosition;
import dev.rookery.internal.protocol.ByzantineFrame;
import dev.rookery.internal.protocol.Frame;
import dev.rookery.internal.protocol.Outcome;
import dev.rookery.internal.session.SessionTable;
import dev.rookery.internal.snapshot.SnapshotHash;
import dev.rookery.internal.snapshot.SnapshotWriter;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;
import java.util.zip.CRC32C;
import org.junit.jupiter.api.Test;

/** What a replica that lies can send in Byzantine mode. */
class ByzantineFuzzTest extends FuzzTarget {
    private static final ByteSlice SOME = ByteSlice.of(new byte[] {1, 2});
    private static final int MAX_OBJECTS = 4;

    @Override
    List<FuzzedParser<?>> parsers() throws IOException {
        return List.of(
                FuzzedParser.wire("frame", Frame::read, frame -> FuzzedParser.written(frame::write), frames()),
                EvidenceFormats.bundles(),
                EvidenceFormats.requests(),
                EvidenceFormats.entries(),
                EvidenceFormats.replies(),
                SealFormats.seals(),
                new FuzzedParser<>(
                        "fingerprint",
                        List.of(MalformedException.class),
                        ByzantineFuzzTest::attest,
                        attest -> {
                            assertThat(attest.objects()).isLessThanOrEqualTo(MAX_OBJECTS);
                            assertThat(Frame.read(FuzzedParser.written(attest::write)))
                                    .isEqualTo(attest);
                        },
                        List.of(snapshot())),
                NoteFormats.notes());
    }

    /** As objects, the parts would not fit in the heap. */
    @Test
    void aClientCountsAReplyOfMillionsOfPartsWithoutKeepingThem() throws Exception {
        Outcome parts = new Outcome(Outcome.Kind.PARTS, ByteSlice.of(new byte[12 << 20]));
        assertThat(EvidenceFormats.replies().take(FuzzedParser.written(out -> parts.write(out.number(1)))))
                .isNull();
    }

    private static Stream<ByteSlice> frames() {
        return Stream.of(
                        new ByzantineFrame.ReplicaHello("terms"),
                        new ByzantineFrame.ClientHello(1),
                        new ByzantineFrame.Welcome(SOME),
                        new ByzantineFrame.Evidence(SOME),
                        new ByzantineFrame.Consensus(SOME),
                        new ByzantineFrame.SnapshotRequest(1),
                        new ByzantineFrame.Attest(1, 2, 3, 4, Sha256.of(SOME)))
                .map(frame -> FuzzedParser.written(frame::write));
    }

    /** An input is blocks without their checksums. */
    private static ByzantineFrame.Attest attest(ByteSlice input) {
        SnapshotHash fingerprint = new SnapshotHash(MAX_OBJECTS);
        for (ByteSlice content : Inputs.split(input)) {
            CRC32C crc = new CRC32C();
            crc.update(content.toArray());
            fingerprint.read(ByteSlice.of(ByteBuffer.allocate(content.length() + Integer.BYTES)
                    .put(content.toArray())
                    .putInt((int) crc.getValue())
                    .array()));
        }
        if (!fingerprint.isComplete()) {
            throw new MalformedException("the snapshot does not end");
        }
        return fingerprint.attest();
    }

    private static ByteSlice snapshot() {
        List<ByteSlice> blocks = new ArrayList<>();
        SnapshotWriter writer = new SnapshotWriter(
                new LogPosition(1, 0),
                block -> blocks.add(new ByteSlice(block.array(), block.offset(), block.length() - Integer.BYTES)));
        writer.object("a", "", SOME);
        writer.object("b", "c", SOME);
        writer.finish(SessionTable.Saved.NONE, List.of(SOME), SOME);
        return Inputs.join(blocks.stream());
    }
}
