package dev.rookery;

import java.util.Collections;
import java.util.SortedMap;
import java.util.TreeMap;

/**
 * A {@linkplain Client#load bulk load} stopped, because a command has no result. Later commands had already been sent:
 * of the stream's first {@link #sent()} commands, all took effect except the {@link #failures()}. The rest were not
 * sent.
 */
public final class LoadFailedException extends RookeryException {
    private final long sent;
    private final TreeMap<Long, Throwable> failures;

    /** @param failures at least one */
    public LoadFailedException(long sent, SortedMap<Long, Throwable> failures) {
        super("The load stopped at command " + failures.firstKey() + ", when it had sent " + sent + ", of which "
                + (sent - failures.size()) + " have a result: "
                + first(failures).getMessage());
        initCause(first(failures));
        this.sent = sent;
        this.failures = new TreeMap<>(failures);
    }

    /**
     * The index of the first command without a result, counted from 0. {@link #getCause()} is that command's failure.
     */
    public long index() {
        return failures.firstKey();
    }

    /** How many commands were taken from the stream; up to 4,096 of them come after {@link #index()}. */
    public long sent() {
        return sent;
    }

    /**
     * Why each command that was sent has no result, by its index. A {@link RookeryException} tells whether it may have
     * run.
     */
    public SortedMap<Long, Throwable> failures() {
        return Collections.unmodifiableSortedMap(failures);
    }

    private static Throwable first(SortedMap<Long, Throwable> failures) {
        return failures.values().iterator().next();
    }
}
