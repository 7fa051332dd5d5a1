package dev.rookery.internal.resize;

import dev.rookery.Command;
import dev.rookery.Node;
import dev.rookery.PartitioningOracle;
import dev.rookery.internal.client.Call;
import dev.rookery.internal.client.RequestRouter;
import dev.rookery.internal.codec.CommandType;
import dev.rookery.internal.environment.ReplicaContext;
import dev.rookery.internal.placement.PartitionProbe;
import dev.rookery.internal.protocol.Envelope;
import dev.rookery.internal.protocol.Outcome;
import java.util.HashSet;
import java.util.Map;
import java.util.OptionalInt;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.Consumer;

/** The client through which a leader calls the partitions and the location oracle. No listener is called after it is closed. */
public final class ReplicaRpcClient {
    private static final int CALL_TIMEOUTS = 2;

    /** Measuring a large key is slow and blocks its partition, so such a probe must not time out and be sent again. */
    private static final int SIZE_PROBE_TIMEOUTS = 1000;

    private final ReplicaContext context;
    private final RequestRouter router;
    private boolean closed;

    public ReplicaRpcClient(ReplicaContext context) {
        this.context = context;
        this.router = new RequestRouter(
                context.loop(), context.book(), PartitioningOracle.byHash(), false, OptionalInt.empty());
    }

    /** Sends a command to the location oracle. The listener learns whether the command is known to have run. */
    public void sendToOracle(Command<Void> command, Consumer<Boolean> listener) {
        send(
                Node.ORACLE,
                CommandType.of(command.getClass()).envelope(command),
                outcome -> listener.accept(outcome.kind() == Outcome.Kind.DONE));
    }

    /** Probes the partitions. The listener gets the reports of the partitions that answer. */
    void probe(Map<Integer, PartitionProbe> probes, Consumer<Map<Integer, PartitionProbe.Report>> listener) {
        Map<Integer, PartitionProbe.Report> reports = new TreeMap<>();
        Set<Integer> open = new HashSet<>(probes.keySet());
        probes.forEach((partition, probe) -> send(
                partition,
                probe.envelope(),
                probe.measures() || !probe.slots().isEmpty() ? SIZE_PROBE_TIMEOUTS : CALL_TIMEOUTS,
                outcome -> {
                    if (outcome.kind() == Outcome.Kind.REPORT) {
                        reports.put(partition, PartitionProbe.Report.of(outcome));
                    }
                    open.remove(partition);
                    if (open.isEmpty()) {
                        listener.accept(reports);
                    }
                }));
    }

    /** Sends a command to a partition. A call with no answer counts as refused, though it may have run. */
    void send(int partition, Envelope command, Consumer<Outcome> listener) {
        send(partition, command, CALL_TIMEOUTS, listener);
    }

    private void send(int partition, Envelope command, int leaderTimeouts, Consumer<Outcome> listener) {
        if (closed) {
            return;
        }
        long deadlineMillis = context.loop().monotonicMillis() + leaderTimeouts * context.leaderTimeoutMillis();
        Call call = new Call(command, false, deadlineMillis) {
            @Override
            protected void answered(Outcome outcome) {
                // Deferred, because the router cannot start a new call from within this callback.
                context.loop().execute(() -> {
                    if (!closed) {
                        listener.accept(outcome);
                    }
                });
            }

            @Override
            protected void gaveUp(boolean mayHaveRun, String why) {
                answered(Outcome.refused(why));
            }
        };
        call.pin(partition);
        router.start(call);
    }

    public void close() {
        closed = true;
        router.close("The replica no longer needs the answer.");
    }
}
