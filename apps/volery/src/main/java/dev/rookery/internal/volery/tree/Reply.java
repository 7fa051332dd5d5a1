package dev.rookery.internal.volery.tree;

import dev.rookery.internal.volery.tree.ShardChanges.Change;
import dev.rookery.internal.volery.wire.ErrorCode;
import dev.rookery.internal.volery.wire.Watch;
import java.util.List;

/**
 * A call's result, in the protocol's encoding. The result reflects all changes up to its zxid and no later ones; its
 * watches fire on later changes. The events in {@code missed} are sent before the reply.
 */
@SuppressWarnings("ArrayRecordComponent") // Replies are never compared.
public record Reply(long zxid, ErrorCode code, byte[] body, List<Watch> watches, List<Change> missed) {
    public Reply(long zxid, ErrorCode code, byte[] body) {
        this(zxid, code, body, List.of(), List.of());
    }

    public Reply(long zxid, ErrorCode code) {
        this(zxid, code, new byte[0]);
    }
}
