package dev.rookery.internal.consensus;

import static java.util.Objects.requireNonNull;

import java.io.IOException;
import java.nio.channels.FileChannel;
import java.nio.file.AccessDeniedException;
import java.nio.file.FileAlreadyExistsException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.nio.file.attribute.PosixFileAttributeView;
import java.nio.file.attribute.PosixFilePermission;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.Set;

/** Creates directories for a replica's data, and fsyncs them so that their entries survive a power cut. */
public final class Directories {
    private static final Set<PosixFilePermission> OWNER_ONLY = Set.copyOf(PosixFilePermissions.fromString("rwx------"));

    private Directories() {}

    /**
     * Creates the directory and its missing parents, accessible to their owner only, and fsyncs their parents. A
     * symbolic link to a directory is accepted.
     */
    public static void create(Path directory) throws IOException {
        if (Files.isDirectory(directory)) {
            return;
        }
        if (Files.isSymbolicLink(directory)) {
            throw new IOException(
                    directory + " is a link to " + Files.readSymbolicLink(directory) + ", which is no directory");
        }
        Path parent = requireNonNull(directory.toAbsolutePath().getParent());
        create(parent);
        try {
            if (hasPermissions(parent)) {
                Files.createDirectory(directory, PosixFilePermissions.asFileAttribute(OWNER_ONLY));
            } else {
                Files.createDirectory(directory);
            }
        } catch (FileAlreadyExistsException e) {
            // Another node may have created the directory meanwhile.
            if (!Files.isDirectory(directory)) {
                throw e;
            }
        }
        sync(parent);
    }

    /** Removes all permissions of the group and of others, if the file system has POSIX permissions. */
    public static void restrictToOwner(Path directory) throws IOException {
        if (hasPermissions(directory)) {
            Set<PosixFilePermission> permissions = Files.getPosixFilePermissions(directory);
            if (permissions.retainAll(OWNER_ONLY)) {
                Files.setPosixFilePermissions(directory, permissions);
            }
        }
    }

    /** Until this returns, a power cut can undo any creation, renaming or deletion in the directory. */
    public static void sync(Path directory) throws IOException {
        try (FileChannel channel = FileChannel.open(directory, StandardOpenOption.READ)) {
            channel.force(true);
        } catch (AccessDeniedException notOnThisSystem) {
            // Windows cannot open a directory.
        }
    }

    private static boolean hasPermissions(Path file) {
        return Files.getFileAttributeView(file, PosixFileAttributeView.class) != null;
    }
}
