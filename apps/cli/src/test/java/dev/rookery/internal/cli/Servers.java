package dev.rookery.internal.cli;

import static org.awaitility.Awaitility.await;

import com.fasterxml.jackson.databind.JsonNode;
import dev.rookery.ClusterConfig;
import dev.rookery.Node;
import dev.rookery.internal.netty.Loopback;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** A cluster.yaml on loopback ports that the system picked, and the processes that a test starts from it. */
final class Servers implements AutoCloseable {
    static final Duration PATIENCE = Duration.ofSeconds(90);
    static final String JAVA =
            Path.of(System.getProperty("java.home"), "bin", "java").toString();
    static final String CLASSPATH = System.getProperty("java.class.path");

    final Path file;
    final ClusterConfig config;
    private final Path directory;
    private final Map<String, Process> processes = new HashMap<>();

    /** Takes what {@code init} writes, and changes only the ports and the leader timeout. */
    Servers(Path directory, int partitions, int replicas) throws IOException {
        this.directory = directory;
        file = directory.resolve("cluster.yaml");
        Call.rookery(
                        "init",
                        directory,
                        "--app",
                        "kv",
                        "--partitions",
                        partitions,
                        "--replicas",
                        replicas,
                        "--scheduler",
                        "hybrid")
                .lines();
        String text = Files.readString(file).replaceFirst("leader-timeout: .*", "leader-timeout: 1s");
        for (Node node : Loopback.nodes(partitions, replicas)) {
            text = text.replaceFirst(
                    "(" + node.name() + ": .*?) port: .*}",
                    "$1 port: " + node.port() + ", engine-port: " + node.enginePort() + "}");
        }
        config = ClusterConfig.load(Files.writeString(file, text));
    }

    void startAll() throws IOException {
        for (Node node : config.nodes()) {
            start(node.name());
        }
        awaitAgreement();
    }

    Process start(String node) throws IOException {
        return rookery(node, "server", "--config", file.toString(), "--node", node);
    }

    /** Runs the command in a JVM that is set to start quickly. */
    Process rookery(String name, String... args) throws IOException {
        List<String> command = new ArrayList<>(List.of(
                JAVA,
                "-Xmx256m",
                "-XX:TieredStopAtLevel=1",
                "-XX:+UseSerialGC",
                "-cp",
                CLASSPATH,
                Main.class.getName()));
        command.addAll(List.of(args));
        return run(name, command);
    }

    Process run(String name, List<String> command) throws IOException {
        kill(name);
        Process process = new ProcessBuilder(command)
                .redirectError(directory.resolve(name + ".log").toFile())
                .start();
        processes.put(name, process);
        return process;
    }

    /** With SIGKILL. */
    void kill(String name) {
        Process process = processes.remove(name);
        if (process != null) {
            process.destroyForcibly().onExit().join();
        }
    }

    /** What the process has written to standard error. */
    String log(String name) throws IOException {
        return Files.readString(directory.resolve(name + ".log"));
    }

    Call status() {
        return Call.rookery("status", "--config", file, "--json");
    }

    /** Waits until every node is ready and has its peers' digest, and returns that status. */
    JsonNode awaitAgreement() {
        return await().atMost(PATIENCE)
                .until(
                        () -> status().json(),
                        status -> status.get("canServe").asBoolean()
                                && status.get("replicasAgree").asBoolean()
                                && status.get("nodes")
                                        .valueStream()
                                        .allMatch(node -> node.get("ready").asBoolean()));
    }

    @Override
    public void close() {
        List.copyOf(processes.keySet()).forEach(this::kill);
    }
}
