package dev.rookery.internal.simulator;

import dev.rookery.Command;
import dev.rookery.ListKeys;
import dev.rookery.internal.client.Caller;
import dev.rookery.testkit.Workload;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.SplittableRandom;
import java.util.function.Supplier;
import java.util.random.RandomGenerator;
import java.util.stream.Stream;

/** Load for a {@link Medley}. Each seed has only some kinds of command, in shares of its own. */
public final class MedleyWorkload implements Workload {
    private final int partitions;

    public MedleyWorkload(int partitions) {
        this.partitions = partitions;
    }

    @Override
    public List<Command<?>> setUp() {
        return List.of();
    }

    @Override
    public int users() {
        return 64;
    }

    @Override
    public User user(int index, long seed) {
        SplittableRandom shared = new SplittableRandom(seed + 0x5EED);
        Draw draw = new Draw(
                new SplittableRandom(seed * users() + index),
                Math.max(2, partitions * shared.nextInt(1, 4)),
                shared.nextInt(3) == 0);
        List<Supplier<Command<?>>> all = draw.kinds();
        List<Supplier<Command<?>>> chosen = new ArrayList<>(all.subList(0, 2));
        all.forEach(kind -> chosen.addAll(Collections.nCopies(shared.nextBoolean() ? 0 : shared.nextInt(1, 4), kind)));
        boolean poisoned = shared.nextInt(4) == 0;
        return () -> poisoned && draw.random().nextInt(16) == 0
                ? draw.poison()
                : chosen.get(draw.random().nextInt(chosen.size())).get();
    }

    @Override
    public void check(Caller service) {
        int misfires = service.call(new Medley.Total()).misfires();
        if (misfires > 0) {
            throw new IllegalStateException("Timers fired " + misfires + " times when they were not set.");
        }
    }

    private record Draw(RandomGenerator random, int keyCount, boolean everywhere) {
        List<Supplier<Command<?>>> kinds() {
            return List.of(
                    () -> new Medley.Mix(keys(1), List.of(), false),
                    () -> new Medley.Mix(List.of(), keys(2), false),
                    () -> new Medley.Mix(List.of(), keys(1), false),
                    () -> new Medley.Mix(keys(2), List.of(), false),
                    () -> new Medley.Mix(keys(random.nextInt(3)), keys(random.nextInt(3)), random.nextInt(4) == 0),
                    () -> new Medley.Each(List.of(ownedKey(), ownedKey()), true, ""),
                    () -> new Medley.Each(keys(3), random.nextBoolean(), key()),
                    () -> new Medley.Move(key(), key(), "n" + random.nextInt(3)),
                    () -> new Medley.Follow(key(), key()),
                    () -> new Medley.Arm(key(), key(), random.nextInt(-10, 40)),
                    () -> new Medley.Dump(key()),
                    () -> switch (random.nextInt(4)) {
                        case 0 -> new Medley.Total();
                        case 1 -> new ListKeys(key(), 3);
                        default -> new Medley.MixAny(keys(2), keys(random.nextInt(3)));
                    });
        }

        Command<?> poison() {
            return new Medley.Recurse(keys(random.nextInt(2)), keys(random.nextInt(3)));
        }

        private List<String> keys(int count) {
            return Stream.generate(this::key).limit(count).toList();
        }

        private String key() {
            return everywhere && random.nextInt(8) == 0 ? Medley.EVERYWHERE : ownedKey();
        }

        private String ownedKey() {
            return "k" + random.nextInt(keyCount);
        }
    }
}
