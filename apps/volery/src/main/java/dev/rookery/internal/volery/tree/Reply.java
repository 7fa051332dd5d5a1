package dev.rookery.internal.volery.tree;

import dev.rookery.internal.volery.tree.ShardChanges.Change;
import dev.rookery.internal.volery.wire.ErrorCode;
import dev.rookery.internal.volery.wire.Watch;
import java.util.List;

/**
 * A call's result, in the protocol's encoding. It shows all changes up to its zxid and none after, and its watches wait for those
 * after. The events of {@code missed} go out before it.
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
