package dev.rookery.internal.consensus;

/**
 * One replica's end of an ordered log of opaque entries. The engine keeps a leader elected, also while nothing is
 * proposed, and tells its {@link EngineListener} what the group decides. It replaces a leader that needs a snapshot, since the
 * others may need further entries before they can give one.
 */
public interface Engine extends AutoCloseable {
    /**
     * Asks the group to order an entry, without waiting. Called by one thread, at the replica that believes it leads.
     * The entry may be lost, or ordered more than once. The caller does not change the array afterwards.
     */
    void propose(byte[] entry);

    /**
     * Says whether the host can do a leader's work, which at first it can. While it cannot, the engine hands the leadership to a
     * peer if there is one that can take it, and still stores and votes. Any thread may call it, and it does not block.
     */
    void setFitToLead(boolean fit);

    /** Leaves the group as a crash would, and returns once the engine's threads and sockets are gone. */
    @Override
    void close();
}
