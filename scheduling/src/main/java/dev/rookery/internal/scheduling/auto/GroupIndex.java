package dev.rookery.internal.scheduling.auto;

import static dev.rookery.internal.scheduling.auto.RingPool.NONE;

import java.util.Arrays;
import java.util.HashMap;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * Finds the open {@link KeyLockGroup} of a key. Only the submitter uses it.
 *
 * <p>It is a chained hash table of the groups' numbers, so a search reads a group, which a worker may have in its
 * cache, only if the hash codes are equal. A group that has ended stays listed until it is found or reused. Groups that
 * would make a chain too long go to a {@link HashMap}, which stays fast when a client picks keys that collide.
 */
final class GroupIndex {
    private static final int UNLISTED = -2;
    private static final int MAX_CHAIN = 8;
    private static final int BUCKETS_PER_GROUP = 4;

    private final RingPool<KeyLockGroup> groups;
    private int[] buckets = {NONE, NONE};
    /** By group, its key's hash code. */
    private int[] hashes = {};
    /** By group, the next in its chain. */
    private int[] links = {};

    private @Nullable Map<String, KeyLockGroup> overflow;
    private int overflowPurgeSize;

    GroupIndex(RingPool<KeyLockGroup> groups) {
        this.groups = groups;
    }

    @Nullable
    KeyLockGroup find(String key) {
        int hash = key.hashCode();
        for (int id = buckets[bucketOf(hash)]; id != NONE; ) {
            int next = links[id];
            if (hashes[id] == hash) {
                KeyLockGroup group = groups.get(id);
                if (group.isOpenFor(key)) {
                    return group;
                }
                if (!group.isOpen()) {
                    unlink(id);
                }
            }
            id = next;
        }
        return overflow == null ? null : findInOverflow(overflow, key);
    }

    /** Lists a group that has just been opened, in place of the key's previous group. */
    void put(String key, KeyLockGroup group, @Nullable KeyLockGroup previous) {
        if (group.id >= links.length) {
            grow();
        }
        if (previous != null) {
            unlink(previous.id);
        }
        unlink(group.id);
        int hash = key.hashCode();
        int length = 0;
        for (int id = buckets[bucketOf(hash)]; id != NONE; id = links[id]) {
            length++;
        }
        if (length < MAX_CHAIN) {
            hashes[group.id] = hash;
            link(group.id);
        } else {
            putInOverflow(key, group);
        }
    }

    private static @Nullable KeyLockGroup findInOverflow(Map<String, KeyLockGroup> map, String key) {
        KeyLockGroup group = map.get(key);
        return group != null && group.isOpenFor(key) ? group : null;
    }

    private void putInOverflow(String key, KeyLockGroup group) {
        Map<String, KeyLockGroup> map = overflow == null ? new HashMap<>() : overflow;
        if (map.size() >= overflowPurgeSize) {
            map.entrySet().removeIf(entry -> !entry.getValue().isOpenFor(entry.getKey()));
            overflowPurgeSize = 2 * map.size() + MAX_CHAIN;
        }
        map.put(key, group);
        overflow = map;
    }

    private void link(int id) {
        int bucket = bucketOf(hashes[id]);
        links[id] = buckets[bucket];
        buckets[bucket] = id;
    }

    private void unlink(int id) {
        int next = links[id];
        if (next == UNLISTED) {
            return;
        }
        links[id] = UNLISTED;
        int bucket = bucketOf(hashes[id]);
        int before = buckets[bucket];
        if (before == id) {
            buckets[bucket] = next;
            return;
        }
        while (links[before] != id) {
            before = links[before];
        }
        links[before] = next;
    }

    private void grow() {
        int known = links.length;
        hashes = Arrays.copyOf(hashes, groups.size());
        links = Arrays.copyOf(links, groups.size());
        Arrays.fill(links, known, links.length, UNLISTED);
        buckets = new int[BUCKETS_PER_GROUP * links.length];
        Arrays.fill(buckets, NONE);
        for (int id = 0; id < known; id++) {
            if (links[id] != UNLISTED) {
                link(id);
            }
        }
    }

    /** Similar keys have similar hash codes, and the multiplication scatters them into the high bits. */
    private int bucketOf(int hash) {
        return (hash * 0x85EBCA6B) >>> Integer.numberOfLeadingZeros(buckets.length - 1);
    }
}
