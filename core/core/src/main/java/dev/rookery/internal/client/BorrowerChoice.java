package dev.rookery.internal.client;

import dev.rookery.internal.placement.RoutingTable;
import dev.rookery.scheduling.Footprint;

/**
 * Picks the borrower among partitions that have equally many of a command's keys. It prefers the owner of a key that
 * many recent commands have written, since a key that is lent costs each of those commands a round trip. Only the loop
 * may use it.
 */
final class BorrowerChoice {
    private static final int CELLS = 64;
    private static final int MAX_COUNT = 16;

    /** Each cell holds a majority vote among the keys that hash to it. A wrong guess costs only time. */
    private final int[] hashes = new int[CELLS];

    private final int[] counts = new int[CELLS];

    /** @param usual the partition that would borrow if no key were hot */
    int choose(Footprint footprint, RoutingTable table, int usual) {
        if (footprint.keyCount() < 2 || table.destinations(footprint).cardinality() < 2) {
            return usual;
        }
        String hottest = null;
        int most = 1;
        for (int i = 0; i < footprint.keyCount(); i++) {
            int count = footprint.writesKey(i) ? count(footprint.key(i).hashCode()) : 0;
            if (count > most) {
                most = count;
                hottest = footprint.key(i);
            }
        }
        int owner = hottest == null ? usual : table.owner(hottest);
        return owner != usual && owner != RoutingTable.EVERYWHERE && table.hasMost(owner, footprint) ? owner : usual;
    }

    /** Counts one write, and returns the key's lead in its cell. */
    private int count(int hash) {
        int cell = Math.floorMod(hash, CELLS);
        if (hashes[cell] != hash && counts[cell] > 0) {
            counts[cell]--;
            return 0;
        }
        hashes[cell] = hash;
        counts[cell] = Math.min(MAX_COUNT, counts[cell] + 1);
        return counts[cell];
    }
}
