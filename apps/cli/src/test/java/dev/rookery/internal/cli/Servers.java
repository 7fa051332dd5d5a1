package dev.rookery.internal.cli;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import com.fasterxml.jackson.databind.JsonNode;
import dev.rookery.ClusterConfig;
import dev.rookery.Node;
import dev.rookery.NodeStatus;
import dev.rookery.Server;
import dev.rookery.internal.admin.StatusProbe;
import dev.rookery.internal.netty.LoopbackNodes;
import java.io.BufferedReader;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Queue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.regex.Matcher;
import java.util.stream.Stream;

/** A cluster.yaml on loopback ports that the system picked, and the servers that a test starts from it. */
public final class Servers implements AutoCloseable {
    /** Its standard error comes through a pipe, which a limit on its files does not touch. */
    private record Child(Process process, Queue<String> log, CompletableFuture<Void> logEnds) {}

    static final Duration PATIENCE = Duration.ofSeconds(90);

    private static final Duration POLL_INTERVAL = Duration.ofMillis(250);

    static final String CLASSPATH = System.getProperty("java.class.path");

    public final Path file;
    private final Path directory;
    private final Map<String, Child> children = new ConcurrentHashMap<>();
    private final Map<String, Server> inThisJvm = new ConcurrentHashMap<>();

    /** Takes what {@code init} writes, and changes only the ports and the leader timeout. */
    public Servers(Path directory, int partitions, int replicas) throws IOException {
        this(directory, partitions, replicas, "static");
    }

    public Servers(Path directory, int partitions, int replicas, String placement, String... options)
            throws IOException {
        this.directory = directory;
        file = directory.resolve("cluster.yaml");
        CliCall.rookery(Stream.concat(
                                Stream.of(
                                        "init",
                                        directory,
                                        "--app",
                                        "kv",
                                        "--partitions",
                                        partitions,
                                        "--replicas",
                                        replicas,
                                        "--scheduler",
                                        "hybrid",
                                        "--placement",
                                        placement),
                                Stream.of(options))
                        .toArray())
                .lines();
        String text = Files.readString(file);
        for (Node node : LoopbackNodes.nodes(placement.equals("dynamic") ? Node.ORACLE : 0, partitions, replicas)) {
            text = withAddress(text, node);
        }
        Files.writeString(file, text);
        set("leader-timeout", "1s");
    }

    /** The text of a cluster.yaml, with that node moved. */
    public static String withAddress(String text, Node node) {
        return text.replaceFirst(node.name() + ": \\{.*}", ClusterFileEditor.line(node));
    }

    /** As the file has it now. */
    public ClusterConfig config() {
        return ClusterConfig.load(file);
    }

    /** Changes a setting in the file. */
    public void set(String key, String value) {
        try {
            String text = Files.readString(file);
            assertThat(text).contains("\n" + key + ": ");
            Files.writeString(
                    file, text.replaceFirst("(?m)^" + key + ": .*", Matcher.quoteReplacement(key + ": " + value)));
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    /** For tests of the commands that call servers, which need no process. */
    Server startHere(String node) {
        ClusterConfig config = config();
        Server server = Server.start(config, node, new ServiceFinder().serviceOf(config, file));
        inThisJvm.put(node, server);
        return server;
    }

    void startAllHere() {
        config().nodes().forEach(node -> startHere(node.name()));
        awaitAgreement();
    }

    Process start(String node) throws IOException {
        return rookery(node, "server", "--config", file.toString(), "--node", node);
    }

    /** Runs the command in a JVM that is set to start quickly. */
    public Process rookery(String name, String... args) throws IOException {
        return rookery(name, List.of(), args);
    }

    Process rookery(String name, List<String> jvmOptions, String... args) throws IOException {
        return rookery(name, jvmOptions, Map.of(), args);
    }

    public Process rookery(String name, List<String> jvmOptions, Map<String, String> environment, String... args)
            throws IOException {
        List<String> options = new ArrayList<>(List.of(
                "-Xmx256m",
                "-XX:+DisplayVMOutputToStderr",
                "--enable-native-access=ALL-UNNAMED",
                "-Dsun.misc.unsafe.memory.access=allow",
                "-XX:TieredStopAtLevel=1",
                "-XX:+UseSerialGC"));
        options.addAll(jvmOptions);
        ProcessBuilder builder = ClassArchive.command(options, Main.class.getName(), List.of(args));
        builder.environment().putAll(environment);
        return run(name, builder);
    }

    Process run(String name, List<String> command) throws IOException {
        return run(name, new ProcessBuilder(command));
    }

    private Process run(String name, ProcessBuilder builder) throws IOException {
        kill(name);
        Process process = builder.start();
        Queue<String> log = new ConcurrentLinkedQueue<>();
        children.put(
                name,
                new Child(
                        process,
                        log,
                        CompletableFuture.runAsync(() -> copyLog(name, process, log), Servers::inNewThread)));
        return process;
    }

    /** A process with SIGKILL. A server in this JVM is closed. */
    public void kill(String name) {
        Child child = children.get(name);
        if (child != null) {
            child.process().toHandle().destroyForcibly();
            child.process().onExit().join();
        }
        Server server = inThisJvm.remove(name);
        if (server != null) {
            server.close();
        }
    }

    /** What the latest process of that name has written to standard error. The file NAME.log has that of all. */
    public String log(String name) {
        Child child = children.get(name);
        if (!child.process().isAlive()) {
            child.logEnds().join();
        }
        return String.join("\n", child.log());
    }

    CliCall status() {
        return CliCall.rookery("status", "--config", file, "--json");
    }

    /** Waits until every node is ready and has its peers' digest, and returns that status. */
    JsonNode awaitAgreement() {
        // A call of the command takes much processor time from servers that are starting, so it comes second.
        ClusterConfig config = config();
        await().atMost(PATIENCE)
                .pollDelay(Duration.ZERO)
                .pollInterval(POLL_INTERVAL)
                .until(() -> StatusProbe.ask(config, false).stream().allMatch(NodeStatus::ready));
        return await().atMost(PATIENCE)
                .pollDelay(Duration.ZERO)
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
        Stream.concat(children.keySet().stream(), inThisJvm.keySet().stream())
                .map(name -> CompletableFuture.runAsync(() -> kill(name), Servers::inNewThread))
                .toList()
                .forEach(CompletableFuture::join);
        children.values().forEach(child -> child.logEnds().join());
    }

    private void copyLog(String name, Process process, Queue<String> log) {
        try (BufferedReader lines = process.errorReader(UTF_8)) {
            for (String line; (line = lines.readLine()) != null; ) {
                log.add(line);
                Files.writeString(
                        directory.resolve(name + ".log"),
                        line + "\n",
                        StandardOpenOption.CREATE,
                        StandardOpenOption.APPEND);
            }
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    private static void inNewThread(Runnable task) {
        new Thread(task).start();
    }
}
