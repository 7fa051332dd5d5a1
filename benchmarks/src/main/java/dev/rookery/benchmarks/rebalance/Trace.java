package dev.rookery.benchmarks.rebalance;

import dev.rookery.scheduling.Footprint;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.SplittableRandom;
import java.util.stream.IntStream;
import site.ycsb.generator.CounterGenerator;
import site.ycsb.generator.ScrambledZipfianGenerator;
import site.ycsb.generator.SkewedLatestGenerator;

/** The operations of a run, which all subjects get alike. The YCSB workloads draw their records with YCSB's generators. */
final class Trace {
    static final int MAX_SCAN = 8;
    static final int MAX_GROUP = 4;
    static final int HOT_RECORDS = 24;
    static final int HOT_SPOTS = 3;

    /** How many records there are at the start. */
    final int loaded;

    final List<Operation> operations = new ArrayList<>();

    private final SplittableRandom random = new SplittableRandom(1);
    private final List<String> keys = new ArrayList<>();
    /** Equal operations are one object, so that a long trace stays small. */
    private final Map<List<Object>, Operation> distinct = new HashMap<>();

    private Trace(int loaded) {
        this.loaded = loaded;
        IntStream.range(0, loaded).mapToObj(Operation::keyOf).forEach(keys::add);
    }

    /** Half reads and half updates, on a Zipfian distribution. */
    static Trace ycsbA(int records, int commands) {
        Trace trace = new Trace(records);
        ScrambledZipfianGenerator zipfian = new ScrambledZipfianGenerator(records);
        for (int i = 0; i < commands; i++) {
            trace.add(zipfian.nextValue().intValue(), 1, trace.percent(50));
        }
        return trace;
    }

    /** 5% inserts, and reads that favour the latest records. */
    static Trace ycsbD(int records, int commands) {
        Trace trace = new Trace(records);
        CounterGenerator inserts = new CounterGenerator(records);
        SkewedLatestGenerator latest = new SkewedLatestGenerator(inserts);
        for (int i = 0; i < commands; i++) {
            if (trace.percent(5)) {
                int record = inserts.nextValue().intValue();
                trace.keys.add(Operation.keyOf(record));
                trace.add(record, 1, true);
            } else {
                trace.add(latest.nextValue().intValue(), 1, false);
            }
        }
        return trace;
    }

    /** 5% updates, and scans of 2 to 8 records, on a Zipfian distribution. */
    static Trace ycsbE(int records, int commands) {
        Trace trace = new Trace(records);
        ScrambledZipfianGenerator zipfian = new ScrambledZipfianGenerator(records - MAX_SCAN + 1);
        for (int i = 0; i < commands; i++) {
            boolean update = trace.percent(5);
            trace.add(zipfian.nextValue().intValue(), update ? 1 : trace.random.nextInt(2, MAX_SCAN + 1), update);
        }
        return trace;
    }

    /**
     * Keys that go together, like a customer's records. Each command reads or updates one group of two to four records.
     * Nine in ten go to the busy tenth of the groups.
     */
    static Trace groups(int records, int commands) {
        Trace trace = new Trace(records);
        List<int[]> groups = new ArrayList<>();
        for (int first = 0; first + MAX_GROUP <= records; ) {
            int size = trace.random.nextInt(2, MAX_GROUP + 1);
            groups.add(new int[] {first, size});
            first += size;
        }
        int busy = Math.max(1, groups.size() / 10);
        for (int i = 0; i < commands; i++) {
            int[] group = groups.get(trace.random.nextInt(trace.percent(90) ? busy : groups.size()));
            trace.add(group[0], group[1], trace.percent(50));
        }
        return trace;
    }

    /** Nine in ten update one of a few records, which change from time to time. The others read any record. */
    static Trace movingHotSpot(int records, int commands) {
        Trace trace = new Trace(records);
        for (int spot = 0; spot < HOT_SPOTS; spot++) {
            int[] hot =
                    trace.random.ints(0, records).distinct().limit(HOT_RECORDS).toArray();
            for (int i = 0; i < commands / HOT_SPOTS; i++) {
                boolean update = trace.percent(90);
                trace.add(update ? hot[trace.random.nextInt(hot.length)] : trace.random.nextInt(records), 1, update);
            }
        }
        return trace;
    }

    /** Of all records, the inserted ones too. */
    List<String> keys() {
        return keys;
    }

    private boolean percent(int chance) {
        return random.nextInt(100) < chance;
    }

    private void add(int first, int count, boolean writes) {
        List<String> range = keys.subList(first, first + count);
        operations.add(distinct.computeIfAbsent(
                List.of(first, count, writes),
                unused -> new Operation(
                        first, count, writes, writes ? Footprint.writes(range) : Footprint.reads(range))));
    }
}
