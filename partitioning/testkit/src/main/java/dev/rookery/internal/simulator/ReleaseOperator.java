package dev.rookery.internal.simulator;

import dev.rookery.Node;
import dev.rookery.internal.simulator.PartitionRollout.Extent;
import dev.rookery.internal.simulator.PartitionRollout.Style;
import dev.rookery.internal.simulator.ReleasePlan.Release;
import dev.rookery.internal.state.ReplicatedState;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;
import java.util.stream.Collectors;

/**
 * Carries out a {@link ReleasePlan} while the users send their commands. If the cluster refuses a version that it may
 * refuse, the operator goes to the latest version that can read all data. Any other release must complete.
 */
final class ReleaseOperator {
    private static final long POLL_MICROS = 4000;
    private static final int MEAN_BURST_COMMANDS = 4;

    private final SimulationContext context;
    private final EventQueue events;
    private final List<SimulatedLog> logs;
    private final UserLoad load;
    private final Deque<Release> planned;
    /** The partitions, in the order in which the present release reaches them. */
    private final List<PartitionRollout> rollouts = new ArrayList<>();
    /** How many of them it has reached. */
    private int reached;

    private ServiceVersion target;
    private int newestNumber = 1;
    private Style style = Style.CAREFUL;

    private int eventsUntilAbandoned;
    private int activationsSeen;
    private int commandsBeforeRelease;
    private int progress;
    private boolean isDone;

    ReleaseOperator(SimulationContext context, List<SimulatedLog> logs, UserLoad load) {
        this.context = context;
        this.events = context.events();
        this.logs = logs;
        this.load = load;
        this.planned = new ArrayDeque<>(context.plan().releases());
        this.target = context.plan().first();
    }

    void start() {
        if (planned.isEmpty()) {
            finish();
            return;
        }
        logs.forEach(log -> log.onRefusal(this::refused));
        int opening = 1 + events.random.nextInt(1 + load.withheld() / 4);
        commandsBeforeRelease = events.random.nextInt(opening);
        load.allow(opening);
        events.after(POLL_MICROS, this::awaitOpening);
    }

    /** The version that all nodes have, or are getting. */
    ServiceVersion target() {
        return target;
    }

    /** Grows as long as the releases get on. */
    int progress() {
        return progress;
    }

    boolean isDone() {
        return isDone;
    }

    /** Says what the present release waits for. */
    String describe() {
        return "the release of " + target + " does not complete"
                + rollouts.stream()
                        .filter(rollout -> !rollout.isComplete())
                        .map(rollout -> ": " + rollout.describe())
                        .collect(Collectors.joining());
    }

    private void awaitOpening() {
        if ((load.isDone() || load.sent() >= commandsBeforeRelease)
                && logs.stream()
                        .allMatch(log -> log.isShutDown() || context.releases().hasActiveBuild(log.partition))) {
            activationsSeen = context.releases().changes();
            begin(planned.remove());
            poll();
        } else {
            events.after(POLL_MICROS, this::awaitOpening);
        }
    }

    private void begin(Release release) {
        target = release.version();
        boolean isDurable = context.scenario().isDurable();
        style = new Style(
                isDurable && events.oneIn(6) ? Extent.ALL_AT_ONCE : Extent.IN_TURN,
                events.oneOf(List.of(0.0, 0.0, 0.3, 1.0)),
                isDurable && events.oneIn(5));
        if (release.movesKeys() && context.scenario().resizes()) {
            // A move may take the partition's last key away, and a majority would then activate the version.
            style = new Style(Extent.ONE_NODE, style.crashShare(), false);
        }
        boolean isTogether = events.random.nextInt(logs.size() + 1) > 1;
        if (!style.equals(Style.CAREFUL) || (isTogether && logs.size() > 1) || !rolloutsAreComplete()) {
            context.releases().disturb();
        }
        eventsUntilAbandoned =
                release.isAbandoned() ? events.random.nextInt(1, 2 * nodeCount() + 1) : Integer.MAX_VALUE;
        if (target.number > newestNumber) {
            newestNumber = target.number;
            load.upgradeTo(target.workload);
        }
        rollouts.clear();

        List<SimulatedLog> left = new ArrayList<>(logs);
        left.removeIf(log -> release.movesKeys() && !canShowMovedKeys(log));
        while (!left.isEmpty()) {
            SimulatedLog log = left.remove(events.random.nextInt(left.size()));
            rollouts.add(new PartitionRollout(context, log, target, style, this::restarting));
        }
        reached = isTogether ? rollouts.size() : 0;
        progress++;
    }

    private void poll() {
        if (activationsSeen != context.releases().changes()) {
            activationsSeen = context.releases().changes();
            burst();
        }
        if (context.releases().mayRefuse(target)
                && rollouts.stream().limit(reached).anyMatch(PartitionRollout::isOverdue)) {
            giveUp();
        } else if (eventsUntilAbandoned <= 0 || rolloutsAreComplete()) {
            if (planned.isEmpty()) {
                finish();
                return;
            }
            begin(planned.remove());
        }
        if (reached < rollouts.size() && rollouts.stream().limit(reached).allMatch(PartitionRollout::isComplete)) {
            rollouts.get(reached++).resetPatience();
        }
        for (int index = 0; index < rollouts.size(); index++) {
            rollouts.get(index).advance(index < reached);
        }
        events.after(POLL_MICROS, this::poll);
    }

    /** Returns the version for the next start of a node that has stopped, since it cannot read its data. */
    private ServiceVersion refused(ServiceVersion version) {
        context.releases().disturb();
        if (version.equals(target)) {
            giveUp();
        }
        return target;
    }

    private void giveUp() {
        begin(new Release(context.releases().highest(), false));
    }

    private void finish() {
        isDone = true;
        load.allow(load.withheld());
    }

    /** Called when a node is about to stop, and when it starts. */
    private void restarting() {
        progress++;
        eventsUntilAbandoned--;
        burst();
    }

    /** Spreads the commands that are left over the stops, starts and switches that are likely to follow. */
    private void burst() {
        long toRestart = logs.stream()
                .flatMap(log -> log.members.stream())
                .filter(member -> !member.version.equals(target))
                .count();
        long toCome = 2 * (toRestart + (long) planned.size() * nodeCount()) + (planned.size() + 1L) * logs.size() + 1;
        double share = (double) load.withheld() / toCome;
        if (events.random.nextDouble() * MEAN_BURST_COMMANDS < share) {
            load.allow(events.random.nextInt(1, 2 * Math.max(MEAN_BURST_COMMANDS, (int) share)));
        }
    }

    private boolean canShowMovedKeys(SimulatedLog log) {
        List<String> owned = new ArrayList<>();
        ReplicatedState state = log.members.get(0).state();
        if (log.partition != Node.ORACLE && log.members.get(0).hasGoodState()) {
            // Named objects may be deleted again.
            state.store().reader().forEach((key, name, encoded) -> {
                if (name.isEmpty() && !state.placement().isEverywhere(key)) {
                    owned.add(key);
                }
            });
        }
        Scenario scenario = context.scenario();
        return !owned.isEmpty()
                && (scenario.resizes()
                        ? log.members.size() > 2 && !state.placement().isSole()
                        : scenario.config().partitionBound() > 1);
    }

    private boolean rolloutsAreComplete() {
        return rollouts.stream().allMatch(PartitionRollout::isComplete);
    }

    private int nodeCount() {
        return context.scenario().config().nodes().size();
    }
}
