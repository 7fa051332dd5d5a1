package dev.rookery.internal.crossing;

import dev.rookery.internal.state.Invocation;
import dev.rookery.internal.wire.Bytes;
import dev.rookery.internal.wire.Decoder;
import dev.rookery.internal.wire.Encoder;
import dev.rookery.internal.wire.Envelope;
import dev.rookery.internal.wire.Limits;
import java.util.BitSet;

/**
 * A command with several destinations.
 *
 * @param id unique in the cluster, the tie-breaker in a round, and modulo {@link Limits#MAX_PARTITIONS} its coordinator
 * @param destinations nobody changes them
 */
record Shared(long id, BitSet destinations, Invocation invocation) {
    int coordinator() {
        return (int) (id % Limits.MAX_PARTITIONS);
    }

    Envelope envelope() {
        return invocation.envelope();
    }

    /** The destinations besides this one. */
    int[] others(int self) {
        int[] others = new int[destinations.cardinality() - 1];
        for (int i = 0, partition = destinations.nextSetBit(0);
                i < others.length;
                partition = destinations.nextSetBit(partition + 1)) {
            if (partition != self) {
                others[i++] = partition;
            }
        }
        return others;
    }

    int size() {
        return envelope().size();
    }

    void write(Encoder out) {
        invocation.write(out.number(id).bytes(Bytes.of(destinations.toByteArray())));
    }

    static Shared read(Decoder in) {
        return new Shared(in.number(), BitSet.valueOf(in.bytes().toArray()), Invocation.read(in));
    }
}
