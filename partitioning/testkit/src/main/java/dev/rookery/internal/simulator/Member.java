package dev.rookery.internal.simulator;

import dev.rookery.ClusterConfig;
import dev.rookery.Node;
import dev.rookery.internal.engine.Checkpoint;
import dev.rookery.internal.net.Loop;
import dev.rookery.internal.replica.Durability;
import dev.rookery.internal.replica.Environment;
import dev.rookery.internal.replica.Problems;
import dev.rookery.internal.replica.Replica;
import dev.rookery.internal.replica.Site;
import dev.rookery.internal.snapshot.Spool;
import dev.rookery.internal.state.Store;
import dev.rookery.internal.state.Timer;
import dev.rookery.scheduling.Scheduler;
import java.io.IOException;
import java.util.List;
import java.util.SortedMap;
import org.jspecify.annotations.Nullable;

/** One life of one replica: the production {@link Replica}, with all that it gets from outside. */
final class Member implements Environment {
    final Node node;
    final Host host;

    private final World world;
    private final Agenda agenda;
    private final Group group;
    private final Disk disk;
    private final Problems problems;
    private final Replica replica;
    private int position;
    private long laggingUntilMicros;
    private long skewMillis;
    private boolean delivering;
    private boolean restoring;

    Member(World world, Group group, Node node, Disk disk) {
        this.disk = disk;
        this.world = world;
        this.agenda = world.agenda();
        this.group = group;
        this.node = node;
        this.problems = new Problems(node.name());
        this.host = new Host(agenda, world.network(), node.partition());
        ClusterConfig config = world.scenario().config();
        this.replica = new Replica(
                node.partition() < config.initialPartitions() ? world.scenario().firstConfig() : config,
                node,
                world.service().get(),
                this);
        world.network().listen(node, host, replica::accept);
        hearOfLeader();
    }

    /** Its next life, which starts from the snapshot on its disk if the engine is durable. */
    @SuppressWarnings("FutureReturnValueIgnored") // A failure ends the run.
    Member reborn() {
        Member next = new Member(world, group, node, disk);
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
            host.after(laggingUntilMicros - agenda.nowMicros(), this::deliver);
        }
    }

    void lag(long micros) {
        laggingUntilMicros = agenda.nowMicros() + micros;
    }

    void skewClock(long millis) {
        skewMillis = millis;
    }

    void fillDisk(long micros) {
        disk.fill(micros);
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
        return new Workers(
                agenda,
                host,
                world.scenario(),
                job -> world.history().placed(site(), job),
                job -> world.history().ran(site(), job));
    }

    @Override
    public void inBackground(Runnable task) {
        host.after(agenda.spanMicros(5), task);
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
        if (unfinished > bound) {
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
