package dev.rookery.benchmarks.placement;

import static java.util.Objects.requireNonNull;

import dev.rookery.Execution;
import dev.rookery.PartitioningOracle;
import dev.rookery.PlacementKind;
import dev.rookery.Repartitioning;
import dev.rookery.apps.chirper.Chirper;
import dev.rookery.apps.chirper.ChirperWorkload;
import dev.rookery.apps.chirper.SocialGraph;
import dev.rookery.benchmarks.CaseRun;
import dev.rookery.benchmarks.Comparison;
import dev.rookery.internal.graph.Goal;
import dev.rookery.internal.graph.Graph;
import dev.rookery.internal.graph.GraphBuilder;
import dev.rookery.internal.graph.Partitioner;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.stream.IntStream;

/** Chirper with 85% timelines and 15% posts, on the user's graph or one with communities. */
final class ChirperCase {
    private static final int POST_PERCENT = 15;
    private static final int USERS_PER_COMMUNITY = 250;
    private static final int FRIENDS = 20;
    private static final double LEAVING_SHARE = 0.01;

    /** The celebrity has one user in so many as a follower, and makes this share of all commands. */
    private static final int USERS_PER_FAN = 50;

    private static final double CELEBRITY_SHARE = 0.002;

    private final CaseRun run;
    private final PlacementSizes sizes;
    private final double zipf;
    private final SocialGraph graph;
    private final List<ChirperWorkload> workloads = new ArrayList<>();

    ChirperCase(CaseRun run, PlacementSizes sizes, double zipf) {
        this.run = run;
        this.sizes = sizes;
        this.zipf = zipf;
        this.graph = run.graph()
                .map(ChirperCase::friendships)
                .orElseGet(() -> SocialGraph.generate(
                        sizes.users(),
                        Math.max(PlacementSizes.PARTITIONS, sizes.users() / USERS_PER_COMMUNITY),
                        FRIENDS,
                        LEAVING_SHARE,
                        1));
    }

    void compareThroughput() throws Exception {
        withSubjects(subjects -> {
            Comparison comparison = new Comparison(run, "commands/s");
            subjects.forEach((name, subject) -> comparison.add(name, () -> subject.rate(sizes.turnSeconds())));
            Comparison.Medians rates = comparison.measure(0, sizes.rounds());
            run.report(
                    "dynamic over offline", rates.ratio(PlacementSubject.DYNAMIC, PlacementSubject.OFFLINE), "times");
            run.report("dynamic over hash", rates.ratio(PlacementSubject.DYNAMIC, PlacementSubject.HASH), "times");
            subjects.forEach((name, subject) ->
                    run.report(name + ", across partitions", subject.lastShare(sizes.lastSeconds()), "% of commands"));
            workloads.forEach(
                    workload -> workload.addCelebrity(Math.max(1, graph.users() / USERS_PER_FAN), CELEBRITY_SHARE));
            recordAll(subjects, "with the celebrity");
            subjects.forEach((name, subject) -> {
                run.report(name + ", with the celebrity", subject.lastRate(sizes.lastSeconds()), "commands/s");
                run.report(
                        name + ", with the celebrity, across partitions",
                        subject.lastShare(sizes.lastSeconds()),
                        "% of commands");
            });
            requireNonNull(subjects.get(PlacementSubject.DYNAMIC))
                    .worstSecondOfAMove()
                    .ifPresent(worst -> run.report("worst second of a move", worst, "% of the rate before"));
            PlacementSubject.plot(run, "; a celebrity comes half way", subjects);
        });
    }

    /** Only posts can span partitions. */
    void comparePosts() throws Exception {
        withSubjects(subjects -> {
            subjects.forEach((name, subject) -> run.report(
                    name, subject.lastShare(sizes.lastSeconds()) * 100 / POST_PERCENT, "% of posts span partitions"));
            PlacementSubject.plot(run, "", subjects);
        });
    }

    private interface Experiment {
        void goOn(Map<String, PlacementSubject> subjects) throws Exception;
    }

    /** Runs the experiment on subjects that have finished their first phase. */
    private void withSubjects(Experiment experiment) throws Exception {
        run.progress(
                String.format(Locale.ROOT, "%,d users with %,d follows; warming up", graph.users(), graph.follows()));
        try (PlacementSubject warmUp = start(PartitioningOracle.byHash(), PlacementKind.DYNAMIC)) {
            warmUp.record(sizes.seconds() * 3 / 4);
        }
        try (PlacementSubject hash = start(PartitioningOracle.byHash(), PlacementKind.STATIC);
                PlacementSubject offline = start(cutInAdvance(), PlacementKind.STATIC);
                PlacementSubject dynamic = start(PartitioningOracle.byHash(), PlacementKind.DYNAMIC)) {
            Map<String, PlacementSubject> subjects = new LinkedHashMap<>();
            subjects.put(PlacementSubject.HASH, hash);
            subjects.put(PlacementSubject.OFFLINE, offline);
            subjects.put(PlacementSubject.DYNAMIC, dynamic);
            recordAll(subjects, "from the start");
            experiment.goOn(subjects);
            for (PlacementSubject subject : subjects.values()) {
                subject.check();
            }
        }
    }

    private void recordAll(Map<String, PlacementSubject> subjects, String phase) throws InterruptedException {
        for (Map.Entry<String, PlacementSubject> subject : subjects.entrySet()) {
            run.progress(subject.getKey() + ", " + sizes.seconds() + " s " + phase);
            subject.getValue().record(sizes.seconds());
        }
    }

    private PlacementSubject start(PartitioningOracle oracle, PlacementKind placement) {
        ChirperWorkload workload = newWorkload();
        workloads.add(workload);
        return new PlacementSubject(sizes, () -> new Chirper(oracle), placement, Execution.BORROW, workload);
    }

    private ChirperWorkload newWorkload() {
        return new ChirperWorkload(graph, sizes.connections(), POST_PERCENT, 0, zipf);
    }

    /**
     * Partitions offline, knowing the whole graph and each user's activity, with the same balance bound as the oracle.
     */
    private PartitioningOracle cutInAdvance() throws InterruptedException {
        ChirperWorkload activity = newWorkload();
        GraphBuilder weighted = Graph.builder();
        IntStream.range(0, graph.users()).forEach(user -> weighted.addVertex(1 + (long) (1e7 * activity.weight(user))));
        for (int user = 0; user < graph.users(); user++) {
            for (int follower : graph.followers(user)) {
                weighted.addEdge(user, follower, 1 + (int) (1e6 * activity.weight(user)));
            }
        }
        int[] parts = Partitioner.multilevel()
                .partition(
                        weighted.build(),
                        new Goal(
                                PlacementSizes.PARTITIONS,
                                Repartitioning.defaults().imbalance(),
                                1))
                .toArray();
        return key -> Chirper.user(key) < parts.length ? parts[Chirper.user(key)] : 0;
    }

    private static SocialGraph friendships(Graph given) {
        return SocialGraph.of(
                given.vertices(),
                user -> IntStream.range(0, given.degree(user))
                        .map(index -> given.neighbor(user, index))
                        .toArray());
    }
}
