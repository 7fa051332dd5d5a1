package dev.rookery.internal.config;

import dev.rookery.ClusterConfig;
import dev.rookery.Faults;
import dev.rookery.Node;
import dev.rookery.PlacementKind;
import dev.rookery.StoreKind;
import dev.rookery.internal.util.MessageText;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.nio.file.AccessDeniedException;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.regex.Pattern;

/** The format of {@code cluster.yaml}. The ranges and defaults of settings are {@link ClusterConfig.Builder}'s. */
public final class ClusterFile {
    public static final int VERSION = 1;
    public static final String DEFAULT_HOST = "127.0.0.1";
    /** Relative to the file's directory. */
    public static final String DEFAULT_DATA = "data";
    /** Room for over ten thousand nodes. */
    static final int MAX_BYTES = 1 << 20;

    private static final List<String> KEYS = List.of(
            "version",
            "name",
            "app",
            "engine",
            "faults",
            "tls",
            "identity",
            "allow-plaintext",
            "data",
            "snapshot-after",
            "store-limit",
            "store",
            "store-cache",
            "scheduler",
            "workers",
            "max-command-size",
            "session-lifetime",
            "leader-timeout",
            "ordering",
            "round-length",
            "rounds-ahead",
            "settling",
            "caching",
            "cached-objects",
            "max-cached-size",
            "execution",
            "placement",
            "initial-partitions",
            "imbalance",
            "min-gain",
            "plan-after",
            "plan-every",
            "half-life",
            "move-rate",
            "nodes");
    private static final List<String> NODE_KEYS = List.of("host", "port", "engine-port");
    /** A name or an IPv4 address; or an IPv6 address, which has at least two colons. */
    private static final Pattern HOST = Pattern.compile("[\\w.-]{1,253}|(\\p{XDigit}{0,4}:){2,7}[\\w.%]{0,40}");

    /** A home directory or a variable, as a shell would expand them. */
    private static final Pattern SHELL_EXPANSION = Pattern.compile("^~|\\$[\\w{]");

    private static final Pattern YES = Pattern.compile("(?i)true|yes|on");
    private static final Pattern NO = Pattern.compile("(?i)false|no|off");

    private ClusterFile() {}

    /** See {@link ClusterConfig#load}. */
    public static ClusterConfig read(Path file, Map<String, String> environment) {
        // The format's version cannot be overridden, and container images often use this variable for the release.
        Map<String, String> overrides = new HashMap<>(environment);
        overrides.remove("ROOKERY_VERSION");
        YamlSection top = YamlSection.parse(file, content(file), overrides);
        // Check the version first, since a later version may have settings that are unknown here.
        top.ifGiven("version", ClusterFile::version);
        top.allow(KEYS);
        top.value("version", ClusterFile::version);

        ClusterConfig.Builder builder = ClusterConfig.builder();
        top.value("name", builder::name);
        top.ifGiven("app", builder::app);
        // Naming a directory asks for data on disk, so Byzantine mode must refuse the setting, not ignore it.
        top.ifGiven("data", text -> builder.engine("raft"));
        top.ifGiven("engine", builder::engine);
        top.ifGiven("faults", text -> builder.faults(EnumNames.constant("fault model", text, Faults.class)));
        builder.dataDirectory(file.resolveSibling(DEFAULT_DATA));
        top.ifGiven("data", text -> builder.dataDirectory(file.resolveSibling(path(text))));
        top.ifGiven("tls", text -> builder.tls(file.resolveSibling(certificates(text))));
        top.ifGiven("identity", builder::identity);
        top.ifGiven("allow-plaintext", text -> builder.allowPlaintext(flag(text)));
        top.ifGiven("snapshot-after", text -> builder.snapshotAfterBytes(Units.bytes(text)));
        top.ifGiven("store-limit", text -> builder.storeLimitBytes(Units.largeBytes(text)));
        top.ifGiven("store", text -> builder.store(EnumNames.constant("store", text, StoreKind.class)));
        top.ifGiven("store-cache", text -> builder.storeCacheBytes(Units.largeBytes(text)));
        top.ifGiven("scheduler", text -> builder.scheduler(EnumNames.scheduler(text)));
        top.ifGiven("workers", text -> builder.workers(Units.count(text)));
        top.ifGiven("max-command-size", text -> builder.maxCommandBytes(Units.bytes(text)));
        top.ifGiven("session-lifetime", text -> builder.sessionLifetime(Units.duration(text)));
        top.ifGiven("leader-timeout", text -> builder.leaderTimeout(Units.duration(text)));
        CrossPartitionSettings crossPartition = new CrossPartitionSettings(builder);
        top.ifGiven("ordering", crossPartition::ordering);
        top.ifGiven("round-length", crossPartition::roundLength);
        top.ifGiven("rounds-ahead", crossPartition::roundsAhead);
        top.ifGiven("settling", crossPartition::settling);
        top.ifGiven("caching", crossPartition::caching);
        top.ifGiven("cached-objects", crossPartition::cachedObjects);
        top.ifGiven("max-cached-size", crossPartition::maxCachedSize);
        top.ifGiven("execution", crossPartition::execution);
        top.ifGiven("placement", crossPartition::placement);
        top.ifGiven("initial-partitions", crossPartition::initialPartitions);
        top.ifGiven("imbalance", crossPartition::imbalance);
        top.ifGiven("min-gain", crossPartition::minGain);
        top.ifGiven("plan-after", crossPartition::planAfter);
        top.ifGiven("plan-every", crossPartition::planEvery);
        top.ifGiven("half-life", crossPartition::halfLife);
        top.ifGiven("move-rate", crossPartition::moveRate);
        YamlSection nodes = top.section("nodes");
        builder.nodes(nodes.keys().stream().map(name -> node(nodes, name)).toList());
        ClusterConfig config = top.at("nodes", builder::build);
        if (config.placement() == PlacementKind.DYNAMIC
                && config.nodes(Node.ORACLE).isEmpty()) {
            throw top.refusal("nodes", "Dynamic placement needs a location oracle; list its nodes o0, o1 and o2.");
        }
        if (config.placement() == PlacementKind.DYNAMIC && !top.has("initial-partitions")) {
            throw top.refusal(
                    "placement",
                    "Dynamic placement needs \"initial-partitions\", the number at the cluster's first start; add it.");
        }
        return config;
    }

