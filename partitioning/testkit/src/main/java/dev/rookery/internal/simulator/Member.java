package dev.rookery.internal.simulator;

import static java.util.Objects.requireNonNull;

import dev.rookery.ClusterConfig;
import dev.rookery.Node;
import dev.rookery.StateMachine;
import dev.rookery.internal.engine.Checkpoint;
import dev.rookery.internal.net.Loop;
import dev.rookery.internal.replica.Durability;
import dev.rookery.internal.replica.Environment;
import dev.rookery.internal.replica.Job;
import dev.rookery.internal.replica.Problems;
import dev.rookery.internal.replica.Replica;
import dev.rookery.internal.replica.Site;
import dev.rookery.internal.snapshot.Spool;
import dev.rookery.internal.state.Accident;
import dev.rookery.internal.state.Store;
import dev.rookery.internal.state.Timer;
import dev.rookery.internal.wire.Outcome;
import dev.rookery.internal.wire.Text;
import dev.rookery.scheduling.Scheduler;
import java.io.IOException;
import java.util.List;
import java.util.SortedMap;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** One life of one replica: the production {@link Replica}, with all that it gets from outside. */
final class Member implements Environment {
    /** How far a leader lets its own clock differ from the majority's, and a little more. */
    private static final long CLOCK_SLACK_MILLIS = 200;

    final Node node;
    final Host host;
    final Disk disk;
    final HandlerHang hang;
    private final World world;
    private final Agenda agenda;
    private final Group group;

    private final Problems problems;
    private final Replica replica;
    private int position;
    private long laggingUntilMicros;
    private long skewMillis;
    private boolean delivering;
    private boolean restoring;
    private boolean fit = true;
    private boolean onLargeStack;
    /** Whether its stack holds a command that overflows the others'. */
    private final boolean hasDeepStack;
    /** Whether it has finished such a command. */
    private boolean inDoubt;
    /** It has lost entries before this position, and does not lead until it has them again. */
    private int lostUntilPosition;

    Member(World world, Group group, Node node, Disk disk) {
        this.disk = disk;
        this.world = world;
        this.agenda = world.agenda();
        this.group = group;
        this.node = node;
        this.problems = new Problems(node.name());
        this.host = new Host(agenda, world.network(), node.partition());
        this.hang = new HandlerHang(agenda, host, this::mustGiveWay);
        this.hasDeepStack = world.isMedley() && agenda.oneIn(4);
        StateMachine service = world.service().get();
        if (service instanceof Medley medley) {
            medley.limitStack(this::stackSuffices);
        }
        host.onAccident(this::stop);
        ClusterConfig config = world.scenario().config();
        this.replica = new Replica(
                node.partition() < config.initialPartitions() ? world.scenario().firstConfig() : config,
                node,
                service,
                this);
        world.network().listen(node, host, replica::accept);
        hearOfLeader();
    }

    /** Its next life, which starts from the snapshot on its disk if the engine is durable. */
    @SuppressWarnings("FutureReturnValueIgnored") // A failure ends the run.
    Member reborn() {
        Member next = new Member(world, group, node, disk);
        next.lostUntilPosition = lostUntilPosition;
        if (world.scenario().isDurable()) {
            next.restoring = true;
            next.replica.recover().thenAccept(next::goOnFrom);
        }
        return next;
    }

    Site site() {
        return replica.site();
    }

    boolean isWhole() {
        return host.isAlive() && !restoring;
    }

    /** Whether an engine would rather let it lead than not. */
    boolean isFitToLead() {
        return fit && !restoring && disk.hangMicros() == 0 && position >= lostUntilPosition;
    }

    boolean isInDoubt() {
        return inDoubt;
    }

    /** Why it is not at rest, or null. */
    @Nullable
    String unrest() {
        SortedMap<Store.Due, Timer> timers = site().store().timers();
        if (!isWhole()) {
            return "is not restored";
        }
        if (!replica.backlog().equals(new Replica.Backlog(0, 0))) {
            return "has commands or messages that wait";
        }
        if (replica.position() < group.log.size()) {
            return "has not read its log";
        }
        return site().placement().layout().has(node.partition())
                        && !timers.isEmpty()
                        && timers.firstKey().millis() <= agenda.wallMillis()
                ? "has a timer that is overdue"
                : null;
    }

    void hearOfLeader() {
        host.after(
                agenda.aboutMicros(4 * world.scenario().pace().networkMicros()),
                () -> replica.leaderChanged(group.leader()));
    }

    void catchUp() {
        if (!delivering) {
            delivering = true;
            host.after(Math.max(laggingUntilMicros - agenda.nowMicros(), disk.hangMicros()), this::deliver);
        }
    }

    void lag(long micros) {
        laggingUntilMicros = agenda.nowMicros() + micros;
    }

    void skewClock(long millis) {
        skewMillis = millis;
    }

    /** For its next life. */
    void loseLogTail() {
        lostUntilPosition = group.log.size();
    }

    /** Asks its peers for a snapshot until one comes. */
    void restore() {
        restoring = true;
        host.execute(this::askForSnapshot);
    }

