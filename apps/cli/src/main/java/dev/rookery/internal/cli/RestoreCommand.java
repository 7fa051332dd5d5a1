package dev.rookery.internal.cli;

import dev.rookery.StateMachine;
import java.nio.file.Path;
import java.util.concurrent.Callable;
import picocli.CommandLine;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Parameters;

@CommandLine.Command(
        name = "restore",
        description = "Loads a backup into a running, empty cluster, of any engine and number of partitions.",
        sortOptions = false)
final class RestoreCommand implements Callable<Integer> {
    @Mixin
    final AdminOptions cluster = new AdminOptions();

    @Mixin
    final ServiceFinder services = new ServiceFinder();

    @Parameters(paramLabel = "BACKUP", description = "A file that \"rookery backup\" wrote.")
    Path backup;

    @Override
    public Integer call() {
        StateMachine service = services.serviceOf(cluster.config(), cluster.file);
        long objects = cluster.ask(admin -> admin.restore(backup, service));
        return cluster.print(
                new BackupCommand.Report(backup.toString(), objects),
                "Restored " + objects + " objects from " + backup + ".");
    }
}
