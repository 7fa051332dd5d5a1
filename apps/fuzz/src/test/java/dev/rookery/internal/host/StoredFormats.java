package dev.rookery.internal.host;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.rookery.ClusterConfig;
import dev.rookery.Node;
import dev.rookery.fuzz.Inputs;
import dev.rookery.fuzz.Parser;
import dev.rookery.internal.engine.DamagedException;
import dev.rookery.internal.net.AddressBook;
import dev.rookery.internal.wire.Bytes;
import dev.rookery.internal.wire.Encoder;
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
    public static Parser<?> backups(Bytes snapshot) {
        Encoder file = new Encoder();
        for (Bytes block : List.of(BackupFile.toBlock(new BackupFile.Header(7, 2, "")), snapshot, snapshot)) {
            file.raw(Bytes.of(ByteBuffer.allocate(2 * Integer.BYTES)
                            .putInt(block.length())
                            .putInt(~block.length())
                            .array()))
                    .raw(block);
        }
        return new Parser<>(
                "backup",
                List.of(IllegalArgumentException.class),
                input -> Inputs.fromFile(input, path -> BackupFile.read(path, (key, name, encoded) -> {})),
                header -> assertThat(header.partitions()).isNotNegative(),
                List.of(file.done()));
    }

    /** An input lacks the last line, which is the checksum. */
    public static Parser<?> identities(ClusterConfig config) throws IOException {
        Node node = config.nodes().get(0);
        Path file = Inputs.file(Bytes.EMPTY);
        new Identity(
                        2,
                        Identity.draw(config, node).settings(),
                        7,
                        List.of(AddressBook.member(node, 7), AddressBook.member(node, -1)))
                .write(file);
        String text = Files.readString(file);
        return new Parser<>(
                "identity",
                List.of(DamagedException.class, IllegalArgumentException.class),
                input -> Inputs.fromFile(sealed(input), Identity::read),
                identity -> assertThat(identity.founders()).doesNotContainNull(),
                Inputs.texts(text.substring(0, text.indexOf("checksum"))).toList());
    }

    private static Bytes sealed(Bytes content) {
        CRC32C crc = new CRC32C();
        crc.update(content.toArray());
        String line = "checksum: " + HexFormat.of().toHexDigits((int) crc.getValue()) + "\n";
        return Parser.written(out -> out.raw(content).raw(Bytes.of(line.getBytes(UTF_8))));
    }
}
