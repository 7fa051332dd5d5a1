package dev.rookery.internal.replica;

import dev.rookery.Rates;
import dev.rookery.internal.net.Deferred;
import dev.rookery.internal.net.Loop;

/** A replica's {@link Rates}. A command counts less with each moment, by a factor of e in a second. */
final class Meter {
    private static final long FOLD_MILLIS = 50;

    private final Loop loop;
    private final Deferred fold;
    private Rates rates = new Rates(0, 0, 0);
    private long foldedMillis;
    private long commands;
    private long coordinated;
    private long multiPartition;

    Meter(Loop loop) {
        this.loop = loop;
        this.fold = new Deferred(loop, FOLD_MILLIS, this::fold);
        this.foldedMillis = loop.monotonicMillis();
    }

    void retired(Job job) {
        if (job.isLoad()) {
            commands++;
            coordinated += job.isAnsweredHere() ? 1 : 0;
            multiPartition += job.isAnsweredHere() && job.isShared() ? 1 : 0;
            fold.request();
        }
    }

    Rates read() {
        fold();
        return rates;
    }

    private void fold() {
        long millis = loop.monotonicMillis() - foldedMillis;
        double kept = StrictMath.exp(-millis / 1000.0);
        rates = new Rates(
                kept * rates.commands() + commands,
                kept * rates.coordinated() + coordinated,
                kept * rates.multiPartition() + multiPartition);
        foldedMillis += millis;
        commands = 0;
        coordinated = 0;
        multiPartition = 0;
    }
}
