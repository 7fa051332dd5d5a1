package dev.rookery.internal.simulator;

import java.util.List;
import java.util.PriorityQueue;
import java.util.Queue;
import java.util.SplittableRandom;

/** A run's clock, randomness and pending events. Events that are due at the same time run in the order added. */
final class EventQueue {
    /** 2030-01-01, so that services see a plausible date. */
    private static final long EPOCH_MILLIS = 1_893_456_000_000L;

    private record Item(long micros, long serial, Runnable action) implements Comparable<Item> {
        @Override
        public int compareTo(Item other) {
            return micros == other.micros ? Long.compare(serial, other.serial) : Long.compare(micros, other.micros);
        }
    }

    final SplittableRandom random;

    private final boolean steady;
    private final Queue<Item> items = new PriorityQueue<>();
    private long nowMicros;
    private long lastSerial;
    private long trace;

    EventQueue(long seed, boolean steady) {
        this.random = new SplittableRandom(seed);
        this.steady = steady;
    }

    long nowMicros() {
        return nowMicros;
    }

    long wallMillis() {
        return EPOCH_MILLIS + nowMicros / 1000;
    }

    /** A hash of when everything so far has happened. */
    long trace() {
        return trace;
    }

    void after(long delayMicros, Runnable action) {
        items.add(new Item(nowMicros + Math.max(0, delayMicros), ++lastSerial, action));
    }

    void passMicros(long micros) {
        long endMicros = nowMicros + micros;
        while (!items.isEmpty() && items.element().micros() <= endMicros) {
            Item next = items.remove();
            nowMicros = next.micros();
            trace = 31 * (31 * trace + nowMicros) + next.serial();
            next.action().run();
        }
        nowMicros = endMicros;
    }

    /** Returns a delay of about that length. Unless the run is steady, the delay is occasionally far longer. */
    long aboutMicros(int micros) {
        long usual = micros / 2L + random.nextInt(micros + 1);
        return !steady && oneIn(32) ? usual * random.nextInt(2, 30) : usual;
    }

    /** Returns a log-uniform duration, from a tenth of a millisecond to {@code mostMillis}. */
    long spanMicros(long mostMillis) {
        return (long) (100 * StrictMath.pow(10.0 * mostMillis, random.nextDouble()));
    }

    boolean oneIn(int times) {
        return random.nextInt(times) == 0;
    }

    <T> T oneOf(List<T> choices) {
        return choices.get(random.nextInt(choices.size()));
    }
}
