package dev.rookery.internal.raft;

import static dev.rookery.internal.consensus.EngineListener.NO_LEADER;
import static dev.rookery.internal.consensus.TestGroup.LEADER_TIMEOUT;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;
import static org.junit.jupiter.api.parallel.ExecutionMode.CONCURRENT;

import dev.rookery.internal.consensus.AppliedEntries;
import dev.rookery.internal.consensus.TestGroup;
import dev.rookery.internal.consensus.TestListener;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.time.Duration;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import jdk.jfr.Recording;
import jdk.jfr.consumer.RecordedEvent;
import jdk.jfr.consumer.RecordingFile;
import org.apache.ratis.util.FileUtils;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.api.parallel.Execution;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Real engines whose files are lost, or might be. */
class DiskFaultsTest {
    /** A segment holds one such entry. */
    private static final int LARGE_BYTES = 150_000;

    @TempDir
    Path directory;

    private TestGroup group;

    @AfterEach
    void stop() {
        group.close();
    }

    /** With a longer log than the one that lags, the damaged replica would be the winner, and otherwise the voter. */
    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    @Execution(CONCURRENT)
    void aDamagedReplicaAndOneThatLagsElectNobodyAndTheIntactOneRepairsIt(boolean longer) throws IOException {
        int intact = start(3);
        int damaged = (intact + 1) % 3;
        int lagging = (intact + 2) % 3;
        group.write(2, LARGE_BYTES);
        group.awaitAgreement();
        group.kill(lagging);
        group.write(2, LARGE_BYTES);
        IntStream.of(intact, damaged).parallel().forEach(group::kill);
        Files.delete(file(damaged, longer ? LogSegments.OPEN : "log_0-"));

        TestListener host = group.start(damaged);
        group.start(lagging);

        assertThat(group.within(
                        LEADER_TIMEOUT.multipliedBy(3),
                        () -> group.host(lagging).leader() != NO_LEADER
                                || group.host(lagging).position() > 0))
                .isFalse();
        assertThat(host.problem()).contains("is damaged", "does not vote");

        group.start(intact);
        group.await("the repair", () -> host.problem().isEmpty());
        group.awaitAgreement();
        group.kill(intact);
        group.write(1, 100);
        assertThat(directory.resolve("test-" + damaged).resolve("damaged")).doesNotExist();
    }

    /** The leader believes that the follower has all, and has nothing new to send. */
    @Test
    @Execution(CONCURRENT)
    void aDamagedFollowerOfAnIdleGroupIsRepaired() throws IOException {
        repairAFollowerOf(3);
    }

    @Test
    @Execution(CONCURRENT)
    void oneOfTwoMembersIsRepairedByTheOther() throws IOException {
        repairAFollowerOf(2);
    }

    @Test
    @Execution(CONCURRENT)
    void aLeaderThatCannotReadEntriesThatItsSnapshotCoversHasTheFollowerFetchASnapshot() throws IOException {
        int leader = start(3);
        int lagging = (leader + 1) % 3;
        group.kill(lagging);
        // These make one snapshot, which purges nothing.
        group.write(10, LARGE_BYTES);
        group.awaitAgreement();
        IntStream.of(leader, (leader + 2) % 3).parallel().forEach(group::kill);
        // After a restart, the older segments are not in memory.
        group.start(leader);
        long covered = group.settings(leader).snapshot().position();
        Path current = LogFiles.of(group.settings(leader)).current();
        for (Map.Entry<Long, Long> segment : LogSegments.namedRanges(current).entrySet()) {
            if (segment.getValue() < covered) {
                Files.delete(file(leader, "log_" + segment.getKey() + "-"));
            }
        }

        TestListener host = group.start(lagging);

        group.awaitAgreement();
        assertThat(host.restores()).isPositive();
    }