    @Override
    public Loop loop() {
        return host;
    }

    @Override
    public void propose(byte[] entry) {
        group.propose(entry);
    }

    @Override
    public long wallMillis() {
        return agenda.wallMillis() + skewMillis;
    }

    @Override
    public long nonce() {
        return agenda.random.nextLong();
    }

    @Override
    public Problems problems() {
        return problems;
    }

    @Override
    public int capacity() {
        return world.scenario().capacity();
    }

    @Override
    public Scheduler startScheduler() {
        hang.forget();
        return new Workers(agenda, host, world.scenario(), hang, this::placed, this::ran);
    }

    @Override
    public <T> T withLargeStack(Supplier<T> action) {
        onLargeStack = true;
        try {
            return action.get();
        } finally {
            onLargeStack = false;
        }
    }

    @Override
    public void setFitToLead(boolean isFit) {
        fit = isFit;
        if (!isFit) {
            hang.endSoon();
            // As in the engines, a leader that has no fit successor stays.
            if (group.members.stream().anyMatch(Member::isFitToLead)) {
                group.handOverFrom(this);
            }
        }
    }

    @Override
    public void inBackground(Runnable task) {
        host.after(disk.hangMicros() + agenda.spanMicros(5), task);
    }

    @Override
    public Spool newSpool() {
        return disk.newSpool();
    }

    @Override
    public Runnable newPacer() {
        return () -> {};
    }

    @Override
    public @Nullable Durability durability() {
        return world.scenario().isDurable() ? disk : null;
    }

    private void placed(Job job) {
        if (group.isStranger) {
            throw new Violation(node.name() + " runs a command, though its partition has started without its data.");
        }
        long aheadMillis = job.invocation().nowMillis() - agenda.wallMillis();
        if (job.isLogged() && aheadMillis > world.history().mostSkewMillis + CLOCK_SLACK_MILLIS) {
            throw new Violation(History.describe(job.invocation()) + " has a time that is " + aheadMillis
                    + " ms ahead, though no majority's clocks were.");
        }
        world.history().placed(site(), job);
    }

    private void ran(Job job) {
        if (job.isAborted() && !world.isMedley()) {
            Outcome outcome = requireNonNull(job.outcome());
            throw new Violation(History.describe(job.invocation()) + " failed with "
                    + Text.line((outcome.kind() == Outcome.Kind.PARTS
                                    ? outcome.parts().get(0).outcome()
                                    : outcome)
                            .reason())
                    + ".");
        }
        world.history().ran(site(), job, inDoubt);
    }

    private boolean stackSuffices() {
        inDoubt |= hasDeepStack && !onLargeStack;
        group.hasHadDoubt |= inDoubt;
        return hasDeepStack || onLargeStack;
    }

    /** A peer will finish the command, and nothing earlier can keep this replica from noticing. */
    private boolean mustGiveWay() {
        return group.members.size() > 1 && replica.backlog().commands() == 1;
    }

    /** Only a replica that has finished an aborted command may stop itself. */
    private void stop(Accident accident) {
        if (!inDoubt) {
            throw accident;
        }
        group.crash(this, agenda.spanMicros(100));
        group.handOverFrom(this);
    }

    private void goOnFrom(Checkpoint snapshot) {
        position = (int) snapshot.position();
        restoring = false;
        world.history().restores += position > 0 ? 1 : 0;
        catchUp();
    }

    private void deliver() {
        delivering = false;
        while (!restoring && position < group.log.size()) {
            byte[] entry = group.log.get(position++);
            replica.deliver(new Checkpoint(position, 0), List.of(entry), () -> {});
            checkBound();
        }
    }

    /** A leader admits a client's frame whole, and cannot refuse what other partitions have credit for. */
    private void checkBound() {
        int unfinished = replica.backlog().commands();
        int bound = 2
                * (capacity()
                        + world.network().mostCommandsInAFrame()
                        + site().config().partitionBound());
        // Behind a command that its leader could run, a replica has a far higher bound.
        if (unfinished > bound && !group.hasHadDoubt) {
            throw new Violation(
                    node.name() + " holds " + unfinished + " unfinished commands, over the bound of " + bound + ".");
        }
    }

    @SuppressWarnings("FutureReturnValueIgnored") // The action only posts a task.
    private void askForSnapshot() {
        if (group.leader() == node.replica()) {
            // Its peers may have commands to finish before they can give a snapshot, and need a leader for that.
            group.elect(agenda.spanMicros(100));
        }
        int peer = (node.replica() + agenda.random.nextInt(1, group.members.size())) % group.members.size();
        replica.restore(peer, position)
                .whenComplete((restored, failure) -> host.after(agenda.spanMicros(20), () -> {
                    if (failure == null) {
                        goOnFrom(restored);
                    } else if (failure.getCause() instanceof IOException) {
                        askForSnapshot();
                    } else {
                        throw new Violation(node.name() + " failed to restore: " + failure, failure);
                    }
                }));
    }
}
