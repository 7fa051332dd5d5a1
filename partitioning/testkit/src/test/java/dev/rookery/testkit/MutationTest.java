package dev.rookery.testkit;

import static org.assertj.core.api.Assertions.assertThat;

import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Breaks one safety rule at a time in the production source, and has the simulator find a seed that shows it. */
class MutationTest {
    private static final String CORE = "core/core/src/main/java/dev/rookery/internal/";
    private static final String MULTI_PARTITION =
            "partitioning/partitioning/src/main/java/dev/rookery/internal/multipartition/";

    @TempDir
    Path directory;

    /** As Genepi was published. It takes three partitions to go wrong. */
    @Test
    void signallingACommandBeforeItsPredecessorsHaveSettledIsCaught() throws Exception {
        assertThat(Mutant.firstFailure(
                        directory,
                        3,
                        "UNCACHED",
                        MULTI_PARTITION + "settlement/SettleRule.java",
                        "task.isBackupMark() ? List.of() : predecessors(node.footprint(), null);",
                        "List.of();"))
                .containsAnyOf("not linearizable", "ahead of an earlier event", "other events");
    }

    /** The run then has commands on a third partition, which the signal's receiver knows nothing of. */
    @Test
    void signallingARunOfCommandsThatTheReceiverDoesNotAllHaveIsCaught() throws Exception {
        assertThat(Mutant.firstFailure(
                        directory,
                        3,
                        "UNCACHED",
                        MULTI_PARTITION + "settlement/SignalWindow.java",
                        "|| !destinations.get(partition)",
                        ""))
                .containsAnyOf("not linearizable", "ahead of an earlier event", "other events");
    }

    @Test
    void forwardingAValueThatALocalCommandHasOverwrittenIsCaught() throws Exception {
        assertThat(Mutant.firstFailure(
                        directory,
                        2,
                        "UNCACHED",
                        MULTI_PARTITION + "settlement/SettleRule.java",
                        "return writer == null ? null : writer.task;",
                        "return writer == null || writer.roots == null || writer.roots.isEmpty() ? null"
                                + " : writer.roots.get(0).task;"))
                .containsAnyOf("is split between", "another result", "differ");
    }

    @Test
    void answeringALocalCommandBeforeItsPredecessorsHaveSettledIsCaught() throws Exception {
        assertThat(Mutant.firstFailure(
                        directory,
                        2,
                        MULTI_PARTITION + "settlement/SettleRule.java",
                        "if (size > 0 && !task.isBackupMark()) {",
                        "if (size < 0) {"))
                .containsAnyOf("not linearizable", "ahead of an earlier event", "other events");
    }

    /** The client then sends the command again, under a new number. */
    @Test
    void sendingTheClientAMissThatTheLeaderRerunsIsCaught() throws Exception {
        assertThat(Mutant.firstFailure(
                        directory,
                        1,
                        CORE + "leader/RerunDriver.java",
                        "return outcome.kind() == Outcome.Kind.NEEDS && pending.containsKey(new Command(session, number));",
                        "return false;"))
                .containsAnyOf("ran twice", "another result", "not linearizable");
    }

    @Test
    void answeringACallOfASeriesBeforeItsHeadHasSettledIsCaught() throws Exception {
        assertThat(Mutant.firstFailure(
                        directory,
                        2,
                        "STATIC",
                        MULTI_PARTITION + "SeriesTable.java",
                        "settleRule.addLocalBehind(headNode, task);",
                        ""))
                .containsAnyOf(
                        "could still be overtaken", "not linearizable", "ahead of an earlier event", "other events");
    }

    @Test
    void runningARepeatedCommandAgainIsCaught() throws Exception {
        assertThat(Mutant.firstFailure(
                        directory,
                        1,
                        CORE + "session/SessionState.java",
                        "if (number <= highestNumber) {",
                        "if (number < 0) {"))
                .containsAnyOf("ran twice", "not linearizable");
    }

    /** The lost batch's commands then look like retries, so they never run and get no answer. */
    @Test
    void acceptingABatchAfterAGapIsCaught() throws Exception {
        assertThat(Mutant.firstFailure(
                        directory,
                        1,
                        CORE + "log/BatchSequence.java",
                        "batch.id() == lastId + 1;",
                        "batch.id() - lastId > 0;"))
                .contains("does not settle");
    }

    @Test
    void aWaitingCommandThatKeepsItsThreadIsCaught() throws Exception {
        String keepsItsThread = """
                    algorithm.add(new Task() {
                        public dev.rookery.scheduling.Footprint footprint() { return task.footprint(); }

                        public Status run(Resumer resumer) {
                            if (!onThreads.contains(task) && onThreads.size() == algorithm.agents) {
                                withoutThread.add(resumer);
                                return Status.PARKED;
                            }
                            onThreads.add(task);
                            Status status = task.run(resumer);
                            if (status == Status.DONE) {
                                onThreads.remove(task);
                                withoutThread.forEach(Resumer::resume);
                                withoutThread.clear();
                            }
                            return status;
                        }
                    });
                    return true;
                }

                private final java.util.Set<Task> onThreads = new java.util.HashSet<>();
                private final java.util.List<Task.Resumer> withoutThread = new java.util.ArrayList<>();

                private boolean restOfTheOriginal() {
                """;

        assertThat(Mutant.firstFailure(
                        directory,
                        3,
                        "scheduling/src/main/java/dev/rookery/internal/scheduling/SteppedScheduler.java",
                        "algorithm.add(task);",
                        keepsItsThread))
                .contains("does not settle");
    }

