package dev.rookery.internal.snapshot.capture;

import dev.rookery.internal.bytes.ByteSlice;
import dev.rookery.internal.environment.ReplicaContext;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** How the commands before a snapshot compare with the log's digests, as far as those have been read. */
public interface SnapshotDigestStatus {
    long POLL_MILLIS = 5;
    String UNCONFIRMED = "the log's digests do not confirm its state";

    /** What a snapshot needs before it is handed over. */
    enum Need {
        /** The snapshot only shows the state, or its receiver is told that the state is wrong. */
        NOTHING,
        /** The snapshot is for a peer, which compares the digests that the log does not have yet. */
        CONFIRMED,
        /** The snapshot replaces the one on disk, or is a backup. */
        COMPARED
    }

    /** Whether the state differs from the log, or can never be confirmed. */
    boolean isWrong();

    /** Whether the state is not wrong, and each command that ran in place of another build has matched. */
    boolean isConfirmed();

    /** Whether every command has matched. */
    boolean isCompared();

    /** Whether the replica has caught up since it loaded its state, so that no digest of a replay is still to come. */
    boolean isReplayOver();

    /**
     * Encodes the digests that the log does not have yet. Call it once all commands before the snapshot have ended.
     *
     * @param markIfUnconfirmed whether the snapshot is handed over even if it is not confirmed
     */
    ByteSlice save(boolean markIfUnconfirmed);

    /**
     * Waits up to a leader timeout for the need to be met, and then passes on why it is not, or null. A partition that
     * has no majority or no room in its log can log no digests, so confirmed state that is not a replay's is then
     * enough.
     */
    default void await(ReplicaContext context, Need need, Consumer<@Nullable String> then) {
        await(context, need, context.loop().monotonicMillis() + context.leaderTimeoutMillis(), then);
    }

    private void await(ReplicaContext context, Need need, long deadlineMillis, Consumer<@Nullable String> then) {
        if (need == Need.NOTHING || (need == Need.CONFIRMED ? isConfirmed() : isCompared())) {
            then.accept(null);
        } else if (!isWrong() && context.loop().monotonicMillis() - deadlineMillis < 0) {
            context.loop().schedule(POLL_MILLIS, () -> await(context, need, deadlineMillis, then));
        } else {
            then.accept(isConfirmed() && isReplayOver() ? null : UNCONFIRMED);
        }
    }
}
