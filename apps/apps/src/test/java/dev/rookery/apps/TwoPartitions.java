package dev.rookery.apps;

import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.rookery.Client;
import dev.rookery.Command;
import dev.rookery.CommandFailedException;
import dev.rookery.LocalCluster;
import dev.rookery.PartitioningOracle;
import dev.rookery.StateMachine;
import dev.rookery.testkit.Workload;
import java.util.concurrent.CompletableFuture;
import java.util.function.Function;
import java.util.function.IntFunction;
import java.util.function.Supplier;
import java.util.stream.IntStream;
import org.junit.jupiter.api.extension.AfterAllCallback;
import org.junit.jupiter.api.extension.BeforeAllCallback;
import org.junit.jupiter.api.extension.ExtensionContext;

/** A cluster of two partitions and a client, shared by the tests of one class. */
public final class TwoPartitions implements BeforeAllCallback, AfterAllCallback, Workload.Caller {
    private final Supplier<StateMachine> service;
    private LocalCluster cluster;
    private Client client;

    public TwoPartitions(Supplier<StateMachine> service) {
        this.service = service;
    }

    /** The first key, of the prefix and a number, that the default oracle puts on that partition. */
    public static String keyOn(int partition, String prefix) {
        return firstOn(partition, number -> prefix + number, key -> key);
    }

    /** A test identity whose account is on that partition. */
    public static Identity identityOn(int partition, String prefix) {
        return firstOn(partition, number -> Identity.forTesting(prefix + number), Identity::address);
    }

    private static <T> T firstOn(int partition, IntFunction<T> candidates, Function<T, String> key) {
        return IntStream.range(0, 100)
                .mapToObj(candidates)
                .filter(candidate -> PartitioningOracle.byHash().slot(key.apply(candidate)) % 2 == partition)
                .findFirst()
                .orElseThrow();
    }

    @Override
    public <R> R call(Command<R> command) {
        return client.call(command);
    }

    public <R> CompletableFuture<R> submit(Command<R> command) {
        return client.submit(command);
    }

    /** Asserts that the handler refuses the command with those words. */
    public void refuses(Command<?> command, String words) {
        assertThatThrownBy(() -> call(command))
                .isInstanceOf(CommandFailedException.class)
                .hasMessageContaining(words);
    }

    @Override
    public void beforeAll(ExtensionContext context) {
        cluster = LocalCluster.of(service).partitions(2).start();
        client = cluster.client();
    }

    @Override
    public void afterAll(ExtensionContext context) {
        if (cluster != null) {
            client.close();
            cluster.close();
        }
    }
}
