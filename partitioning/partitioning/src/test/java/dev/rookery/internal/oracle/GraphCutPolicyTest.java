package dev.rookery.internal.oracle;

import static dev.rookery.internal.oracle.GraphCutPolicy.Trigger.RESIZED;
import static dev.rookery.internal.oracle.GraphCutPolicy.Trigger.ROUTINE;
import static org.assertj.core.api.Assertions.assertThat;

import dev.rookery.PlacementPolicy;
import dev.rookery.PlacementPolicy.Use;
import dev.rookery.Repartitioning;
import dev.rookery.internal.testsupport.Seeds;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class GraphCutPolicyTest {
    /** The key {@code 17} is on the partition that its number gives, and in the community 1. */
    private record Usage(List<Integer> partitions, List<Use> uses, Map<String, Integer> moved)
            implements PlacementPolicy.Usage {
        Usage(List<Use> uses) {
            this(List.of(0, 1, 2, 3), uses, Map.of());
        }

        @Override
        public int partitionOf(String key) {
            return moved.getOrDefault(key, Integer.parseInt(key) % 4);
        }

        @Override
        public Map<String, Integer> graphCut() {
            return GraphCutPolicy.plan(this, Repartitioning.defaults(), ROUTINE);
        }

        Usage after(Map<String, Integer> plan) {
            Map<String, Integer> all = new HashMap<>(moved);
            all.putAll(plan);
            return new Usage(partitions, uses, all);
        }

        double load(int partition) {
            return uses.stream()
                            .filter(use -> partitionOf(use.keys().get(0)) == partition)
                            .count()
                    / (double) uses.size();
        }
    }

    @ParameterizedTest
    @ValueSource(ints = {2, 7})
    void communitiesComeTogetherWithinTheBoundAndThenStay(int keysPerCommand) {
        Seeds.forEach(3, random -> {
            Usage scattered = new Usage(inCommunities(random, keysPerCommand));

            Usage planned = scattered.after(scattered.graphCut());

            assertThat(planned.uses())
                    .allMatch(use -> use.keys().stream()
                                    .map(planned::partitionOf)
                                    .distinct()
                                    .count()
                            == 1);
            assertThat(planned.partitions()).allMatch(partition -> planned.load(partition) < 1.3 / 4);
            assertThat(new Usage(planned.partitions(), inCommunities(random, keysPerCommand), planned.moved())
                            .graphCut())
                    .isEmpty();
        });
    }

    /** A cut can put nearly each of these pairs on one partition, and no pair will come again. */
    @Test
    void aPlanThatOnlyFitsItsOwnSampleIsDropped() {
        Seeds.forEach(3, random -> {
            List<Use> pairs = Stream.generate(
                            () -> new Use(List.of("" + random.nextInt(100_000), "" + random.nextInt(100_000)), 1))
                    .limit(5000)
                    .toList();

            assertThat(new Usage(pairs).graphCut()).isEmpty();
        });
    }

    @Test
    void hotKeysOfOnePartitionAreSpreadThoughNoCommandSpansPartitions() {
        Usage hot = new Usage(IntStream.range(0, 4100)
                .mapToObj(i -> new Use(List.of("" + 4 * (i % 41)), 1))
                .toList());

        Usage planned = hot.after(hot.graphCut());

        assertThat(planned.partitions()).allMatch(partition -> planned.load(partition) <= 1.2 / 4);
    }

    @Test
    void aPartitionThatAPlanLeftAtTheBoundIsNotRelievedByChance() {
        Map<String, Integer> atTheBound = IntStream.range(0, 100)
                .boxed()
                .collect(Collectors.toMap(key -> "" + key, key -> key < 30 ? 0 : 1 + key % 3));
        Seeds.forEach(
                20,
                random -> assertThat(new Usage(
                                        List.of(0, 1, 2, 3),
                                        random.ints(4000, 0, 100)
                                                .mapToObj(key -> new Use(List.of("" + key), 1))
                                                .toList(),
                                        atTheBound)
                                .graphCut())
                        .isEmpty());
    }

    @Test
    void aFewCommandsThatHappenToBeUnevenMoveNothing() {
        Seeds.forEach(
                20,
                random -> assertThat(new Usage(random.ints(40, 0, 12)
                                        .mapToObj(key -> new Use(List.of("" + key), 1))
                                        .toList())
                                .graphCut())
                        .isEmpty());
    }

    @Test
    void aNewPartitionGetsLoadThoughTheOthersAreWithinTheBound() {
        List<Use> uses = IntStream.range(0, 9000)
                .mapToObj(i -> new Use(List.of("" + i % 360), 1))
                .toList();
        Map<String, Integer> onNine =
                IntStream.range(0, 360).boxed().collect(Collectors.toMap(key -> "" + key, key -> key % 9));
        Usage grown = new Usage(IntStream.range(0, 10).boxed().toList(), uses, onNine);

        assertThat(grown.graphCut()).isEmpty();
        assertThat(grown.after(GraphCutPolicy.plan(grown, Repartitioning.defaults(), RESIZED))
                        .load(9))
                .isGreaterThan(0.07);
    }

    private static List<Use> inCommunities(Random random, int keysPerCommand) {
        return Stream.generate(() -> 10 * random.nextInt(40))
                .limit(8000)
                .map(first -> new Use(
                        random.ints(first, first + 10)
                                .distinct()
                                .limit(keysPerCommand)
                                .sorted()
                                .mapToObj(Integer::toString)
                                .toList(),
                        1))
                .toList();
    }
}
