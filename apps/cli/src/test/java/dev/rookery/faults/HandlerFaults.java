package dev.rookery.faults;

import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.rookery.CommandFailedException;
import dev.rookery.internal.storage.DurableFiles;
import dev.rookery.partitioning.Registers;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.concurrent.CompletableFuture;

/** The {@link Fault}s in which a handler hangs or overflows its stack. */
final class HandlerFaults {
    private HandlerFaults() {}

    static void hangHandlerOnLeader(FaultTrial trial) throws Exception {
        hangHandler(trial, trial.leader());
    }

    static void hangHandlerOnFollower(FaultTrial trial) throws Exception {
        hangHandler(trial, trial.follower());
    }

    static void hangHandlerEverywhere(FaultTrial trial) throws Exception {
        List<String> nodes = trial.cluster.names(trial.partition());
        Path holds = trial.cluster.newDirectory("hang");
        CompletableFuture<Void> call = hang(trial, nodes, holds);
        trial.cluster.await(
                "a replica to name the command",
                () -> trial.cluster.status().stream()
                        .anyMatch(node -> String.valueOf(node.problem()).contains("Hang")));
        trial.linger();
        DurableFiles.deleteTree(holds);
        call.join();
    }

    /** It overflows the stack, in one partition or across both. It must fail, and the history shows that it changed nothing. */
    static void poisonWrite(FaultTrial trial) {
        poison(trial, true);
    }

    static void poisonRead(FaultTrial trial) {
        poison(trial, false);
    }

    /** The others must answer that command and later ones, and the node must name it. Then the handler ends, or SIGTERM must end the node. */
    private static void hangHandler(FaultTrial trial, String node) throws Exception {
        Path holds = trial.cluster.newDirectory("hang");
        hang(trial, List.of(node), holds).join();
        trial.traffic.awaitProgress();
        trial.cluster.awaitProblem(node, "Hang");
        trial.linger();
        ProcessFaults.releaseOrRestart(trial, node, () -> DurableFiles.deleteTree(holds));
    }

    /** The handler hangs in those nodes' processes until the directory is deleted. */
    private static CompletableFuture<Void> hang(FaultTrial trial, List<String> nodes, Path holds) throws IOException {
        for (String node : nodes) {
            Files.createFile(holds.resolve(Long.toString(trial.cluster.pid(node))));
        }
        Registers.Hang hang = new Registers.Hang(
                trial.partition() + trial.anyOf(List.of("", "other")) + Registers.FIXED, holds.toString());
        return CompletableFuture.runAsync(() -> trial.traffic.call(hang), task -> new Thread(task).start());
    }

    private static void poison(FaultTrial trial, boolean writes) {
        List<String> keys = trial.anyOf(List.of(List.of(trial.partition() + "a"), List.of("0a", "1a")));
        trial.note("on the keys " + keys);
        assertThatThrownBy(() -> trial.traffic.call(new Registers.Overflow(keys, writes)))
                .isInstanceOf(CommandFailedException.class)
                .hasMessageContaining("StackOverflowError");
    }
}
