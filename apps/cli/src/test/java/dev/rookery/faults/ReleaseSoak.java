package dev.rookery.faults;

import dev.rookery.internal.testsupport.Seeds;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.concurrent.TimeUnit;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.CleanupMode;
import org.junit.jupiter.api.io.TempDir;

/** It takes minutes, and runs only when it is named. */
class ReleaseSoak {
    @TempDir(cleanup = CleanupMode.ON_SUCCESS)
    Path directory;

    @Test
    @Timeout(value = 1, unit = TimeUnit.DAYS)
    void twoPartitionsGoThroughFiveReleasesAndARollbackWithNoFailedCall() {
        List<BankRelease> releases = List.of(
                BankRelease.FIRST,
                BankRelease.CHANGED_HANDLER,
                BankRelease.NEW_FIELD,
                BankRelease.NEW_COMMAND,
                BankRelease.REFACTORING,
                BankRelease.HIGHER_FEE_AND_A_COMMAND,
                BankRelease.REFACTORING);
        Seeds.forEach(
                Seeds.fresh(1),
                random -> ReleaseTrial.run(Files.createTempDirectory(directory, "bank"), 2, releases, random));
    }
}
