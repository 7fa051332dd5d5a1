package dev.rookery.internal.cli;

import com.fasterxml.jackson.databind.node.NullNode;
import dev.rookery.ClusterConfig;
import dev.rookery.Command;
import dev.rookery.ListKeys;
import dev.rookery.PartitioningOracle;
import dev.rookery.RookeryException;
import dev.rookery.apps.kv.KeyValueStore;
import dev.rookery.internal.client.runtime.ClientRuntime;
import dev.rookery.internal.util.MessageText;
import java.io.InputStream;
import java.io.PrintWriter;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;
import picocli.CommandLine.ScopeType;
import picocli.CommandLine.Spec;

@CommandLine.Command(
        name = "kv",
        description = "Calls a cluster that runs the kv app.",
        synopsisSubcommandLabel = "COMMAND",
        sortOptions = false,
        footer = "%nA missing value prints as null. Put -- before a key or a value that starts with a dash.")
final class KvCommand {
    private static final Duration ONE_TIMEOUT = Duration.ofSeconds(30);
    private static final Duration PIPE_TIMEOUT = Duration.ofMinutes(2);

    private final InputStream in;

    @Spec
    CommandSpec spec;

    @Option(
            names = "--config",
            required = true,
            scope = ScopeType.INHERIT,
            paramLabel = "FILE",
            description = "The cluster's cluster.yaml.")
    Path file;

    @Option(
            names = "--timeout",
            scope = ScopeType.INHERIT,
            paramLabel = "DURATION",
            description = "How long a request is retried. Default: 30s, and 2m for pipe.")
    @Nullable
    Duration timeout;

    @Option(names = "--json", scope = ScopeType.INHERIT, description = "Prints one JSON object, as pipe would.")
    boolean json;

    KvCommand(InputStream in) {
        this.in = in;
    }

    @CommandLine.Command(description = "Prints the value.")
    void get(@Parameters(paramLabel = "KEY") String key) {
        call(() -> new KeyValueStore.Get(key));
    }

    @CommandLine.Command(description = "Sets the value, and prints the one before.")
    void put(@Parameters(paramLabel = "KEY") String key, @Parameters(paramLabel = "VALUE") String value) {
        call(() -> new KeyValueStore.Put(key, value));
    }

    @CommandLine.Command(description = "Removes the value, and prints it.")
    void delete(@Parameters(paramLabel = "KEY") String key) {
        call(() -> new KeyValueStore.Delete(key));
    }

    @CommandLine.Command(description = "Adds to the end of the value, and prints the value after.")
    void append(@Parameters(paramLabel = "KEY") String key, @Parameters(paramLabel = "VALUE") String value) {
        call(() -> new KeyValueStore.Append(key, value));
    }

    @CommandLine.Command(description = "Sets the value if it is EXPECT, and prints whether it did.")
    void cas(
            @Parameters(paramLabel = "KEY") String key,
            @Parameters(paramLabel = "EXPECT") String expect,
            @Parameters(paramLabel = "VALUE") String value) {
        call(() -> new KeyValueStore.CompareAndSet(key, expect, value));
    }

    @CommandLine.Command(description = "Sets the value if there is none, and prints whether it did.")
    void create(@Parameters(paramLabel = "KEY") String key, @Parameters(paramLabel = "VALUE") String value) {
        call(() -> new KeyValueStore.CompareAndSet(key, null, value));
    }

    @CommandLine.Command(description = "Prints the values, one a line.")
    void mget(@Parameters(paramLabel = "KEY", arity = "1..*") List<String> keys) {
        call(() -> new KeyValueStore.MultiGet(keys));
    }

    @CommandLine.Command(description = "Sets many values at once.")
    void mput(@Parameters(paramLabel = "KEY VALUE", arity = "1..*") List<String> pairs) {
        call(() -> new KeyValueStore.MultiPut(entries(pairs)));
    }

    @CommandLine.Command(description = "Exchanges two values, and prints both as they are after.")
    void swap(@Parameters(paramLabel = "KEY1") String first, @Parameters(paramLabel = "KEY2") String second) {
        call(() -> new KeyValueStore.Swap(first, second));
    }

    @CommandLine.Command(name = "put-rows", description = "Sets rows of a key.")
    void putRows(
            @Parameters(index = "0", paramLabel = "KEY") String key,
            @Parameters(index = "1..*", paramLabel = "NAME VALUE", arity = "1..*") List<String> pairs) {
        call(() -> new KeyValueStore.PutRows(key, entries(pairs)));
    }

    @CommandLine.Command(name = "delete-rows", description = "Removes rows of a key.")
    void deleteRows(
            @Parameters(index = "0", paramLabel = "KEY") String key,
            @Parameters(index = "1..*", paramLabel = "NAME", arity = "1..*") List<String> names) {
        call(() -> new KeyValueStore.DeleteRows(key, names));
    }

