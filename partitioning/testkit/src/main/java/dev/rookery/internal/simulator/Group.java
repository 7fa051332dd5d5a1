package dev.rookery.internal.simulator;

import dev.rookery.internal.engine.EngineHost;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;

/**
 * One partition's engine, as weak as the engines' contract allows: it loses, doubles and reorders proposals, orders those
 * of deposed leaders, and tells each replica late who leads.
 */
final class Group {
    final int partition;
    /** Whether it stands in for a partition whose data is away. */
    final boolean isStranger;

    final List<byte[]> log = new ArrayList<>();
    final List<Member> members = new ArrayList<>();

    /** Whether a member has finished a command that overflows the others' stacks. */
    boolean hasHadDoubt;

    private final World world;
    private final Agenda agenda;
    private int leader;
    private long stalledUntilMicros;
    private boolean unreliable;
    private boolean shutDown;
    private @Nullable Group stranger;

    Group(World world, int partition) {
        this(world, partition, false);
    }

    private Group(World world, int partition, boolean isStranger) {
        this.partition = partition;
        this.isStranger = isStranger;
        this.world = world;
        this.agenda = world.agenda();
        world.scenario()
                .config()
                .nodes(partition)
                .forEach(node -> members.add(new Member(world, this, node, new Disk(world.agenda(), this))));
    }

    int leader() {
        return leader;
    }

    void propose(byte[] entry) {
        if (unreliable && agenda.oneIn(8)) {
            agenda.after(agenda.spanMicros(300), () -> append(entry));
        }
        if (!unreliable || !agenda.oneIn(16)) {
            agenda.after(agenda.aboutMicros(world.scenario().pace().logMicros()), () -> append(entry));
        }
    }

    /** The earliest position that the contract allows, told late; or a failure. */
    CompletableFuture<Long> readIndex() {
        long position = log.size();
        CompletableFuture<Long> index = new CompletableFuture<>();
        long micros = unreliable && agenda.oneIn(4)
                ? agenda.spanMicros(300)
                : agenda.aboutMicros(2 * world.scenario().pace().networkMicros());
        agenda.after(micros, () -> {
            if (stalledUntilMicros > agenda.nowMicros() || (unreliable && agenda.oneIn(8))) {
                index.completeExceptionally(new IOException("No majority answers."));
            } else {
                index.complete(position);
            }
        });
        return index;
    }

    void beUnreliable(long micros) {
        unreliable = true;
        agenda.after(micros, () -> unreliable = false);
    }

    /** As when it has no quorum. */
    void stall(long micros) {
        stalledUntilMicros = Math.max(stalledUntilMicros, agenda.nowMicros() + micros);
    }

    void elect(long afterMicros) {
        if (agenda.oneIn(2)) {
            announce(EngineHost.NO_LEADER);
        }
        agenda.after(afterMicros, () -> {
            List<Member> fit = members.stream().filter(Member::isFitToLead).toList();
            announce(agenda.oneOf(fit.isEmpty() ? members : fit).node.replica());
        });
    }

    void handOverFrom(Member member) {
        if (leader == member.node.replica()) {
            elect(agenda.spanMicros(100));
        }
    }

    /** All its nodes start on empty directories, and after that time on their own again. */
    void comeBackEmpty(long micros) {
        List.copyOf(members).stream().filter(member -> member.host.isAlive()).forEach(member -> crash(member, micros));
        Group empty = new Group(world, partition, true);
        stranger = empty;
        agenda.after(micros, () -> {
            empty.shutDown();
            stranger = null;
            elect(agenda.spanMicros(100));
        });
    }

    boolean isAway() {
        return stranger != null;
    }

    /** It comes back with no memory, and reads the whole log, its own snapshot or a peer's. */
    void crash(Member member, long downMicros) {
        member.host.kill();
        agenda.after(downMicros, () -> restart(member));
    }

    /** For good, as an operator does with a retired partition. */
    void shutDown() {
        shutDown = true;
        members.forEach(member -> member.host.kill());
    }

    boolean isShutDown() {
        return shutDown;
    }

    /** Whether another replica has a state to give. */
    boolean canSpare(Member member) {
        return members.stream().anyMatch(other -> !other.equals(member) && other.isWhole());
    }

    private void restart(Member member) {
        if (isAway()) {
            agenda.after(agenda.spanMicros(50), () -> restart(member));
        } else if (!shutDown) {
            Member reborn = member.reborn();
            members.set(member.node.replica(), reborn);
            if (reborn.isWhole() && canSpare(reborn) && !agenda.oneIn(4)) {
                reborn.restore();
            }
            reborn.catchUp();
        }
    }

    private void announce(int next) {
        leader = next;
        members.forEach(Member::hearOfLeader);
    }

    private void append(byte[] entry) {
        if (stalledUntilMicros > agenda.nowMicros()) {
            agenda.after(stalledUntilMicros - agenda.nowMicros(), () -> append(entry));
        } else {
            log.add(entry);
            members.forEach(Member::catchUp);
        }
    }
}
