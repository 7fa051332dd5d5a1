package dev.rookery.internal.replica;

import dev.rookery.Rates;
import dev.rookery.internal.dispatch.CommandTask;
import dev.rookery.internal.transport.CoalescingTask;
import dev.rookery.internal.transport.EventLoop;

/** A replica's {@link Rates}. A command's weight decays by a factor of e each second. */
final class RateMeter {
    private static final long DECAY_MILLIS = 50;

    private final EventLoop loop;
    private final CoalescingTask decay;
    private Rates rates = new Rates(0, 0, 0);
    private long decayedMillis;
    private long commands;
    private long coordinated;
    private long multiPartition;

    RateMeter(EventLoop loop) {
        this.loop = loop;
        this.decay = new CoalescingTask(loop, DECAY_MILLIS, this::decay);
        this.decayedMillis = loop.monotonicMillis();
    }

    void retired(CommandTask task) {
        if (task.isLoad()) {
            commands++;
            coordinated += task.isAnsweredHere() ? 1 : 0;
            multiPartition += task.isAnsweredHere() && task.isMultiPartition() ? 1 : 0;
            decay.request();
        }
    }

    Rates read() {
        decay();
        return rates;
    }

    private void decay() {
        long millis = loop.monotonicMillis() - decayedMillis;
        double kept = StrictMath.exp(-millis / 1000.0);
        rates = new Rates(
                kept * rates.commands() + commands,
                kept * rates.coordinated() + coordinated,
                kept * rates.multiPartition() + multiPartition);
        decayedMillis += millis;
        commands = 0;
        coordinated = 0;
        multiPartition = 0;
    }
}
