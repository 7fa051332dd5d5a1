package dev.rookery.internal.monitor;

import dev.rookery.Faults;
import dev.rookery.Node;
import dev.rookery.internal.environment.DurableStorage;
import dev.rookery.internal.environment.Environment;
import dev.rookery.internal.environment.Problems;
import dev.rookery.internal.environment.ReplicaContext;
import dev.rookery.internal.store.ObjectStore;
import java.util.function.BooleanSupplier;
import java.util.function.LongSupplier;

/**
 * Measures how close this replica's store and disk are to their limits, and warns of it. A fill of 1 is the limit. The
 * measurements are only advice to the leader, which decides through the log whether commands may grow the state.
 */
public final class FillMonitor {
    /** One resource's level. It falls only well below where it rose, so that it does not change with every command. */
    private static final class Gauge {
        private static final double HYSTERESIS = 0.95;

        private final double warningFill;
        double fill;
        boolean warns;
        boolean full;

        Gauge(double warningFill) {
            this.warningFill = warningFill;
        }

        void set(double next) {
            fill = next;
            warns = next >= warningFill * (warns ? HYSTERESIS : 1);
            full = next >= (full ? HYSTERESIS : 1);
        }
    }

    /** For the log's preallocated files, and for what is written between two readings of the free space. */
    private static final long DISK_MARGIN_BYTES = 32 << 20;

    private static final String STORE_CURE = " Delete data, raise the heap or store-limit, or add a partition.";
    private static final String DISK_CURE = " Free space on it, or delete data.";

    private final ReplicaContext context;
    private final ObjectStore objects;
    private final LongSupplier snapshotBytes;
    private final BooleanSupplier refusesGrowth;
    private final Runnable onFullChanged;
    private final Gauge store = new Gauge(0.75);
    private final Gauge disk = new Gauge(0.5);

    /**
     * Creates a monitor.
     *
     * @param snapshotBytes the size of the latest snapshot on disk
     * @param refusesGrowth whether the log says that the partition is full
     * @param onFullChanged runs when {@link #isFull} has changed
     */
    public FillMonitor(
            ReplicaContext context,
            ObjectStore objects,
            LongSupplier snapshotBytes,
            BooleanSupplier refusesGrowth,
            Runnable onFullChanged) {
        this.context = context;
        this.objects = objects;
        this.snapshotBytes = snapshotBytes;
        this.refusesGrowth = refusesGrowth;
        this.onFullChanged = onFullChanged;
    }

    /** Whether this replica's own store or disk had reached its limit at the last measurement. */
    public boolean isFull() {
        return store.full || disk.full;
    }

    public boolean storeWarns() {
        return store.warns;
    }

    public boolean diskWarns() {
        return disk.warns;
    }

    public double storeFill() {
        return store.fill;
    }

    /** Cheap enough to call for each batch of commands. */
    public void measure() {
        Environment environment = context.environment();
        // The location oracle's state does not grow with the service's, so refusing its commands would free nothing.
        DurableStorage storage = context.self().partition() == Node.ORACLE ? null : environment.storage();
        boolean wasFull = isFull();
        long usedBytes = objects.usedBytes();
        store.set(environment.storeFill(usedBytes, !objects.usesDisk()));
        long reserveBytes = diskReserveBytes(
                Math.max(usedBytes, snapshotBytes.getAsLong()),
                context.config().snapshotAfterBytes(),
                objects.usesDisk());
        disk.set(storage == null ? 0 : (double) reserveBytes / Math.max(1, storage.freeBytes()));
        environment.metrics().fill(store.fill, disk.fill, refusesGrowth.getAsBoolean());
        environment.problems().set(Problems.Kind.FILL, problem());
        if (isFull() != wasFull) {
            onFullChanged.run();
        }
    }

    /** Deletes grow the log too, until the next snapshot is due. That snapshot is written before anything is freed. */
    public static long diskReserveBytes(long nextSnapshotBytes, long snapshotAfterBytes, boolean usesDisk) {
        // The disk store's checkpoints come at a fixed distance, but each may keep all files that are rewritten
        // meanwhile.
        long logBytes = Math.max(snapshotAfterBytes, usesDisk ? 0 : nextSnapshotBytes) * 3 / 2;
        return nextSnapshotBytes + logBytes + DISK_MARGIN_BYTES;
    }

    private String problem() {
        String own = "";
        if (store.full) {
            own = "Its store is full." + STORE_CURE;
        } else if (disk.full) {
            own = "Its disk is full, but for the space that the log and the next snapshot need." + DISK_CURE;
        } else if (store.warns) {
            own = "Its store has reached three quarters of its limit." + STORE_CURE;
        } else if (disk.warns) {
            own = "Its disk has less than twice the space that the log and the next snapshot need." + DISK_CURE;
        }
        if (refusesGrowth.getAsBoolean()) {
            return ("Its partition is full, and refuses commands that grow the state. " + own).strip();
        }
        return isFull() && context.config().faults() == Faults.BYZANTINE
                ? own + " Byzantine mode does not refuse growth."
                : own;
    }
}
