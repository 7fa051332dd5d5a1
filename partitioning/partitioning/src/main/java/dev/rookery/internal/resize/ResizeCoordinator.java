package dev.rookery.internal.resize;

import dev.rookery.internal.connection.Connection;
import dev.rookery.internal.environment.ReplicaContext;
import dev.rookery.internal.placement.CurrentPlacement;
import dev.rookery.internal.placement.Placement;
import dev.rookery.internal.placement.PlacementChange;
import dev.rookery.internal.placement.ResizeOrder;
import dev.rookery.internal.protocol.AdminFrame;
import dev.rookery.internal.transport.CoalescingTask;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * A leader's part in adding and removing partitions. In the cluster's first partition, it records operators' orders in
 * the placement, carries out the open ones, and tells the operators when theirs have ended. What is left to do follows
 * from the placement, so a new leader, or the next partition's, goes on with it. With no order it does nothing. For the
 * event loop only.
 */
public final class ResizeCoordinator {
    /** Starts the refusal of an order that the stored keys make impossible. */
    public static final String CANNOT_ADD = "No partition can be added. ";

    private static final int RETRY_STUCK_TIMEOUTS = 5;

    /** An operator who waits. */
    private static final class Caller {
        final ResizeOrder order;
        boolean wasOpen;
        String failure = "Another order for the partition has replaced this one.";

        Caller(ResizeOrder order) {
            this.order = order;
        }
    }

    /** What exists only while there are orders. */
    private record Work(
            ReplicaRpcClient rpc, MigrationExecutor migrations, PartitionResizer resizer, CoalescingTask retryStuck) {}

    private final ReplicaContext context;
    private final CurrentPlacement current;
    private final CoalescingTask advance;

    /** The limit on connections bounds the map. */
    private final Map<Connection, Caller> callers = new LinkedHashMap<>();

    private @Nullable Work work;
    private boolean closed;

    public ResizeCoordinator(ReplicaContext context, CurrentPlacement current) {
        this.context = context;
        this.current = current;
        this.advance =
                new CoalescingTask(context.loop(), MigrationExecutor.periodMillis(context.config()), this::advance);
        placementChanged();
    }

    public void serve(ResizeOrder order, Connection connection) {
        callers.put(connection, new Caller(order));
        connection.onEnd(() -> callers.remove(connection));
        advance();
    }

    /** Call after each placement change, so that no order opens and closes unseen. */
    public void placementChanged() {
        answerCallers();
        if (!current.get().orders().isEmpty()) {
            advance.request();
        }
    }

    public void close() {
        closed = true;
        stopWork();
    }

    private boolean coordinates() {
        return current.get().layout().first() == context.self().partition();
    }

    private void advance() {
        if (closed) {
            return;
        }
        answerCallers();
        Placement placement = current.get();
        if (!coordinates() || (callers.isEmpty() && placement.orders().isEmpty())) {
            stopWork();
            return;
        }
        advance.request();
        Work ongoing = work == null ? newWork() : work;
        work = ongoing;
        if (ongoing.migrations().isBusy()) {
            return;
        }
        for (Caller caller : callers.values()) {
            if (!caller.wasOpen) {
                ongoing.migrations().change(new PlacementChange.Open(caller.order));
                return;
            }
        }
        placement.orders().stream()
                .filter(order -> placement.layout().isNew(order.partition())
                        || context.book().members(order.partition()).isEmpty())
                .forEach(order -> context.book().introduce(order.nodes()));
        ongoing.retryStuck().request();
        ongoing.resizer().advance(placement);
    }

    private Work newWork() {
        ReplicaRpcClient rpc = new ReplicaRpcClient(context);
        // This partition sequences each change before it answers, so its own placement is never behind.
        MigrationExecutor migrations = new MigrationExecutor(context, rpc, current::get, next -> {}, this::advance);
        PartitionResizer resizer = new PartitionResizer(
                migrations,
                (partition, why) -> callers.values().stream()
                        .filter(caller -> caller.order.partition() == partition)
                        .forEach(caller -> caller.failure = CANNOT_ADD + why));
        return new Work(
                rpc,
                migrations,
                resizer,
                new CoalescingTask(
                        context.loop(), RETRY_STUCK_TIMEOUTS * context.leaderTimeoutMillis(), resizer::retryStuck));
    }

    private void stopWork() {
        if (work != null) {
            work.rpc().close();
            work = null;
        }
    }

    private void answerCallers() {
        for (Map.Entry<Connection, Caller> caller : List.copyOf(callers.entrySet())) {
            String refusal = coordinates() ? endOf(caller.getValue()) : null;
            if (refusal != null) {
                caller.getKey().finish(new AdminFrame.ResizeEnded(refusal));
            } else if (!coordinates()) {
                // The caller has been sent the partitions, and so knows which is the first.
                caller.getKey().close();
            }
        }
    }

    /** Null while the caller must wait. Otherwise why its order has failed, or the empty string if it is done. */
    private @Nullable String endOf(Caller caller) {
        Placement placement = current.get();
        ResizeOrder order = caller.order;
        int partition = order.partition();
        if (placement
                .orderFor(partition)
                .filter(open -> placement.layout().isNew(partition) ? open.equals(order) : open.adds() == order.adds())
                .isPresent()) {
            caller.wasOpen = true;
            return null;
        } else if (caller.wasOpen) {
            return order.adds() == placement.layout().has(partition) ? "" : caller.failure;
        } else if (!order.adds() && placement.layout().isRetired(partition)) {
            return "";
        }
        PlacementChange open = new PlacementChange.Open(order);
        String refusal = open.refusal(placement);
        return refusal != null
                ? refusal
                : context.limits().refusal(open.envelope(placement.epoch() + 1).bodyLength());
    }
}
