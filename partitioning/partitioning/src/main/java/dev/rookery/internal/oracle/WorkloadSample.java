package dev.rookery.internal.oracle;

import dev.rookery.internal.bytes.ByteSlice;
import dev.rookery.internal.bytes.Decoder;
import dev.rookery.internal.bytes.Encoder;
import dev.rookery.internal.placement.Placement;
import dev.rookery.scheduling.Footprint;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.ObjDoubleConsumer;
import java.util.function.UnaryOperator;
import java.util.random.RandomGenerator;
import java.util.stream.IntStream;

/**
 * A uniform sample of the commands of one period. The encoding has the number of all commands, the number of sampled
 * commands, the keys, and then each sampled command as the indexes of its keys.
 */
final class WorkloadSample {
    private static final int MAX_COMMANDS = 1024;
    private static final int MAX_BYTES = 48 << 10;

    /** Keys of a command beyond this many are left out of the sample. */
    private static final int MAX_KEYS = 2048;

    private final RandomGenerator random;
    private final List<List<String>> kept = new ArrayList<>();
    private long commands;

    WorkloadSample(RandomGenerator random) {
        this.random = random;
    }

    /** Decodes a sample: passes on each command's keys, and how many commands it stands for. */
    static void read(ByteSlice encoded, UnaryOperator<String> interner, ObjDoubleConsumer<List<String>> uses) {
        Decoder in = new Decoder(encoded);
        double weight = (double) in.number() / Math.max(1, in.integer());
        List<String> keys = in.list(from -> interner.apply(from.text()));
        while (in.hasMore()) {
            uses.accept(List.copyOf(in.list(from -> keys.get(from.upTo(keys.size() - 1)))), weight);
        }
    }

    void offer(Footprint footprint, Placement placement) {
        // The sample is shuffled as it grows, so that every prefix is a uniform sample too.
        long at = random.nextLong(++commands);
        if (at >= MAX_COMMANDS) {
            return;
        }
        if (kept.size() < MAX_COMMANDS) {
            kept.add(at == kept.size() ? List.of() : kept.get((int) at));
        }
        kept.set(
                (int) at,
                IntStream.range(0, footprint.keyCount())
                        .mapToObj(footprint::key)
                        .filter(placement::mayOverride)
                        .limit(MAX_KEYS)
                        .toList());
    }

    /** Ends the period and returns the encoded sample, which is empty if no keys were sampled. */
    ByteSlice take() {
        Map<String, Integer> indexes = new HashMap<>();
        Encoder keys = new Encoder();
        Encoder uses = new Encoder();
        int taken = 0;
        for (; taken < kept.size() && keys.size() + uses.size() < MAX_BYTES; taken++) {
            List<Integer> use = new ArrayList<>();
            for (int i = 0; i < kept.get(taken).size() && keys.size() < 2 * MAX_BYTES; i++) {
                use.add(indexes.computeIfAbsent(kept.get(taken).get(i), key -> {
                    keys.text(key);
                    return indexes.size();
                }));
            }
            uses.list(use, (index, out) -> out.number(index));
        }
        ByteSlice encoded = indexes.isEmpty()
                ? ByteSlice.EMPTY
                : new Encoder()
                        .number(commands)
                        .number(taken)
                        .number(indexes.size())
                        .raw(keys.done())
                        .raw(uses.done())
                        .done();
        kept.clear();
        commands = 0;
        return encoded;
    }
}
