package dev.rookery.internal.dispatch;

/** The digest of the commands that got their sequence numbers at one position of the log. For the event loop only. */
public final class DigestSpan {
    private long end;
    private long sum;
    private int unfinished;

    /** Adds the next task, which will then compute a hash of its effects. */
    public void add(CommandTask task) {
        end = task.sequenceNumber() + 1;
        unfinished++;
        task.span = this;
    }

    /** Adds the hash of a retired task to its span, if it has one. */
    public static void retired(CommandTask task) {
        if (task.span != null) {
            task.span.sum += task.effect;
            task.span.unfinished--;
        }
    }

    /** One more than the last sequence number. */
    public long end() {
        return end;
    }

    public long sum() {
        return sum;
    }

    public boolean isComplete() {
        return unfinished == 0;
    }
}
