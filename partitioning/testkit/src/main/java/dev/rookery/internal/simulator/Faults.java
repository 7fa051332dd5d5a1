package dev.rookery.internal.simulator;

import dev.rookery.internal.engine.EngineHost;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;

/**
 * Strikes while commands are on their way. Each fault ends by itself. A run has only some of the kinds, since one kind
 * can hide what another would show.
 */
final class Faults {
    /** How far any clock may be off while it counts as right. */
    static final int SKEW_MILLIS = 2000;

    private static final long YEAR_MILLIS = Duration.ofDays(365).toMillis();

    private final World world;
    private final Agenda agenda;
    private final List<Group> groups;
    private final List<Host> clients;
    private final List<Consumer<Group>> kinds = new ArrayList<>();
    private final Map<Integer, Long> clocksTrustedFromMicros = new HashMap<>();
    private long overMicros;
    private int count;

    Faults(World world, List<Group> groups, List<Host> clients, Digests digests) {
        this.world = world;
        this.agenda = world.agenda();
        this.groups = groups;
        this.clients = clients;
        List<Consumer<Group>> all = new ArrayList<>(List.of(
                this::crash,
                this::restore,
                this::freeze,
                this::cutOff,
                this::stallLinks,
                group -> group.elect(duration()),
                group -> group.stall(duration()),
                group -> group.beUnreliable(duration()),
                group -> victim(group).lag(duration()),
                group -> victim(group).disk.fill(duration()),
                group -> victim(group).skewClock(agenda.random.nextInt(-SKEW_MILLIS, SKEW_MILLIS)),
                this::setClockWrong,
                this::hangHandler,
                this::comeBackEmpty,
                digests::ask,
                group -> breakLink(),
                group -> freezeClient()));
        if (world.scenario().isDurable()) {
            all.addAll(List.of(this::cutPower, this::hangDisk, this::loseLogTail));
        }
        if (world.isMedley()) {
            all.add(this::setAllClocksAhead);
        }
        kinds.add(agenda.oneOf(all));
        all.stream().filter(kind -> agenda.oneIn(2)).forEach(kinds::add);
    }

    /** A command has been sent. */
    void mayStrike() {
        if (agenda.random.nextDouble() < world.scenario().faultsPerCommand()) {
            count++;
            agenda.after(
                    lasting(agenda.spanMicros(10)), () -> agenda.oneOf(kinds).accept(agenda.oneOf(groups)));
        }
    }

    int count() {
        return count;
    }

    boolean areOver() {
        return agenda.nowMicros() > overMicros;
    }

    private void crash(Group group) {
        Member victim = victim(group);
        if (victim.host.isAlive()) {
            group.crash(victim, duration());
            mayReplace(group, victim);
        }
    }

    /** To one partition, or to all. */
    private void cutPower(Group one) {
        for (Group group : agenda.oneIn(2) ? List.of(one) : groups) {
            List.copyOf(group.members).stream()
                    .filter(member -> member.host.isAlive())
                    .forEach(member -> group.crash(member, duration()));
            group.elect(duration());
        }
    }

    /** One of several, by up to a year. */
    private void setClockWrong(Group group) {
        if (group.members.size() > 1 && clocksHaveBeenRight(group)) {
            skewForAWhile(victim(group), agenda.random.nextLong(-YEAR_MILLIS, YEAR_MILLIS), longDuration());
        }
    }

    /** A wrong time then gets into the log. */
    private void setAllClocksAhead(Group group) {
        if (agenda.oneIn(4) && clocksHaveBeenRight(group)) {
            long millis = agenda.random.nextInt(8000, 20_000);
            long micros = longDuration();
            world.history().mostSkewMillis = Math.max(world.history().mostSkewMillis, millis);
            group.members.forEach(member -> skewForAWhile(member, millis, micros));
        }
    }

    /** A reading of a wrong clock counts until the next poll, which faults can delay. So two wrong clocks in a row are a majority. */
    private boolean clocksHaveBeenRight(Group group) {
        return agenda.nowMicros() >= clocksTrustedFromMicros.getOrDefault(group.partition, 0L);
    }

