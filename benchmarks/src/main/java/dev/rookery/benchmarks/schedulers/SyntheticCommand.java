package dev.rookery.benchmarks.schedulers;

import dev.rookery.scheduling.Footprint;
import dev.rookery.scheduling.Task;

/** Reads or writes one key or two, and computes or sleeps for a while. It has no state, so it can be submitted many times. */
final class SyntheticCommand implements Task {
    private final int key;
    private final int otherKey;
    private final boolean writes;
    private final Footprint footprint;
    private final long rounds;
    private final long sleepNanos;

    /** The keys are the same for a command on one key. */
    SyntheticCommand(int key, int otherKey, boolean writes, long rounds, long sleepNanos) {
        this.sleepNanos = sleepNanos;
        this.key = key;
        this.otherKey = otherKey;
        this.writes = writes;
        this.rounds = rounds;
        String[] keys = key == otherKey ? new String[] {nameOf(key)} : new String[] {nameOf(key), nameOf(otherKey)};
        this.footprint = writes ? Footprint.writes(keys) : Footprint.reads(keys);
    }

    static String nameOf(int key) {
        return "key" + key;
    }

    /** What the footprints would say, from integers: the pairwise scheduler gets the cheapest function there is. */
    boolean conflictsWith(SyntheticCommand other) {
        return (writes || other.writes)
                && (key == other.key || key == other.otherKey || otherKey == other.key || otherKey == other.otherKey);
    }

    @Override
    public Footprint footprint() {
        return footprint;
    }

    @Override
    public Status run(Resumer resumer) {
        Work.compute(rounds);
        if (sleepNanos > 0) {
            Work.sleep(sleepNanos);
        }
        return Status.DONE;
    }
}
