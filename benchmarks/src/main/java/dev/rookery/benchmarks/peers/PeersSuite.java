package dev.rookery.benchmarks.peers;

import dev.rookery.apps.App;
import dev.rookery.benchmarks.CaseRun;
import dev.rookery.benchmarks.Comparison;
import dev.rookery.benchmarks.StateOptions;
import dev.rookery.benchmarks.Suite;
import dev.rookery.benchmarks.load.StoreSubject;
import dev.rookery.benchmarks.peers.aeron.AeronSubject;
import dev.rookery.benchmarks.peers.bftsmart.PlainBftSmart;
import dev.rookery.benchmarks.peers.jraft.JRaftSubject;
import dev.rookery.benchmarks.process.ChildProcessGroup;
import dev.rookery.benchmarks.services.ServicesSuite;
import dev.rookery.scheduling.SchedulerKind;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Stream;

/** Rookery beside its peers, its bare engines and sequential execution; and Volery beside ZooKeeper. */
public final class PeersSuite implements Suite {
    private static final PeerComparison.Plan FULL = new PeerComparison.Plan(Duration.ofSeconds(2), 6, 1, 5);
    private static final PeerComparison.Plan QUICK = new PeerComparison.Plan(Duration.ofSeconds(1), 6, 1, 5);
    private static final SyncedPutsCase.Plan FULL_ROWS = new SyncedPutsCase.Plan(
            new WarmUp(Duration.ofSeconds(1), Duration.ofSeconds(70)), Duration.ofSeconds(2), 3);
    private static final SyncedPutsCase.Plan QUICK_ROWS = new SyncedPutsCase.Plan(
            new WarmUp(Duration.ofSeconds(1), Duration.ofSeconds(10)), Duration.ofSeconds(1), 1);
    private static final Duration LINK_DELAY = Duration.ofMillis(10);
    private static final String SYNCED = "synced";
    private static final String DELAYED = "synced-10ms-links";
    private static final String IN_MEMORY = "in-memory";
    private static final String SEQUENCER = "sequencer";
    private static final int VALUE_BYTES = 100;
    private static final String PUT = "put-" + VALUE_BYTES + "B";
    private static final String GET = "get-" + VALUE_BYTES + "B";

    private static final List<String> COSTLY = List.of(App.AUTHKV.id(), App.COIN.id());
    private static final List<String> NOT_QUICK = List.of(
            SYNCED,
            DELAYED,
            IN_MEMORY,
            SEQUENCER,
            GET,
            "setData-100B",
            "setData-10000B",
            VoleryVsZooKeeper.MIXES,
            MillionNodes.CASE);
    private static final List<StoreSubject> SUBJECTS = List.of(
            new RookerySubject("bft-smart"),
            new PlainBftSmart(),
            new RookerySubject("raft"),
            new PlainRatis(),
            new PlainZooKeeper());

    @Override
    public String name() {
        return "peers";
    }

    @Override
    public String description() {
        return "Replicated writes on Rookery and on other systems, side by side.";
    }

    @Override
    public List<String> cases() {
        return Stream.of(
                        List.of(SYNCED, DELAYED, IN_MEMORY, SEQUENCER, PUT, GET),
                        EngineLimitCase.CASES,
                        COSTLY,
                        VoleryVsZooKeeper.CALLS,
                        List.of(VoleryVsZooKeeper.MIXES, MillionNodes.CASE))
                .flatMap(List::stream)
                .toList();
    }

    @Override
    public List<String> quickCases() {
        return cases().stream().filter(name -> !NOT_QUICK.contains(name)).toList();
    }

    @Override
    public Set<String> stateOptions() {
        return Set.of(StateOptions.HEAP, StateOptions.KEYS, StateOptions.VALUE_SIZE);
    }

    @Override
    public void run(CaseRun run) throws Exception {
        PeerComparison.Plan plan = run.quick() ? QUICK : FULL;
        SyncedPutsCase.Plan rows = run.quick() ? QUICK_ROWS : FULL_ROWS;
        List<SyncedPutsCase.Series> series = SyncedPutsCase.Series.of(run.state());
        int valueBytes = run.state().valueBytes().orElse(VALUE_BYTES);
        StoreSubject raft = new RookerySubject("raft");
        if (run.caseName().equals(SYNCED)) {
            SyncedPutsCase.compare(
                    run, rows, series, List.of(raft, new JRaftSubject(), new AeronSubject()), Duration.ZERO);
        } else if (run.caseName().equals(DELAYED)) {
            SyncedPutsCase.compare(run, rows, series, List.of(raft, new JRaftSubject()), LINK_DELAY);
        } else if (run.caseName().equals(IN_MEMORY)) {
            StoreSubject rookery = new RookerySubject("bft-smart");
            StoreSubject plain = new PlainBftSmart();
            Comparison.Medians rates = compare(run, plan, RookerySubject.WINDOWS, List.of(rookery, plain), valueBytes);
            run.report(rookery.name(), rates.ratio(rookery.name(), plain.name()), "x " + plain.name());
        } else if (run.caseName().equals(SEQUENCER)) {
            SequencerCase.measure(run, rows, valueBytes);
        } else if (run.caseName().equals(GET)) {
            ReadPaths.compare(run, VALUE_BYTES, plan.turn(), plan.warmUpSweeps() / 2, plan.rounds());
        } else if (EngineLimitCase.CASES.contains(run.caseName())) {
            EngineLimitCase.compare(run, plan);
        } else if (COSTLY.contains(run.caseName())) {
            ServicesSuite.compare(run, List.of(SchedulerKind.SEQUENTIAL, ServicesSuite.defaultScheduler()));
        } else if (VoleryVsZooKeeper.CALLS.contains(run.caseName())) {
            VoleryVsZooKeeper.compareCalls(run);
        } else if (run.caseName().equals(VoleryVsZooKeeper.MIXES)) {
            VoleryVsZooKeeper.compareMixes(run);
        } else if (run.caseName().equals(MillionNodes.CASE)) {
            MillionNodes.measure(run);
        } else {
            compare(run, plan, RookerySubject.WINDOWS, SUBJECTS, VALUE_BYTES);
        }
    }

    static Comparison.Medians compare(
            CaseRun run, PeerComparison.Plan plan, List<Integer> windows, List<StoreSubject> subjects, int valueBytes)
            throws Exception {
        SubjectJvm.Setup setup = SubjectJvm.Setup.of(run.state(), valueBytes, valueBytes, false);
        CompletableFuture<Comparison.Medians> rates = new CompletableFuture<>();

        ChildProcessGroup.run(children -> {
            List<SubjectJvm> jvms = new ArrayList<>();
            PeerComparison peers = new PeerComparison(run, plan);
            for (StoreSubject subject : subjects) {
                run.progress("starting " + subject.name());
                SubjectJvm jvm = SubjectJvm.start(children, subject, setup);
                jvms.add(jvm);
                peers.addSubject(subject.name(), windows, jvm::writesPerSecond);
            }
            rates.complete(peers.compare());
            for (SubjectJvm jvm : jvms) {
                jvm.check();
            }
        });
        return rates.join();
    }
}
