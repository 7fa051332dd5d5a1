package dev.rookery.internal.bftsmart.byzantine;

import dev.rookery.internal.consensus.EngineListener;
import org.jspecify.annotations.Nullable;

/**
 * One replica's end of an ordered log that stays correct while up to f of its 3f + 1 replicas are Byzantine. It has no
 * thread, socket or clock. Its host calls it from one thread, and calls {@link #step} after every event.
 */
public interface ByzantineConsensus {
    int TICKS_PER_TIMEOUT = 10;

    interface Factory {
        /** Makes one replica's end of the log. The incarnation is a random number, drawn at each start of the replica. */
        ByzantineConsensus create(int self, int size, long incarnation, Host host);
    }

    /** The replica, which also carries the messages. Its methods never call back into the consensus. */
    interface Host {
        /** The message may be lost. Neither side modifies the array afterwards. */
        void send(int peer, byte[] message);

        byte[] sign(byte[] content);

        boolean isSigned(int replica, byte[] content, byte[] seal);

        /** For the leader: the next entry; or null if there is nothing to order, and none is {@code due}. */
        byte @Nullable [] proposal(boolean due);

        /**
         * Whether a follower may vote for the entry. An entry is delivered only if a correct replica has proposed or
         * validated it.
         */
        boolean isValid(byte[] entry);

        /** Whether the host can take another entry. Nothing is delivered while it cannot. */
        boolean hasRoom();

        void deliver(long position, byte[] entry);
    }

    /** A message that no correct replica sends. */
    final class BadMessageException extends Exception {
        private static final long serialVersionUID = 1;

        public BadMessageException(String what) {
            super(what);
        }
    }

    /** The host has authenticated the sender. If a {@link BadMessageException} is thrown, no state has changed. */
    void received(int peer, byte[] message) throws BadMessageException;

    /** Called {@link #TICKS_PER_TIMEOUT} times in each leader timeout. */
    void tick();

    /** Does all the work that the events since the last step have made possible. */
    void step();

    /** Reports that the leader omits requests that it should order. It is replaced once f + 1 replicas suspect it. */
    void suspect();

    /** As {@link EngineListener#leaderChanged}. */
    int leader();

    /**
     * Distinguishes this log from the group's earlier logs, so that signatures made for those are invalid. Empty until
     * it is known.
     */
    byte[] logId();

    /** Whether the peers no longer have the entries that this replica lacks. */
    boolean needsSnapshot();

    /** The host has installed a snapshot of that position, which f + 1 replicas have attested. */
    void skipTo(long position);
}
