package dev.rookery.internal.scheduling.balanced;

import static org.assertj.core.api.Assertions.assertThat;

import dev.rookery.internal.scheduling.Sharding;
import dev.rookery.internal.scheduling.SteppedScheduler;
import dev.rookery.scheduling.Footprint;
import dev.rookery.scheduling.Task;
import dev.rookery.scheduling.contract.ParkedTask;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.SplittableRandom;
import java.util.function.Supplier;
import java.util.stream.DoubleStream;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/** What the scheduler learns, one step at a time. */
class RebalancingTest {
    private static final int WORKERS = 4;
    private static final int WINDOW = 8192;
    private static final int TRACKER = WORKERS;
    private static final int PLANNER = WORKERS + 1;
    private static final int CAPACITY = 256;

    private final BalancedScheduling algorithm = new BalancedScheduling(WORKERS, CAPACITY, WINDOW);
    private final SteppedScheduler scheduler = new SteppedScheduler(algorithm);
    private final SplittableRandom random = new SplittableRandom(1);
    private int plans;
    private int samples;

    @Test
    void keysThatAreUsedTogetherGetOneWorkerAndAgainAfterTheLoadHasMoved() {
        for (String spot : List.of("here", "there")) {
            Supplier<Footprint> load = () -> group(spot + random.nextInt(40));
            assertThat(sharesOfSingleLanes(load).sum()).isLessThan(0.5);
            play(WINDOW, load);
            assertThat(sharesOfSingleLanes(load).sum()).isGreaterThan(0.85);
            assertThat(sharesOfSingleLanes(load).max().orElseThrow()).isLessThan(0.31);
        }
    }

    @Test
    void hotKeysThatHashToOneWorkerAreSpread() {
        List<String> keys = keysOf(0, 20);
        Supplier<Footprint> load = () -> Footprint.writes(keys.get(random.nextInt(keys.size())));
        assertThat(sharesOfSingleLanes(load).max()).hasValue(1);
        play(WINDOW, load);
        assertThat(sharesOfSingleLanes(load).max().orElseThrow()).isLessThan(0.35);
    }

    @Test
    void aSwitchHoldsUpOnlyTasksThatConflictAndLastsUntilThoseBeforeItAreDone() throws Exception {
        List<Footprint> crowded = keysOf(0, 8).stream().map(Footprint::writes).toList();
        ParkedTask earlier = new ParkedTask(crowded.get(0));
        scheduler.submit(earlier);
        Supplier<Footprint> others = () -> crowded.get(random.nextInt(1, crowded.size()));
        IntStream.range(0, WINDOW).forEach(unused -> play(others.get()));
        Footprint unmoved = Footprint.writes(keysOf(1, 1));
        assertThat(algorithm.isSwitching()).isTrue();
        assertThat(algorithm.lanesFor(unmoved)).containsExactly(1);
        assertThat(crowded).anyMatch(key -> algorithm.lanesFor(key).length == 2);

        List<Footprint> ran = new ArrayList<>();
        Stream.concat(crowded.stream(), Stream.of(unmoved))
                .forEach(key -> scheduler.submit(Task.of(key, () -> ran.add(key))));
        finishTasks();
        assertThat(ran).hasSize(crowded.size()).doesNotContain(earlier.footprint());
        earlier.open();
        play(1, others);
        assertThat(ran).containsAll(crowded);
        assertThat(crowded).allMatch(key -> algorithm.lanesFor(key).length == 1);
    }

    @Test
    void aLoadThatIsEvenAlreadyNeedsNoPlan() {
        List<String> keys = IntStream.range(0, WORKERS)
                .mapToObj(worker -> keysOf(worker, 1).get(0))
                .toList();
        int[] next = {0};
        play(2 * WINDOW, () -> Footprint.writes(keys.get(next[0]++ % WORKERS)));
        assertThat(plans).isZero();
    }

    @Test
    void plansThatFitOnlyThePastAreTurnedDownAndMadeEverMoreRarely() {
        // Each group is used four times in a row, and never again.
        int[] next = {0};
        play(8 * WINDOW, () -> group("once" + next[0]++ / 4));
        assertThat(algorithm.switches()).isZero();
        assertThat(plans).isBetween(2, 6);
    }

    @Test
    void aChangeOfLoadWhileAPlanIsOnTrialGetsAPlanOfItsOwn() {
        int[] next = {0};
        while (plans < 3) {
            play(Footprint.writes("once" + next[0]++, "once" + next[0]++));
        }
        List<String> crowded = keysOf(0, 20);
        Supplier<Footprint> load = () -> Footprint.writes(crowded.get(random.nextInt(crowded.size())));
        play(WINDOW, load);
        assertThat(sharesOfSingleLanes(load).max().orElseThrow()).isLessThan(0.35);
    }

    @Test
    void aPlanThatSavesLessThanTheSwitchCostsIsTurnedDown() {
        assertThat(adoptsWithABacklogOf(100)).isTrue();
        assertThat(adoptsWithABacklogOf(1_000_000)).isFalse();
    }

