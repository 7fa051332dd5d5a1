package dev.rookery.internal.leader;

import static java.util.Objects.requireNonNull;

import dev.rookery.Node;
import dev.rookery.internal.bytes.MalformedException;
import dev.rookery.internal.connection.Connection;
import dev.rookery.internal.connection.LeaderConnection;
import dev.rookery.internal.environment.DurableStorage;
import dev.rookery.internal.environment.ReplicaContext;
import dev.rookery.internal.log.LogRecord;
import dev.rookery.internal.log.PartitionIdentity;
import dev.rookery.internal.placement.CurrentPlacement;
import dev.rookery.internal.protocol.Frame;
import dev.rookery.internal.protocol.PartitionSet;
import dev.rookery.internal.routing.CommandRouter;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.BooleanSupplier;
import java.util.function.Consumer;

/**
 * The leader's side of the {@link PartitionIdentity}: has the other partitions log this partition's id, and logs their
 * ids.
 */
public final class PartitionRegistrar {
    private final ReplicaContext context;
    private final CurrentPlacement currentPlacement;
    private final PartitionIdentity identity;

    private final CommandRouter router;
    private final BooleanSupplier layoutInDoubt;
    private final Consumer<LogRecord> log;

    /** The partitions that are being asked, or whose answer is on its way into the log. */
    private final Map<Integer, PendingIntroduction> introductions = new TreeMap<>();

    /** The partitions that wait for their id to be logged here. The connection limit bounds the map. */
    private final Map<Connection, Frame.Introduce> waiting = new LinkedHashMap<>();

    private boolean confirming;

    /**
     * Creates the registrar of a new leader.
     *
     * @param layoutInDoubt whether the replica has yet to learn which partitions the cluster has
     */
    PartitionRegistrar(
            ReplicaContext context,
            CurrentPlacement currentPlacement,
            PartitionIdentity identity,
            CommandRouter router,
            BooleanSupplier layoutInDoubt,
            Consumer<LogRecord> log) {
        this.context = context;
        this.currentPlacement = currentPlacement;
        this.identity = identity;

        this.router = router;
        this.layoutInDoubt = layoutInDoubt;
        this.log = log;
    }

    /** The other partitions that have not logged this partition's id. */
    public static List<Integer> unaware(ReplicaContext context, PartitionIdentity identity) {
        int self = context.self().partition();
        return self == Node.ORACLE
                ? List.of()
                : context.book().layout().stream()
                        .filter(partition -> partition != self && !identity.isKnownBy(partition))
                        .boxed()
                        .toList();
    }

    /** Answers waiting callers, introduces this partition where needed, and logs the confirmation when all know it. */
    void advance() {
        List.copyOf(waiting.entrySet()).forEach(caller -> answerIfKnown(caller.getKey(), caller.getValue()));
        if (!identity.isConfirmed() && hasMissedPlacementChanges()) {
            rejectItself();
            return;
        }
        List<Integer> unaware = unaware(context, identity);
        for (int partition : List.copyOf(introductions.keySet())) {
            if (!unaware.contains(partition)) {
                requireNonNull(introductions.remove(partition)).link.close();
            }
        }
        unaware.forEach(partition -> introductions.computeIfAbsent(partition, PendingIntroduction::new));
        if (unaware.isEmpty() && !identity.isConfirmed() && !confirming && !layoutInDoubt.getAsBoolean()) {
            confirming = true;
            log.accept(new LogRecord.Confirm());
        }
    }

    void serve(Connection connection, Frame.Introduce introduce) {
        int partition = introduce.partition();
        long known = identity.idOf(partition);
        boolean hasHistory = router.hasHeardFrom(partition);
        // A partition that is waiting to be added has no data to lose, so its id may be replaced.
        boolean replaces = !hasHistory && currentPlacement.get().layout().isNew(partition);
        // A log of format 1 has no ids, but it may show that the other partition was there before.
        boolean existed = hasHistory
                || (identity.isUpgraded() && partition < context.config().initialPartitions());
        boolean rejected = known == PartitionIdentity.NONE
                ? existed && !introduce.confirmed()
                : known != introduce.identity() && !replaces;
        if (rejected || known == introduce.identity()) {
            connection.finish(new Frame.Introduced(!rejected, identity.id()));
        } else {
            waiting.put(connection, introduce);
            connection.onEnd(() -> waiting.remove(connection));
            log.accept(new LogRecord.Introduction(partition, introduce.identity(), replaces));
        }
    }

    void close() {
        introductions.values().forEach(question -> question.link.close());
    }

    private void answerIfKnown(Connection connection, Frame.Introduce introduce) {
        if (identity.idOf(introduce.partition()) == introduce.identity()) {
            connection.finish(new Frame.Introduced(true, identity.id()));
        } else if (identity.idOf(introduce.partition()) != PartitionIdentity.NONE
                && !currentPlacement.get().layout().isNew(introduce.partition())) {
            connection.finish(new Frame.Introduced(false, identity.id()));
        }
    }

    /**
     * Whether this is an initial partition, and the set of partitions has changed. Such a change needs the vote of
     * every partition, so an unconfirmed initial partition that hears of one has lost its log.
     */
    private boolean hasMissedPlacementChanges() {
        PartitionSet first = PartitionSet.initial(context.config().initialPartitions());
        return first.has(context.self().partition()) && !context.book().layout().equals(first);
    }

    private void rejectItself() {
        if (!confirming && identity.refusal().isEmpty()) {
            confirming = true;
            int witness = context.book().layout().stream()
                    .filter(partition -> partition != context.self().partition())
                    .findFirst()
                    .orElse(context.self().partition() == 0 ? 1 : 0);
            log.accept(new LogRecord.IntroductionAnswer(witness, false));
        }
    }

    private final class PendingIntroduction implements LeaderConnection.User {
        final int partition;
        final LeaderConnection link;

        PendingIntroduction(int partition) {
            this.partition = partition;
            this.link = new LeaderConnection(context.loop(), context.book(), partition, 0, this);
        }

        @Override
        public Frame purpose() {
            // In format 1, the log of a partition that had no command is empty.
            DurableStorage storage = context.environment().storage();
            return new Frame.Introduce(
                    context.self().partition(),
                    identity.id(),
                    identity.isConfirmed() || (storage != null && storage.hasFormat1()));
        }

        @Override
        public void connected(Frame.Accepted accepted) {
            throw MalformedException.unexpected(accepted);
        }

        @Override
        public void received(Frame frame) {
            if (!(frame instanceof Frame.Introduced answer)) {
                throw MalformedException.unexpected(frame);
            }
            link.close();
            // A partition that has started without its data forgets this id when its real log is back, so its answer
            // does not count.
            long known = identity.idOf(partition);
            boolean counts = known == PartitionIdentity.NONE || known == answer.identity();
            if (counts && (answer.accepted() || !identity.isRejectedBy(partition))) {
                log.accept(new LogRecord.IntroductionAnswer(partition, answer.accepted()));
            }
            if (!counts || !answer.accepted()) {
                // The other partition may be the one that has started on the wrong data, so it is asked again.
                context.loop().schedule(context.leaderTimeoutMillis(), () -> introductions.remove(partition, this));
            }
        }

        /** Does nothing: the partitions that have not confirmed this one are reported as a problem elsewhere. */
        @Override
        public void refused(String reason) {}
    }
}
