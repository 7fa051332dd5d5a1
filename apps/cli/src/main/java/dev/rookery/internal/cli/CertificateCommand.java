package dev.rookery.internal.cli;

import dev.rookery.ClusterConfig;
import dev.rookery.internal.config.ClusterFile;
import dev.rookery.internal.config.EnumNames;
import dev.rookery.internal.config.NodeName;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Callable;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;
import picocli.CommandLine.Spec;

@CommandLine.Command(
        name = "certificate",
        description = "Issues a certificate from the cluster's authority, as NAME.pem in the \"tls\" directory.",
        sortOptions = false)
final class CertificateCommand implements Callable<Integer> {
    @Spec
    CommandSpec spec;

    @Option(names = "--config", required = true, paramLabel = "FILE", description = "The cluster's cluster.yaml.")
    Path file;

    @Parameters(paramLabel = "NAME", description = "A node's name, or the caller's name as the service will see it.")
    String name;

    @Option(
            names = "--role",
            paramLabel = "ROLE",
            description = "client, admin, replica, proxy or gateway. Default: ${DEFAULT-VALUE}.")
    String roleName = "client";

    @Option(
            names = "--host",
            paramLabel = "HOST",
            description = "For a gateway: each name or address by which its clients reach it.")
    List<String> hosts = new ArrayList<>();

    @Option(names = "--lifetime", paramLabel = "TIME", description = "Default: 825d.")
    Duration lifetime = Duration.ofDays(CertificateAuthority.DEFAULT_DAYS);

    @Option(
            names = "--authority",
            paramLabel = "FILE",
            description = "The authority's key file. Default: " + CertificateAuthority.FILE + ", beside cluster.yaml.")
    @Nullable
    Path authority;

    @Override
    public Integer call() {
        ClusterConfig config = ArgumentChecks.config(file);
        Path directory = config.tls()
                .orElseThrow(() -> new UsageException(
                        file + " has no setting \"tls\"; \"rookery init --tls\" creates a cluster with TLS."));
        CertificateAuthority.Role role =
                ArgumentChecks.checked(() -> EnumNames.constant("role", roleName, CertificateAuthority.Role.class));
        ArgumentChecks.checked(() -> role == CertificateAuthority.Role.REPLICA
                ? NodeName.parse(name)
                : ClusterConfig.builder().identity(name));
        hosts.forEach(host -> ArgumentChecks.checked(() -> ClusterFile.host(host)));
        if (hosts.isEmpty() == (role == CertificateAuthority.Role.GATEWAY)) {
            throw new UsageException("A gateway's certificate needs --host, and other roles do not take it.");
        }
        if (role != CertificateAuthority.Role.REPLICA && name.matches("(o|p\\d+r)\\d+")) {
            throw new UsageException(name + " is a node's name; add --role replica, or choose another.");
        }
        if (lifetime.isZero() || lifetime.toDays() > 3650) {
            throw new UsageException("A certificate's lifetime must be above zero, and at most 3650d.");
        }
        Path issued = ArgumentChecks.checked(() -> CertificateAuthority.open(
                        config.name(), authority == null ? file.resolveSibling(CertificateAuthority.FILE) : authority)
                .issue(directory, name, role, hosts, lifetime));
        spec.commandLine().getOut().println("Wrote " + issued + ". It holds a private key.");
        return 0;
    }
}
