package dev.rookery.internal.storage;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.rookery.ClusterConfig;
import dev.rookery.internal.util.MessageText;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Optional;

/**
 * Keeps the nodes of a cluster that has been recovered from starting again. A node's directory is fenced in its
 * identity file, so the fence holds wherever the directory is moved. A marker file in the data directory fences the
 * cluster's name there, which also covers node directories that are put back later, and empty ones.
 */
public final class Fencing {
    /** No cluster's name can have this suffix, so earlier releases refuse the directory too. */
    private static final String SUFFIX = " (fenced by rookery recover)";

    private static final String CLUSTER = "cluster";

    private Fencing() {}

    public static boolean isFenced(DataDirectoryMetadata metadata) {
        return metadata.settings().getOrDefault(CLUSTER, "").endsWith(SUFFIX);
    }

    public static DataDirectoryMetadata fenced(DataDirectoryMetadata metadata) {
        return metadata.with(CLUSTER, nameOf(metadata) + SUFFIX);
    }

    /** The metadata as it was before it was fenced. */
    public static DataDirectoryMetadata unfenced(DataDirectoryMetadata metadata) {
        return metadata.with(CLUSTER, nameOf(metadata));
    }

    /** Returns the data directory, unless this host has none. */
    public static Optional<Path> fenceName(ClusterConfig config) throws IOException {
        Optional<Path> data = config.dataDirectory().filter(Files::isDirectory);
        if (data.isPresent()) {
            DurableFiles.write(
                    marker(data.get(), config),
                    ("The cluster " + config.name() + " has been recovered, and none of its nodes may start again.\n")
                            .getBytes(UTF_8));
        }
        return data;
    }

    static void checkName(ClusterConfig config) {
        config.dataDirectory()
                .map(data -> marker(data, config))
                .filter(Files::exists)
                .ifPresent(marker -> {
                    throw new IllegalArgumentException(
                            "The cluster " + config.name() + " is fenced by " + marker
                                    + ", since \"rookery recover\" has taken its data to a new cluster; start the new cluster's nodes instead.");
                });
    }

    static void check(Path directory, DataDirectoryMetadata metadata) {
        if (isFenced(metadata)) {
            throw new IllegalArgumentException(directory
                    + " is fenced, since \"rookery recover\" has taken the data of the cluster "
                    + MessageText.line(nameOf(metadata))
                    + " to a new cluster; give each node of the new cluster an empty directory.");
        }
    }

    private static String nameOf(DataDirectoryMetadata metadata) {
        return metadata.settings().getOrDefault(CLUSTER, "").replace(SUFFIX, "");
    }

    private static Path marker(Path data, ClusterConfig config) {
        return data.resolve("fenced-" + config.name());
    }
}
