package dev.rookery;

import dev.rookery.Counters.Add;
import dev.rookery.scheduling.Footprint;
import java.util.List;
import java.util.SortedMap;

/** A service whose handlers throw an {@link Error} after they have written. */
public final class Poison extends Counters {
    /** Adds one to each key, and then runs the test's hook. */
    public record AddThenHook(List<String> keys) implements Command<Void> {
        @Override
        public Footprint footprint() {
            return Footprint.writes(keys);
        }
    }

    /** Runs the hook, and then reaches for keys that its footprint does not name, so they do not go ahead. */
    public record HookThenAdd(List<String> keys) implements Command<Void> {}

    /** Adds one to each key, and then overflows any stack. */
    public record AddThenRecurse(List<String> keys) implements Command<Void> {
        @Override
        public Footprint footprint() {
            return Footprint.writes(keys);
        }
    }

    public record ReadThenRecurse(String key) implements Command<Void> {
        @Override
        public Footprint footprint() {
            return Footprint.reads(key);
        }
    }

    /** Adds one to each key, and overflows the stack at one of them. */
    public record AddToEach(List<String> keys, String poisoned) implements Independent<Long, Long> {
        @Override
        public Footprint footprint() {
            return Footprint.writes(keys);
        }

        @Override
        public Long combine(SortedMap<String, Long> parts) {
            return (long) parts.size();
        }
    }

    /** Sets a timer that overflows the stack, and a later one that adds ten. */
    public record Arm(String key) implements Command<Void> {
        @Override
        public Footprint footprint() {
            return Footprint.writes(key);
        }
    }

    /** It may differ by node, and is no setting. */
    private final transient Runnable hook;

    public Poison(Runnable hook) {
        this.hook = hook;
        onVoid(AddThenHook.class, add -> {
            add.keys().forEach(this::addOne);
            this.hook.run();
        });
        onVoid(AddThenRecurse.class, add -> {
            add.keys().forEach(this::addOne);
            recurse(0);
        });
        onVoid(HookThenAdd.class, add -> {
            this.hook.run();
            add.keys().forEach(this::addOne);
        });
        onVoid(ReadThenRecurse.class, read -> recurse(0));
        onEachKey(AddToEach.class, (each, key) -> addOne(key) + (key.equals(each.poisoned()) ? recurse(0) : 0));
        onVoid(Arm.class, arm -> {
            setTimer(arm.key(), "poison", now(), new AddThenRecurse(List.of(arm.key())));
            setTimer(arm.key(), "later", now().plusMillis(1), new Add(arm.key(), 10));
        });
    }

    /** The key {@code k1} is in slot 1. */
    @Override
    public PartitioningOracle oracle() {
        return key -> key.charAt(1) - '0';
    }

    private long addOne(String key) {
        return ++write(Counter.class, key).value;
    }

    private static long recurse(long depth) {
        return depth < 0 ? 0 : recurse(depth + 1) + 1;
    }
}
