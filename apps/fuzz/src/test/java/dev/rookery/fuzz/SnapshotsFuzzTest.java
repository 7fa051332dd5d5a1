package dev.rookery.fuzz;

import dev.rookery.internal.bytes.ByteSlice;
import dev.rookery.internal.bytes.Decoder;
import dev.rookery.internal.bytes.Encoder;
import dev.rookery.internal.bytes.MalformedException;
import dev.rookery.internal.execution.ReplicaFatalError;
import dev.rookery.internal.host.StoredFormats;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;
import java.util.zip.CRC32C;

/** What is stored: snapshots, backups and identities. The targets add the checksums, so that inputs get past them. */
class SnapshotsFuzzTest extends FuzzTarget {
    @Override
    List<FuzzedParser<?>> parsers() throws Exception {
        List<List<ByteSlice>> snapshots = FuzzCluster.SETTINGS.stream()
                .<List<ByteSlice>>map(unused -> new ArrayList<>())
                .toList();
        FuzzCluster.tellStories((rig, settings) -> snapshots.get(settings).addAll(rig.snapshot()));
        return List.of(
                restoring(0, snapshots.get(0)),
                restoring(1, snapshots.get(1)),
                restoring(2, snapshots.get(2)),
                StoredFormats.backups(snapshots.get(1).get(0)),
                StoredFormats.identities(FuzzCluster.SETTINGS.get(0)));
    }

    /** An input is the records of one block. */
    private static FuzzedParser<FuzzCluster> restoring(int settings, List<ByteSlice> blocks) {
        return new FuzzedParser<>(
                "snapshot",
                List.of(MalformedException.class, ReplicaFatalError.class),
                records -> new FuzzCluster(settings).restore(List.of(block(Inputs.split(records)))),
                FuzzCluster::checkSnapshot,
                blocks.stream()
                        .map(block -> Inputs.join(records(block).stream()))
                        .distinct()
                        .toList());
    }

    private static ByteSlice block(List<ByteSlice> records) {
        Encoder out = new Encoder().number(0);
        records.forEach(out::bytes);
        CRC32C crc = new CRC32C();
        crc.update(out.done().toArray());
        return out.raw(ByteSlice.of(ByteBuffer.allocate(Integer.BYTES)
                        .putInt((int) crc.getValue())
                        .array()))
                .done();
    }

    private static List<ByteSlice> records(ByteSlice block) {
        List<ByteSlice> records = new ArrayList<>();
        Decoder in = new Decoder(new ByteSlice(block.array(), block.offset(), block.length() - Integer.BYTES));
        in.number();
        while (in.hasMore()) {
            records.add(in.bytes());
        }
        return records;
    }
}
