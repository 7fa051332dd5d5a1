package dev.rookery.internal.execution;

import dev.rookery.internal.schema.SchemaComparison;
import dev.rookery.internal.schema.ServiceSchema;
import dev.rookery.internal.schema.StoredDataCheck;
import dev.rookery.internal.store.ObjectReader;
import java.util.List;

/** Decides whether this version of a service can take over what an earlier one has stored. Thread-safe. */
public final class SchemaCompatibility {
    private final CommandExecutor executor;
    private final ServiceSchema schema;

    SchemaCompatibility(CommandExecutor executor) {
        this.executor = executor;
        this.schema = executor.serviceSchema();
    }

    /** Why this version cannot follow one with the stored schema, whatever the objects are. */
    public List<String> problems(ServiceSchema stored) {
        return SchemaComparison.of(stored, schema).refusals();
    }

    /** Whether {@link #problems(ServiceSchema, ObjectReader)} has to read the store. */
    public boolean needsScan(ServiceSchema stored) {
        return SchemaComparison.of(stored, schema).needsDataCheck() || schema.migratesObjectsOf(stored);
    }

    /** Why this version cannot take over these objects. Nothing may write them meanwhile. It may wait for the disk. */
    public List<String> problems(ServiceSchema stored, ObjectReader store) {
        SchemaComparison comparison = SchemaComparison.of(stored, schema);
        if (!comparison.refusals().isEmpty()) {
            return comparison.refusals();
        }
        StoredDataCheck check = new StoredDataCheck(comparison, executor.objects()::requireReadable);
        check.visitAll(store);
        return check.refusals().isEmpty() && schema.migratesObjectsOf(stored)
                ? RowMigrationScan.problems(executor, store)
                : check.refusals();
    }
}
