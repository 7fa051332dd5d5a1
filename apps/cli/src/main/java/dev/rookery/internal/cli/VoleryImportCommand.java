package dev.rookery.internal.cli;

import dev.rookery.internal.zkimport.ZooKeeperImport;
import java.nio.file.Path;
import java.util.Objects;
import java.util.concurrent.Callable;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@CommandLine.Command(
        name = "import",
        description = "Loads the data directory of a stopped ZooKeeper server into a running, empty cluster.",
        sortOptions = false)
final class VoleryImportCommand implements Callable<Integer> {
    @Mixin
    final AdminOptions cluster = new AdminOptions();

    @Parameters(paramLabel = "DIR", description = "ZooKeeper's dataDir, or the version-2 in it.")
    Path directory;

    @Option(names = "--log-dir", paramLabel = "DIR", description = "ZooKeeper's dataLogDir, if it has one.")
    @Nullable
    Path logDirectory;

    @Override
    public Integer call() {
        GatewayOptions.requireVolery(cluster.config(), cluster.file);
        ZooKeeperImport.Report report = cluster.ask(
                admin -> ZooKeeperImport.run(directory, Objects.requireNonNullElse(logDirectory, directory), admin));
        if (report.droppedQuotas() > 0) {
            cluster.progress("Volery has no quotas; left out: " + report.droppedQuotas() + ".");
        }
        if (report.nodesWithUnknownSchemes() > 0) {
            cluster.progress(
                    "Some ACLs have a scheme that Volery lacks, whose entries match no client; nodes with such an ACL: "
                            + report.nodesWithUnknownSchemes() + ".");
        }
        return cluster.print(
                report,
                "Imported " + report.nodes() + " nodes, up to the zxid " + report.zxid()
                        + ". Sessions that have ended: " + report.droppedSessions() + ", with ephemeral nodes: "
                        + report.droppedEphemerals() + ".");
    }
}
