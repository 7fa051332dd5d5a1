package dev.rookery.benchmarks.crosspartition;

import static java.util.Objects.requireNonNull;

import dev.rookery.Audit;
import dev.rookery.Command;
import dev.rookery.Independent;
import dev.rookery.Keys;
import dev.rookery.PRObject;
import dev.rookery.PartitioningOracle;
import dev.rookery.StateMachine;
import dev.rookery.benchmarks.cluster.Testbed;
import dev.rookery.scheduling.Footprint;
import java.util.List;
import java.util.SortedMap;
import org.jspecify.annotations.Nullable;

/** The service of Genepi's microbenchmark (Li, Van Roy and Romano, section VI). Each command adds one to each of its keys. */
final class CounterService extends StateMachine {
    static final class Counter extends PRObject {
        long count;
        long seen;
    }

    /** A dependent command: what it writes to each key depends on all its keys. */
    record Update(List<String> keys) implements Command<Long> {
        @Override
        public Footprint footprint() {
            return Footprint.writes(keys);
        }
    }

    record Increment(List<String> keys) implements Independent<@Nullable Void, Integer> {
        @Override
        public Footprint footprint() {
            return Footprint.writes(keys);
        }

        @Override
        public Integer combine(SortedMap<String, @Nullable Void> parts) {
            return parts.size();
        }
    }

    record Total() implements Audit<Long, Long> {
        @Override
        public Long combine(List<Long> parts) {
            return parts.stream().mapToLong(part -> part).sum();
        }
    }

    CounterService() {
        stores(Counter.class);
        on(Update.class, this::update);
        onEachKey(Increment.class, this::increment);
        onEachPartition(Total.class, (total, keys) -> sum(keys));
    }

    @Override
    public PartitioningOracle oracle() {
        return Testbed.ORACLE;
    }

    private long update(Update update) {
        List<Counter> counters =
                update.keys().stream().map(key -> write(Counter.class, key)).toList();
        long sum = counters.stream().mapToLong(counter -> counter.count).sum();
        for (Counter counter : counters) {
            counter.count++;
            counter.seen = sum;
        }
        return sum;
    }

    private @Nullable Void increment(Increment increment, String key) {
        write(Counter.class, key).count++;
        return null;
    }

    private long sum(Keys keys) {
        long sum = 0;
        for (String key : keys) {
            sum += requireNonNull(read(Counter.class, key)).count;
        }
        return sum;
    }
}
