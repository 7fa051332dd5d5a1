package dev.rookery.internal.simulator;

import java.util.List;
import java.util.stream.Collectors;

/**
 * Takes the nodes of one partition to one version, in random order. Where the partition says that it cannot go on
 * without an earlier version, it starts that version, at first on one node and later on all, and then tries again with clean stops.
 */
final class PartitionRollout {
    /** Which nodes get the version. */
    enum Extent {
        IN_TURN,
        ALL_AT_ONCE,
        /** A trial, which never completes. */
        ONE_NODE
    }

    /**
     * How the operator goes about a release.
     *
     * @param crashShare the share of the stops that are crashes
     * @param isHasty whether the next node stops as soon as the last one runs, though it may not be ready
     */
    record Style(Extent extent, double crashShare, boolean isHasty) {
        static final Style CAREFUL = new Style(Extent.IN_TURN, 0, false);
    }

    /** How long the operator waits, in leader timeouts, before it acts on a problem or gives a version up. */
    private static final int PATIENCE_TIMEOUTS = 3;

    private static final int RESCUES_ON_ONE_NODE = 4;
    private static final int MAX_RESCUES = 10;

    private final SimulationContext context;
    private final EventQueue events;
    private final SimulatedLog log;
    private final ServiceVersion target;
    private final Runnable onRestart;
    private Style style;
    private long lastActionMicros;
    private long lastServedMicros;
    private int rescues;
    private boolean isRescuing;

    PartitionRollout(
            SimulationContext context, SimulatedLog log, ServiceVersion target, Style style, Runnable onRestart) {
        this.context = context;
        this.events = context.events();
        this.log = log;
        this.target = target;
        this.style = style;
        this.onRestart = onRestart;
        this.lastActionMicros = events.nowMicros();
        this.lastServedMicros = events.nowMicros();
    }

    /** Whether every node has the version, and serves with it. */
    boolean isComplete() {
        return log.isShutDown()
                || log.members.stream()
                        .allMatch(member -> member.version.equals(target)
                                && log.installedOn(member).equals(target)
                                && member.isSettled()
                                && member.isActive());
    }

    /** Whether nothing has come of the last restart for so long that the version seems to be refused. */
    boolean isOverdue() {
        return !isComplete() && isLongAgo(lastActionMicros);
    }

    /** What the nodes say, for the message of a failed run. */
    String describe() {
        return log.members.stream().map(SimulatedReplica::describe).collect(Collectors.joining("; "));
    }

    void resetPatience() {
        lastActionMicros = events.nowMicros();
    }

    /** Takes the next step, if the partition is ready for one. Before its turn, it only gets help if it is stuck. */
    void advance(boolean hasTurn) {
        boolean allRun = log.members.stream().allMatch(SimulatedReplica::isUpAndRestored);
        if (!allRun || log.members.stream().anyMatch(member -> member.isActive() && member.isSettled())) {
            lastServedMicros = events.nowMicros();
        }
        if (log.isShutDown() || log.isAway() || log.members.stream().anyMatch(SimulatedReplica::isNotToBeStopped)) {
            return;
        }
        List<SimulatedReplica> left = log.members.stream()
                .filter(member -> !log.installedOn(member).equals(target))
                .toList();
        boolean hasNext = !left.isEmpty() && (style.extent() != Extent.ONE_NODE || left.size() == log.members.size());
        if (hasTurn && allRun && hasNext && isReadyForNextStop()) {
            isRescuing = false;
            (style.extent() == Extent.ALL_AT_ONCE ? left : List.of(events.oneOf(left)))
                    .forEach(member -> restart(member, target));
        } else if (isLongAgo(lastServedMicros)
                && isLongAgo(lastActionMicros)
                && log.members.stream().anyMatch(SimulatedReplica::hasProblem)) {
            rescue();
        }
    }

    /** A node of another version may be unable to follow, so only those that have the new version must be ready. */
    private boolean isReadyForNextStop() {
        // A command that waits for another partition would keep the clean stop from writing its snapshot.
        if (isRescuing
                && log.members.stream()
                        .noneMatch(member -> member.isActive()
                                && member.isSettled()
                                && member.state().dispatcher().unfinished() == 0)) {
            return false;
        }
        return style.isHasty()
                || log.members.stream().allMatch(member -> !member.version.equals(target) || member.isReady());
    }

    private void rescue() {
        if (context.releases().isUndisturbed() && !context.releases().mayRefuse(target)) {
            throw new Violation(
                    "A release with clean stops and no faults leaves a partition unable to serve: " + describe() + ".");
        }
        if (rescues == MAX_RESCUES) {
            throw new Violation(
                    "A partition does not serve, whichever earlier version is started: " + describe() + ".");
        }
        List<ServiceVersion> earlier = context.releases().everActiveAt(log.partition);
        style = Style.CAREFUL;
        isRescuing = true;
        ServiceVersion version = earlier.get(rescues % earlier.size());
        List<SimulatedReplica> nodes =
                rescues++ < RESCUES_ON_ONE_NODE ? List.of(events.oneOf(log.members)) : List.copyOf(log.members);
        nodes.forEach(member -> restart(member, version));
    }

    private void restart(SimulatedReplica member, ServiceVersion version) {
        resetPatience();
        log.install(member, version);
        boolean crashes = events.random.nextDouble() < style.crashShare() && log.mayLoseMemory(member);
        long downMicros = events.spanMicros(events.oneIn(4) ? 400 : 30);
        Runnable kill = () -> {
            log.crash(member, downMicros);
            log.handOverFrom(member);
            events.after(downMicros, this::resetPatience);
            events.after(downMicros, onRestart);
        };
        onRestart.run();
        member.stop(events.spanMicros(10), !crashes, kill);
    }

    private boolean isLongAgo(long micros) {
        return events.nowMicros() - micros > PATIENCE_TIMEOUTS * context.leaderTimeoutMicros();
    }
}
