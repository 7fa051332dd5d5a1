package dev.rookery.internal.simulator;

import static java.util.Objects.requireNonNull;

import dev.rookery.internal.dispatch.CommandTask;
import dev.rookery.internal.protocol.Outcome;
import dev.rookery.internal.state.ReplicatedState;
import java.util.function.BooleanSupplier;
import org.jspecify.annotations.Nullable;

/**
 * Has one follower compute a wrong result once, as faulty memory would. The replica must notice by itself, and repair
 * its state. Nothing can keep a replica from showing a wrong result before it has noticed. So until then the replica
 * does not lead, accepts no connections and writes no snapshot of its own.
 */
final class HandlerMiscalculation {
    private static final long POLL_MICROS = 1000;

    private final EventQueue events;
    private final SimulatedReplica member;
    private final BooleanSupplier isTolerable;
    private long armedUntilMicros;
    private @Nullable CommandTask running;
    private @Nullable CommandTask victim;
    private @Nullable ReplicatedState wrongState;

    /** @param isTolerable whether the replica follows, and its peers have the right result to repair it with */
    HandlerMiscalculation(EventQueue events, SimulatedReplica member, BooleanSupplier isTolerable) {
        this.events = events;
        this.member = member;
        this.isTolerable = isTolerable;
    }

    /** Makes the next logged write of a single partition go wrong, if it comes within that time. */
    void arm(long micros) {
        armedUntilMicros = events.nowMicros() + micros;
    }

    /** Called before each run of a task. */
    void aboutToRun(CommandTask task) {
        running = task;
    }

    /** Whether the handler that runs now is to miscalculate. */
    boolean strikes() {
        CommandTask task = running;
        if (task != null
                && events.nowMicros() < armedUntilMicros
                && task.isLogged()
                && !task.isMultiPartition()
                && !isUnnoticed()
                && isTolerable.getAsBoolean()) {
            armedUntilMicros = 0;
            victim = task;
            wrongState = member.state();
            member.isolate(true);
            events.after(POLL_MICROS, this::awaitNotice);
        }
        return task != null && task.equals(victim);
    }

    /** Whether the replica's present state may be wrong. */
    boolean hasStruck() {
        return member.state().equals(wrongState);
    }

    boolean isUnnoticed() {
        return victim != null && member.process.isAlive();
    }

    private void awaitNotice() {
        Outcome outcome = requireNonNull(victim).outcome();
        if (outcome != null && outcome.kind() != Outcome.Kind.DONE) {
            // The wrong writes were undone.
            wrongState = null;
        }
        if (member.process.isAlive() && hasStruck() && member.isConfirmed()) {
            events.after(POLL_MICROS, this::awaitNotice);
        } else {
            victim = null;
            member.isolate(false);
        }
    }
}
