package dev.rookery.internal.storage;

import static java.util.Objects.requireNonNull;

import dev.rookery.internal.consensus.Directories;
import java.io.FileOutputStream;
import java.io.IOException;
import java.nio.file.AccessDeniedException;
import java.nio.file.FileAlreadyExistsException;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.util.Comparator;
import java.util.UUID;
import java.util.stream.Stream;

/** File operations that survive a crash, and helpers that the JDK lacks. */
public final class DurableFiles {
    private DurableFiles() {}

    /** Replaces the file atomically, even across a power failure. */
    public static void write(Path file, byte[] content) throws IOException {
        Path partial = file.resolveSibling(file.getFileName() + SnapshotFile.PARTIAL);
        try (FileOutputStream out = new FileOutputStream(partial.toFile())) {
            out.write(content);
            out.getFD().sync();
        }
        rename(partial, file);
    }

    /** A new name in a data directory, for something that the next start deletes. */
    static Path partialIn(Path root) {
        return root.resolve("rookery-" + UUID.randomUUID() + SnapshotFile.PARTIAL);
    }

    public static void deleteTree(Path root) throws IOException {
        if (Files.exists(root)) {
            try (Stream<Path> paths = Files.walk(root)) {
                for (Path path : paths.sorted(Comparator.reverseOrder()).toList()) {
                    Files.delete(path);
                }
            }
        }
    }

    /** Some of the JDK's exceptions have only a path for their message. */
    public static String reason(IOException e) {
        if (e instanceof NoSuchFileException) {
            return "there is no " + e.getMessage();
        }
        if (e instanceof FileAlreadyExistsException) {
            return "the file " + e.getMessage() + " is in the way";
        }
        return e instanceof AccessDeniedException
                ? "this user may not use " + e.getMessage()
                : String.valueOf(e.getMessage());
    }

    static void rename(Path from, Path to) throws IOException {
        Files.move(from, to, StandardCopyOption.ATOMIC_MOVE);
        Directories.sync(requireNonNull(to.toAbsolutePath().getParent()));
    }
}
