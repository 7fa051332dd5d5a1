package dev.rookery.faults;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;
import static org.assertj.core.api.Assertions.assertThat;

import dev.rookery.Client;
import dev.rookery.ClusterConfig;
import dev.rookery.ClusterStatus;
import dev.rookery.Clusters;
import dev.rookery.Node;
import dev.rookery.NodeStatus;
import dev.rookery.internal.admin.StatusProbe;
import dev.rookery.internal.cli.CliCall;
import dev.rookery.internal.cli.Servers;
import dev.rookery.internal.netty.LoopbackNodes;
import dev.rookery.partitioning.Registers;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Callable;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Partitions of three server processes that run {@link Registers}, each with a cluster.yaml that routes its connections
 * through {@link ProxiedLinks}.
 */
final class FaultyCluster implements AutoCloseable {
    private static final int REPLICAS = 3;
    private static final int ENDED_BY_SIGTERM = 128 + 15;

    final Servers servers;
    final ProxiedLinks links;
    private final Path directory;

    /** Those that should be running. */
    private final Map<String, Process> running = new ConcurrentHashMap<>();

    private @Nullable Interposer interposer;

    /**
     * @param settings lines of cluster.yaml
     * @param options of {@code rookery init}
     */
    FaultyCluster(Path directory, int partitions, Map<String, String> settings, String... options) throws IOException {
        this.directory = directory;
        String placement = settings.getOrDefault("placement", "static");
        links = new ProxiedLinks(
                LoopbackNodes.nodes(placement.equals("dynamic") ? Node.ORACLE : 0, partitions, REPLICAS).stream()
                        .map(Node::name)
                        .toList());
        servers = new Servers(directory, partitions, REPLICAS, placement, options);
        servers.set("app", Registers.class.getName());
        servers.set("snapshot-after", "32KiB");
        servers.set("leader-timeout", System.getProperty("leader-timeout", "2s"));
        servers.set("store", System.getProperty("store", "memory"));
        settings.forEach(servers::set);
        links.leadTo(config());
    }

    ClusterConfig config() {
        return servers.config();
    }

    List<String> names() {
        return config().nodes().stream().map(Node::name).toList();
    }

    List<String> names(int partition) {
        return config().nodes(partition).stream().map(Node::name).toList();
    }

    NodeFiles files(String node) {
        return new NodeFiles(config().dataDirectory().orElseThrow().resolve(node));
    }

    Client.Builder client() {
        return Client.builder(config()).oracle(new Registers().oracle()).timeout(Clusters.PATIENCE);
    }

    /** Preloads the {@link Interposer} into the nodes that start from now on. */
    void interpose() throws IOException {
        interposer = new Interposer(directory);
    }

    Interposer interposer() {
        return requireNonNull(interposer);
    }

    /** A place for a fault's own files. */
    Path newDirectory(String prefix) throws IOException {
        return Files.createTempDirectory(directory, prefix);
    }

    /** @param options of {@code rookery server} */
    void start(String node, String... options) throws IOException {
        String text = Files.readString(servers.file);
        for (Node other : config().nodes()) {
            text = Servers.withAddress(text, links.seenFrom(node, other));
        }
        Path own = Files.writeString(directory.resolve(node + ".yaml"), text);
        String[] args = Stream.concat(
                        Stream.of("server", "--config", own.toString(), "--node", node), Stream.of(options))
                .toArray(String[]::new);
        Map<String, String> environment = interposer == null
                ? Map.of()
                : interposer.environment(node, files(node).root());
        running.put(node, servers.rookery(node, List.of(), environment, args));
    }

    void start(List<String> nodes) throws IOException {
        for (String node : nodes) {
            start(node);
        }
    }

    /** With SIGKILL, all before any is waited for. */
    void kill(List<String> nodes) {
        nodes.stream()
                .map(running::remove)
                .forEach(process -> process.toHandle().destroyForcibly());
        nodes.forEach(servers::kill);
    }

    void kill(String node) {
        kill(List.of(node));
    }

    /** With SIGTERM, all before any is waited for. */
    void terminate(List<String> nodes) {
        nodes.forEach(node -> running.get(node).toHandle().destroy());
        nodes.forEach(node -> awaitExit(node, ENDED_BY_SIGTERM));
    }

