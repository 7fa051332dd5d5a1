package dev.rookery.internal.volery.tree;

import dev.rookery.internal.volery.wire.EventType;
import java.util.List;

/** The event of a shard: what one command changed in it. All later changes there have a zxid above {@code through}. */
public record Changes(long through, List<Change> changes) {
    /** The index orders the changes that share a zxid. The ACL says who may hear of it. */
    @SuppressWarnings("ArrayRecordComponent") // Changes are never compared.
    public record Change(long zxid, int index, EventType type, String path, byte[] acl) {
        /** For one that is only known to have happened. */
        public static final long NO_ZXID = -1;
    }
}