    @Test
    void switchingTheMapOfKeysToWorkersWithoutAHandOverIsCaught() throws Exception {
        assertThat(Mutant.firstFailure(
                        directory,
                        1,
                        "BALANCED",
                        "partitioning/balanced/src/main/java/dev/rookery/internal/scheduling/balanced/BalancedDispatcher.java",
                        "new LaneRouter(map, next)",
                        "new LaneRouter(next)"))
                .contains("differ");
    }

    @Test
    void aReadThatDoesNotWaitForItsIndexIsCaught() throws Exception {
        assertThat(Mutant.firstFailure(
                        directory,
                        1,
                        "RAFT",
                        CORE + "read/ReadIndexQueue.java",
                        "new Confirmed(index, reads)",
                        "new Confirmed(0, reads)"))
                .contains("not linearizable");
    }

    @Test
    void checkingARouteOnlyWhereTheCommandIsLoggedIsCaught() throws Exception {
        assertThat(Mutant.firstFailure(
                        directory,
                        3,
                        MULTI_PARTITION + "MultiPartitionRouter.java",
                        "currentPlacement.get().epoch() == 0",
                        "true"))
                .contains("dynamic placement");
    }

    @Test
    void aMoveThatDoesNotHoldItsKeysIsCaught() throws Exception {
        assertThat(Mutant.firstFailure(
                        directory,
                        2,
                        MULTI_PARTITION + "migration/MigrationTask.java",
                        "Footprint.writes(keys)",
                        "Footprint.of()"))
                .contains("dynamic placement");
    }

    @Test
    void abortingACommandThatAnEarlierLeaderMayHaveAnsweredIsCaught() throws Exception {
        assertThat(Mutant.firstFailure(
                        directory,
                        1,
                        CORE + "dispatch/AbortTable.java",
                        "return writes ? history.serversOf(sequenceNumber) : List.of();",
                        "return List.of();"))
                .isNotNull();
    }

    @Test
    void trustingTheLeadersClockIsCaught() throws Exception {
        assertThat(Mutant.firstFailure(
                        directory,
                        1,
                        CORE + "monitor/MajorityClock.java",
                        "Math.abs(own - now) <= CLOSE_MILLIS ? own : now",
                        "own"))
                .contains("ms ahead");
    }

    @Test
    void aPartitionThatServesWithoutItsDataIsCaught() throws Exception {
        assertThat(Mutant.firstFailure(
                        directory,
                        2,
                        CORE + "leader/PartitionRegistrar.java",
                        "unaware.isEmpty() && !identity.isConfirmed()",
                        "!identity.isConfirmed()"))
                .contains("without its data");
    }

    @Test
    void aLeaderThatKeepsLeadingWithAHungHandlerIsCaught() throws Exception {
        assertThat(Mutant.firstFailure(
                        directory,
                        1,
                        CORE + "monitor/StallDetector.java",
                        "STALL, mustDecide || (overtaken == null && !holdsUpPeer))",
                        "STALL, true)"))
                .contains("does not settle");
    }

    @Test
    void aSnapshotThatKeepsNoPreImagesIsCaught() throws Exception {
        assertThat(Mutant.firstFailure(
                        directory, 1, "RAFT", CORE + "store/ObjectStore.java", "snapshot.preserve(entry, before);", ""))
                .isNotNull();
    }

    @Test
    void aReplicaThatNeverPushesBackIsCaught() throws Exception {
        assertThat(Mutant.firstFailure(
                        directory,
                        1,
                        CORE + "dispatch/Dispatcher.java",
                        "return unfinished + commands < capacity &&",
                        "return"))
                .contains("over the bound");
    }

    /** A new build then replays the log with its own handlers, and keeps the results. */
    @Test
    void ignoringTheLoggedDigestsIsCaught() throws Exception {
        assertThat(Mutant.firstFailure(
                        directory,
                        1,
                        "RELEASES",
                        CORE + "divergence/DigestTable.java",
                        "if (!matches) {",
                        "if (false) {"))
                .containsAnyOf("The first command that differs", "another result");
    }

    @Test
    void runningACommandWithEachPartitionsOwnBuildIsCaught() throws Exception {
        assertThat(Mutant.firstFailure(
                        directory,
                        3,
                        "RELEASES",
                        MULTI_PARTITION + "ExecutionPlanner.java",
                        "if (!differ) {",
                        "if (true) {"))
                .contains("is split between");
    }

    @Test
    void runningACommandWithEachPartitionsOwnSettingsIsCaught() throws Exception {
        assertThat(Mutant.firstFailure(
                        directory,
                        3,
                        "RELEASES",
                        MULTI_PARTITION + "ExecutionPlanner.java",
                        "return planAcrossSettings(command);",
                        "return Everywhere.AS_CONFIGURED;"))
                .contains("is split between");
    }

    @Test
    void switchingBuildsBeforeTheVotedCommandsHaveRunIsCaught() throws Exception {
        assertThat(Mutant.firstFailure(
                        directory,
                        3,
                        "RELEASES",
                        CORE + "release/ReleaseState.java",
                        " && !load.hasUnsequenced(active.id())",
                        ""))
                .containsAnyOf("after the switch", "does not settle", "has commands of another build");
    }

    @Test
    void aStandbyThatNeverActivatesItsBuildIsCaught() throws Exception {
        assertThat(Mutant.firstFailure(
                        directory,
                        1,
                        "RELEASES",
                        CORE + "release/SwitchCoordinator.java",
                        "state.readiness() == Readiness.READY",
                        "false"))
                .containsAnyOf("does not complete", "unable to serve");
    }
}