    @Test
    void tasksRunAndStallWhileTheTrackerAndThePlannerNeverMove() {
        int[] ran = {0};
        for (int i = 0; i < 2 * WINDOW; i++) {
            assertThat(scheduler.trySubmit(Task.of(group("g" + i % 40), () -> ran[0]++)))
                    .isTrue();
            finishTasks();
        }
        assertThat(ran[0]).isEqualTo(2 * WINDOW);
    }

    @Test
    void aKeyThatHadAPlaceInTheMapGoesByItsHashOnceTheLoadHasLeftIt() {
        List<Footprint> crowded = keysOf(0, 20).stream().map(Footprint::writes).toList();
        play(WINDOW, () -> crowded.get(random.nextInt(crowded.size())));
        assertThat(crowded).anyMatch(key -> algorithm.lanesFor(key)[0] != 0);
        // The first plan after a change may rest on a sample from before it, so the key can last for one more map.
        for (String spot : List.of("later", "last")) {
            play(WINDOW, () -> group(spot + random.nextInt(40)));
        }
        assertThat(crowded).allMatch(key -> algorithm.lanesFor(key)[0] == 0);
    }

    @Test
    void aSampleKeepsOnlyHashCodesAndNoHugeFootprint() {
        TaskSample sample = new TaskSample(null, 0);
        String lengthy = "k".repeat(100_000);
        sample.add(Footprint.reads(keysOf(0, 1000)));
        sample.add(Footprint.reads("a", lengthy));
        List<int[]> tasks = new ArrayList<>();
        sample.forEachTask(tasks::add);
        assertThat(tasks).containsExactly(new int[] {"a".hashCode(), lengthy.hashCode()});
    }

    @Test
    void aLoadWithNothingToLearnIsSampledSparsely() {
        Supplier<Footprint> load = () -> Footprint.writes("key" + random.nextInt(10_000));
        play(4 * WINDOW, load);
        assertThat(plans).isZero();
        assertThat(samples).isBetween(4, 4 * WorkloadTracker.WINDOW_SAMPLES / 6);
    }

    @Test
    void aMapOfManyKeysFindsNearlyAllAndGivesTheRestAWorkerToo() {
        int[] hashCodes =
                IntStream.range(0, 20_000).map(i -> ("key" + i).hashCode()).toArray();
        int[] owners = random.ints(hashCodes.length, 0, WORKERS).toArray();
        KeyMap map = new KeyMap(WORKERS, hashCodes, owners);
        assertThat(IntStream.range(0, owners.length).filter(i -> map.ownerOf("key" + i) != owners[i]))
                .hasSizeLessThan(owners.length / 100)
                .allMatch(i -> map.ownerOf("key" + i) == Sharding.shardOf("key" + i, WORKERS));
    }

    private boolean adoptsWithABacklogOf(int backlog) {
        WorkloadTracker tracker = new WorkloadTracker(WORKERS);
        KeyMap byHash = tracker.map();

        for (int i = 0; i < 8; i++) {
            TaskSample sample = new TaskSample(byHash, backlog);
            Stream.generate(() -> group("g" + random.nextInt(40))).limit(200).forEach(sample::add);
            tracker.offer(sample);
            tracker.step();
            tracker.planner.step();
        }
        return tracker.map() != byHash;
    }

    /** For each lane, the share of the tasks that would go to it alone. */
    private DoubleStream sharesOfSingleLanes(Supplier<Footprint> load) {
        int tasks = 4096;
        double[] shares = new double[WORKERS];
        Stream.generate(load)
                .limit(tasks)
                .map(algorithm::lanesFor)
                .filter(party -> party.length == 1)
                .forEach(party -> shares[party[0]] += 1.0 / tasks);
        return Arrays.stream(shares);
    }

    /** Goes on to the end of a switch that is under way. */
    private void play(int tasks, Supplier<Footprint> load) {
        for (int i = 0; i < tasks || algorithm.isSwitching(); i++) {
            play(load.get());
        }
    }

    private void play(Footprint footprint) {
        scheduler.submit(Task.of(footprint, () -> {}));
        finishTasks();
        samples += scheduler.step(TRACKER) ? 1 : 0;
        plans += scheduler.step(PLANNER) ? 1 : 0;
    }

    private void finishTasks() {
        while (!scheduler.isStalled()) {
            IntStream.range(0, WORKERS).forEach(scheduler::step);
        }
    }

    private static Footprint group(String name) {
        return Footprint.writes(name + "/a", name + "/b", name + "/c");
    }

    private static List<String> keysOf(int worker, int count) {
        return IntStream.iterate(0, i -> i + 1)
                .mapToObj(i -> "key" + i)
                .filter(key -> Sharding.shardOf(key, WORKERS) == worker)
                .limit(count)
                .toList();
    }
}
