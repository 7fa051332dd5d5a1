package dev.rookery.internal.scheduling.auto;

import dev.rookery.internal.scheduling.BackgroundTask;
import dev.rookery.internal.scheduling.WorkerParking;
import java.lang.invoke.VarHandle;
import java.util.ArrayList;
import java.util.List;
import java.util.function.BooleanSupplier;

/**
 * Limits the workers that hold tasks to one for each processor, plus one for each that is blocked. As a background task
 * it counts the blocked workers. It runs only while the limit matters, and polls less often while it finds none.
 *
 * <p>A submitter that runs tasks beside the workers reserves a processor, so that no worker competes with it. The
 * reservation ends if the submitter does not renew it between two polls.
 */
final class WorkerLimiter extends BackgroundTask {
    private enum ProcessorReservation {
        NONE,
        EXPIRING,
        RENEWED
    }

    private static final long MIN_WATCH_NANOS = 1_000_000;
    private static final long MAX_WATCH_NANOS = 8_000_000;

    private final int workers;
    final int processors;
    /** Whether the workers can take all processors, and could spare one. */
    private final boolean reservable;

    private final WorkerParking parking;
    private final ReadyTasks ready;
    private final List<BooleanSupplier> blockedChecks = new ArrayList<>();

    private final PaddedAtomicLong active = new PaddedAtomicLong();
    private volatile int limit;
    private volatile ProcessorReservation reservation = ProcessorReservation.NONE;
    private long pauseNanos = MIN_WATCH_NANOS;

    WorkerLimiter(int workers, int processors, WorkerParking parking, ReadyTasks ready) {
        super("watch");
        this.workers = workers;
        this.processors = Math.min(processors, workers);
        this.reservable = processors > 1 && workers >= processors;
        this.parking = parking;
        this.ready = ready;
        this.limit = this.processors;
    }

    /** Adds a worker's check of whether it is blocked. Called before the threads start. */
    void watch(BooleanSupplier isBlocked) {
        blockedChecks.add(isBlocked);
    }

    /** How many more workers may become active. It is negative if some should stop. */
    int vacancies() {
        return allowed() - (int) active.get();
    }

    /** Only the submitter may call this. */
    void reserveProcessor() {
        if (reservable && reservation != ProcessorReservation.RENEWED) {
            reservation = ProcessorReservation.RENEWED;
            wake();
        }
    }

    void endReservation() {
        if (reservation != ProcessorReservation.NONE) {
            reservation = ProcessorReservation.NONE;
            signalWork();
        }
    }

    /** Whether some workers run tasks, but fewer than there are processors. */
    boolean leaveAProcessorIdle() {
        long count = active.get();
        return count > 0 && count < processors;
    }

    boolean tryEnter() {
        for (long count = active.get(); count < allowed(); count = active.get()) {
            if (active.compareAndSet(count, count + 1)) {
                return true;
            }
        }
        return false;
    }

    void leave() {
        active.add(-1);
    }

    /** Wakes a worker, or the watch for blocked workers. Called after making work that this thread will not do. */
    void signalWork() {
        // A worker looks for work after it leaves. So either it sees the work, or this thread sees the vacancy.
        VarHandle.fullFence();
        long count = active.get();
        if (count < allowed()) {
            parking.wakeAny();
        }
        if (count >= processors && processors < workers && isSleeping()) {
            wake();
        }
    }

    @Override
    protected long pauseNanos() {
        return pauseNanos;
    }

    @Override
    protected boolean hasWork() {
        long count = active.get();
        return reservation != ProcessorReservation.NONE
                || count > processors
                || (processors < workers && count == processors && !ready.isEmpty());
    }

    @Override
    protected boolean step() {
        if (reservation == ProcessorReservation.RENEWED) {
            reservation = ProcessorReservation.EXPIRING;
        } else {
            endReservation();
        }
        int blocked = 0;
        for (int i = 0; i < blockedChecks.size(); i++) {
            blocked += blockedChecks.get(i).getAsBoolean() ? 1 : 0;
        }
        pauseNanos = blocked > 0 ? MIN_WATCH_NANOS : Math.min(2 * pauseNanos, MAX_WATCH_NANOS);
        int before = limit;
        long count = active.get();
        // If nearly all active workers are blocked, the added workers will probably block too.
        int needed = Math.min(workers, processors + (4L * blocked >= 3 * count ? 2 * blocked : blocked));
        // Lower the limit only when more workers compute than there are processors, not because the load has paused.
        int after = count - blocked > processors ? needed : Math.max(before, needed);
        limit = after;
        if (after > before) {
            parking.wakeAny();
        }
        return after != before;
    }

    private int allowed() {
        return reservation == ProcessorReservation.NONE ? limit : limit - 1;
    }
}
