package dev.rookery.internal.release;

import dev.rookery.internal.environment.ReplicaContext;
import dev.rookery.internal.execution.CommandExecutor;
import dev.rookery.internal.schema.ServiceSchema;
import dev.rookery.internal.store.ObjectStore;
import java.io.UncheckedIOException;
import java.util.List;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Finds out whether a standby's build can read what the partition stores. The schemas alone decide that for an ordinary
 * release. Otherwise the objects are scanned: while commands go on, so that no suspension is in vain, and again when
 * they have been drained. For the event loop only.
 */
final class SchemaCheck {
    private static final Logger LOG = LoggerFactory.getLogger(SchemaCheck.class);

    /** A scan that has found a problem is repeated after this many times its duration, since the objects change. */
    private static final int BACKOFF_FACTOR = 10;

    private static final long NO_RELEASE = -1;

    private final ReplicaContext context;
    private final CommandExecutor executor;
    private final ActiveBuild active;
    private final ObjectStore store;
    private final Runnable onChange;
    private @Nullable ServiceSchema checked;
    private List<String> problems = List.of();
    private boolean needsScan;
    private boolean hasScanned;
    private boolean scanning;
    private long nextScanMillis;

    /** The release whose drained state has been scanned. */
    private long scannedRelease = NO_RELEASE;

    SchemaCheck(
            ReplicaContext context,
            CommandExecutor executor,
            ActiveBuild active,
            ObjectStore store,
            Runnable onChange) {
        this.context = context;
        this.executor = executor;
        this.active = active;
        this.store = store;
        this.onChange = onChange;
    }

    /** Brings the answers up to date, and begins a scan if one is due. */
    @SuppressWarnings("ReferenceEquality") // A schema is immutable, and large.
    void update(boolean isDrained) {
        if (checked != active.schema()) {
            checked = active.schema();
            problems = executor.compatibility().problems(checked);
            needsScan = problems.isEmpty() && executor.compatibility().needsScan(checked);
            hasScanned = false;
            scannedRelease = NO_RELEASE;
        }
        boolean isDue = !hasScanned
                || (isDrained && scannedRelease != active.release())
                || (!isDrained && !problems.isEmpty() && context.loop().monotonicMillis() - nextScanMillis >= 0);
        if (needsScan && isDue && !scanning) {
            scan(active.schema(), isDrained ? active.release() : NO_RELEASE);
        }
    }

    /** Why the build cannot read what is stored, as far as is known. */
    List<String> problems() {
        return problems;
    }

    boolean seemsReadable() {
        return problems.isEmpty() && (!needsScan || hasScanned);
    }

    /** Whether the build is sure to read the drained state. */
    boolean isReadable() {
        return problems.isEmpty() && (!needsScan || scannedRelease == active.release());
    }

    @SuppressWarnings("ReferenceEquality") // As above.
    private void scan(ServiceSchema schema, long drainedRelease) {
        scanning = true;
        long startMillis = context.loop().monotonicMillis();
        context.environment().inBackground(() -> {
            List<String> found;
            try {
                found = executor.compatibility().problems(schema, store.reader());
            } catch (UncheckedIOException e) {
                if (store.isClosed()) {
                    return;
                }
                throw e;
            }
            context.loop().execute(() -> {
                scanning = false;
                if (schema == checked) {
                    long nowMillis = context.loop().monotonicMillis();
                    if (found.isEmpty() && drainedRelease == NO_RELEASE) {
                        LOG.info(
                                "{} took {} ms to check the stored objects, and clients will wait as long at the switch",
                                context.self().name(),
                                nowMillis - startMillis);
                    }
                    problems = found;
                    hasScanned = true;
                    scannedRelease = drainedRelease;
                    nextScanMillis = nowMillis
                            + BACKOFF_FACTOR * Math.max(context.leaderTimeoutMillis(), nowMillis - startMillis);
                }
                onChange.run();
            });
        });
    }
}
