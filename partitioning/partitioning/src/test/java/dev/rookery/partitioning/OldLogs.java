package dev.rookery.partitioning;

import dev.rookery.Client;
import dev.rookery.ClusterConfig;
import dev.rookery.CommandFailedException;
import dev.rookery.Execution;
import dev.rookery.Node;
import dev.rookery.Server;
import dev.rookery.partitioning.OldLogService.Act;
import dev.rookery.partitioning.OldLogService.Action;
import dev.rookery.partitioning.OldLogService.SetItems;
import dev.rookery.partitioning.OldLogService.Show;
import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;

/**
 * The histories in {@code stored/format-1/logs}. {@link #main} wrote them with the first release's jars, and so uses the
 * public API alone. A script is a list of actions, each with its keys.
 */
enum OldLogs {
    SHARED_VALUE("", "SHARE_ITEMS a0 b0, ADD_ITEM a0"),
    SHARED_BY_STEPS("", "SetItems a0 b0, ADD_ITEM a0"),
    HELD_TWICE("", "HOLD_TWICE a0, CHANGE_ARRAY a0"),
    VIEW("", "ADD_BEHIND_VIEW a0, ADD_BEHIND_VIEW a0"),
    TRANSIENT_IN_RESULT("", "COUNT_IN_TRANSIENT a0, COUNT_IN_TRANSIENT a0"),
    TRANSIENT_IN_EVENT("", "EMIT_TRANSIENT a0, EMIT_TRANSIENT a0"),
    CHANGED_AFTER_READ("", "INCREMENT a0, INCREMENT_AFTER_READ a0"),
    UNDECODABLE("", "PLACE_ORDER a0, SHIP_ORDER a0"),
    UNENCODABLE("", "CLEAR_NICKNAME a0, INCREMENT a0"),
    STORED_TWICE("", "PUT_CONSTANT a0, DELETE a0, PUT_CONSTANT b0"),
    IMMUTABLE_IN_SNAPSHOT("FREEZE_ITEMS a0", "ADD_ITEM a0"),
    IMMUTABLE_AFTER_UNDO("", "FREEZE_ITEMS a0, INCREMENT_AND_FAIL a0, ADD_ITEM a0"),
    DROPPED_BY_UNDO("", "SET_SECRET a0, SET_SECRET_AND_FAIL a0"),
    IMMUTABLE_IN_EXCHANGE(2, 1, Execution.EXCHANGE, "", "FREEZE_ITEMS a1, ADD_ITEM a0 a1"),
    IMMUTABLE_FROM_BORROWER(2, 1, Execution.BORROW, "", "FREEZE_ITEMS a0 b0 a1, ADD_ITEM a1"),
    HARMLESS(2, 1, Execution.EXCHANGE, "FREEZE_ITEMS a0, APPEND j0", """
            CACHE a0, CACHE a0, INCREMENT_AND_FAIL a0, CACHE a0, REPLACE_ITEMS a0 b0, SET_TIMER b0, APPEND j0,
            APPEND_AND_FAIL j0, APPEND j1 j0, APPEND j0, SET_SECRET s0, SHARE_ITEMS c0 c1, ADD_ITEM c0, SetItems d0 d1,
            ROTATE_ROWS r0 r1, ROTATE_ROWS r0 r1, ROTATE_ROWS r0 r1, ROTATE_ROWS r1, CLEAR_NICKNAME n0, CACHE n0"""),
    ONE_PARTITION("INCREMENT a0, INCREMENT b1, APPEND j3", "INCREMENT b1, INCREMENT c2, APPEND j3, INCREMENT d5"),

    /** Today these commands would look ahead. */
    REMOTE_READS_BY_EXCHANGE(2, 1, Execution.EXCHANGE, "", "WRITE_ROWS_IN_TURN a0 a1, WRITE_ROWS_IN_TURN a0 a1"),
    REMOTE_READS_BY_BORROW(2, 1, Execution.BORROW, "", "WRITE_ROWS_IN_TURN a0 a1, WRITE_ROWS_IN_TURN a0 a1"),
    /** The last replica stops before the first script. The others' snapshots cover it, and their logs still hold it. */
    LAGGING_FOLLOWER(1, 3, Execution.EXCHANGE, "INCREMENT a0, INCREMENT_AFTER_READ a0", "INCREMENT a0");

