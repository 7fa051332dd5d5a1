package dev.rookery.internal.simulator;

import dev.rookery.internal.replica.Replica;
import java.util.function.BooleanSupplier;

/** Stops a replica in the steps that a real server takes. Each step has a timeout, as it has there. */
final class CleanStop {
    private static final long POLL_MICROS = 5000;
    private static final long SNAPSHOT_TIMEOUT_MICROS = 3_000_000;

    private final SimulationContext context;
    private final SimulatedReplica member;
    private final Replica replica;
    private final Runnable kill;

    CleanStop(SimulationContext context, SimulatedReplica member, Runnable kill) {
        this.context = context;
        this.member = member;
        this.replica = member.replica;
        this.kill = kill;
    }

    void start() {
        member.process.execute(this::drain);
    }

    private void drain() {
        await(replica::drain, context.leaderTimeoutMicros(), () -> {
            if (!replica.drain() && replica.extendsDrain()) {
                drain();
            } else {
                catchUp();
            }
        });
    }

    private void catchUp() {
        if (context.scenario().isDurable()) {
            await(replica.catchUp()::isDone, context.leaderTimeoutMicros(), this::save);
        } else {
            kill.run();
        }
    }

    private void save() {
        member.stopLeading();
        await(replica.saveSnapshot()::isDone, SNAPSHOT_TIMEOUT_MICROS, kill);
    }

    private void await(BooleanSupplier condition, long micros, Runnable then) {
        if (condition.getAsBoolean() || micros <= 0) {
            then.run();
        } else {
            member.process.after(POLL_MICROS, () -> await(condition, micros - POLL_MICROS, then));
        }
    }
}
