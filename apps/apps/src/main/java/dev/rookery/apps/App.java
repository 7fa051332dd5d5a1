package dev.rookery.apps;

import dev.rookery.StateMachine;
import dev.rookery.apps.authkv.AuthenticatedStore;
import dev.rookery.apps.authkv.AuthenticatedWorkload;
import dev.rookery.apps.chirper.Chirper;
import dev.rookery.apps.chirper.ChirperWorkload;
import dev.rookery.apps.chirper.SocialGraph;
import dev.rookery.apps.coin.CoinWorkload;
import dev.rookery.apps.coin.Ledger;
import dev.rookery.apps.exchange.Exchange;
import dev.rookery.apps.exchange.ExchangeWorkload;
import dev.rookery.apps.kv.KeyValueStore;
import dev.rookery.apps.kv.KeyValueWorkload;
import dev.rookery.apps.list.LinkedLists;
import dev.rookery.apps.list.ListWorkload;
import dev.rookery.apps.tpcc.Scale;
import dev.rookery.apps.tpcc.Tpcc;
import dev.rookery.apps.tpcc.TpccWorkload;
import dev.rookery.testkit.Workload;
import dev.rookery.volery.Volery;
import dev.rookery.volery.VoleryWorkload;
import java.util.Arrays;
import java.util.Locale;
import java.util.Optional;

/** The bundled services, under the names that the {@code rookery} command uses. */
public enum App {
    LIST,
    KV,
    AUTHKV,
    COIN,
    TPCC,
    CHIRPER,
    EXCHANGE,
    VOLERY;

    /** Such as {@code kv}. */
    public String id() {
        return name().toLowerCase(Locale.ROOT);
    }

    /** The app of that name, in any letter case. */
    public static Optional<App> named(String id) {
        return Arrays.stream(values())
                .filter(app -> app.id().equalsIgnoreCase(id))
                .findFirst();
    }

    public StateMachine newService() {
        return switch (this) {
            case LIST -> new LinkedLists();
            case KV -> new KeyValueStore();
            case AUTHKV -> new AuthenticatedStore();
            case COIN -> new Ledger();
            case TPCC -> new Tpcc();
            case CHIRPER -> new Chirper();
            case EXCHANGE -> new Exchange();
            case VOLERY -> new Volery();
        };
    }

    /** A workload that keeps a small cluster busy and changes its state, with four shards or one warehouse for each partition. */
    public Workload workload(int partitions) {
        int shards = 4 * partitions;
        return switch (this) {
            case LIST -> new ListWorkload(Mix.of(shards), 256, 1000, 2000);
            case KV -> new KeyValueWorkload(new Mix(shards, 50, 5, 0), 1024, 1000, 100);
            case AUTHKV -> new AuthenticatedWorkload(new Mix(shards, 50, 0, 0), 32);
            case COIN -> new CoinWorkload(shards, Math.max(32, shards), 70);
            case TPCC -> new TpccWorkload(Scale.small(partitions), 10 * partitions);
            case CHIRPER ->
                new ChirperWorkload(SocialGraph.generate(16 * shards, shards, 6, 0.05, 1), 128, 15, 2, 0.95);
            case EXCHANGE -> new ExchangeWorkload(shards, 32);
            case VOLERY -> VoleryWorkload.create();
        };
    }
}