    @CommandLine.Command(description = "Prints rows of a key in the order of their names, as name, tab, value.")
    void scan(
            @Parameters(paramLabel = "KEY") String key,
            @Option(names = "--from", paramLabel = "NAME", defaultValue = "", description = "Starts at this name.")
                    String from,
            @Option(names = "--to", paramLabel = "NAME", description = "Ends before this name.") @Nullable String to,
            @Option(names = "--limit", paramLabel = "N", description = "Prints at most this many.") @Nullable
                    Integer limit) {
        call(() -> new KeyValueStore.Scan(key, from, to, limit == null ? Integer.MAX_VALUE : limit));
    }

    @CommandLine.Command(description = "Prints one page of the keys that hold a value or rows, in order.")
    void keys(
            @Option(names = "--prefix", paramLabel = "TEXT", description = "Only keys that start with this.") @Nullable
                    String prefix,
            @Option(names = "--after", paramLabel = "KEY", description = "Starts after this key.") @Nullable
                    String after,
            @Option(
                            names = "--limit",
                            paramLabel = "N",
                            defaultValue = "1000",
                            description = "1 to 10000. Default: 1000.")
                    int limit) {
        ListKeys all = ArgumentChecks.checked(() -> new ListKeys(after == null ? "" : after + '\0', limit));
        if (call(() -> prefix == null ? all : all.withPrefix(prefix)) instanceof List<?> page && page.size() == limit) {
            spec.commandLine().getErr().println("There may be more keys; give the last one as --after.");
        }
    }

    @CommandLine.Command(description = "Reads requests as JSON lines, and writes each answer when it comes.")
    void pipe() {
        ClusterConfig config = ArgumentChecks.config(file);
        ClientRuntime client = connect(config, PIPE_TIMEOUT);
        try {
            new KvPipe(
                            client::submit,
                            config.maxCommandBytes(),
                            spec.commandLine().getOut())
                    .run(in);
        } finally {
            client.close();
        }
    }

    /** Prints the result, and returns it. */
    private @Nullable Object call(Supplier<Command<?>> request) {
        // The JVM replaces bytes that it cannot decode with U+FFFD. Storing that would silently corrupt the value.
        if (spec.commandLine().getParseResult().originalArgs().stream()
                .anyMatch(argument -> argument.indexOf('\uFFFD') >= 0)) {
            throw new UsageException(
                    "An argument is not text in this locale's encoding; use UTF-8 and a UTF-8 locale, or \"kv pipe\".");
        }
        Command<?> command = ArgumentChecks.checked(request);
        PrintWriter out = spec.commandLine().getOut();
        ClientRuntime client = connect(ArgumentChecks.config(file), ONE_TIMEOUT);
        try {
            Object value = client.call(command);
            if (json) {
                out.println(Json.write(KvResponse.done(NullNode.getInstance(), value)));
            } else if (!(command instanceof KeyValueStore.MultiPut
                    || command instanceof KeyValueStore.PutRows
                    || command instanceof KeyValueStore.DeleteRows)) {
                print(value, out);
            }
            return value;
        } catch (RookeryException e) {
            if (json) {
                out.println(Json.write(KvResponse.failed(NullNode.getInstance(), e)));
            }
            throw CliException.of(e);
        } finally {
            client.close();
        }
    }

    private static void print(@Nullable Object value, PrintWriter out) {
        if (value instanceof List<?> values) {
            values.forEach(out::println);
        } else if (value instanceof Map<?, ?> rows) {
            rows.forEach((name, text) -> out.println(name + "\t" + text));
        } else {
            out.println(value);
        }
    }

    private ClientRuntime connect(ClusterConfig config, Duration usualTimeout) {
        Duration chosen = ArgumentChecks.checked(
                () -> ClientRuntime.checkedTimeout(Objects.requireNonNullElse(timeout, usualTimeout)));
        KvServiceCheck.require(config, file, chosen);
        return ArgumentChecks.checked(() ->
                new ClientRuntime(config, PartitioningOracle.byHash(), chosen, KvPipe.MAX_OPEN_REQUESTS, false, false));
    }

    private static SortedMap<String, String> entries(List<String> pairs) {
        if (pairs.size() % 2 != 0) {
            throw new UsageException(
                    MessageText.quote(pairs.get(pairs.size() - 1)) + " has no value; give one after it.");
        }
        SortedMap<String, String> entries = new TreeMap<>();
        for (int i = 0; i < pairs.size(); i += 2) {
            if (entries.put(pairs.get(i), pairs.get(i + 1)) != null) {
                throw new UsageException(MessageText.quote(pairs.get(i)) + " is given twice; remove one.");
            }
        }
        return entries;
    }
}
