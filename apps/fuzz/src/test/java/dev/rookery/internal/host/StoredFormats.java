package dev.rookery.internal.host;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.rookery.ClusterConfig;
import dev.rookery.Node;
import dev.rookery.fuzz.FuzzedParser;
import dev.rookery.fuzz.Inputs;
import dev.rookery.internal.admin.backup.BackupFile;
import dev.rookery.internal.bytes.ByteSlice;
import dev.rookery.internal.bytes.Encoder;
import dev.rookery.internal.connection.AddressBook;
import dev.rookery.internal.consensus.CorruptStorageException;
import dev.rookery.internal.storage.DataDirectoryMetadata;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HexFormat;
import java.util.List;
import java.util.zip.CRC32C;

/** Lends this package's parsers to the fuzz targets. */
public final class StoredFormats {
    private StoredFormats() {}

    /** An input is a whole file. */
    public static FuzzedParser<?> backups(ByteSlice snapshot) {
        Encoder file = new Encoder();
        for (ByteSlice block : List.of(BackupFile.toBlock(new BackupFile.Header(7, 2, "")), snapshot, snapshot)) {
            file.raw(ByteSlice.of(ByteBuffer.allocate(2 * Integer.BYTES)
                            .putInt(block.length())
                            .putInt(~block.length())
                            .array()))
                    .raw(block);
        }
        return new FuzzedParser<>(
                "backup",
                List.of(IllegalArgumentException.class),
                input -> Inputs.fromFile(input, path -> BackupFile.read(path, (key, name, encoded) -> {})),
                header -> assertThat(header.partitions()).isNotNegative(),
                List.of(file.done()));
    }

    /** An input lacks the last line, which is the checksum. */
    public static FuzzedParser<?> identities(ClusterConfig config) throws IOException {
        Node node = config.nodes().get(0);
        Path file = Inputs.file(ByteSlice.EMPTY);
        new DataDirectoryMetadata(
                        2,
                        DataDirectoryMetadata.create(config, node).settings(),
                        7,
                        List.of(AddressBook.member(node, 7), AddressBook.member(node, -1)))
                .write(file);
        String text = Files.readString(file);
        return new FuzzedParser<>(
                "identity",
                List.of(CorruptStorageException.class, IllegalArgumentException.class),
                input -> Inputs.fromFile(sealed(input), DataDirectoryMetadata::read),
                metadata -> assertThat(metadata.initialMembers()).doesNotContainNull(),
                Inputs.texts(text.substring(0, text.indexOf("checksum"))).toList());
    }

    private static ByteSlice sealed(ByteSlice content) {
        CRC32C crc = new CRC32C();
        crc.update(content.toArray());
        String line = "checksum: " + HexFormat.of().toHexDigits((int) crc.getValue()) + "\n";
        return FuzzedParser.written(out -> out.raw(content).raw(ByteSlice.of(line.getBytes(UTF_8))));
    }
}
