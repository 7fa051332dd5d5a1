package dev.rookery.internal.consensus;

import java.io.IOException;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;

/**
 * An engine that delivers an entry only when a quorum has it on disk. Any thread may call these methods, and they do not block unless they say so. A failed future's message is a sentence for the operator.
 */
public interface DurableEngine extends Engine {
    int NOBODY = -1;

    /** The host has this snapshot on disk and serves it to peers, so the log before it may be deleted. This may wait for the disk. */
    void compact(LogPosition snapshot, LogRetention retention);

    /**
     * A position that is at or after every position that any replica had been delivered when this was called, and that
     * will be delivered here. The future fails within the leader timeout if no leader can confirm its leadership.
     */
    CompletableFuture<Long> readIndex();

    /**
     * Removes a member, adds one, or does both in one change. For the leader only. The joining replica must be running,
     * and counts in quorums once it has caught up. The listener is told of the change before the future completes.
     * Repeating a completed change is harmless.
     *
     * @param leaving the number of the replica to remove, or {@link #NOBODY}
     */
    CompletableFuture<Void> changeMembers(int leaving, @Nullable Member joining);

    /**
     * Names a file that the next start needs and that is missing or being renamed. This waits for the disk.
     */
    Optional<String> findMissingFile() throws IOException;

    /** Makes that replica the leader. For the leader only. */
    CompletableFuture<Void> transferLeadership(int replica);
}
