package dev.rookery.partitioning;

import com.fasterxml.jackson.annotation.JsonAlias;
import dev.rookery.Audit;
import dev.rookery.Command;
import dev.rookery.Independent;
import dev.rookery.PRObject;
import dev.rookery.PartitioningOracle;
import dev.rookery.StateMachine;
import dev.rookery.WireName;
import dev.rookery.scheduling.Footprint;
import java.util.List;
import java.util.Map;
import java.util.SortedMap;
import java.util.concurrent.ConcurrentHashMap;

/**
 * Two releases of one service. The first adds 1 to each key, and the second adds 100 to a renamed field and sets a new one. It also adds
 * and removes a class and commands. A key's first
 * character is its slot, and the key "*" is placed everywhere.
 */
public final class TwoReleases {
    public record Add(List<String> keys) implements Command<Long> {
        @Override
        public Footprint footprint() {
            return Footprint.writes(keys);
        }
    }

    /** Adds to an object of each key that the footprint does not name. The step of a key with "bad" then fails. */
    public record AddEach(List<String> keys) implements Independent<Long, List<Long>> {
        @Override
        public Footprint footprint() {
            return Footprint.writes(keys);
        }

        @Override
        public List<Long> combine(SortedMap<String, Long> parts) {
            return List.copyOf(parts.values());
        }
    }

    record AddLater(String key, Add add) implements Command<Void> {
        @Override
        public Footprint footprint() {
            return Footprint.writes(key);
        }
    }

    record Show(String key, String name) implements Command<String> {
        @Override
        public Footprint footprint() {
            return Footprint.reads(key);
        }
    }

    /** Adds to two keys. */
    @WireName("Pay")
    record OldPay(String from, String to) implements Command<Long> {
        @Override
        public Footprint footprint() {
            return Footprint.writes(from, to);
        }
    }

    @WireName("Pay")
    record NewPay(String from, String to) implements Command<Long> {
        NewPay {
            if (to.contains("bad")) {
                throw new IllegalArgumentException("The payee is bad.");
            }
        }

        @Override
        public Footprint footprint() {
            return Footprint.writes(from, to);
        }
    }

    /** Only in the first release. It stores an object of a class that the second lacks, or removes it. */
    record Bury(String key, boolean stores) implements Command<Void> {
        @Override
        public Footprint footprint() {
            return Footprint.writes(key);
        }
    }

    static final class Relic extends PRObject {}

    public record CountPartitions() implements Audit<Integer, Integer> {
        @Override
        public Integer combine(List<Integer> parts) {
            return parts.size();
        }
    }

    /** Only in the second release. It adds to the keys, and stores an object of a new class at the last. */
    record Award(List<String> keys) implements Command<Void> {
        @Override
        public Footprint footprint() {
            return Footprint.writes(keys);
        }
    }

    /** Only in the second release. It sets a timer of the last key, with a command that the first release lacks. */
    record AwardLater(List<String> keys) implements Command<Void> {
        @Override
        public Footprint footprint() {
            return Footprint.writes(keys);
        }
    }

    @WireName("Counter")
    static final class OldCounter extends PRObject {
        long value;
    }

    @WireName("Counter")
    static final class NewCounter extends PRObject {
        @JsonAlias("value")
        long total;

        String note = "";
    }

    static final class Medal extends PRObject {}

    private TwoReleases() {}

    private abstract static class Release extends StateMachine {
        Release() {
            emits(String.class);
            on(Add.class, add -> {
                add.keys().forEach(key -> emit(key, "added to " + key));
                return add.keys().stream().mapToLong(key -> add(key, "")).sum();
            });
            onEachKey(AddEach.class, (each, key) -> {
                long value = add(key, "row");
                if (key.contains("bad")) {
                    throw new IllegalStateException("The key is bad.");
                }
                return value;
            });
            onVoid(AddLater.class, later -> setTimer(later.key(), "add", now(), later.add()));
            onEachPartition(CountPartitions.class, (count, keys) -> 1);
        }

        abstract long add(String key, String name);

        @Override
        public PartitioningOracle oracle() {
            return new PartitioningOracle() {
                @Override
                public int slot(String key) {
                    return key.charAt(0) - '0';
                }

                @Override
                public boolean isEverywhere(String key) {
                    return key.equals("*");
                }
            };
        }
    }

    public static final class First extends Release {
        private final int step;

        public First() {
            this(1);
        }

        /** A build with the same schema, which adds that much. */
        First(int step) {
            this.step = step;
            stores(OldCounter.class);
            stores(Relic.class);
            on(OldPay.class, pay -> add(pay.from(), "") + add(pay.to(), ""));
            onVoid(Bury.class, bury -> {
                if (bury.stores()) {
                    put(bury.key(), new Relic());
                } else {
                    delete(bury.key());
                }
            });
            on(Show.class, show -> {
                OldCounter counter = read(OldCounter.class, show.key(), show.name());
                return counter == null ? "none" : String.valueOf(counter.value);
            });
        }

        @Override
        long add(String key, String name) {
            return write(OldCounter.class, key, name).value += step;
        }

        @Override
        protected int serviceVersion() {
            return step;
        }
    }

    public static final class Second extends Release {
        /** How often this instance has begun to add to each key. */
        final Map<String, Integer> runs = new ConcurrentHashMap<>();

        public Second() {
            stores(NewCounter.class);
            stores(Medal.class);
            on(NewPay.class, pay -> add(pay.from(), "") + add(pay.to(), ""));
            on(Show.class, show -> {
                NewCounter counter = read(NewCounter.class, show.key(), show.name());
                return counter == null ? "none" : counter.total + counter.note;
            });
            onVoid(Award.class, award -> {
                award.keys().forEach(key -> add(key, ""));
                put(award.keys().get(award.keys().size() - 1), "medal", new Medal());
            });
            onVoid(AwardLater.class, later -> {
                String last = later.keys().get(later.keys().size() - 1);
                setTimer(last, "award", now(), new Award(List.of(last)));
            });
        }

        @Override
        long add(String key, String name) {
            runs.merge(key, 1, Integer::sum);
            NewCounter counter = write(NewCounter.class, key, name);
            counter.note = " new";
            return counter.total += 100;
        }
    }
}
