package dev.rookery.benchmarks.scaleout;

import dev.rookery.Command;
import dev.rookery.PRObject;
import dev.rookery.PartitioningOracle;
import dev.rookery.StateMachine;
import dev.rookery.benchmarks.cluster.Testbed;
import dev.rookery.scheduling.Footprint;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.locks.LockSupport;

/** A service whose commands hold a worker without using a core, so that few cores can stand for many machines. */
final class SleepingService extends StateMachine {
    static final Duration BLOCK = Duration.ofMillis(1);

    static final class Counter extends PRObject {
        long count;
    }

    record Block(List<String> keys) implements Command<Void> {
        @Override
        public Footprint footprint() {
            return Footprint.writes(keys);
        }
    }

    private final Duration time;

    SleepingService() {
        this(BLOCK);
    }

    SleepingService(Duration time) {
        this.time = time;
        stores(Counter.class);
        onVoid(Block.class, this::block);
    }

    @Override
    public PartitioningOracle oracle() {
        return Testbed.ORACLE;
    }

    private void block(Block command) {
        command.keys().forEach(key -> write(Counter.class, key).count++);
        // Parking can end early, for example on a wake-up that the scheduler meant for an idle worker.
        long endNanos = System.nanoTime() + time.toNanos();
        for (long left = time.toNanos(); left > 0; left = endNanos - System.nanoTime()) {
            LockSupport.parkNanos(left);
        }
    }
}
