package dev.rookery.internal.consensus;

/**
 * One replica's end of an ordered log of opaque entries. The engine keeps a leader elected, also while nothing is
 * proposed, and tells its {@link EngineListener} what the group decides. It replaces a leader that needs a snapshot,
 * since the other replicas may need further entries before they can serve a snapshot.
 */
public interface Engine extends AutoCloseable {
    /**
     * Asks the group to order an entry, without waiting. Called by one thread, at the replica that believes it leads.
     * The entry may be lost, ordered more than once, or overtaken by a later one. The caller does not change the array
     * afterwards.
     */
    void propose(byte[] entry);

    /** Whether the engine replicates an entry while earlier ones are undecided. If not, the entry waits in a queue. */
    default boolean isPipelined() {
        return false;
    }

    /**
     * Says whether the host can do a leader's work; initially it can. While it cannot, the engine transfers the
     * leadership to an eligible peer if there is one, and still stores entries and votes. Any thread may call this
     * method, and it does not block.
     */
    void setFitToLead(boolean fit);

    /** Leaves the group as a crash would, and returns once the engine's threads and sockets are gone. */
    @Override
    void close();
}
