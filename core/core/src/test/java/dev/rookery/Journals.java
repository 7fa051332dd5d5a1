package dev.rookery;

import dev.rookery.scheduling.Footprint;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.SortedMap;
import java.util.stream.StreamSupport;

/**
 * Lists of numbers, with a command of every kind. A key's first character is its slot, as in {@code 1b}, and one that
 * starts with a star is everywhere. A key that ends in an exclamation mark takes a line, and then throws.
 */
public final class Journals extends StateMachine {
    static final class Journal extends PRObject {
        final List<Long> lines = new ArrayList<>();
        final List<String> followers = new ArrayList<>();
    }

    /** The event of each new line. */
    public record Appended(int size, long line) {}

    record Noise(String text) {}

    /** Returns the new size of the first journal. */
    public record Append(List<String> keys, long line) implements Command<Integer> {
        public static Append to(String key, long line) {
            return new Append(List.of(key), line);
        }

        @Override
        public Footprint footprint() {
            return Footprint.writes(keys);
        }
    }

    public record Lines(String key) implements Command<List<Long>> {
        @Override
        public Footprint footprint() {
            return Footprint.reads(key);
        }
    }

    /** Appends the size of one journal to another. */
    public record Measure(String from, String to) implements Command<Integer> {
        @Override
        public Footprint footprint() {
            return Footprint.reads(from).and(Footprint.writes(to));
        }
    }

    /** Appends the time. */
    record Stamp(String key) implements Command<Integer> {
        @Override
        public Footprint footprint() {
            return Footprint.writes(key);
        }
    }

    /** Appends its number, and sets its own timer again until that is 1. */
    record CountDown(String key, long left) implements Command<Void> {
        @Override
        public Footprint footprint() {
            return Footprint.writes(key);
        }
    }

    record Follow(String key, List<String> followers) implements Command<Void> {
        @Override
        public Footprint footprint() {
            return Footprint.writes(key);
        }
    }

    /** Appends to a journal, to its followers, to theirs, and so on. Returns how many they were. */
    record Post(String key, long line) implements DataDependent<Integer> {
        @Override
        public Footprint footprint() {
            return Footprint.writes(key);
        }
    }

    /** Appends to a journal, and to another that its size picks. So each deal changes the next one's keys. */
    record Deal(String key) implements DataDependent<Integer> {
        @Override
        public Footprint footprint() {
            return Footprint.writes(key);
        }

        String partner(int size) {
            return size % 3 + key + size;
        }
    }

    /** Returns each journal's new size. */
    public record AppendToEach(List<String> keys, long line) implements Independent<Integer, List<Integer>> {
        @Override
        public Footprint footprint() {
            return Footprint.writes(keys);
        }

        @Override
        public List<Integer> combine(SortedMap<String, Integer> sizes) {
            return keys.stream().map(key -> sizes.get(key)).toList();
        }
    }

    /** Appends a size to each journal, and makes an event and a result of that size. */
    record Shout(List<String> keys, int size) implements Independent<String, Integer> {
        @Override
        public Footprint footprint() {
            return Footprint.writes(keys);
        }

        @Override
        public Integer combine(SortedMap<String, String> texts) {
            return texts.size();
        }
    }

    /** An {@link Append} with the default footprint. */
    record AppendAnywhere(String key, long line) implements Command<Integer> {}

    /** Each step reads its key and {@code also}. */
    record SizeOfEach(List<String> keys, List<String> also) implements Independent<Integer, List<Integer>> {
        @Override
        public Footprint footprint() {
            return Footprint.reads(keys);
        }

        @Override
        public List<Integer> combine(SortedMap<String, Integer> sizes) {
            return keys.stream().map(key -> sizes.get(key)).toList();
        }
    }

    /** The sizes of all journals whose keys hold this word, in ascending order. */
    record Census(String word, boolean writes) implements Audit<List<Integer>, List<Integer>> {
        Census(String word) {
            this(word, false);
        }

        @Override
        public List<Integer> combine(List<List<Integer>> parts) {
            return parts.stream().flatMap(List::stream).sorted().toList();
        }
    }

    record Alarm(String name, Duration delay, Command<?> command) {}

    /** Sets the timers of a plan that the test has written down, and returns the time. */
    record SetTimers(String key, int plan) implements Command<Long> {
        @Override
        public Footprint footprint() {
            return Footprint.writes(key);
        }
    }

    record Cancel(String key, String timer) implements Command<Void> {
        @Override
        public Footprint footprint() {
            return Footprint.writes(key);
        }
    }

    public Journals() {
        this(List.of());
    }

    Journals(List<List<Alarm>> plans) {
        stores(Journal.class);
        emits(Appended.class);
        emits(Noise.class);
        on(
                Append.class,
                it -> it.keys().stream()
                        .map(key -> append(key, it.line()))
                        .toList()
                        .get(0));
        on(AppendAnywhere.class, it -> append(it.key(), it.line()));
        on(Lines.class, it -> lines(it.key()));
        on(Measure.class, it -> append(it.to(), lines(it.from()).size()));
        on(Stamp.class, it -> append(it.key(), now().toEpochMilli()));
        on(Post.class, it -> post(it.key(), it.line()));
        on(Deal.class, it -> {
            int size = append(it.key(), 0);
            need(Footprint.writes(it.partner(size)));
            append(it.partner(size), size);
            return size;
        });
        onVoid(CountDown.class, this::countDown);
        onVoid(Follow.class, it -> write(Journal.class, it.key()).followers.addAll(it.followers()));
        onEachKey(AppendToEach.class, (it, key) -> append(key, it.line()));
        onEachKey(Shout.class, (it, key) -> {
            append(key, it.size());
            String text = "x".repeat(it.size());
            emit(key, new Noise(text));
            return text;
        });
        onEachKey(SizeOfEach.class, (it, key) -> {
            it.also().forEach(this::lines);
            return lines(key).size();
        });
        onEachPartition(
                Census.class,
                (it, keys) -> StreamSupport.stream(keys.spliterator(), false)
                        .filter(key -> key.contains(it.word()))
                        .map(key -> it.writes() ? append(key, 0) : lines(key).size())
                        .toList());
        on(SetTimers.class, it -> {
            plans.get(it.plan())
                    .forEach(alarm -> setTimer(it.key(), alarm.name(), now().plus(alarm.delay()), alarm.command()));
            return now().toEpochMilli();
        });
        onVoid(Cancel.class, it -> cancelTimer(it.key(), it.timer()));
    }

    @Override
    public PartitioningOracle oracle() {
        return new PartitioningOracle() {
            @Override
            public int slot(String key) {
                return key.charAt(0) - '0';
            }

            @Override
            public boolean isEverywhere(String key) {
                return key.startsWith("*");
            }
        };
    }

    private int append(String key, long line) {
        List<Long> lines = write(Journal.class, key).lines;
        lines.add(line);
        emit(key, new Appended(lines.size(), line));
        if (key.endsWith("!")) {
            throw new ArithmeticException("on purpose");
        }
        return lines.size();
    }

    private int post(String key, long line) {
        append(key, line);
        List<String> followers = read(Journal.class, key).followers;
        need(Footprint.writes(followers));
        return 1 + followers.stream().mapToInt(follower -> post(follower, line)).sum();
    }

    private void countDown(CountDown count) {
        append(count.key(), count.left());
        if (count.left() > 1) {
            setTimer(count.key(), "count", now().plusMillis(5), new CountDown(count.key(), count.left() - 1));
        }
    }

    private List<Long> lines(String key) {
        Journal journal = read(Journal.class, key);
        return journal == null ? List.of() : journal.lines;
    }
}
