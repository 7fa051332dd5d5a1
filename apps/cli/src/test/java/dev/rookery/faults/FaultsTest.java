package dev.rookery.faults;

import dev.rookery.internal.testsupport.Seeds;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.CleanupMode;
import org.junit.jupiter.api.io.TempDir;

/** The short form of the suite. {@link FaultSoak} is the long one. */
class FaultsTest {
    @TempDir(cleanup = CleanupMode.ON_SUCCESS)
    Path directory;

    @Test
    void raftLosesNothingThoughAWholePartitionIsKilled() {
        List<Fault> faults = List.of(Fault.ISOLATE_LEADER, Fault.PAUSE_LEADER, Fault.KILL_PARTITION);
        Seeds.forEach(
                1,
                random -> FaultTrial.run(Files.createTempDirectory(directory, "raft"), "raft", false, faults, random));
    }

    @Test
    void bftSmartLosesNothingWhileMajoritiesKeepTheirMemory() {
        List<Fault> faults = List.of(Fault.ISOLATE_LEADER, Fault.KILL_LEADER);
        Seeds.forEach(
                1,
                random -> FaultTrial.run(
                        Files.createTempDirectory(directory, "bft-smart"), "bft-smart", false, faults, random));
    }
}
