package dev.rookery.faults;

import static java.util.Objects.requireNonNull;

import java.io.IOException;
import java.io.InputStream;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.time.Duration;
import java.util.Map;

/** Makes a server's disk hang, or its wall clock wrong, through a library that is preloaded into it. It needs Linux and a C compiler. */
final class Interposer {
    /** The places of the two numbers in a node's control file. */
    private static final int DISK_HANGS = 0;

    private static final int CLOCK_OFFSET_SECONDS = Long.BYTES;

    private final Path directory;
    private final Path library;

    /** Builds the library in that directory. */
    Interposer(Path directory) throws IOException {
        this.directory = directory;
        this.library = directory.resolve("interposer.so");
        Path source = directory.resolve("interposer.c");
        try (InputStream text = requireNonNull(Interposer.class.getResourceAsStream("/faults/interposer.c"))) {
            Files.copy(text, source);
        }
        FaultyCluster.execute("cc", "-Wall", "-shared", "-fPIC", "-o", library.toString(), source.toString(), "-ldl");
    }

    /** For a process that is about to start, with no fault. */
    Map<String, String> environment(String node, Path data) throws IOException {
        setDiskHangs(node, false);
        setClockOffset(node, Duration.ZERO);
        return Map.of(
                "LD_PRELOAD", library.toString(),
                "INTERPOSER_CONTROL", control(node).toString(),
                "INTERPOSER_DIRECTORY", data.toAbsolutePath().normalize().toString());
    }

    /** While it does, no call returns that opens, reads, writes, syncs, renames or deletes a file in the node's data directory. */
    void setDiskHangs(String node, boolean hangs) throws IOException {
        set(node, DISK_HANGS, hangs ? 1 : 0);
    }

    void setClockOffset(String node, Duration offset) throws IOException {
        set(node, CLOCK_OFFSET_SECONDS, offset.toSeconds());
    }

    private void set(String node, int place, long value) throws IOException {
        try (FileChannel file = FileChannel.open(control(node), StandardOpenOption.CREATE, StandardOpenOption.WRITE)) {
            file.write(
                    ByteBuffer.allocate(Long.BYTES)
                            .order(ByteOrder.nativeOrder())
                            .putLong(0, value),
                    place);
        }
    }

    private Path control(String node) {
        return directory.resolve(node + ".control");
    }
}
