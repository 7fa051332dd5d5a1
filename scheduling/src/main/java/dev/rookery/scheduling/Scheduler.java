package dev.rookery.scheduling;

/**
 * Runs tasks in parallel with the outcome of running them in the order submitted. One thread at a time submits.
 *
 * <p>A task that throws stops the scheduler, since its successors would build on a half-made change. Once it has
 * stopped or been closed, submitting throws {@link IllegalStateException}, and so does waiting for unfinished tasks.
 */
public interface Scheduler extends AutoCloseable {
    /**
     * Adds the task, or returns false at once if the scheduler is full. {@link SchedulerKind#AUTO} may run it before it
     * returns.
     */
    boolean trySubmit(Task task);

    /**
     * Adds the task, and waits for room if the scheduler is full. Parked tasks count against the capacity, so a thread
     * that also resumes tasks could wait here for ever, and must use {@link #trySubmit}.
     */
    void submit(Task task) throws InterruptedException;

    /** Waits until no task is pending, parked ones included. The caller then sees all their writes. */
    void awaitDone() throws InterruptedException;

    /**
     * Whether no task runs or can run until a task is submitted or resumed. Only the submitting thread may call this.
     * It is never true too soon: it is false from the return of a submit or a resume until the workers have done all
     * they can and gone to sleep, which takes them a few microseconds. False guarantees no progress, since the tasks
     * that run now may yet park.
     */
    boolean isStalled();

    /** Stops the workers and waits for them. Tasks that they are running are interrupted; the others never run. */
    @Override
    void close();
}
