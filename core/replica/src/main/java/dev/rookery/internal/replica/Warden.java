package dev.rookery.internal.replica;

import dev.rookery.internal.net.Connection;
import dev.rookery.internal.wire.Frame;

/** Stands in for a {@link Leadership} at every replica, where none is taken at its word. For the loop only. */
public interface Warden {
    /** The replica has a new copy of its partition: at its start, and when it begins to load a snapshot. */
    void guard(Ward ward);

    /** Reads an entry of the log, in place of the sequencer, and passes on to the ward what it holds. */
    void read(byte[] entry);

    /** Serves a caller or refuses it; or says no, and leaves it to the replica. */
    boolean takes(Connection connection, Frame purpose);
}
