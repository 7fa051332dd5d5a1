package dev.rookery.internal.simulator;

import dev.rookery.internal.consensus.EngineListener;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;

/**
 * One partition's engine, as weak as the engines' contract allows: it loses, duplicates and reorders proposals, orders
 * the proposals of deposed leaders, and tells each replica late who leads.
 */
final class SimulatedLog {
    private static final long HAND_OVER_RETRY_MICROS = 20_000;

    final int partition;
    /** Whether this log is an empty replacement for a partition whose data is temporarily missing. */
    final boolean isEmptyReplacement;

    final List<byte[]> log = new ArrayList<>();
    final List<SimulatedReplica> members = new ArrayList<>();

    /** Whether a member has finished a command that overflows the others' stacks. */
    boolean hasHadDoubt;

    private final SimulationContext context;
    private final EventQueue events;
    /** The version with which each node starts next. */
    private final List<ServiceVersion> installed;

    private UnaryOperator<ServiceVersion> afterRefusal = UnaryOperator.identity();
    private int leader;
    private boolean isReplacingLeader;
    private long stalledUntilMicros;
    private long lastAppendMicros;
    private boolean unreliable;
    private boolean shutDown;
    private @Nullable SimulatedLog replacement;

    SimulatedLog(SimulationContext context, int partition) {
        this(
                context,
                partition,
                false,
                Collections.nCopies(
                        context.scenario().config().nodes(partition).size(),
                        context.plan().first()));
    }

    private SimulatedLog(
            SimulationContext context, int partition, boolean isEmptyReplacement, List<ServiceVersion> versions) {
        this.installed = new ArrayList<>(versions);
        this.partition = partition;
        this.isEmptyReplacement = isEmptyReplacement;
        this.context = context;
        this.events = context.events();
        context.scenario()
                .config()
                .nodes(partition)
                .forEach(node -> members.add(new SimulatedReplica(
                        context,
                        this,
                        node,
                        new SimulatedDisk(context.events(), this),
                        installed.get(node.replica()))));
    }

    int leader() {
        return leader;
    }

    void propose(byte[] entry) {
        if (unreliable && events.oneIn(8)) {
            events.after(events.spanMicros(300), () -> append(entry));
        }
        if (!unreliable || !events.oneIn(16)) {
            long micros = events.aboutMicros(context.scenario().pace().logMicros());
            boolean mayOvertake = unreliable || (context.scenario().faultsPerCommand() > 0 && events.oneIn(8));
            if (!mayOvertake) {
                micros = Math.max(micros, lastAppendMicros + 1 - events.nowMicros());
                lastAppendMicros = events.nowMicros() + micros;
            }
            events.after(micros, () -> append(entry));
        }
    }

    /** Completes, after a delay, with the lowest read index that the contract allows, or fails. */
    CompletableFuture<Long> readIndex() {
        long position = log.size();
        CompletableFuture<Long> index = new CompletableFuture<>();
        long micros = unreliable && events.oneIn(4)
                ? events.spanMicros(300)
                : events.aboutMicros(2 * context.scenario().pace().networkMicros());
        events.after(micros, () -> {
            if (stalledUntilMicros > events.nowMicros() || (unreliable && events.oneIn(8))) {
                index.completeExceptionally(new IOException("No majority answers."));
            } else {
                index.complete(position);
            }
        });
        return index;
    }

    void beUnreliable(long micros) {
        unreliable = true;
        events.after(micros, () -> unreliable = false);
    }

    /** Stops ordering entries for that long, as when there is no quorum. */
    void stall(long micros) {
        stalledUntilMicros = Math.max(stalledUntilMicros, events.nowMicros() + micros);
    }

    void elect(long afterMicros) {
        if (events.oneIn(2)) {
            announce(EngineListener.NO_LEADER);
        }
        events.after(afterMicros, () -> {
            List<SimulatedReplica> fit =
                    members.stream().filter(SimulatedReplica::isFitToLead).toList();
            List<SimulatedReplica> trusted = members.stream()
                    .filter(member -> !member.miscalculation.isUnnoticed())
                    .toList();
            announce(events.oneOf(fit.isEmpty() ? trusted : fit).node.replica());
        });
    }

    void handOverFrom(SimulatedReplica member) {
        if (leader == member.node.replica()) {
            elect(events.spanMicros(100));
        }
    }

    /** As in the engines, a leader that is not fit stays only until it has a fit successor. */
    void replaceUnfitLeader() {
        if (!isReplacingLeader && hasUnwillingLeader()) {
            isReplacingLeader = true;
            events.after(events.spanMicros(20), this::handOverWhenPossible);
        }
    }

