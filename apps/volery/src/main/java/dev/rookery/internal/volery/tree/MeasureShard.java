package dev.rookery.internal.volery.tree;

import dev.rookery.Command;
import dev.rookery.scheduling.Footprint;
import java.util.SortedMap;

/**
 * Adds up the lengths of the paths and data of a page of one shard's nodes.
 *
 * @param after the last path of the previous page, or an empty string for the first page
 */
public record MeasureShard(int shard, String after) implements Command<MeasureShard.Page> {
    private static final int PAGE = 1024;

    /** The last path is empty if no page follows. */
    public record Page(long bytes, String lastPath) {}

    @Override
    public Footprint footprint() {
        return Footprint.reads(Shards.key(shard));
    }

    public Page run(StateAccess state) {
        String prefix = Shards.nodeName("");
        SortedMap<String, Znode> nodes =
                state.scan(Znode.class, Shards.key(shard), prefix + after + '\0', Shards.after(prefix), PAGE);
        long bytes = nodes.entrySet().stream()
                .mapToLong(node -> node.getKey().length() - prefix.length() + Math.max(0, node.getValue().dataLength))
                .sum();
        return new Page(bytes, nodes.size() < PAGE ? "" : nodes.lastKey().substring(prefix.length()));
    }
}
