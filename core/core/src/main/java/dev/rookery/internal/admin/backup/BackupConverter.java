package dev.rookery.internal.admin.backup;

import dev.rookery.internal.bytes.ByteSlice;
import dev.rookery.internal.execution.CommandExecutor;
import dev.rookery.internal.execution.EncodingOrigin;
import dev.rookery.internal.execution.ReplicaFatalError;
import dev.rookery.internal.schema.KeptFields;
import dev.rookery.internal.schema.SchemaComparison;
import dev.rookery.internal.schema.ServiceSchema;
import dev.rookery.internal.schema.StoredDataCheck;
import dev.rookery.internal.snapshot.SnapshotSink;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Checks a backup's schemas and objects against a service, and passes each object on in the service's own form. So the
 * new cluster holds no earlier form of anything. It throws a {@link ReplicaFatalError} at what the service cannot read.
 */
final class BackupConverter implements SnapshotSink {
    private final CommandExecutor executor;
    private final SnapshotSink converted;

    /** Null for a partition's objects that come without a schema. */
    private @Nullable StoredDataCheck check;

    private boolean needsTrial;

    /** The service's schema, with the fields of the backup that the service keeps unread. */
    private ServiceSchema restored;

    BackupConverter(CommandExecutor executor, SnapshotSink converted) {
        this.executor = executor;
        this.converted = converted;
        restored = executor.serviceSchema();
    }

    @Override
    public void format(int version) {
        check = null;
    }

    @Override
    public void schema(ServiceSchema stored) {
        SchemaComparison comparison = SchemaComparison.of(stored, executor.serviceSchema());
        refuseIfAny(comparison.refusalsOfObjects());
        restored = restored.with(stored);
        needsTrial = comparison.hasChangedCodec();
        // Every object is decoded anyway.
        check = stored.equals(ServiceSchema.EMPTY) ? null : new StoredDataCheck(comparison, (key, name, encoded) -> {});
    }

    @Override
    public void object(String key, String name, ByteSlice encoded) {
        if (check != null) {
            check.visit(key, name, encoded);
            refuseIfAny(check.refusals());
        }
        EncodingOrigin origin =
                check == null ? EncodingOrigin.STORAGE : needsTrial ? EncodingOrigin.TRIAL : EncodingOrigin.PEER;
        // The cluster turns an object into rows itself, since only it sees whether two rows have one name.
        converted.object(
                key, name, executor.objects().load(key, name, encoded, origin).getOrDefault(name, encoded));
    }

    /** See {@link KeptFields}. */
    ByteSlice keptFields() {
        return KeptFields.of(restored);
    }

    private static void refuseIfAny(List<String> problems) {
        if (!problems.isEmpty()) {
            throw new ReplicaFatalError(String.join(" ", problems), null);
        }
    }
}
