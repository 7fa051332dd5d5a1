package dev.rookery.internal.cli;

import dev.rookery.ClusterConfig;
import dev.rookery.internal.config.NodeName;
import dev.rookery.internal.storage.DurableFiles;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.UUID;

/** A temporary authority, with certificates for a local cluster's nodes and a client. Closing deletes the files. */
final class TemporaryCertificates implements AutoCloseable {
    private final String cluster = "local-" + UUID.randomUUID();
    private final Path directory;

    TemporaryCertificates(int partitions, int replicas) {
        try {
            directory = Files.createTempDirectory("rookery-");
        } catch (IOException e) {
            throw new UncheckedIOException("Cannot make a temporary directory for the cluster's certificates.", e);
        }
        CertificateAuthority authority =
                CertificateAuthority.create(cluster, directory.resolve(CertificateAuthority.FILE), directory);
        authority.issue(
                directory,
                "client",
                CertificateAuthority.Role.CLIENT,
                List.of(),
                CertificateAuthority.DEFAULT_LIFETIME);
        for (int i = 0; i < partitions * replicas; i++) {
            authority.issue(
                    directory,
                    new NodeName(i / replicas, i % replicas).toString(),
                    CertificateAuthority.Role.REPLICA,
                    List.of(),
                    CertificateAuthority.DEFAULT_LIFETIME);
        }
    }

    void applyTo(ClusterConfig.Builder settings) {
        settings.name(cluster).tls(directory);
    }

    @Override
    public void close() {
        try {
            DurableFiles.deleteTree(directory);
        } catch (IOException e) {
            throw new UncheckedIOException("Cannot remove " + directory + ".", e);
        }
    }
}
