package dev.rookery.internal.replica;

import dev.rookery.internal.connection.Connection;
import dev.rookery.internal.leader.LeaderState;
import dev.rookery.internal.protocol.Frame;

/** Stands in for a {@link LeaderState} at every replica, where none is taken at its word. For the loop only. */
public interface ByzantineFrontEnd {
    /** The replica has a new copy of its partition: at its start, and when it begins to load a snapshot. */
    void guard(ByzantineReplicaPort port);

    /** Reads an entry of the log, in place of the sequencer, and passes on to the ward what it holds. */
    void read(byte[] entry);

    /** Serves a caller or refuses it; or says no, and leaves it to the replica. */
    boolean takes(Connection connection, Frame purpose);
}
