package dev.rookery.internal.replica;

import dev.rookery.Node;
import dev.rookery.internal.consensus.LogPosition;
import dev.rookery.internal.divergence.DivergenceDetector;
import dev.rookery.internal.environment.Problems;
import dev.rookery.internal.environment.ReplicaContext;
import dev.rookery.internal.monitor.PeerMonitor;
import dev.rookery.internal.snapshot.SnapshotBlocks;
import dev.rookery.internal.snapshot.transfer.SnapshotFetcher;
import dev.rookery.internal.transport.CoalescingTask;
import java.util.ArrayDeque;
import java.util.Comparator;
import java.util.List;
import java.util.OptionalLong;
import java.util.Queue;
import java.util.concurrent.CompletableFuture;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Replaces a state that the log's digests do not confirm with a peer's snapshot. The engine takes no part, so the
 * replica keeps storing entries and voting. Deliveries wait meanwhile, and those that the snapshot covers are dropped.
 *
 * <p>If no peer has a confirmed state, the replica reports the cure, or acts on the operator's word.
 */
final class ReplicaRepair {
    private static final Logger LOG = LoggerFactory.getLogger(ReplicaRepair.class);
    private static final int CHECKS_PER_TIMEOUT = 20;
    private static final int MAX_BACKOFF_TIMEOUTS = 8;

    private final Replica replica;
    private final ReplicaContext context;
    private final PeerMonitor peers;
    private final CoalescingTask check;
    /** Bounded by whoever delivers, through {@code onRead}. */
    private final Queue<Runnable> heldDeliveries = new ArrayDeque<>();

    private boolean running;
    private long deliveredPosition;
    private long repairedPosition;
    private long completed;
    private int failures;
    private long backoffMillis;
    private long nextAttemptMillis;
    private OptionalLong noCopySinceMillis = OptionalLong.empty();

    ReplicaRepair(Replica replica, ReplicaContext context, PeerMonitor peers) {
        this.replica = replica;
        this.context = context;
        this.peers = peers;
        this.check =
                new CoalescingTask(context.loop(), context.leaderTimeoutMillis() / CHECKS_PER_TIMEOUT, this::check);
        this.nextAttemptMillis = context.loop().monotonicMillis();
    }

    /** Starts the checks, which go on until the state is confirmed. */
    void watch() {
        noCopySinceMillis = OptionalLong.empty();
        check.request();
    }

    /** How many snapshots repairs have fetched. */
    long completed() {
        return completed;
    }

    boolean isRunning() {
        return running;
    }

    /** Whether the state is of a later position than the engine's. The engine must not be told of its snapshot yet. */
    boolean isAheadOfEngine() {
        return deliveredPosition < repairedPosition;
    }

    /** Says that the engine has had a snapshot loaded, and delivers what follows that. */
    void engineRestored() {
        repairedPosition = 0;
    }

    void deliver(LogPosition at, List<byte[]> entries, Runnable onRead) {
        if (running) {
            heldDeliveries.add(() -> deliver(at, entries, onRead));
            return;
        }
        deliveredPosition = at.position();
        if (at.position() <= repairedPosition) {
            onRead.run();
        } else {
            replica.partition().deliver(at, entries, onRead);
        }
    }

    private void check() {
        if (running || replica.isRestoring()) {
            check.request();
            return;
        }
        DivergenceDetector divergence = replica.divergence();
        String why = divergence.needsRepair() ? divergence.whyUnconfirmed() : null;
        List<Node> sources = why == null ? List.of() : sources();
        long nowMillis = context.loop().monotonicMillis();
        if (why == null || !sources.isEmpty()) {
            noCopySinceMillis = OptionalLong.empty();
        } else if (noCopySinceMillis.isEmpty() && replica.knowsLeader()) {
            noCopySinceMillis = OptionalLong.of(nowMillis);
        }
        // The polls get a leader timeout to find a peer that has just started.
        boolean noCopy = noCopySinceMillis.isPresent()
                && (peers.majority() == 1
                        || nowMillis - noCopySinceMillis.getAsLong() >= context.leaderTimeoutMillis());
        boolean accepts = noCopy && divergence.hasOperatorsWord();
        context.environment()
                .problems()
                .set(Problems.Kind.DIVERGENCE, why == null ? "" : why + " " + prospect(noCopy, accepts));
        replica.partition().setMayAccept(accepts);
        if (!sources.isEmpty() && nowMillis - nextAttemptMillis >= 0) {
            repairFrom(sources.get(failures % sources.size()));
        }
        if (!divergence.isConfirmed()) {
            check.request();
        }
    }

    /** The peers that report a confirmed state, the leader first. */
    private List<Node> sources() {
        return peers.answers().stream()
                .filter(answer -> answer.report().confirmed())
                .sorted(Comparator.comparing(answer -> answer.replica() != replica.leader()))
                .flatMap(answer -> context.book().find(context.self().partition(), answer.replica()).stream())
                .toList();
    }

    private static String prospect(boolean noCopy, boolean accepts) {
        if (accepts) {
            return "No peer has a good copy, so on the operator's word its own results replace the acknowledged ones.";
        }
        return noCopy
                ? "It serves nothing, and no peer that is up has a good copy. Start a replica with the build and the"
                        + " settings that ran those commands, or accept new results by starting one with"
                        + " -Drookery.accept-new-results=true."
                : "It serves nothing until it has a peer's snapshot.";
    }

    @SuppressWarnings("FutureReturnValueIgnored") // A failure of the load stops the replica.
    private void repairFrom(Node source) {
        LOG.info(
                "{} asks {} for a snapshot, to repair its state", context.self().name(), source.name());
        running = true;
        long begunMillis = context.loop().monotonicMillis();
        CompletableFuture<SnapshotBlocks> fetched =
                SnapshotFetcher.forRepair(context, source, Math.max(deliveredPosition, replica.position()));
        fetched.whenComplete((snapshot, failure) -> context.loop().execute(() -> {
            if (failure == null) {
                failures = 0;
                completed++;
                replica.snapshots.repair(snapshot).thenAccept(at -> {
                    repairedPosition = at.position();
                    context.loop().execute(() -> ended(begunMillis));
                });
            } else {
                failures = (failures + 1) % Short.MAX_VALUE;
                LOG.info("{} will try again. {}", context.self().name(), failure.getMessage());
                ended(begunMillis);
            }
        }));
    }

    /** A service that is not deterministic needs one repair after another, so a success raises the back-off too. */
    private void ended(long begunMillis) {
        long nowMillis = context.loop().monotonicMillis();
        long maxMillis = MAX_BACKOFF_TIMEOUTS * context.leaderTimeoutMillis();
        backoffMillis = backoffMillis == 0 || begunMillis - nextAttemptMillis > maxMillis
                ? context.leaderTimeoutMillis() / 4
                : Math.min(2 * backoffMillis, maxMillis);
        nextAttemptMillis = nowMillis + backoffMillis;
        running = false;
        peers.announce();
        while (!heldDeliveries.isEmpty()) {
            heldDeliveries.remove().run();
        }
        check.request();
    }
}
