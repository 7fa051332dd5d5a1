package dev.rookery.internal.volery.tree;

import dev.rookery.Independent;
import dev.rookery.internal.volery.wire.Code;
import dev.rookery.internal.volery.wire.Jute;
import dev.rookery.internal.volery.wire.Refusal;
import dev.rookery.scheduling.Footprint;
import java.util.List;
import java.util.Objects;
import java.util.SortedMap;
import org.apache.zookeeper.proto.GetAllChildrenNumberResponse;

/** The call {@code getAllChildrenNumber}. Each shard counts its own, and the node's shard checks the caller. */
public record Descendants(String path, List<Identity> identities, long floor)
        implements Independent<Descendants.Part, Replies> {
    public record Part(long zxid, Code code, long count) {}

    @Override
    public Footprint footprint() {
        return Footprint.reads(Shards.keys(Shards.ALL));
    }

    public Part step(State state, String key) {
        Tree tree = new Tree(state);
        long zxid = Math.max(floor, Tally.of(state, key).zxid);
        try {
            if (key.equals(Shards.key(path))) {
                new Reads(tree, 0, identities).open(path, Acls.READ);
            }
            return new Part(zxid, Code.OK, tree.countBelow(path, key));
        } catch (Refusal e) {
            return new Part(zxid, e.code, 0);
        }
    }

    @Override
    public Replies combine(SortedMap<String, Part> parts) {
        long zxid = parts.values().stream().mapToLong(Part::zxid).max().orElseThrow();
        long count = parts.values().stream().mapToLong(Part::count).sum();
        Code code = Objects.requireNonNull(parts.get(Shards.key(path))).code();
        byte[] body = code == Code.OK ? Jute.bytes(new GetAllChildrenNumberResponse((int) count)) : Fields.NO_BYTES;
        return new Replies(List.of(new Reply(zxid, code, body)));
    }
}
