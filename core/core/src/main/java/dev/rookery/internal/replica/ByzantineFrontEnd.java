package dev.rookery.internal.replica;

import dev.rookery.internal.connection.Connection;
import dev.rookery.internal.leader.LeaderState;
import dev.rookery.internal.protocol.Frame;

/**
 * Replaces the {@link LeaderState} at every replica in Byzantine mode, where no leader is trusted. For the loop's
 * thread only.
 */
public interface ByzantineFrontEnd {
    /** The replica has created a new partition state: at its start, and when it begins to load a snapshot. */
    void attach(ByzantineReplicaPort port);

    /** Decodes a log entry in place of the sequencer, and passes its records to the {@link ByzantineReplicaPort}. */
    void read(byte[] entry);

    /** Serves or refuses a new connection. Returns false to leave the connection to the replica. */
    boolean tryServe(Connection connection, Frame purpose);
}
