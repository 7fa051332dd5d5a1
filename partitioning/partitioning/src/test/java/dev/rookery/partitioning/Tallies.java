package dev.rookery.partitioning;

import dev.rookery.Command;
import dev.rookery.DataDependent;
import dev.rookery.Independent;
import dev.rookery.PRObject;
import dev.rookery.PartitioningOracle;
import dev.rookery.PlacementPolicy;
import dev.rookery.StateMachine;
import dev.rookery.scheduling.Footprint;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.SortedMap;
import java.util.stream.Collectors;

/** A service whose oracle is a setting. A key's first digit is its slot, and a key without one cannot be placed. */
final class Tallies extends StateMachine {
    static final int EVERYWHERE = -1;

    record Add(List<String> keys) implements Command<Void> {
        Add(String... keys) {
            this(List.of(keys));
        }

        @Override
        public Footprint footprint() {
            return Footprint.writes(keys);
        }
    }

    record AddEach(List<String> keys) implements Independent<Long, Long> {
        @Override
        public Footprint footprint() {
            return Footprint.writes(keys);
        }

        @Override
        public Long combine(SortedMap<String, Long> parts) {
            return (long) parts.size();
        }
    }

    /** Needs the other keys one by one, and adds to them. */
    record AddInTurn(List<String> listed, List<String> others) implements DataDependent<Void> {
        @Override
        public Footprint footprint() {
            return Footprint.writes(listed);
        }
    }

    record AddInTurnLater(String key, AddInTurn add) implements Command<Void> {
        @Override
        public Footprint footprint() {
            return Footprint.writes(key);
        }
    }

    /** Its footprint is everything. */
    record AddAny(String key) implements Command<Void> {}

    record AddLater(String key, String other) implements Command<Void> {
        @Override
        public Footprint footprint() {
            return Footprint.writes(key);
        }
    }

    record Remove(String key) implements Command<Void> {
        @Override
        public Footprint footprint() {
            return Footprint.writes(key);
        }
    }

    record Sum(List<String> keys) implements Command<Long> {
        Sum(String... keys) {
            this(List.of(keys));
        }

        @Override
        public Footprint footprint() {
            return Footprint.reads(keys);
        }
    }

    static final class Tally extends PRObject {
        long count;
    }

    private record Oracle(int shift, Map<String, Integer> exceptions) implements PartitioningOracle {
        @Override
        public int slot(String key) {
            Integer exception = exceptions.get(key);
            return exception != null ? Math.max(0, exception) : Integer.parseInt(key.substring(0, 1)) + shift;
        }

        @Override
        public boolean isEverywhere(String key) {
            return exceptions.getOrDefault(key, 0) == EVERYWHERE;
        }
    }

    private final int version;
    private final Oracle oracle;

    Tallies() {
        this(0, 0, Map.of());
    }

    /** @param exceptions keys with other slots than the rule gives them */
    Tallies(int version, int shift, Map<String, Integer> exceptions) {
        this.version = version;
        this.oracle = new Oracle(shift, exceptions);
        stores(Tally.class);
        onVoid(Add.class, add -> add.keys().forEach(key -> write(Tally.class, key).count++));
        onVoid(
                AddLater.class,
                later -> setTimer(later.key(), "add", now().plus(Duration.ofMillis(1)), new Add(later.other())));
        onVoid(AddAny.class, add -> put(add.key(), new Tally()));
        onVoid(
                AddInTurn.class,
                add -> add.others().forEach(key -> {
                    need(Footprint.writes(key));
                    write(Tally.class, key).count++;
                }));
        onVoid(AddInTurnLater.class, later -> setTimer(later.key(), "add", now(), later.add()));
        onEachKey(AddEach.class, (add, key) -> write(Tally.class, key).count++);
        onVoid(Remove.class, remove -> delete(remove.key()));
        on(Sum.class, sum -> sum.keys().stream().mapToLong(this::count).sum());
    }

    static Tallies with(String key, int slot) {
        return new Tallies(0, 0, Map.of(key, slot));
    }

    @Override
    public PartitioningOracle oracle() {
        return oracle;
    }

    /** Sends every key that was used to partition 1. */
    @Override
    public PlacementPolicy placementPolicy() {
        return usage -> usage.uses().stream()
                .flatMap(use -> use.keys().stream())
                .distinct()
                .collect(Collectors.toMap(key -> key, key -> 1));
    }

    @Override
    protected int serviceVersion() {
        return version;
    }

    private long count(String key) {
        Tally tally = read(Tally.class, key);
        return tally == null ? 0 : tally.count;
    }
}
