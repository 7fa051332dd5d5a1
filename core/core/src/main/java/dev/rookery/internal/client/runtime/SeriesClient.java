package dev.rookery.internal.client.runtime;

import dev.rookery.ClusterConfig;
import dev.rookery.Command;
import dev.rookery.PartitioningOracle;
import dev.rookery.internal.protocol.Series;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;

/**
 * Sends a {@link Series} whose head is a command of the service. That is for calls on several partitions which depend
 * on each other only through something that the head can compute ahead. It is not public, since it works only for some
 * placements of the keys, and so its caller needs a second way to make the same calls.
 */
public final class SeriesClient implements AutoCloseable {

    /** Each command's result or failure. The futures are complete. */
    public record Results<H, R>(CompletableFuture<H> head, List<CompletableFuture<R>> calls) {}

    private final ClientRuntime runtime;

    public SeriesClient(ClusterConfig config, PartitioningOracle oracle, Duration timeout) {
        this.runtime = new ClientRuntime(config, oracle, timeout, 1, true, false);
    }

    /**
     * Runs the head and then the calls, in order, with no conflicting command between them. The calls run even if the
     * head fails. Blocks while another series is open.
     *
     * @param head has several partitions, and a footprint that covers the calls'
     * @param calls at most {@link Series#MAX_CALLS}, each with one partition
     * @return fails with a {@link dev.rookery.NotRunException} if nothing has run, as when the keys are placed
     *     otherwise, or the partitions' builds differ
     */
    public <H, R> CompletableFuture<Results<H, R>> submit(Command<H> head, List<? extends Command<R>> calls) {
        return runtime.submitSeries(head, calls);
    }

    @Override
    public void close() {
        runtime.close();
    }
}
