package dev.rookery.internal.replica;

import static java.util.Objects.requireNonNull;

import dev.rookery.internal.net.Deferred;
import dev.rookery.internal.net.Mailbox;
import dev.rookery.internal.session.Sessions;
import dev.rookery.internal.state.Capture;
import dev.rookery.internal.state.Store;
import dev.rookery.scheduling.Scheduler;
import java.util.ArrayDeque;
import java.util.Queue;
import java.util.function.Consumer;

/** Feeds the scheduler in the partition's order, and takes finished jobs back to the loop. */
public final class Dispatcher {
    private static final long MAX_UNFINISHED_BYTES = 32 << 20;
    private static final long REFILL_MILLIS = 1;

    final Mailbox<Job> finished;

    private final Sessions sessions;
    private final Scheduler scheduler;
    private final int capacity;
    /** What the scheduler had no room for. Admission and the partitions' credit bound it. */
    private final Queue<Job> overflow = new ArrayDeque<>();

    private final Deferred refill;
    private Consumer<Job> onPlacing = job -> {};
    private Consumer<Job> onRetired = job -> {};
    private long ranks;
    private Capture capture = Capture.none();

    private int unfinished;
    private int toRun;
    private long unfinishedBytes;
    private boolean closed;

    Dispatcher(Environment environment, Sessions sessions) {
        this.sessions = sessions;
        this.scheduler = environment.startScheduler();
        this.capacity = environment.capacity();
        this.finished = new Mailbox<>(environment.loop(), this::ran);
        this.refill = new Deferred(environment.loop(), REFILL_MILLIS, this::refill);
    }

    /** Gives the job the next place in the partition's order. */
    public void handOver(Job job) {
        job.place = sessions.places();
        if (job.isLogged()) {
            onPlacing.accept(job);
            sessions.takePlace();
            if (job.slot != null) {
                job.slot.placeAt(job.place);
            }
        }
        job.rank = ranks++;
        job.capture = capture;
        job.trace = job.site.environment().instruments().placed(job);
        unfinished++;
        toRun++;
        unfinishedBytes += job.size();
        if (!overflow.isEmpty() || !scheduler.trySubmit(job)) {
            overflow.add(job);
            refill.request();
        }
    }

    public int unfinished() {
        return unfinished;
    }

    /** How many of those have yet to end their last run. */
    int toRun() {
        return toRun;
    }

    /** How many jobs have been handed over. */
    long ranks() {
        return ranks;
    }

    /** The listener sees each logged job just before it takes its place. */
    void onPlacing(Consumer<Job> listener) {
        onPlacing = listener;
    }

    void onRetired(Consumer<Job> listener) {
        onRetired = listener;
    }

    /** Whether the workers are busy, and have more than that many commands before them. */
    boolean hasToRun(long commands) {
        return toRun > commands && !scheduler.isStalled();
    }

    /** Whether a leader should take new commands. */
    boolean hasRoom() {
        return unfinished < capacity && unfinishedBytes < MAX_UNFINISHED_BYTES;
    }

    /**
     * Whether the sequencer should pause. It must not while all jobs wait for other partitions, since the awaited
     * messages are further down the log.
     */
    boolean isCongested(boolean laden) {
        refill();
        if (!hasRoom()) {
            // A scheduler that runs jobs on the loop is always stalled, and they would pile up here.
            finished.drain();
        }
        return (laden || !hasRoom()) && !scheduler.isStalled();
    }

    /** Has the jobs from now on preserve what they change, for a cut at this point. */
    Capture beginCapture(Store.Visitor sink) {
        capture = capture.next(sink);
        return capture;
    }

    /** No outcome leaves after this, which matters because the workers are interrupted. */
    void close() {
        closed = true;
        overflow.clear();
        scheduler.close();
    }

    private void refill() {
        while (!overflow.isEmpty() && scheduler.trySubmit(overflow.element())) {
            overflow.remove();
        }
        if (!overflow.isEmpty()) {
            refill.request();
        }
    }

    private void ran(Job job) {
        if (!closed) {
            toRun--;
            job.ran();
            job.release();
        }
    }

    /** Nothing holds the job any more. */
    void retire(Job job) {
        unfinished--;
        unfinishedBytes -= job.size();
        if (!job.events.isEmpty()) {
            sessions.subscriptions().publish(job.place, job.events);
        }
        if (job.slot != null) {
            job.slot.answer(requireNonNull(job.outcome));
        }
        if (job.trace != null) {
            job.trace.retired();
        }
        onRetired.accept(job);
    }
}
