package dev.rookery.partitioning;

import dev.rookery.Audit;
import dev.rookery.Command;
import dev.rookery.Independent;
import dev.rookery.PRObject;
import dev.rookery.PartitioningOracle;
import dev.rookery.PlacementPolicy;
import dev.rookery.StateMachine;
import dev.rookery.scheduling.Footprint;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Random;
import java.util.SortedMap;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;
import java.util.stream.Collectors;

/** Numbers under keys, and under names on shelves. A key's first character is its partition, as in {@code 1b}, or a star for all. */
public final class Registers extends StateMachine {
    /** Ends the keys that stay on their partition. */
    public static final String FIXED = "fixed";

    /** Ends a key that {@link Total} leaves out, for load that no history knows of. */
    public static final String UNCOUNTED = "~";

    static final class Cell extends PRObject {
        long value;
        byte[] ballast = {};
    }

    /** Each returns the numbers that it found, so that a history pins down the order. */
    public sealed interface Op extends Command<List<Long>> {}

    public record Read(List<String> keys) implements Op {
        @Override
        public Footprint footprint() {
            return Footprint.reads(keys);
        }
    }

    /** A {@link Read} that goes to every partition, and has nothing sent ahead. */
    record Survey(List<String> keys) implements Op {
        @Override
        public Footprint footprint() {
            return Footprint.readsEverything();
        }
    }

    record Swap(List<String> keys, long value) implements Op {
        @Override
        public Footprint footprint() {
            return Footprint.writes(keys);
        }
    }

    /** Adds one to each key. */
    public record Raise(List<String> keys) implements Op {
        @Override
        public Footprint footprint() {
            return Footprint.writes(keys);
        }
    }

    /** A {@link Raise} in independent steps. */
    record RaiseEach(List<String> keys) implements Op, Independent<Long, List<Long>> {
        @Override
        public Footprint footprint() {
            return Footprint.writes(keys);
        }

        @Override
        public List<Long> combine(SortedMap<String, Long> parts) {
            return keys.stream().map(key -> parts.get(key)).toList();
        }
    }

    /** The sum of all keys' own numbers. */
    record Total() implements Op, Audit<Long, List<Long>> {
        @Override
        public List<Long> combine(List<Long> parts) {
            return List.of(parts.stream().mapToLong(part -> part).sum());
        }
    }

    /** Gives each key the number of the next. It has the default footprint. */
    record Rotate(List<String> keys) implements Op {}

    /** Changes each key, empties its shelf, puts something new there, and then throws. */
    record Spoil(List<String> keys) implements Op {
        @Override
        public Footprint footprint() {
            return Footprint.writes(keys);
        }
    }

    /** Copies a key's number to a named object. */
    record Shelve(String key, String shelf, String name) implements Op {
        @Override
        public Footprint footprint() {
            return Footprint.reads(key).and(Footprint.writesObject(shelf, name));
        }
    }

    /** Scans a shelf, and moves its first number to a key. */
    record Unshelve(String shelf, String key) implements Op {
        @Override
        public Footprint footprint() {
            return Footprint.writes(shelf, key);
        }
    }

    /** Makes an object large. */
    public record Inflate(String key, String name, int bytes) implements Command<Void> {
        @Override
        public Footprint footprint() {
            return Footprint.writes(key);
        }
    }

    /** Makes the log of a key's partition longer, and changes nothing. */
    public record Pad(String key, String text) implements Command<Void> {
        @Override
        public Footprint footprint() {
            return Footprint.writes(key);
        }
    }

    /** Changes nothing, and does not end in a process while the directory has a file that is named by the id of that process. */
    public record Hang(String key, String directory) implements Command<Void> {
        @Override
        public Footprint footprint() {
            return Footprint.writes(key);
        }
    }

    /** Raises its keys or only reads them, and then overflows the stack. */
    public record Overflow(List<String> keys, boolean writes) implements Command<Long> {
        @Override
        public Footprint footprint() {
            return writes ? Footprint.writes(keys) : Footprint.reads(keys);
        }
    }

    /** Gives the log's time in milliseconds. */
    public record Now(String key) implements Command<Long> {
        @Override
        public Footprint footprint() {
            return Footprint.writes(key);
        }
    }

    /** Stores the time and a random number under each key. */
    record Stamp(List<String> keys) implements Command<Long> {
        @Override
        public Footprint footprint() {
            return Footprint.writes(keys);
        }
    }