    private final int partitions;
    private final int replicas;
    private final Execution execution;
    private final String beforeSnapshot;
    private final String afterSnapshot;

    OldLogs(String beforeSnapshot, String afterSnapshot) {
        this(1, 1, Execution.EXCHANGE, beforeSnapshot, afterSnapshot);
    }

    OldLogs(int partitions, int replicas, Execution execution, String beforeSnapshot, String afterSnapshot) {
        this.partitions = partitions;
        this.replicas = replicas;
        this.execution = execution;
        this.beforeSnapshot = beforeSnapshot;
        this.afterSnapshot = afterSnapshot;
    }

    /** Writes the named histories, or all, into the directory that is the first argument. */
    public static void main(String[] args) throws IOException, InterruptedException {
        for (OldLogs history : values()) {
            if (args.length == 1 || List.of(args).contains(history.name())) {
                history.write(Path.of(args[0], history.name()));
            }
        }
    }

    int partitions() {
        return partitions;
    }

    int replicas() {
        return replicas;
    }

    ClusterConfig.Builder settings(Path data, List<Node> nodes) {
        return ClusterConfig.builder()
                .name("old")
                .engine("raft")
                .execution(execution)
                .leaderTimeout(Duration.ofSeconds(1))
                .workers(2)
                .dataDirectory(data)
                .nodes(nodes);
    }

    private void write(Path data) throws IOException, InterruptedException {
        List<Node> nodes = new ArrayList<>();
        for (int i = 0; i < partitions * replicas; i++) {
            nodes.add(new Node(i / replicas, i % replicas, "127.0.0.1", freePort(), freePort()));
        }
        ClusterConfig config = settings(data, nodes).build();
        List<Node> running = replicas == 1 ? nodes : nodes.subList(0, replicas - 1);
        if (replicas > 1) {
            run(config, nodes, "INCREMENT p0", false);
        }
        if (!beforeSnapshot.isEmpty()) {
            run(config, running, beforeSnapshot, false);
            run(config.toBuilder().snapshotAfterBytes(1 << 10).build(), running, "INCREMENT p0", true);
        }
        run(config, running, afterSnapshot, false);
        for (Node node : nodes) {
            Files.delete(data.resolve(node.name()).resolve("lock"));
        }
    }

    private void run(ClusterConfig config, List<Node> nodes, String script, boolean untilSnapshot)
            throws IOException, InterruptedException {
        List<Server> servers = nodes.stream()
                .map(node -> Server.start(config, node.name(), new OldLogService()))
                .toList();
        try (Client client = Client.builder(config)
                .oracle(new OldLogService().oracle())
                .timeout(Duration.ofMinutes(2))
                .connect()) {
            Stream.of(script.split(",\\s"))
                    .forEach(step -> System.out.println(this + ": " + step + ": " + call(client, step)));
            for (Node node : nodes) {
                while (untilSnapshot && node.partition() == 0 && !hasSnapshot(config, node)) {
                    call(client, "INCREMENT p0");
                    Thread.sleep(100);
                }
            }
            // Timers fire, and the logs get the other partitions' values.
            Thread.sleep(1000);
            Stream.of(script.split("[,\\s]+"))
                    .filter(word -> word.length() == 2)
                    .distinct()
                    .forEach(key -> System.out.println(this + ": " + key + " is " + client.call(new Show(key))));
        } finally {
            servers.forEach(Server::close);
        }
    }

    private static Object call(Client client, String step) {
        List<String> words = List.of(step.split(" "));
        List<String> keys = words.subList(1, words.size());
        try {
            return words.get(0).equals("SetItems")
                    ? client.call(new SetItems(keys, List.of("set")))
                    : client.call(new Act(Action.valueOf(words.get(0)), keys));
        } catch (CommandFailedException e) {
            return e.getMessage();
        }
    }

    private static boolean hasSnapshot(ClusterConfig config, Node node) throws IOException {
        try (Stream<Path> files =
                Files.list(config.dataDirectory().orElseThrow().resolve(node.name()))) {
            return files.anyMatch(file -> file.getFileName().toString().matches("snapshot-[0-9]+"));
        }
    }

    private static int freePort() throws IOException {
        try (ServerSocket socket = new ServerSocket(0, 1, InetAddress.getLoopbackAddress())) {
            return socket.getLocalPort();
        }
    }
}