    ServiceVersion installedOn(SimulatedReplica member) {
        return installed.get(member.node.replica());
    }

    /** Sets the version with which the node starts next. */
    void install(SimulatedReplica member, ServiceVersion version) {
        installed.set(member.node.replica(), version);
    }

    /** Sets who picks the next version of a node that has refused to run with a version. */
    void onRefusal(UnaryOperator<ServiceVersion> next) {
        afterRefusal = next;
    }

    void refused(SimulatedReplica member) {
        install(member, afterRefusal.apply(member.version));
    }

    /**
     * Whether the partition survives if the replica crashes. Without disks the simulator lets a replica replay the whole
     * log, which no single version can do after a release.
     */
    boolean mayLoseMemory(SimulatedReplica member) {
        return context.scenario().isDurable() || mayLoseData(member);
    }

    /** Whether the partition survives if the replica loses its state, also that on its disk. */
    boolean mayLoseData(SimulatedReplica member) {
        return !context.plan().hasReleases()
                || members.stream().anyMatch(peer -> !peer.equals(member) && peer.isActive() && peer.isSettled());
    }

    /** Whether the replica follows, and all replicas have the active version and a good state. */
    boolean toleratesWrongResult(SimulatedReplica member) {
        return leader != member.node.replica()
                && leader != EngineListener.NO_LEADER
                && !member.believesItLeads()
                && members.stream()
                        .allMatch(peer -> !peer.mayDiffer()
                                && !peer.isNotToBeStopped()
                                && installedOn(peer).equals(peer.version));
    }

    /** Restarts all nodes on empty data directories, and after that time on their original directories. */
    void comeBackEmpty(long micros) {
        List.copyOf(members).stream()
                .filter(member -> member.process.isAlive())
                .forEach(member -> crash(member, micros));
        SimulatedLog empty =
                new SimulatedLog(context, partition, true, Collections.nCopies(members.size(), installed.get(0)));
        replacement = empty;
        events.after(micros, () -> {
            empty.shutDown();
            replacement = null;
            elect(events.spanMicros(100));
        });
    }

    boolean isAway() {
        return replacement != null;
    }

    /** Kills a replica. It restarts with no memory, and loads the entire log, its own snapshot or a peer's snapshot. */
    void crash(SimulatedReplica member, long downMicros) {
        member.process.kill();
        events.after(downMicros, () -> restart(member));
    }

    /** Stops the partition permanently, as an operator does with a retired partition. */
    void shutDown() {
        shutDown = true;
        members.forEach(member -> member.process.kill());
    }

    boolean isShutDown() {
        return shutDown;
    }

    /** Whether another replica could provide a snapshot. */
    boolean hasSnapshotSource(SimulatedReplica member) {
        return members.stream().anyMatch(other -> !other.equals(member) && other.hasGoodState());
    }

    private boolean hasUnwillingLeader() {
        return leader != EngineListener.NO_LEADER
                && leader < members.size()
                && !members.get(leader).isWillingToLead();
    }

    private void handOverWhenPossible() {
        List<SimulatedReplica> fit = members.stream()
                .filter(member -> member.process.isAlive() && member.isFitToLead())
                .toList();
        if (shutDown || !hasUnwillingLeader()) {
            isReplacingLeader = false;
        } else if (fit.isEmpty()) {
            events.after(HAND_OVER_RETRY_MICROS, this::handOverWhenPossible);
        } else {
            isReplacingLeader = false;
            announce(events.oneOf(fit).node.replica());
        }
    }

    private void restart(SimulatedReplica member) {
        if (isAway()) {
            events.after(events.spanMicros(50), () -> restart(member));
        } else if (!shutDown) {
            SimulatedReplica restarted = member.restart();
            members.set(member.node.replica(), restarted);
            if (restarted.isUpAndRestored() && hasSnapshotSource(restarted) && !events.oneIn(4)) {
                restarted.restore();
            }
            restarted.catchUp();
        }
    }

    private void announce(int next) {
        leader = next;
        members.forEach(SimulatedReplica::hearOfLeader);
        replaceUnfitLeader();
    }

    private void append(byte[] entry) {
        if (stalledUntilMicros > events.nowMicros()) {
            events.after(stalledUntilMicros - events.nowMicros(), () -> append(entry));
        } else {
            log.add(entry);
            if (context.network().meter != null) {
                context.network().meter.appended(entry);
            }
            members.forEach(SimulatedReplica::catchUp);
        }
    }
}
