package dev.rookery.faults;

import dev.rookery.internal.testsupport.Seeds;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.CleanupMode;
import org.junit.jupiter.api.io.TempDir;

/** The short form of {@link ReleaseSoak}. */
class ReleasesTest {
    @TempDir(cleanup = CleanupMode.ON_SUCCESS)
    Path directory;

    @Test
    void aChangedHandlerAFieldAndACommandRollOutWithNoFailedCall() {
        List<BankRelease> releases = List.of(BankRelease.FIRST, BankRelease.NEW_COMMAND);
        Seeds.forEach(1, random -> ReleaseTrial.run(Files.createTempDirectory(directory, "bank"), 1, releases, random));
    }
}
