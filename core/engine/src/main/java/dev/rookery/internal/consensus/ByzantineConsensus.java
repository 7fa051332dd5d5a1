package dev.rookery.internal.consensus;

import org.jspecify.annotations.Nullable;

/**
 * One replica's end of an ordered log that holds while f of its 3f + 1 replicas lie. It has no thread, socket or clock.
 * Its host calls it from one thread, and calls {@link #step} after anything has happened.
 */
public interface ByzantineConsensus {
    int TICKS_PER_TIMEOUT = 10;

    /** The replica, which also carries the messages. It does not call back from within a call. */
    interface Host {
        /** The message may be lost. Nobody changes it. */
        void send(int peer, byte[] message);

        byte[] sign(byte[] content);

        boolean isSigned(int replica, byte[] content, byte[] seal);

        /** For the leader: the next entry; or null if there is nothing to order, and none is {@code due}. */
        byte @Nullable [] proposal(boolean due);

        /** Whether a follower may vote for it. Only entries that some honest replica has made or found valid are delivered. */
        boolean isValid(byte[] entry);

        /** While it has none, nothing is delivered. */
        boolean hasRoom();

        void deliver(long position, byte[] entry);
    }

    /** No honest replica sends such a message. */
    final class BadMessageException extends Exception {
        private static final long serialVersionUID = 1;

        public BadMessageException(String what) {
            super(what);
        }
    }

    /** The host has made sure who sent it. A {@link BadMessageException} has changed nothing. */
    void received(int peer, byte[] message) throws BadMessageException;

    /** {@link #TICKS_PER_TIMEOUT} times in each leader timeout. */
    void tick();

    /** Does all that has become possible. */
    void step();

    /** The leader leaves out what it should order. It is replaced once f + 1 replicas want that. */
    void suspect();

    /** As {@link EngineListener#leaderChanged}. */
    int leader();

    /** Tells this log from the group's earlier ones, so that what was signed for those is void. Empty until it is known. */
    byte[] logId();

    /** Whether the peers no longer have the entries that this replica lacks. */
    boolean needsSnapshot();

    /** The host has taken the state at that position, which f + 1 replicas have vouched for. */
    void skipTo(long position);
}
