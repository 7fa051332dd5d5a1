package dev.rookery.internal.scheduling.balanced;

import dev.rookery.internal.scheduling.Sharding;

/**
 * The partition map of Luiz and Mendizabal, from keys to workers. It lists only keys whose worker is not the worker
 * that their hash gives. Immutable.
 *
 * <p>Any map is safe. So it knows keys only by their hash codes, and leaves out a key that finds no free place in its
 * table. A look-up then reads a few neighbouring numbers, even if a client picks keys that collide.
 */
final class KeyMap {
    private static final int MAX_PROBES = 8;
    private static final int PLACES_PER_KEY = 4;
    private static final long FREE = 0;

    private final int workers;
    /** A hash code in the high half, and its worker plus one in the low half. */
    private final long[] table;

    private final int shift;

    /** The map that lists no key. */
    KeyMap(int workers) {
        this(workers, new int[0], new int[0]);
    }

    /** The hash codes must be distinct. */
    KeyMap(int workers, int[] hashCodes, int[] owners) {
        int places = Integer.highestOneBit(PLACES_PER_KEY * hashCodes.length + 2);
        this.workers = workers;
        this.table = new long[places + MAX_PROBES];
        this.shift = Integer.numberOfLeadingZeros(places - 1);
        for (int i = 0; i < hashCodes.length; i++) {
            if (owners[i] != Sharding.shardOfHash(hashCodes[i], workers)) {
                list(hashCodes[i], owners[i]);
            }
        }
    }

    int workers() {
        return workers;
    }

    int ownerOf(String key) {
        return ownerOfHash(key.hashCode());
    }

    int ownerOfHash(int hashCode) {
        int first = placeOf(hashCode);
        for (int place = first; place < first + MAX_PROBES && table[place] != FREE; place++) {
            if ((int) (table[place] >> Integer.SIZE) == hashCode) {
                return (int) table[place] - 1;
            }
        }
        return Sharding.shardOfHash(hashCode, workers);
    }

    private void list(int hashCode, int owner) {
        int first = placeOf(hashCode);
        for (int place = first; place < first + MAX_PROBES; place++) {
            if (table[place] == FREE) {
                table[place] = ((long) hashCode << Integer.SIZE) | (owner + 1);
                return;
            }
        }
    }

    private int placeOf(int hashCode) {
        return (hashCode * 0x85EBCA6B) >>> shift;
    }
}
