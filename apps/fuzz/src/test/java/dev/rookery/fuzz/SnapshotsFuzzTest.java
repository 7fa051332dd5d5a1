package dev.rookery.fuzz;

import dev.rookery.internal.host.StoredFormats;
import dev.rookery.internal.state.Accident;
import dev.rookery.internal.wire.Bytes;
import dev.rookery.internal.wire.Decoder;
import dev.rookery.internal.wire.Encoder;
import dev.rookery.internal.wire.MalformedException;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;
import java.util.zip.CRC32C;

/** What is stored: snapshots, backups and identities. The targets add the checksums, so that inputs get past them. */
class SnapshotsFuzzTest extends Target {
    @Override
    List<Parser<?>> parsers() throws Exception {
        List<List<Bytes>> snapshots = Rig.SETTINGS.stream()
                .<List<Bytes>>map(unused -> new ArrayList<>())
                .toList();
        Rig.tellStories((rig, settings) -> snapshots.get(settings).addAll(rig.snapshot()));
        return List.of(
                restoring(0, snapshots.get(0)),
                restoring(1, snapshots.get(1)),
                restoring(2, snapshots.get(2)),
                StoredFormats.backups(snapshots.get(1).get(0)),
                StoredFormats.identities(Rig.SETTINGS.get(0)));
    }

    /** An input is the records of one block. */
    private static Parser<Rig> restoring(int settings, List<Bytes> blocks) {
        return new Parser<>(
                "snapshot",
                List.of(MalformedException.class, Accident.class),
                records -> new Rig(settings).restore(List.of(block(Inputs.split(records)))),
                Rig::checkSnapshot,
                blocks.stream()
                        .map(block -> Inputs.join(records(block).stream()))
                        .distinct()
                        .toList());
    }

    private static Bytes block(List<Bytes> records) {
        Encoder out = new Encoder().number(0);
        records.forEach(out::bytes);
        CRC32C crc = new CRC32C();
        crc.update(out.done().toArray());
        return out.raw(Bytes.of(ByteBuffer.allocate(Integer.BYTES)
                        .putInt((int) crc.getValue())
                        .array()))
                .done();
    }

    private static List<Bytes> records(Bytes block) {
        List<Bytes> records = new ArrayList<>();
        Decoder in = new Decoder(new Bytes(block.array(), block.offset(), block.length() - Integer.BYTES));
        in.number();
        while (in.hasMore()) {
            records.add(in.bytes());
        }
        return records;
    }
}