    long pid(String node) {
        return running.get(node).pid();
    }

    boolean isAlive(String node) {
        return running.get(node).isAlive();
    }

    /** Waits for a node to end by itself with that status, and returns its last line. */
    String awaitExit(String node, int status) {
        assertThat(running.remove(node).onExit())
                .as("the end of %s", node)
                .succeedsWithin(Clusters.PATIENCE)
                .extracting(Process::exitValue)
                .isEqualTo(status);
        return servers.log(node).lines().reduce("", (earlier, later) -> later);
    }

    void pause(String node) throws IOException {
        execute("sh", "-c", "kill -STOP " + running.get(node).pid());
    }

    void resume(String node) throws IOException {
        execute("sh", "-c", "kill -CONT " + running.get(node).pid());
    }

    /** From now on the process can write no file beyond that size. It needs Linux. */
    void limitFiles(String node, int bytes) throws IOException {
        execute("prlimit", "--pid", Long.toString(running.get(node).pid()), "--fsize=" + bytes);
    }

    /** Runs {@code rookery member}, which must succeed. */
    List<String> member(Object... args) {
        return CliCall.rookery(Stream.of(
                                Stream.of("member"),
                                Stream.of(args),
                                Stream.of("--config", servers.file, "--timeout", "90s"))
                        .flatMap(words -> words)
                        .toArray())
                .lines();
    }

    String leader(int partition) {
        return await(
                        "one leader in partition " + partition,
                        () -> status().stream()
                                .filter(node -> node.partition() == partition && node.leader())
                                .toList(),
                        leaders -> leaders.size() == 1)
                .get(0)
                .name();
    }

    List<String> followers(int partition) {
        String leader = leader(partition);
        return names(partition).stream().filter(name -> !name.equals(leader)).toList();
    }

    List<NodeStatus> status() {
        return StatusProbe.ask(config(), false);
    }

    NodeStatus status(String node) {
        return status().stream()
                .filter(each -> each.name().equals(node))
                .findFirst()
                .orElseThrow();
    }

    /** Waits until the node's status and its log name a problem with those words. */
    void awaitProblem(String node, String words) {
        await(
                node + " to report \"" + words + "\"",
                () -> String.valueOf(status(node).problem()).contains(words)
                        && servers.log(node).contains(words));
    }

    void awaitReady() {
        await("all nodes ready", () -> status().stream().allMatch(NodeStatus::ready));
    }

    /** 0 with static placement. */
    long epoch() {
        return new ClusterStatus(status()).epoch();
    }

    void awaitAgreement() {
        await("equal digests", () -> ClusterStatus.fetchWithDigests(config()).replicasAgree());
    }

    /** Waits until the logs of a dead node's peers start beyond the end of its own. */
    void awaitCompactionPast(String dead, Runnable meanwhile) {
        int partition = config().node(dead).partition();
        long position = status().stream()
                .filter(node -> node.partition() == partition)
                .mapToLong(NodeStatus::position)
                .max()
                .orElseThrow();
        for (String peer : names(partition)) {
            await("compaction at " + peer, () -> {
                meanwhile.run();
                return peer.equals(dead) || files(peer).logStart() > position + 1;
            });
        }
    }

    void await(String what, Callable<Boolean> condition) {
        assertThat(await(what, condition, met -> met)).isTrue();
    }

    @Override
    public void close() {
        servers.close();
        links.close();
    }

    /** Gives up at once if a server has ended that should run. */
    private <T> T await(String what, Callable<T> value, Predicate<T> condition) {
        return Clusters.patiently()
                .alias(what)
                .pollInterval(Duration.ofMillis(200))
                .dontCatchUncaughtExceptions()
                .failFast(() -> running.forEach((node, process) -> assertThat(process.isAlive())
                        .as(() -> node + " still runs:\n" + servers.log(node))
                        .isTrue()))
                .until(value, condition);
    }

    /** Gives the output of a program, which must succeed. */
    static String execute(String... command) throws IOException {
        Process process = new ProcessBuilder(command).redirectErrorStream(true).start();
        String output = new String(process.getInputStream().readAllBytes(), UTF_8);
        assertThat(process.onExit().join().exitValue()).as(output).isZero();
        return output;
    }
}