    public Registers() {
        stores(Cell.class);
        onVoid(Pad.class, pad -> {});
        on(Read.class, read -> values(read.keys()));
        on(Survey.class, survey -> values(survey.keys()));
        on(Swap.class, this::swap);
        on(Raise.class, this::raise);
        onEachKey(RaiseEach.class, (raise, key) -> write(Cell.class, key).value++);
        onEachPartition(
                Total.class,
                (total, keys) -> keys.from("", Integer.MAX_VALUE).stream()
                        .filter(key -> !key.endsWith(UNCOUNTED))
                        .mapToLong(this::value)
                        .sum());
        on(Rotate.class, this::rotate);
        on(Spoil.class, this::spoil);
        on(Shelve.class, this::shelve);
        on(Unshelve.class, this::unshelve);
        on(Stamp.class, this::stamp);
        onVoid(Hang.class, Registers::hang);
        on(Overflow.class, this::overflow);
        on(Now.class, unused -> now().toEpochMilli());
        onVoid(Inflate.class, it -> write(Cell.class, it.key(), it.name()).ballast = new byte[it.bytes()]);
    }

    @Override
    public PartitioningOracle oracle() {
        return new PartitioningOracle() {
            @Override
            public int slot(String key) {
                return isEverywhere(key) ? 0 : Integer.parseInt(key.substring(0, 1));
            }

            @Override
            public boolean isEverywhere(String key) {
                return key.startsWith("*");
            }
        };
    }

    /** Sends every key that was used to a partition picked by chance. */
    @Override
    public PlacementPolicy placementPolicy() {
        Random random = new Random();
        return usage -> usage.uses().stream()
                .flatMap(use -> use.keys().stream())
                .distinct()
                .filter(key -> !key.endsWith(FIXED))
                .collect(Collectors.toMap(
                        key -> key,
                        key -> usage.partitions()
                                .get(random.nextInt(usage.partitions().size()))));
    }

    private List<Long> swap(Swap swap) {
        List<Long> before = values(swap.keys());
        swap.keys().forEach(key -> write(Cell.class, key).value = swap.value());
        return before;
    }

    private List<Long> raise(Raise raise) {
        return raise.keys().stream().map(key -> write(Cell.class, key).value++).toList();
    }

    private List<Long> rotate(Rotate rotate) {
        List<String> keys = rotate.keys();
        // Each key is written before the next is reached, so a run that misses an object has something to undo.
        List<Long> before = raise(new Raise(keys));
        for (int i = 0; i < keys.size(); i++) {
            write(Cell.class, keys.get(i)).value = before.get((i + 1) % keys.size());
        }
        return before;
    }

    private List<Long> spoil(Spoil spoil) {
        for (String key : spoil.keys()) {
            write(Cell.class, key).value = -1;
            shelf(key).keySet().forEach(name -> delete(key, name));
            put(key, "spoilt", new Cell());
        }
        throw new ArithmeticException("on purpose");
    }

    private List<Long> shelve(Shelve shelve) {
        Cell cell = write(Cell.class, shelve.shelf(), shelve.name());
        long before = cell.value;
        cell.value = value(shelve.key());
        return List.of(before, cell.value);
    }

    private List<Long> unshelve(Unshelve unshelve) {
        SortedMap<String, Cell> shelf = shelf(unshelve.shelf());
        if (!shelf.isEmpty()) {
            write(Cell.class, unshelve.key()).value = shelf.get(shelf.firstKey()).value;
            delete(unshelve.shelf(), shelf.firstKey());
        }
        return shelf.values().stream().map(cell -> cell.value).toList();
    }

    private long stamp(Stamp stamp) {
        long value = now().toEpochMilli() ^ random().nextLong();
        swap(new Swap(stamp.keys(), value));
        return value;
    }

    private static void hang(Hang hang) {
        Path file =
                Path.of(hang.directory(), Long.toString(ProcessHandle.current().pid()));
        while (Files.exists(file)) {
            // No interrupt ends it.
            Thread.interrupted();
            LockSupport.parkNanos(TimeUnit.MILLISECONDS.toNanos(10));
        }
    }

    private long overflow(Overflow overflow) {
        return depth((overflow.writes() ? raise(new Raise(overflow.keys())) : values(overflow.keys())).size());
    }

    private static long depth(long from) {
        return from == Long.MAX_VALUE ? 0 : 1 + depth(from + 1);
    }

    private SortedMap<String, Cell> shelf(String key) {
        return scan(Cell.class, key);
    }

    private List<Long> values(List<String> keys) {
        return keys.stream().map(this::value).toList();
    }

    private long value(String key) {
        Cell cell = read(Cell.class, key);
        return cell == null ? 0 : cell.value;
    }
}