    private void repairAFollowerOf(int size) throws IOException {
        int damaged = (start(size) + 1) % size;
        group.write(3, 100);
        group.awaitAgreement();
        group.kill(damaged);
        Files.delete(file(damaged, LogSegments.OPEN));

        TestListener host = group.start(damaged);

        group.awaitAgreement();
        group.await("the repair", () -> host.problem().isEmpty() && host.leader() != NO_LEADER);
    }

    @ParameterizedTest
    @ValueSource(strings = {"test-0", LogSegments.OPEN})
    @Execution(CONCURRENT)
    void aReplicaAcknowledgesNothingIntoDeletedFiles(String name) throws IOException {
        start(1);
        group.write(1, 100);

        FileUtils.deleteFully(file(0, name));
        group.engine(0).propose(AppliedEntries.entry(2, 100));

        assertThat(failure()).hasMessageContainingAll(directory.toString(), "was deleted");
        assertThat(group.host(0).ledger().number()).isEqualTo(1);
    }

    @Test
    @Execution(CONCURRENT)
    void aReplicaAcknowledgesNothingIntoAReplacedSegment() throws IOException {
        start(1);
        group.write(1, 100);
        Path segment = file(0, LogSegments.OPEN);

        Files.move(Files.copy(segment, directory.resolve("copy")), segment, StandardCopyOption.ATOMIC_MOVE);
        group.engine(0).propose(AppliedEntries.entry(2, 100));

        assertThat(failure()).hasMessageContaining("was deleted or replaced");
        assertThat(group.host(0).ledger().number()).isEqualTo(1);
    }

    @Test
    @Execution(CONCURRENT)
    void anIdleReplicaNoticesThatItsDirectoryIsGone() throws IOException {
        start(1);

        Files.move(directory.resolve("test-0"), directory.resolve("elsewhere"));

        assertThat(failure()).hasMessageContaining("was deleted");
    }

    @Test
    @Execution(CONCURRENT)
    void theDirectoryIsSyncedForEachVoteAndSegmentAndNotForEachEntry() throws IOException {
        Path recorded = directory.resolve("syncs.jfr");
        try (Recording recording = new Recording()) {
            recording.enable("jdk.FileForce").withoutThreshold();
            recording.start();
            start(1);
            group.write(3, LARGE_BYTES);
            group.write(20, 100);
            recording.dump(recorded);
        }
        List<String> synced = RecordingFile.readAllEvents(recorded).stream()
                .sorted(Comparator.comparing(RecordedEvent::getStartTime))
                .map(event -> event.getString("path"))
                .filter(path -> path != null && path.startsWith(directory.toString()))
                .map(path -> Path.of(path).getFileName().toString())
                .toList();

        assertThat(synced)
                .contains("test-0", file(0, "current").getParent().getFileName().toString());
        for (int i = 0; i < synced.size(); i++) {
            String name = synced.get(i);
            // A new segment is synced once for its header, and next for its first entry.
            if (name.startsWith("raft-meta.tmp") || (name.startsWith(LogSegments.OPEN) && synced.indexOf(name) == i)) {
                List<String> later = synced.subList(i + 1, synced.size());
                assertThat(later.stream().filter(next -> next.equals(name) || next.equals("current")))
                        .as("after %s in %s", name, synced)
                        .startsWith("current");
            }
        }
        assertThat(synced.subList(synced.size() - 20, synced.size()))
                .allMatch(name -> name.startsWith(LogSegments.OPEN));
    }

    private int start(int size) throws IOException {
        group = new TestGroup(new RaftProvider(), size, directory);
        return group.startAll().awaitLeader();
    }

    private Throwable failure() {
        return await().atMost(Duration.ofMinutes(1)).until(group::takeFailure, Objects::nonNull);
    }

    private Path file(int replica, String prefix) throws IOException {
        try (Stream<Path> files = Files.walk(directory.resolve("test-" + replica))) {
            return files.filter(file -> file.getFileName().toString().startsWith(prefix))
                    .findFirst()
                    .orElseThrow();
        }
    }
}
