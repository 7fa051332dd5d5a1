package dev.rookery.internal.volery.tree;

import dev.rookery.Independent;
import dev.rookery.WireName;
import dev.rookery.internal.volery.wire.ErrorCode;
import dev.rookery.internal.volery.wire.ErrorCodeException;
import dev.rookery.internal.volery.wire.Jute;
import dev.rookery.scheduling.Footprint;
import java.util.List;
import java.util.Objects;
import java.util.SortedMap;
import org.apache.zookeeper.proto.GetAllChildrenNumberResponse;

/**
 * The call {@code getAllChildrenNumber}. Each shard counts the descendants that it stores, and the node's shard checks
 * the ACL.
 */
@WireName("Descendants")
public record CountDescendants(String path, List<AuthInfo> identities, long floor)
        implements Independent<CountDescendants.Part, Replies> {
    public record Part(long zxid, ErrorCode code, long count) {}

    @Override
    public Footprint footprint() {
        return Footprint.reads(Shards.keys(Shards.ALL));
    }

    public Part step(StateAccess state, String key) {
        Tree tree = new Tree(state);
        long zxid = Math.max(floor, ShardStats.of(state, key).zxid);
        try {
            if (key.equals(Shards.key(path))) {
                new ReadOperations(tree, 0, identities).open(path, Acls.READ);
            }
            return new Part(zxid, ErrorCode.OK, tree.countBelow(path, key));
        } catch (ErrorCodeException e) {
            return new Part(zxid, e.code, 0);
        }
    }

    @Override
    public Replies combine(SortedMap<String, Part> parts) {
        long zxid = parts.values().stream().mapToLong(Part::zxid).max().orElseThrow();
        long count = parts.values().stream().mapToLong(Part::count).sum();
        ErrorCode code = Objects.requireNonNull(parts.get(Shards.key(path))).code();
        byte[] body = code == ErrorCode.OK
                ? Jute.bytes(new GetAllChildrenNumberResponse((int) count))
                : CodecSupport.NO_BYTES;
        return new Replies(List.of(new Reply(zxid, code, body)));
    }
}
