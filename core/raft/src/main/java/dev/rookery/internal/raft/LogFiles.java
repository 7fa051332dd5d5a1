package dev.rookery.internal.raft;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import dev.rookery.internal.consensus.Directories;
import dev.rookery.internal.consensus.EngineSettings;
import java.io.IOException;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.nio.file.StandardOpenOption;
import java.util.UUID;

/** The paths of the engine's files. */
record LogFiles(Path root, UUID group) {
    static LogFiles of(EngineSettings settings) {
        return new LogFiles(
                requireNonNull(settings.directory()),
                UUID.nameUUIDFromBytes(settings.group().getBytes(UTF_8)));
    }

    /** Replaces a small file atomically, even across a power failure. */
    static void replace(Path file, byte[] content) throws IOException {
        Path partial = Files.write(file.resolveSibling(file.getFileName() + ".tmp"), content);
        try (FileChannel channel = FileChannel.open(partial, StandardOpenOption.WRITE)) {
            channel.force(true);
        }
        Files.move(partial, file, StandardCopyOption.ATOMIC_MOVE);
        Directories.sync(requireNonNull(file.getParent()));
    }

    /** The directory of Ratis's files. */
    Path current() {
        return root.resolve(group.toString()).resolve("current");
    }

    Path votes() {
        return current().resolve("raft-meta");
    }

    Path members() {
        return current().resolve("raft-meta.conf");
    }

    Path acknowledgedState() {
        return root.resolve("promises");
    }

    /** Holds the segments after a gap until the log is repaired, in case no peer has their entries any more. */
    Path damaged() {
        return root.resolve("damaged");
    }
}
