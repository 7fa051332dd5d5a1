package dev.rookery.internal.consensus;

import java.io.IOException;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;

/**
 * An engine that delivers an entry only when a quorum has it on disk. Any thread may call these methods, and none waits.
 * A future that fails has a sentence for the operator.
 */
public interface DurableEngine extends Engine {
    int NOBODY = -1;

    /** The host has this snapshot on disk, and gives it to peers, so the log before it may go. */
    void compact(LogPosition snapshot);

    /**
     * A position that is at or after every one that any replica had been given when this was called, and that will be
     * delivered here. It fails, within the leader timeout, if no leader can show that it still leads.
     */
    CompletableFuture<Long> readIndex();

    /**
     * Takes a replica out of the group, or one in, or both in one step. For the leader. The one that joins must be
     * running, and counts once it has caught up. The host hears of the change before the result does. One that
     * has been made can be asked for again.
     *
     * @param leaving its number, or {@link #NOBODY}
     */
    CompletableFuture<Void> changeMembers(int leaving, @Nullable Member joining);

    /** Names a file that the next start will need and that is gone, or is being renamed. This alone waits for the disk. */
    Optional<String> findMissingFile() throws IOException;

    /** Has that replica lead. For the leader. */
    CompletableFuture<Void> transferLeadership(int replica);
}