    private static Node node(YamlSection nodes, String name) {
        NodeName numbers = nodes.at(name, () -> NodeName.parse(name));
        YamlSection node = nodes.section(name);
        node.allow(NODE_KEYS);
        String host = node.has("host") ? node.value("host", ClusterFile::host) : DEFAULT_HOST;
        int port = node.value("port", Units::count);
        int enginePort = node.value("engine-port", Units::count);
        return nodes.at(name, () -> new Node(numbers.partition(), numbers.replica(), host, port, enginePort));
    }

    private static int version(String text) {
        if (!text.equals(Integer.toString(VERSION))) {
            throw new IllegalArgumentException("The file has version " + MessageText.quote(text)
                    + ", and this release reads version " + VERSION + " only.");
        }
        return VERSION;
    }

    /** Returns the text if it is a valid host. Otherwise an {@link IllegalArgumentException} shows the right form. */
    public static String host(String text) {
        if (!HOST.matcher(text).matches()) {
            throw new IllegalArgumentException(MessageText.quote(text)
                    + " is not a host; write a name or an address, without a port or brackets.");
        }
        return text;
    }

    private static boolean flag(String text) {
        if (!YES.matcher(text).matches() && !NO.matcher(text).matches()) {
            throw new IllegalArgumentException(MessageText.quote(text) + " is neither true nor false.");
        }
        return YES.matcher(text).matches();
    }

    private static String certificates(String text) {
        if (YES.matcher(text).matches() || NO.matcher(text).matches()) {
            throw new IllegalArgumentException(
                    "The setting tls is not true or false; name the directory of the certificates, or leave the setting out.");
        }
        return path(text);
    }

    /** Nearly any text is a valid path, so a typing mistake would put the data in an unintended directory. */
    private static String path(String text) {
        if (SHELL_EXPANSION.matcher(text).find()) {
            throw new IllegalArgumentException(
                    MessageText.quote(text) + " is not expanded; write the path without ~ or variables.");
        }
        if (text.matches("[\\p{Pi}\\p{Pf}„].*")) {
            throw new IllegalArgumentException(
                    MessageText.quote(text) + " has curly quotes; use straight ones, or none.");
        }
        if (text.chars().anyMatch(Character::isISOControl)) {
            throw new IllegalArgumentException(MessageText.quote(text)
                    + " has a control character; put a path with backslashes in single quotes.");
        }
        return text;
    }

    private static byte[] content(Path file) {
        byte[] content;
        try (InputStream in = Files.newInputStream(file)) {
            content = in.readNBytes(MAX_BYTES + 1);
        } catch (IOException e) {
            String why = e instanceof NoSuchFileException
                    ? "There is no such file; \"rookery init\" writes one."
                    : e instanceof AccessDeniedException
                            ? "This user may not read the file."
                            : Files.isDirectory(file)
                                    ? "This is a directory; name the cluster.yaml in it."
                                    : "The file cannot be read: " + e.getMessage() + ".";
            throw new UncheckedIOException(MessageText.line(file + ": " + why), e);
        }
        if (content.length > MAX_BYTES) {
            throw YamlSection.refusal(
                    file, null, "The file is over 1 MiB, which is too large for a cluster's settings.");
        }
        return content;
    }
}
