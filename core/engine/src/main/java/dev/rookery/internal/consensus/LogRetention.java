package dev.rookery.internal.consensus;

/**
 * How much of its log an engine keeps beyond what it must, so that a replica that lags needs no snapshot. It is for a
 * host whose snapshots come much more often than it would want to send one.
 *
 * @param minBytes how much of the log's end to keep in any case
 * @param maxBytes how much of it a leader keeps at most for a follower that is up and lags, or fetches a snapshot
 */
public record LogRetention(long minBytes, long maxBytes) {
    public static final LogRetention NONE = new LogRetention(0, 0);
}
