package dev.rookery.internal.scheduling.auto;

import static dev.rookery.scheduling.contract.Program.oneOf;
import static org.assertj.core.api.Assertions.assertThat;

import dev.rookery.internal.testsupport.Seeds;
import dev.rookery.scheduling.Footprint;
import dev.rookery.scheduling.Task;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Deque;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.random.RandomGenerator;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

class TaskGraphTest {
    private record Pending(TaskNode node, Footprint footprint) {}

    private final TaskKinds.Kind kind = new TaskKinds(InlinePolicy.Limits.REAL).of(Task.of(Footprint.of(), () -> {}));
    private final TaskGraph graph = new TaskGraph(node -> {});
    private final NodeList released = new NodeList(graph.nodes);
    private final TaskRemover remover = new TaskRemover(graph, released);

    @Test
    void aTaskIsReadyExactlyWhenNoEarlierTaskThatConflictsIsLeftEvenIfAllKeysCollide() {
        Seeds.forEach(40, random -> {
            List<String> keys = random.nextBoolean() ? collidingKeys() : plainKeys(oneOf(random, 1, 5, 200));
            int everythingPercent = oneOf(random, 0, 0, 10);
            List<Pending> pending = new ArrayList<>();
            Set<TaskNode> ready = new HashSet<>();
            for (int left = 200; left > 0 || !pending.isEmpty(); ) {
                if (left > 0 && pending.size() < 30 && random.nextInt(3) > 0) {
                    left--;
                    Footprint footprint = footprint(random, keys, everythingPercent);
                    boolean clear = graph.isClearFor(footprint);
                    TaskNode node = graph.newNode();
                    if (graph.insert(node, footprint, kind)) {
                        ready.add(node);
                    } else {
                        assertThat(clear).as("clear for a task that waits").isFalse();
                    }
                    pending.add(new Pending(node, footprint));
                } else {
                    pending.removeIf(task -> random.nextInt(4) == 0 && ready.remove(task.node) && remove(task.node));
                    remover.flush();
                    while (!released.isEmpty()) {
                        assertThat(ready.add(released.removeFirst())).isTrue();
                    }
                }
                assertThat(ready).isEqualTo(withoutPredecessors(pending));
            }
        });
    }

    @Test
    void itsMemoryFollowsThePendingTasksThoughOneOfThemNeverEnds() {
        graph.insert(graph.newNode(), Footprint.writes("parked"), kind);
        Deque<TaskNode> pending = new ArrayDeque<>();
        for (int i = 0; i < 20_000; i++) {
            pending.add(graph.newNode());
            graph.insert(pending.getLast(), Footprint.writes("key" + i), kind);
            if (pending.size() == 100) {
                remove(pending.remove());
                remover.flush();
            }
        }
        assertThat(List.of(graph.nodes.size(), graph.groups.size())).allMatch(size -> size <= 400);
    }

    @Test
    void itDropsTheGroupsOfAHugeFootprintAndGoesOn() {
        TaskNode huge = graph.newNode();
        graph.insert(huge, Footprint.reads(plainKeys(270_000)), kind);
        remove(huge);
        remover.flush();
        assertThat(graph.isOversized()).isTrue();

        graph.shrink();
        assertThat(graph.insert(graph.newNode(), Footprint.writes("key1"), kind))
                .isTrue();
        assertThat(graph.insert(graph.newNode(), Footprint.reads("key1"), kind)).isFalse();
        assertThat(graph.isOversized()).isFalse();
    }

    private boolean remove(TaskNode node) {
        remover.remove(node);
        return true;
    }

    private static Set<TaskNode> withoutPredecessors(List<Pending> pending) {
        Set<TaskNode> nodes = new HashSet<>();
        for (int i = 0; i < pending.size(); i++) {
            Pending task = pending.get(i);
            if (pending.subList(0, i).stream().noneMatch(earlier -> earlier.footprint.conflictsWith(task.footprint))) {
                nodes.add(task.node);
            }
        }
        return nodes;
    }

    private static Footprint footprint(RandomGenerator random, List<String> keys, int everythingPercent) {
        if (random.nextInt(100) < everythingPercent) {
            return random.nextBoolean() ? Footprint.everything() : Footprint.readsEverything();
        }
        Footprint.Entry[] entries = new Footprint.Entry[oneOf(random, 0, 1, 1, 1, 2, 5)];
        Arrays.setAll(
                entries, i -> new Footprint.Entry(keys.get(random.nextInt(keys.size())), null, random.nextBoolean()));
        return Footprint.of(entries);
    }

    private static List<String> plainKeys(int count) {
        return IntStream.range(0, count).mapToObj(i -> "key" + i).toList();
    }

    /** Their hash codes are all zero. One is empty, like the key of a group of the whole state. */
    private static List<String> collidingKeys() {
        return IntStream.range(0, 32).mapToObj("\0"::repeat).toList();
    }
}