    private void skewForAWhile(Member member, long millis, long micros) {
        clocksTrustedFromMicros.put(
                member.node.partition(),
                agenda.nowMicros()
                        + micros
                        + 10_000 * world.scenario().config().leaderTimeout().toMillis());
        member.skewClock(millis);
        agenda.after(micros, () -> member.skewClock(0));
    }

    private void hangHandler(Group group) {
        if (group.members.stream().noneMatch(member -> member.hang.isActive())) {
            victim(group).hang.arm(longDuration());
        }
    }

    /** If it leads, nothing is ordered until the engine has handed over. */
    private void hangDisk(Group group) {
        Member victim = victim(group);
        long micros = longDuration();
        victim.disk.hang(micros);
        if (group.leader() == victim.node.replica()) {
            long untilHandOver = group.members.size() > 2 ? Math.min(micros, duration()) : micros;
            group.stall(untilHandOver);
            group.elect(untilHandOver);
        }
    }

    /** It comes back with less than it has acknowledged, and its peers repair it. */
    private void loseLogTail(Group group) {
        Member victim = victim(group);
        if (group.members.size() > 2 && victim.host.isAlive()) {
            victim.loseLogTail();
            if (agenda.oneIn(2)) {
                victim.disk.loseSnapshot();
            }
            group.crash(victim, duration());
            group.handOverFrom(victim);
        }
    }

    /** One of the first partitions, while the others remember it. */
    private void comeBackEmpty(Group group) {
        int initial = world.scenario().config().initialPartitions();
        if (initial > 1
                && group.partition >= 0
                && group.partition < initial
                && !group.isShutDown()
                && groups.stream().noneMatch(Group::isAway)
                && group.members.stream()
                        .anyMatch(member -> member.site().founding().isConfirmed())) {
            group.comeBackEmpty(longDuration());
        }
    }

    /** As when the log that it lacks is gone. */
    private void restore(Group group) {
        Member victim = victim(group);
        if (victim.isWhole() && group.canSpare(victim)) {
            victim.restore();
            mayReplace(group, victim);
        }
    }

    private void freeze(Group group) {
        Member victim = victim(group);
        victim.host.freeze(duration());
        mayReplace(group, victim);
    }

    private void cutOff(Group group) {
        Host victim = victim(group).host;
        world.network().sever(wire -> wire.host.equals(victim));
    }

    /** The partition hears late from one other, or from all. */
    private void stallLinks(Group group) {
        int partition = group.partition;
        int from = agenda.oneOf(groups).partition;
        long micros = duration();
        for (Network.Wire wire : world.network().wires()) {
            boolean chosen = from == partition ? wire.host.partition != Host.NO_PARTITION : wire.host.partition == from;
            if (chosen && wire.peer.host.partition == partition) {
                wire.stall(micros);
            }
        }
    }

    private void breakLink() {
        world.network().sever(wire -> agenda.oneIn(10));
    }

    /** At times for longer than a session lives. */
    private void freezeClient() {
        agenda.oneOf(clients).freeze(agenda.oneIn(8) ? lasting(2_000_000) : duration());
    }

    private void mayReplace(Group group, Member victim) {
        if (group.leader() == victim.node.replica() && !agenda.oneIn(4)) {
            group.elect(duration());
        }
    }

    private Member victim(Group group) {
        return group.leader() != EngineHost.NO_LEADER && agenda.oneIn(2)
                ? group.members.get(group.leader())
                : agenda.oneOf(group.members);
    }

    private long duration() {
        return lasting(
                10 * agenda.spanMicros(world.scenario().config().leaderTimeout().toMillis() / 5));
    }

    /** Up to four leader timeouts, which is long enough for replicas to notice. */
    private long longDuration() {
        return lasting(1
                + agenda.random.nextLong(
                        4000 * world.scenario().config().leaderTimeout().toMillis()));
    }

    private long lasting(long micros) {
        overMicros = Math.max(overMicros, agenda.nowMicros() + micros);
        return micros;
    }
}
