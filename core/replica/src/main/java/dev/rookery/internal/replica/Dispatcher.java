package dev.rookery.internal.replica;

import static java.util.Objects.requireNonNull;

import dev.rookery.internal.net.Deferred;
import dev.rookery.internal.net.Mailbox;
import dev.rookery.internal.session.Sessions;
import dev.rookery.internal.state.Capture;
import dev.rookery.internal.state.Store;
import dev.rookery.internal.wire.Poll;
import dev.rookery.scheduling.Scheduler;
import java.util.ArrayDeque;
import java.util.List;
import java.util.Objects;
import java.util.Queue;
import java.util.function.Consumer;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Feeds the scheduler in the partition's order, and takes finished jobs back to the loop. */
public final class Dispatcher {
    private static final long MAX_UNFINISHED_BYTES = 32 << 20;
    /** Far beyond what a leader admits, with all the other partitions' credit. */
    private static final int OVERRUN_COMMANDS = 1 << 17;

    private static final long OVERRUN_BYTES = 8 * MAX_UNFINISHED_BYTES;
    private static final long REFILL_MILLIS = 1;

    final Mailbox<Job> finished;

    /** Jobs that have begun to wait for the log's decision. */
    final Mailbox<Job> faulted;

    private final Environment environment;
    private final Sessions sessions;
    private final Scheduler scheduler;
    private final int capacity;
    /** What the scheduler had no room for. Admission and the partitions' credit bound it. */
    private final Queue<Job> overflow = new ArrayDeque<>();

    private final Deferred refill;
    private Consumer<Job> onPlacing = job -> {};
    private Consumer<Job> onRetired = job -> {};
    private Runnable onHeld = () -> {};

    /** The ends of the list of jobs that have yet to end their last run, in their order. */
    private @Nullable Job oldest;

    private @Nullable Job newest;

    /** The job that the scheduler is being given, and may be running on the loop. Other threads read it only if the loop hangs. */
    private @Nullable Job submitting;

    private long ranks;
    private Capture capture = Capture.none();

    private int unfinished;
    private int toRun;
    private long unfinishedBytes;
    private boolean closed;

    Dispatcher(Environment environment, Sessions sessions) {
        this.sessions = sessions;
        this.environment = environment;
        this.faulted = new Mailbox<>(environment.loop(), this::held);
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
        link(job);
        if (job.isBackupMark()) {
            runOnLoop(job);
        } else if (!overflow.isEmpty() || !trySubmit(job)) {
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

    /** The jobs that have yet to end their last run, in their order. */
    List<Job> unfinishedJobs() {
        return Stream.iterate(oldest, Objects::nonNull, job -> job.newer).toList();
    }

    /** The logged one among those with that {@linkplain Job#id id}, or null. */
    @Nullable
    Job findUnfinished(long command) {
        Job job = oldest;
        while (job != null && !(job.id() == command && job.isLogged())) {
            job = job.newer;
        }
        return job;
    }

    /** Those that wait for the log's decision. */
    List<Job> held() {
        return unfinishedJobs().stream()
                .filter(job -> job.state() == Poll.State.HELD)
                .toList();
    }

    /** The job whose handler runs on the loop, or null. For any thread, but certain only if the loop hangs. */
    @Nullable
    Job runningOnLoop() {
        Job job = submitting;
        return job != null && job.isRunning() ? job : null;
    }

    /** The listener hears when a job has begun to wait for the log's decision. */
    void onHeld(Runnable listener) {
        onHeld = listener;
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

    /** Whether so much is unfinished that the leader which logged it cannot have waited where this replica does. */
    boolean isOverrun() {
        return unfinished > OVERRUN_COMMANDS || unfinishedBytes > OVERRUN_BYTES;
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
        environment.stop(scheduler);
    }

    private void refill() {
        while (!overflow.isEmpty() && trySubmit(overflow.element())) {
            overflow.remove();
        }
        if (!overflow.isEmpty()) {
            refill.request();
        }
    }

    private void runOnLoop(Job job) {
        if (!closed && job.outcome == null) {
            job.run(() -> environment.loop().execute(() -> runOnLoop(job)));
        }
    }

    private boolean trySubmit(Job job) {
        submitting = job;
        boolean taken = scheduler.trySubmit(job);
        submitting = null;
        return taken;
    }

    private void link(Job job) {
        job.older = newest;
        if (newest == null) {
            oldest = job;
        } else {
            newest.newer = job;
        }
        newest = job;
    }

    private void unlink(Job job) {
        if (job.older == null) {
            oldest = job.newer;
        } else {
            job.older.newer = job.newer;
        }
        if (job.newer == null) {
            newest = job.older;
        } else {
            job.newer.older = job.older;
        }
        job.older = null;
        job.newer = null;
    }

    private void held(Job job) {
        if (!closed) {
            onHeld.run();
        }
    }

    private void ran(Job job) {
        if (!closed) {
            toRun--;
            unlink(job);
            job.checkNotAborted();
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
