package dev.rookery.scheduling;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;

import dev.rookery.internal.scheduling.early.EarlyScheduling.Classifier;
import dev.rookery.internal.testsupport.Seeds;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.random.RandomGenerator;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

class RequestClassesTest {
    private static final int WORKERS = 3;

    @Test
    void ruleR1NeedsAnExistingWorkerForEveryClass() {
        assertBreaks("R1: class write has no worker", readsAndWrites().concurrent("read", 0));
        assertBreaks(
                "R1: class write has worker 3",
                readsAndWrites().concurrent("read", 0).sequential("write", 0, 3));
    }

    @Test
    void ruleR2MakesAClassThatConflictsWithItselfSequential() {
        assertBreaks("R2: class write", readsAndWrites().sequential("read", 0).concurrent("write", 0));
    }

    @Test
    void ruleR3MakesOneOfTwoConflictingClassesSequential() {
        RequestClasses<String> classes = RequestClasses.of(List.of("a", "b"));
        assertBreaks(
                "R3: classes a and b",
                classes.conflict("a", "b").concurrent("a", 0).concurrent("b", 0));
    }

    @Test
    void ruleR4GivesASequentialClassEveryWorkerOfItsConcurrentRival() {
        assertBreaks(
                "R4: classes write and read",
                readsAndWrites().concurrent("read", 0, 1, 2).sequential("write", 0, 1));
    }

    @Test
    void ruleR5GivesSequentialRivalsAWorkerInCommon() {
        assertBreaks(
                "R5: classes read and write",
                readsAndWrites().sequential("read", 0, 1).sequential("write", 2));
    }

    @Test
    void tasksRunOnTheWorkersOfTheirClass() throws InterruptedException {
        Set<String> threads = ConcurrentHashMap.newKeySet();
        Task read =
                Task.of(Footprint.of(), () -> threads.add(Thread.currentThread().getName()));
        RequestClasses<String> classes =
                readsAndWrites().concurrent("read", 0, 2).sequential("write", 0, 1, 2);
        try (Scheduler scheduler =
                Schedulers.builder().workers(WORKERS).threadName("w").startEarly(classes, task -> "read")) {
            for (int i = 0; i < 10; i++) {
                scheduler.submit(read);
            }
            scheduler.awaitDone();
        }
        assertThat(threads).containsExactlyInAnyOrder("w-0", "w-2");
    }

    @Test
    void aTaskOfAnUnknownClassIsRefusedAndTakesNoRoom() throws InterruptedException {
        try (Scheduler scheduler = Schedulers.builder().startEarly(readsAndWrites(), task -> "scan")) {
            assertThatIllegalArgumentException()
                    .isThrownBy(() -> scheduler.submit(Task.of(Footprint.of(), () -> {})))
                    .withMessage("unknown request class scan; the classes are [read, write]");
            scheduler.awaitDone();
        }
    }

    @Test
    void badDeclarationsAreRefusedAtOnce() {
        assertThatIllegalArgumentException().isThrownBy(() -> RequestClasses.of(List.of()));
        assertThatIllegalArgumentException()
                .isThrownBy(() -> RequestClasses.of(List.of("a", "a")))
                .withMessageContaining("twice");
        assertThatIllegalArgumentException().isThrownBy(() -> readsAndWrites().conflict("read", "scan"));
        assertThatIllegalArgumentException().isThrownBy(() -> readsAndWrites().sequential("read", -1));
    }

    @Test
    void theComputedMappingKeepsUnrelatedShardsOnSeparateWorkers() {
        RequestClasses<Integer> classes = RequestClasses.of(List.of(0, 1, 2, 3, 4));
        int bothShards = 4;
        for (int reads = 0; reads < bothShards; reads += 2) {
            classes.conflict(reads, reads + 1).conflict(reads + 1, reads + 1);
            classes.conflict(reads, bothShards).conflict(reads + 1, bothShards);
        }
        List<Set<List<Integer>>> parties = partiesOf(classes, 5, 4);
        assertThat(parties.get(0)).containsOnly(List.of(0), List.of(2));
        assertThat(parties.get(1)).containsOnly(List.of(0, 2));
        assertThat(parties.get(2)).containsOnly(List.of(1), List.of(3));
        assertThat(parties.get(3)).containsOnly(List.of(1, 3));
        assertThat(parties.get(bothShards)).containsOnly(List.of(0, 1, 2, 3));
    }

