package dev.rookery.internal.simulator;

import dev.rookery.internal.bytes.ByteSlice;
import dev.rookery.internal.execution.EncodingOrigin;
import dev.rookery.internal.execution.ReplicaFatalError;
import dev.rookery.internal.store.ObjectReader;
import dev.rookery.internal.store.ObjectStore;
import dev.rookery.scheduling.Footprint;
import java.util.Objects;
import java.util.function.Predicate;

/** Hashes stored objects, so that two stores can be compared. */
final class StateHasher {
    private final ReleasePlan plan;

    StateHasher(ReleasePlan plan) {
        this.plan = plan;
    }

    /** Visits the objects under the keys that the footprint writes. */
    static void forEachWritten(ObjectStore store, Footprint footprint, ObjectReader.Visitor visitor) {
        if (footprint.coversEverything() && !footprint.isReadOnly()) {
            store.reader().forEach(visitor);
        }
        for (int i = 0; i < footprint.keyCount(); i++) {
            if (footprint.writesKey(i)) {
                store.reader().forEachUnder(footprint.key(i), visitor);
            }
        }
    }

    /** Hashes the objects under the keys that the footprint writes and that pass the filter. */
    long hash(ObjectStore store, Footprint footprint, Predicate<String> filter) {
        long[] sum = {0};
        forEachWritten(store, footprint, (key, name, encoded) -> {
            if (filter.test(key)) {
                long hash = (((long) Objects.hash(key, name) << 32)
                                + comparable(key, name, encoded).hashCode())
                        * 0x9E3779B97F4A7C15L;
                sum[0] += hash ^ (hash >>> 29);
            }
        });
        return sum[0];
    }

    /** During a release, each partition may store its copy of a key that is everywhere with its own names of fields. */
    private ByteSlice comparable(String key, String name, ByteSlice encoded) {
        try {
            return plan.hasReleases() && plan.clientOracle().isEverywhere(key)
                    ? plan.newest().executor.objects().restore(key, name, encoded, EncodingOrigin.PEER)
                    : encoded;
        } catch (RuntimeException | ReplicaFatalError unknownToNewest) {
            return encoded;
        }
    }
}
