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

/** Makes directories for a replica's data, and makes their entries outlast a power cut. */
public final class Directories {
    private static final Set<PosixFilePermission> OWNER_ONLY = Set.copyOf(PosixFilePermissions.fromString("rwx------"));

    private Directories() {}

    /** Makes the directory and its missing parents, for their owner only, and syncs their names. A link to a directory will do. */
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
            // Another node can have made it meanwhile.
            if (!Files.isDirectory(directory)) {
                throw e;
            }
        }
        sync(parent);
    }

    /** Takes all permissions from the group and from others, where the file system has such. */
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
