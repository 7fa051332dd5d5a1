package dev.rookery.benchmarks.services;

import dev.rookery.ClusterConfig;
import dev.rookery.apps.App;
import dev.rookery.apps.Mix;
import dev.rookery.apps.authkv.AuthenticatedWorkload;
import dev.rookery.apps.coin.CoinWorkload;
import dev.rookery.apps.kv.KeyValueWorkload;
import dev.rookery.apps.list.ListWorkload;
import dev.rookery.benchmarks.CaseRun;
import dev.rookery.benchmarks.Comparison;
import dev.rookery.benchmarks.Suite;
import dev.rookery.internal.config.EnumNames;
import dev.rookery.internal.netty.LoopbackNodes;
import dev.rookery.scheduling.SchedulerKind;
import java.util.List;
import java.util.stream.Stream;

/** The services of "Exploiting Concurrency in Sharded Parallel State Machine Replication", under each scheduler. */
public final class ServicesSuite implements Suite {
    private static final int SHARDS = 4;

    @Override
    public String name() {
        return "services";
    }

    @Override
    public String description() {
        return "The schedulers inside a replica, on the list, the key-value stores and the coin.";
    }

    @Override
    public List<String> cases() {
        return Stream.of(App.LIST, App.KV, App.AUTHKV, App.COIN).map(App::id).toList();
    }

    @Override
    public void run(CaseRun run) throws Exception {
        compare(run, List.of(SchedulerKind.values()));
    }

    /** The scheduler of a cluster whose settings name none. */
    public static SchedulerKind defaultScheduler() {
        return ClusterConfig.builder().nodes(LoopbackNodes.nodes(1, 1)).build().scheduler();
    }

    /** Runs the app that the case is named after under those schedulers, of which one is the sequential one. */
    public static void compare(CaseRun run, List<SchedulerKind> schedulers) throws Exception {
        run.progress("making the commands");
        Script script = script(App.named(run.caseName()).orElseThrow());
        Comparison comparison = new Comparison(run, "commands/s");
        schedulers.forEach(scheduler -> comparison.add(EnumNames.of(scheduler), () -> script.replay(scheduler)));
        Comparison.Medians rates = run.quick() ? comparison.measure(2, 3) : comparison.measure(4, 5);
        for (SchedulerKind scheduler : schedulers) {
            if (scheduler != SchedulerKind.SEQUENTIAL) {
                String name = EnumNames.of(scheduler);
                run.report(name, rates.ratio(name, EnumNames.of(SchedulerKind.SEQUENTIAL)), "x sequential");
            }
        }
    }

    /** Each takes a second or two on one core. */
    private static Script script(App app) {
        Mix mix = Mix.of(SHARDS);
        return switch (app) {
            case LIST -> new Script(app::newService, new ListWorkload(mix, 1024, 10_000, 10_000), 50_000);
            case KV -> new Script(app::newService, new KeyValueWorkload(mix, 4096, 2500, 100), 200_000);
            case AUTHKV -> new Script(app::newService, new AuthenticatedWorkload(mix, 128), 2048);
            case COIN -> new Script(app::newService, new CoinWorkload(SHARDS, 128, 70), 2048);
            default -> throw new IllegalArgumentException("The suite has no case " + app.id() + ".");
        };
    }
}
