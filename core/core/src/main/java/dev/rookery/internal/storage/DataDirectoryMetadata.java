package dev.rookery.internal.storage;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.rookery.ClusterConfig;
import dev.rookery.Node;
import dev.rookery.internal.config.SharedSettings;
import dev.rookery.internal.consensus.CorruptStorageException;
import dev.rookery.internal.consensus.Member;
import dev.rookery.internal.util.MessageText;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.SecureRandom;
import java.util.HexFormat;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.zip.CRC32C;

/**
 * A data directory's identity file: lines of {@code name: value}, the last of which is a checksum.
 *
 * @param format the format of the release that created the directory; it never changes
 * @param settings the settings on which the log's results depend, so that the log cannot be replayed under others
 * @param initialMembers the group's members when this replica's engine first started; empty until then
 */
public record DataDirectoryMetadata(
        int format, Map<String, String> settings, long incarnation, List<Member> initialMembers) {
    private static final String FORMAT = "rookery-data-format";
    private static final int VERSION = 2;
    private static final String INCARNATION = "incarnation";
    private static final String INITIAL_MEMBERS = "founders";
    private static final String CHECKSUM = "checksum: ";
    private static final int MAX_BYTES = 64 << 10;

    /** For a replica without data. The incarnation is random. */
    public static DataDirectoryMetadata create(ClusterConfig config, Node self) {
        return new DataDirectoryMetadata(VERSION, settingsOf(config, self), new SecureRandom().nextLong(), List.of());
    }

    public static DataDirectoryMetadata read(Path file) throws IOException {
        String text;
        try (InputStream in = Files.newInputStream(file)) {
            text = new String(in.readNBytes(MAX_BYTES), UTF_8);
        }
        String content = text.substring(0, Math.max(0, text.lastIndexOf(CHECKSUM)));
        if (!text.equals(withChecksum(content))) {
            throw new CorruptStorageException(file, "it fails its checksum");
        }
        Map<String, String> lines = new LinkedHashMap<>();
        content.lines()
                .map(line -> line.split(": ", 2))
                .filter(pair -> pair.length == 2)
                .forEach(pair -> lines.put(pair[0], pair[1]));
        String version = lines.remove(FORMAT);
        if (version == null || !version.matches("[12]")) {
            throw new IllegalArgumentException(
                    file + " has format " + MessageText.line(MessageText.truncate(String.valueOf(version), 20))
                            + ", and this release reads up to " + VERSION + "; upgrade it.");
        }
        try {
            long incarnation = HexFormat.fromHexDigitsToLong(take(lines, INCARNATION));
            List<Member> initialMembers = Pattern.compile(", ")
                    .splitAsStream(take(lines, INITIAL_MEMBERS))
                    .filter(member -> !member.isEmpty())
                    .map(DataDirectoryMetadata::member)
                    .toList();
            return new DataDirectoryMetadata(Integer.parseInt(version), lines, incarnation, initialMembers);
        } catch (IllegalArgumentException e) {
            throw new CorruptStorageException(file, "its incarnation or its initial members cannot be read");
        }
    }

    public void write(Path file) throws IOException {
        StringBuilder content = new StringBuilder(FORMAT + ": " + format + "\n");
        settings.forEach((name, value) -> content.append(name + ": " + value + "\n"));
        content.append(INCARNATION + ": " + HexFormat.of().toHexDigits(incarnation) + "\n")
                .append(INITIAL_MEMBERS + ": "
                        + initialMembers.stream()
                                .map(DataDirectoryMetadata::text)
                                .collect(Collectors.joining(", ")) + "\n");
        DurableFiles.write(file, withChecksum(content.toString()).getBytes(UTF_8));
    }

    DataDirectoryMetadata with(String setting, String value) {
        Map<String, String> changed = new LinkedHashMap<>(settings);
        changed.put(setting, value);
        return new DataDirectoryMetadata(format, changed, incarnation, initialMembers);
    }

    /** Refuses settings that contradict the stored ones. */
    public void check(Path directory, ClusterConfig config, Node self) {
        Fencing.check(directory, this);
        settingsOf(config, self).forEach((name, wanted) -> {
            String stored = settings.getOrDefault(name, wanted);
            if (!stored.equals(wanted)) {
                throw new IllegalArgumentException(
                        directory + " was written with " + name + " " + MessageText.quote(stored)
                                + ", and the settings say " + MessageText.quote(wanted)
                                + "; put the setting back, or use another directory. To change it for this data, restore a"
                                + " backup into a new cluster.");
            }
        });
    }

    private static Map<String, String> settingsOf(ClusterConfig config, Node self) {

        Map<String, String> settings = new LinkedHashMap<>();
        settings.put("cluster", config.name());
        settings.put("node", self.name());
        settings.put("engine", config.engine());
        SharedSettings.forEachStored(config, settings::put);
        return settings;
    }

    private static String withChecksum(String content) {
        CRC32C crc = new CRC32C();
        crc.update(content.getBytes(UTF_8));
        return content + CHECKSUM + HexFormat.of().toHexDigits((int) crc.getValue()) + "\n";
    }

    private static String text(Member member) {
        return member.replica() + " " + HexFormat.of().toHexDigits(member.incarnation()) + " " + member.host() + " "
                + member.port() + " " + member.enginePort();
    }

    private static String take(Map<String, String> lines, String name) {
        return Objects.requireNonNullElse(lines.remove(name), "missing");
    }

    private static Member member(String text) {
        String[] words = text.split(" ", -1);
        if (words.length != 5) {
            throw new IllegalArgumentException();
        }
        return new Member(
                Integer.parseInt(words[0]),
                HexFormat.fromHexDigitsToLong(words[1]),
                words[2],
                Integer.parseInt(words[3]),
                Integer.parseInt(words[4]));
    }
}
