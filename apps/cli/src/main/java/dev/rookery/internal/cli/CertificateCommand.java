package dev.rookery.internal.cli;

import dev.rookery.ClusterConfig;
import dev.rookery.internal.config.ClusterFile;
import dev.rookery.internal.config.Names;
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
        description = "Has the cluster's authority issue a certificate, as NAME.pem in the directory of \"tls\".",
        sortOptions = false)
final class CertificateCommand implements Callable<Integer> {
    @Spec
    CommandSpec spec;

    @Option(names = "--config", required = true, paramLabel = "FILE", description = "The cluster's cluster.yaml.")
    Path file;

    @Parameters(paramLabel = "NAME", description = "A node's name, or the one that the service sees as the caller.")
    String name;

    @Option(
            names = "--role",
            paramLabel = "ROLE",
            description = "client, admin, replica or gateway. Default: ${DEFAULT-VALUE}.")
    String roleName = "client";

    @Option(
            names = "--host",
            paramLabel = "HOST",
            description = "For a gateway: each name or address by which its clients reach it.")
    List<String> hosts = new ArrayList<>();

    @Option(names = "--lifetime", paramLabel = "TIME", description = "Default: 825d.")
    Duration lifetime = Authority.DEFAULT_LIFETIME;

    @Option(
            names = "--authority",
            paramLabel = "FILE",
            description = "Its key. Default: " + Authority.FILE + ", beside the settings.")
    @Nullable
    Path authority;

    @Override
    public Integer call() {
        ClusterConfig config = Input.config(file);
        Path directory = config.tls()
                .orElseThrow(() -> new BadCall(
                        file + " has no setting \"tls\"; \"rookery init --tls\" makes a cluster that has."));
        Authority.Role role = Input.checked(() -> Names.constant("role", roleName, Authority.Role.class));
        Input.checked(() -> role == Authority.Role.REPLICA
                ? NodeName.parse(name)
                : ClusterConfig.builder().identity(name));
        hosts.forEach(host -> Input.checked(() -> ClusterFile.host(host)));
        if (hosts.isEmpty() == (role == Authority.Role.GATEWAY)) {
            throw new BadCall("A gateway's certificate needs --host, and no other takes it.");
        }
        if (role != Authority.Role.REPLICA && name.matches("(o|p\\d+r)\\d+")) {
            throw new BadCall(name + " is a node's name; add --role replica, or choose another.");
        }
        if (lifetime.isZero() || lifetime.toDays() > 3650) {
            throw new BadCall("A certificate's lifetime must be above zero, and at most 3650d.");
        }
        Path issued = Input.checked(
                () -> Authority.open(config.name(), authority == null ? file.resolveSibling(Authority.FILE) : authority)
                        .issue(directory, name, role, hosts, lifetime));
        spec.commandLine().getOut().println("Wrote " + issued + ". It holds a private key.");
        return 0;
    }
}
