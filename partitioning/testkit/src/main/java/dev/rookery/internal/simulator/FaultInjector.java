package dev.rookery.internal.simulator;

import dev.rookery.internal.consensus.EngineListener;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;

/**
 * Injects faults while commands are in flight. Each fault ends by itself. A run uses only some kinds of fault, because
 * one kind can hide a bug that another would show.
 */
final class FaultInjector {
    /** How far any clock may be off and still count as correct. */
    static final int SKEW_MILLIS = 2000;

    private static final long YEAR_MILLIS = Duration.ofDays(365).toMillis();

    private final SimulationContext context;
    private final EventQueue events;
    private final List<SimulatedLog> logs;
    private final List<SimulatedProcess> clients;
    private final List<Consumer<SimulatedLog>> kinds = new ArrayList<>();
    private final Map<Integer, Long> clocksTrustedFromMicros = new HashMap<>();
    private long overMicros;
    private int count;

    FaultInjector(
            SimulationContext context, List<SimulatedLog> logs, List<SimulatedProcess> clients, DigestChecker digests) {
        this.context = context;
        this.events = context.events();
        this.logs = logs;
        this.clients = clients;
        List<Consumer<SimulatedLog>> all = new ArrayList<>(List.of(
                this::crash,
                this::restore,
                this::freeze,
                this::cutOff,
                this::stallLinks,
                log -> log.elect(duration()),
                log -> log.stall(duration()),
                log -> log.beUnreliable(duration()),
                log -> victim(log).lag(duration()),
                log -> victim(log).disk.fill(duration()),
                log -> victim(log).environment.skewClock(events.random.nextInt(-SKEW_MILLIS, SKEW_MILLIS)),
                this::setClockWrong,
                this::hangHandler,
                this::comeBackEmpty,
                digests::ask,
                log -> breakLink(),
                log -> freezeClient()));
        if (context.scenario().isDurable()) {
            all.addAll(List.of(this::cutPower, this::hangDisk, this::loseLogTail));
        }
        if (context.isAllFeatures()) {
            all.add(this::setAllClocksAhead);
            // Another service's workload may count on each of its writes being stored.
            all.add(this::fillStores);
            all.add(log -> events.oneOf(log.members).miscalculation.arm(longDuration()));
        }
        kinds.add(events.oneOf(all));
        all.stream().filter(kind -> events.oneIn(2)).forEach(kinds::add);
    }

    /** Called for each command that is sent. May schedule a fault. */
    void maybeInject() {
        if (events.random.nextDouble() < context.scenario().faultsPerCommand()) {
            count++;
            context.releases().disturb();
            events.after(
                    lasting(events.spanMicros(10)), () -> events.oneOf(kinds).accept(events.oneOf(logs)));
        }
    }

    int count() {
        return count;
    }

    boolean areOver() {
        return events.nowMicros() > overMicros;
    }

    private void crash(SimulatedLog log) {
        SimulatedReplica victim = victim(log);
        if (victim.process.isAlive() && log.mayLoseMemory(victim)) {
            log.crash(victim, duration());
            mayReplace(log, victim);
        }
    }

    /** Crashes every replica of one partition, or of all partitions. */
    private void cutPower(SimulatedLog one) {
        for (SimulatedLog log : events.oneIn(2) ? List.of(one) : logs) {
            List.copyOf(log.members).stream()
                    .filter(member -> member.process.isAlive())
                    .forEach(member -> log.crash(member, duration()));
            log.elect(duration());
        }
    }

    /** Skews one replica's clock by up to a year, if the partition has several replicas. */
    private void setClockWrong(SimulatedLog log) {
        if (log.members.size() > 1 && clocksHaveBeenRight(log)) {
            skewForAWhile(victim(log), events.random.nextLong(-YEAR_MILLIS, YEAR_MILLIS), longDuration());
        }
    }

    /** Sets all of a partition's clocks ahead, so that a wrong time gets into the log. */
    private void setAllClocksAhead(SimulatedLog log) {
        if (events.oneIn(4) && clocksHaveBeenRight(log)) {
            long millis = events.random.nextInt(8000, 20_000);
            long micros = longDuration();
            context.history().mostSkewMillis = Math.max(context.history().mostSkewMillis, millis);
            log.members.forEach(member -> skewForAWhile(member, millis, micros));
        }
    }

    /**
     * Whether the partition's clocks have been correct for long enough to skew another. A wrong reading counts until
     * the next poll, which faults can delay, so two wrong clocks in a row could form a majority.
     */
    private boolean clocksHaveBeenRight(SimulatedLog log) {
        return events.nowMicros() >= clocksTrustedFromMicros.getOrDefault(log.partition, 0L);
    }

