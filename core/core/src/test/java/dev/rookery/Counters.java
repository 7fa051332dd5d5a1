package dev.rookery;

import dev.rookery.scheduling.Footprint;
import java.util.Optional;

/** A small service for tests. */
public class Counters extends StateMachine {
    public static final class Counter extends PRObject {
        public long value;
    }

    public static final class Blob extends PRObject {
        public byte[] bytes = {};
    }

    public record Add(String key, long amount) implements Command<Long> {
        @Override
        public Footprint footprint() {
            return Footprint.writes(key);
        }
    }

    public record Get(String key) implements Command<Long> {
        @Override
        public Footprint footprint() {
            return Footprint.reads(key);
        }
    }

    /** Adds one, once the test's gate lets it. */
    public record AddAtGate(String key) implements Command<Long> {
        @Override
        public Footprint footprint() {
            return Footprint.writes(key);
        }
    }

    /** Adds one to both keys, but declares only the first. */
    public record Trespass(String declared, String other) implements Command<Void> {
        @Override
        public Footprint footprint() {
            return Footprint.writes(declared);
        }
    }

    public record AddThenThrow(String key) implements Command<Void> {
        @Override
        public Footprint footprint() {
            return Footprint.writes(key);
        }
    }

    public record Fill(String key, String padding, int bytes) implements Command<Void> {
        @Override
        public Footprint footprint() {
            return Footprint.writes(key);
        }
    }

    public record Fetch(String key) implements Command<byte[]> {
        @Override
        public Footprint footprint() {
            return Footprint.reads(key);
        }
    }

    /** Stores the time and a random number. */
    public record Roll(String key) implements Command<Long> {}

    public record Crash() implements Command<Void> {}

    /** It may differ by node, and is no setting. */
    private final transient Runnable gate;

    public Counters() {
        this(() -> {});
    }

    @SuppressWarnings("this-escape") // Handlers run only once the service is built.
    public Counters(Runnable gate) {
        this.gate = gate;
        stores(Counter.class);
        stores(Blob.class);
        on(Add.class, add -> write(Counter.class, add.key()).value += add.amount());
        on(
                Get.class,
                get -> Optional.ofNullable(read(Counter.class, get.key()))
                        .map(counter -> counter.value)
                        .orElse(0L));
        on(AddAtGate.class, add -> {
            this.gate.run();
            return ++write(Counter.class, add.key()).value;
        });
        onVoid(Trespass.class, trespass -> {
            write(Counter.class, trespass.declared()).value++;
            write(Counter.class, trespass.other()).value++;
        });
        onVoid(AddThenThrow.class, add -> {
            write(Counter.class, add.key()).value++;
            throw new ArithmeticException("on purpose");
        });
        onVoid(Fill.class, fill -> write(Blob.class, fill.key()).bytes = new byte[fill.bytes()]);
        on(Fetch.class, fetch -> read(Blob.class, fetch.key()).bytes);
        on(Roll.class, roll -> write(Counter.class, roll.key()).value = now().toEpochMilli() ^ random().nextLong());
        onVoid(Crash.class, crash -> {
            throw new OutOfMemoryError("on purpose");
        });
    }
}