    @Test
    void underAComputedMappingConflictingTasksAlwaysShareAWorker() {
        Seeds.forEach(500, random -> {
            int count = random.nextInt(1, 10);
            RequestClasses<Integer> classes = numbered(count);
            List<int[]> conflicts = addConflicts(classes, count, random);
            assertRivalsMeet(partiesOf(classes, count, random.nextInt(1, 7)), conflicts);
        });
    }

    @Test
    void underAnyAcceptedMappingConflictingTasksAlwaysShareAWorker() {
        Seeds.forEach(10, random -> {
            int accepted = 0;
            while (accepted < 100) {
                RequestClasses<Integer> classes = numbered(3);
                List<int[]> conflicts = addConflicts(classes, 3, random);
                for (int id = 0; id < 3; id++) {
                    int[] workers = random.ints(random.nextInt(4), 0, WORKERS).toArray();
                    classes = random.nextBoolean() ? classes.sequential(id, workers) : classes.concurrent(id, workers);
                }
                try {
                    assertRivalsMeet(partiesOf(classes, 3, WORKERS), conflicts);
                    accepted++;
                } catch (IllegalArgumentException refused) {
                    assertThat(refused).hasMessageStartingWith("the mapping breaks rule R");
                }
            }
        });
    }

    private static void assertRivalsMeet(List<Set<List<Integer>>> parties, List<int[]> conflicts) {
        for (int[] pair : conflicts) {
            for (List<Integer> party : parties.get(pair[0])) {
                assertThat(parties.get(pair[1])).noneMatch(rivals -> Collections.disjoint(party, rivals));
            }
        }
    }

    /** For each class, every group of workers that one of its tasks can get. */
    private static List<Set<List<Integer>>> partiesOf(RequestClasses<Integer> classes, int count, int workers) {
        AtomicInteger current = new AtomicInteger();
        Classifier classifier = classes.classifier(workers, task -> current.get());
        Task task = Task.of(Footprint.of(), () -> {});
        List<Set<List<Integer>>> parties = new ArrayList<>();
        for (; current.get() < count; current.incrementAndGet()) {
            Set<List<Integer>> ofClass = new HashSet<>();
            for (int turn = 0; turn < workers; turn++) {
                ofClass.add(Arrays.stream(classifier.workersFor(task)).boxed().toList());
            }
            parties.add(ofClass);
        }
        return parties;
    }

    private static List<int[]> addConflicts(RequestClasses<Integer> classes, int count, RandomGenerator random) {
        List<int[]> conflicts = new ArrayList<>();
        for (int left = random.nextInt(1, 2 * count + 1); left > 0; left--) {
            int[] pair = {random.nextInt(count), random.nextInt(count)};
            classes.conflict(pair[0], pair[1]);
            conflicts.add(pair);
        }
        return conflicts;
    }

    private static RequestClasses<Integer> numbered(int count) {
        return RequestClasses.of(IntStream.range(0, count).boxed().toList());
    }

    private static RequestClasses<String> readsAndWrites() {
        return RequestClasses.of(List.of("read", "write"))
                .conflict("read", "write")
                .conflict("write", "write");
    }

    private static void assertBreaks(String problem, RequestClasses<String> classes) {
        assertThatIllegalArgumentException()
                .isThrownBy(() -> Schedulers.builder().workers(WORKERS).startEarly(classes, task -> "read"))
                .withMessageStartingWith("the mapping breaks rule " + problem);
    }
}