    private void skewForAWhile(SimulatedReplica member, long millis, long micros) {
        clocksTrustedFromMicros.put(
                member.node.partition(),
                events.nowMicros()
                        + micros
                        + 10_000 * context.scenario().config().leaderTimeout().toMillis());
        member.environment.skewClock(millis);
        events.after(micros, () -> member.environment.skewClock(0));
    }

    /** Fills the stores of all of a partition's replicas, or of some. */
    private void fillStores(SimulatedLog log) {
        boolean all = events.oneIn(2);
        for (SimulatedReplica member : log.members) {
            if (all || events.oneIn(2)) {
                member.disk.fillStore(duration());
            }
        }
    }

    private void hangHandler(SimulatedLog log) {
        if (log.members.stream().noneMatch(member -> member.hang.isActive())) {
            victim(log).hang.arm(longDuration());
        }
    }

    /** Hangs a replica's disk. If that replica leads, nothing is ordered until the engine has changed its leader. */
    private void hangDisk(SimulatedLog log) {
        SimulatedReplica victim = victim(log);
        long micros = longDuration();
        victim.disk.hang(micros);
        if (log.leader() == victim.node.replica()) {
            long untilHandOver = log.members.size() > 2 ? Math.min(micros, duration()) : micros;
            log.stall(untilHandOver);
            log.elect(untilHandOver);
        }
    }

    /** Restarts a replica with less log than it has acknowledged. Its peers repair it. */
    private void loseLogTail(SimulatedLog log) {
        SimulatedReplica victim = victim(log);
        if (log.members.size() > 2 && victim.process.isAlive()) {
            victim.loseLogTail();
            if (events.oneIn(2) && log.mayLoseData(victim)) {
                victim.disk.loseSnapshot();
            }
            log.crash(victim, duration());
            log.handOverFrom(victim);
        }
    }

    /** Restarts an initial partition without its data, while the other partitions remember it. */
    private void comeBackEmpty(SimulatedLog log) {
        int initial = context.scenario().config().initialPartitions();
        if (initial > 1
                && log.partition >= 0
                && log.partition < initial
                && !log.isShutDown()
                && (context.scenario().isDurable() || !context.plan().hasReleases())
                && logs.stream().noneMatch(SimulatedLog::isAway)
                && log.members.stream()
                        .anyMatch(member -> member.state().identity().isConfirmed())) {
            log.comeBackEmpty(longDuration());
        }
    }

    /** Makes a replica install a snapshot, as when the log entries that it lacks have been truncated. */
    private void restore(SimulatedLog log) {
        SimulatedReplica victim = victim(log);
        if (victim.isUpAndRestored() && log.hasSnapshotSource(victim)) {
            victim.restore();
            mayReplace(log, victim);
        }
    }

    private void freeze(SimulatedLog log) {
        SimulatedReplica victim = victim(log);
        victim.process.freeze(duration());
        mayReplace(log, victim);
    }

    private void cutOff(SimulatedLog log) {
        SimulatedProcess victim = victim(log).process;
        context.network().sever(wire -> wire.process.equals(victim));
    }

    /** Delays the messages that reach the partition from one other partition, or from all. */
    private void stallLinks(SimulatedLog log) {
        int partition = log.partition;
        int from = events.oneOf(logs).partition;
        long micros = duration();
        for (SimulatedNetwork.Wire wire : context.network().wires()) {
            boolean chosen = from == partition
                    ? wire.process.partition != SimulatedProcess.NO_PARTITION
                    : wire.process.partition == from;
            if (chosen && wire.peer.process.partition == partition) {
                wire.stall(micros);
            }
        }
    }

    private void breakLink() {
        context.network().sever(wire -> events.oneIn(10));
    }

    /** Pauses a client, sometimes for longer than a session's lifetime. */
    private void freezeClient() {
        events.oneOf(clients).freeze(events.oneIn(8) ? lasting(2_000_000) : duration());
    }

    private void mayReplace(SimulatedLog log, SimulatedReplica victim) {
        if (log.leader() == victim.node.replica() && !events.oneIn(4)) {
            log.elect(duration());
        }
    }

    private SimulatedReplica victim(SimulatedLog log) {
        return log.leader() != EngineListener.NO_LEADER && events.oneIn(2)
                ? log.members.get(log.leader())
                : events.oneOf(log.members);
    }

    private long duration() {
        return lasting(10
                * events.spanMicros(context.scenario().config().leaderTimeout().toMillis() / 5));
    }

    /** Up to four leader timeouts, which is long enough for replicas to notice. */
    private long longDuration() {
        return lasting(1
                + events.random.nextLong(
                        4000 * context.scenario().config().leaderTimeout().toMillis()));
    }

    private long lasting(long micros) {
        overMicros = Math.max(overMicros, events.nowMicros() + micros);
        return micros;
    }
}
