package dev.rookery.internal.storage;

import dev.rookery.internal.consensus.Directories;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.channels.FileChannel;
import java.nio.channels.OverlappingFileLockException;
import java.nio.file.DirectoryStream;
import java.nio.file.Files;
import java.nio.file.LinkOption;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.time.Instant;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** A locked directory that only its owner can enter. It starts empty, and closing deletes it. */
final class ScratchDirectory implements AutoCloseable {
    private static final Logger LOG = LoggerFactory.getLogger(ScratchDirectory.class);
    private static final String LOCK = "lock";
    private static final String PREFIX = "rookery-store-";
    private static final Pattern TEMPORARY = Pattern.compile(PREFIX + "([0-9]{1,18})-.*");

    /** The start time tells this process from an earlier one with its id, as in a restarted container. */
    private static final String OWN_PREFIX = PREFIX + ProcessHandle.current().pid() + "-"
            + ProcessHandle.current()
                    .info()
                    .startInstant()
                    .orElse(Instant.EPOCH)
                    .toEpochMilli() + "-";

    final Path path;
    private final FileChannel lock;

    private ScratchDirectory(Path path, FileChannel lock) {
        this.path = path;
        this.lock = lock;
    }

    /** Deletes what a killed process has left there. */
    static ScratchDirectory at(Path path) throws IOException {
        requireNoLink(path);
        Directories.create(path);
        FileChannel lock = FileChannel.open(path.resolve(LOCK), StandardOpenOption.CREATE, StandardOpenOption.WRITE);
        try (Stream<Path> files = Files.list(path)) {
            if (!tryLock(lock)) {
                throw new IllegalArgumentException(
                        path + " is in use; stop that server, or give each a directory of its own.");
            }
            for (Path file : files.filter(file -> !file.endsWith(LOCK)).toList()) {
                DurableFiles.deleteTree(file);
            }
            return new ScratchDirectory(path, lock);
        } catch (IOException | RuntimeException e) {
            lock.close();
            throw e;
        }
    }

    /** What a link leads to is not ours to delete, and neither is the link. */
    static void requireNoLink(Path path) {
        if (Files.isSymbolicLink(path)) {
            throw new IllegalArgumentException(path + " is a symbolic link, but the node empties that directory at each"
                    + " start; remove the link. To use another volume, link the node's whole directory.");
        }
    }

    /** A new directory under the parent. It also deletes the ones that this user's killed processes have left there. */
    static ScratchDirectory under(Path parent) throws IOException {
        ScratchDirectory created = at(Files.createTempDirectory(parent, OWN_PREFIX));
        try (DirectoryStream<Path> others = Files.newDirectoryStream(parent, PREFIX + "*")) {
            for (Path other : others) {
                created.deleteIfAbandoned(other);
            }
        } catch (IOException e) {
            LOG.debug("Could not list {}", parent, e);
        }
        return created;
    }

    @Override
    public void close() {
        try (lock) {
            DurableFiles.deleteTree(path);
        } catch (IOException | UncheckedIOException e) {
            LOG.warn("Could not remove {}: {}", path, e.toString());
        }
    }

    /** The lock protects the directory of a process in another container, whose id means nothing here. */
    private void deleteIfAbandoned(Path other) {
        Matcher name = TEMPORARY.matcher(String.valueOf(other.getFileName()));
        try {
            if (name.matches()
                    && !name.group().startsWith(OWN_PREFIX)
                    && !isOfAnotherProcess(Long.parseLong(name.group(1)))
                    && Files.isDirectory(other, LinkOption.NOFOLLOW_LINKS)
                    && Files.getOwner(other, LinkOption.NOFOLLOW_LINKS).equals(Files.getOwner(path))) {
                at(other).close();
            }
        } catch (IOException | UncheckedIOException | IllegalArgumentException e) {
            LOG.debug("Leaving {} alone", other, e);
        }
    }

    private static boolean isOfAnotherProcess(long pid) {
        return pid != ProcessHandle.current().pid() && ProcessHandle.of(pid).isPresent();
    }

    private static boolean tryLock(FileChannel lock) throws IOException {
        try {
            return lock.tryLock() != null;
        } catch (OverlappingFileLockException withinThisProcess) {
            return false;
        }
    }
}
