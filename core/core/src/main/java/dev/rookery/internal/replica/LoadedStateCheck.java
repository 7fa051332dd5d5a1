package dev.rookery.internal.replica;

import dev.rookery.PartitioningOracle;
import dev.rookery.internal.codehash.CodeHash;
import dev.rookery.internal.environment.ReplicaContext;
import dev.rookery.internal.placement.check.StoredKeyCheck;
import dev.rookery.internal.state.ReplicatedState;
import dev.rookery.internal.store.ObjectStore;
import java.io.UncheckedIOException;
import java.util.concurrent.CompletableFuture;

/** Checks a replica's oracle against each state that the replica loads. For the event loop only. */
final class LoadedStateCheck {
    private final ReplicaContext context;
    private final PartitioningOracle oracle;

    LoadedStateCheck(ReplicaContext context, PartitioningOracle oracle) {
        this.context = context;
        this.oracle = oracle;
    }

    /** For the empty store of a first start, so that the next start need not scan what is written from now on. */
    void startEmpty(ObjectStore store) {
        // A sole partition stores keys without asking the oracle.
        boolean startsSole =
                context.config().initialPartitions() == 1 && context.self().partition() == 0;
        if (context.usesServiceOracle() && !startsSole && store.usesDisk()) {
            store.markCheckedWith(CodeHash.ofFunction(oracle));
        }
    }

    /** Completes on the event loop if the oracle fits the state. Otherwise the replica stops. */
    CompletableFuture<Void> check(ReplicatedState state) {
        if (!context.usesServiceOracle() || state.placement().isSole()) {
            return CompletableFuture.completedFuture(null);
        }
        ObjectStore store = state.store();
        StoredKeyCheck check = new StoredKeyCheck(
                context.self().partition(),
                state.placement(),
                store,
                state.loggedRouting().sample());
        CompletableFuture<Void> done = new CompletableFuture<>();
        context.environment().inBackground(() -> {
            try {
                check.run(() -> CodeHash.ofFunction(oracle));
            } catch (UncheckedIOException e) {
                if (store.isClosed()) {
                    return;
                }
                throw e;
            }
            context.loop().execute(() -> done.complete(null));
        });
        return done;
    }
}
