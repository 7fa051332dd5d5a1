package dev.rookery.internal.multipartition.multicast;

import dev.rookery.internal.bytes.ByteSlice;
import dev.rookery.internal.bytes.Decoder;
import dev.rookery.internal.bytes.Encoder;
import dev.rookery.internal.multipartition.message.VoterState;
import dev.rookery.internal.schema.ServiceSchema;
import java.util.BitSet;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.Supplier;

/**
 * One end of an ordered stream of votes for each partition. A schema is large and seldom changes, so the writer leaves
 * it out unless it differs from the stream's last one, and the reader puts it back.
 */
final class SchemaDeduplicator {
    private final Map<Integer, ServiceSchema> byPartition = new TreeMap<>();

    /** For the writer. */
    VoterState omitIfKnown(int partition, VoterState voter) {
        return voter.hasBuild() && voter.schema().equals(byPartition.put(partition, voter.schema()))
                ? voter.withSchema(ServiceSchema.EMPTY)
                : voter;
    }

    /** For the reader. */
    VoterState complete(int partition, VoterState voter) {
        if (!voter.hasBuild()) {
            return voter;
        }
        if (!voter.schema().equals(ServiceSchema.EMPTY)) {
            byPartition.put(partition, voter.schema());
        }
        return voter.withSchema(byPartition.getOrDefault(partition, ServiceSchema.EMPTY));
    }

    /** Saves one record for each distinct schema. */
    void save(Supplier<Encoder> records) {
        Map<ServiceSchema, BitSet> partitions = new LinkedHashMap<>();
        byPartition.forEach((partition, schema) ->
                partitions.computeIfAbsent(schema, unused -> new BitSet()).set(partition));
        partitions.forEach((schema, having) ->
                records.get().bytes(ByteSlice.of(having.toByteArray())).raw(schema.toBytes()));
    }

    void load(Decoder in) {
        BitSet having = BitSet.valueOf(in.bytes().toArray());
        ServiceSchema schema = ServiceSchema.fromBytes(in.rest());
        having.stream().forEach(partition -> byPartition.put(partition, schema));
    }
}
