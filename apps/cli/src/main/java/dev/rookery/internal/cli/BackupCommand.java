package dev.rookery.internal.cli;

import java.nio.file.Path;
import java.util.concurrent.Callable;
import picocli.CommandLine;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Parameters;

@CommandLine.Command(
        name = "backup",
        description = "Saves a consistent snapshot of all partitions while the cluster keeps serving.",
        sortOptions = false)
final class BackupCommand implements Callable<Integer> {
    record Report(String file, long objects) {}

    @Mixin
    final AdminOptions cluster = new AdminOptions();

    @Parameters(paramLabel = "BACKUP", description = "The file to write. It must not exist.")
    Path backup;

    @Override
    public Integer call() {
        long objects = cluster.ask(admin -> admin.backup(backup));
        return cluster.print(
                new Report(backup.toString(), objects), "Saved " + objects + " objects in " + backup + ".");
    }
}
