package dev.rookery.internal.simulator;

import dev.rookery.Command;
import dev.rookery.ListKeys;
import dev.rookery.testkit.Workload;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.SplittableRandom;
import java.util.function.Supplier;
import java.util.random.RandomGenerator;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** A workload for {@link AllFeaturesService}. Each seed picks a subset of the command types, and their proportions. */
public final class AllFeaturesWorkload implements Workload {
    private final int partitions;
    private final AllFeaturesVersion version;

    public AllFeaturesWorkload(int partitions) {
        this(partitions, AllFeaturesVersion.FIRST);
    }

    private AllFeaturesWorkload(int partitions, AllFeaturesVersion version) {
        this.partitions = partitions;
        this.version = version;
    }

    /** The same load, with the commands and keys that the version adds. */
    AllFeaturesWorkload forVersion(AllFeaturesVersion later) {
        return new AllFeaturesWorkload(partitions, later);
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
        if (version.schema().hasAddedCommands()) {
            chosen.addAll(Collections.nCopies(2, draw::blend));
        }
        if (version.oracle() == AllFeaturesVersion.Oracle.EXTENDED) {
            chosen.addAll(Collections.nCopies(2, draw::onAddedKey));
        }
        boolean poisoned = shared.nextInt(4) == 0;
        chosen.addAll(Collections.nCopies(shared.nextInt(3) == 0 ? shared.nextInt(2, 7) : 0, draw::linkedRows));
        return () -> poisoned && draw.random().nextInt(16) == 0
                ? draw.poison()
                : chosen.get(draw.random().nextInt(chosen.size())).get();
    }

    @Override
    public void check(Caller service) {
        int misfires = service.call(new AllFeaturesService.Total()).misfires();
        if (misfires > 0) {
            throw new IllegalStateException("Timers fired " + misfires + " times when they were not set.");
        }
    }

    private record Draw(RandomGenerator random, int keyCount, boolean everywhere) {
        List<Supplier<Command<?>>> kinds() {
            return List.of(
                    () -> new AllFeaturesService.Mix(keys(1), List.of(), false),
                    () -> new AllFeaturesService.Mix(List.of(), keys(2), false),
                    () -> new AllFeaturesService.Mix(List.of(), keys(1), false),
                    () -> new AllFeaturesService.Mix(keys(2), List.of(), false),
                    () -> new AllFeaturesService.Mix(
                            keys(random.nextInt(3)), keys(random.nextInt(3)), random.nextInt(4) == 0),
                    () -> new AllFeaturesService.Each(List.of(ownedKey(), ownedKey()), true, ""),
                    () -> new AllFeaturesService.Each(keys(3), random.nextBoolean(), key()),
                    () -> new AllFeaturesService.Move(key(), key(), "n" + random.nextInt(3)),
                    () -> random.nextInt(3) == 0
                            ? new AllFeaturesService.Fill(key(), key(), random.nextInt(2))
                            : new AllFeaturesService.Shift(
                                    key(),
                                    key(),
                                    new AllFeaturesService.Rank(random.nextInt(2), random.nextInt(12)),
                                    random.nextInt(1, 13)),
                    () -> new AllFeaturesService.Follow(key(), key()),
                    this::take,
                    () -> new AllFeaturesService.Arm(key(), key(), random.nextInt(-10, 40)),
                    () -> new AllFeaturesService.Dump(key()),
                    () -> switch (random.nextInt(4)) {
                        case 0 -> new AllFeaturesService.Total();
                        case 1 -> random.nextBoolean() ? new ListKeys(key(), 3) : new ListKeys("", 3).withPrefix(key());
                        default -> new AllFeaturesService.MixAny(keys(2), keys(random.nextInt(3)));
                    });
        }

        Command<?> linkedRows() {
            return LinkedRows.draw(random, keys(random.nextInt(2, 4)));
        }

        Command<?> blend() {
            return new AllFeaturesService.Blend(keys(random.nextInt(2)), keys(random.nextInt(3)));
        }

        /** Only footprints name the added keys. A handler that reached one under the original oracle would fail. */
        Command<?> onAddedKey() {
            List<String> added = List.of("x" + random.nextInt(keyCount));
            List<String> other = keys(random.nextInt(2));
            return random.nextInt(3) == 0
                    ? new AllFeaturesService.Mix(added, other, false)
                    : new AllFeaturesService.Mix(other, added, false);
        }

        /** All users contend for two books. With few partitions, a stride of 12 keeps the owners on the book's. */
        Command<?> take() {
            int book = random.nextInt(2);
            int stride = random.nextBoolean() ? 1 : 12;
            List<String> owners = IntStream.range(0, 16)
                    .mapToObj(i -> everywhere && i == 0 ? AllFeaturesService.EVERYWHERE : "k" + (book + i * stride))
                    .toList();
            int kind = random.nextInt(6);
            return new AllFeaturesService.Take("k" + book, owners, random.nextInt(1, 3), kind < 2, kind > 0);
        }

        Command<?> poison() {
            return new AllFeaturesService.Recurse(keys(random.nextInt(2)), keys(random.nextInt(3)));
        }

        private List<String> keys(int count) {
            return Stream.generate(this::key).limit(count).toList();
        }

        private String key() {
            return everywhere && random.nextInt(8) == 0 ? AllFeaturesService.EVERYWHERE : ownedKey();
        }

        private String ownedKey() {
            return "k" + random.nextInt(keyCount);
        }
    }
}
