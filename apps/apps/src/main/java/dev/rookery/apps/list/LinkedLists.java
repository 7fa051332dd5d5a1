package dev.rookery.apps.list;

import dev.rookery.Command;
import dev.rookery.PartitioningOracle;
import dev.rookery.StateMachine;
import dev.rookery.internal.apps.Require;
import dev.rookery.scheduling.Footprint;
import java.util.Arrays;
import java.util.List;
import java.util.stream.IntStream;

/**
 * The linked-list service of "Exploiting Concurrency in Sharded Parallel State Machine Replication" (section 6.2).
 * Shards are numbered from 0, and each has a list that starts empty.
 */
public final class LinkedLists extends StateMachine {
    private static final String KEY_PREFIX = "list/";

    /** Tells whether the value is in the list of every one of these shards. It always searches them all. */
    public record Contains(List<Integer> shards, int value) implements Command<Boolean> {
        public Contains {
            shards = checked(shards);
        }

        @Override
        public Footprint footprint() {
            return Footprint.reads(keys(shards));
        }
    }

    /** Appends the value to each of these shards' lists that lacks it, and tells whether any did. */
    public record Add(List<Integer> shards, int value) implements Command<Boolean> {
        public Add {
            shards = checked(shards);
        }

        @Override
        public Footprint footprint() {
            return Footprint.writes(keys(shards));
        }
    }

    /** Replaces a shard's list with the numbers from 0 to {@code size - 1}. */
    public record Fill(int shard, int size) implements Command<Void> {
        public Fill {
            requireShard(shard);
            Require.that(size >= 0 && size <= IntList.MAX_SIZE, "A list has 0 to " + IntList.MAX_SIZE + " entries.");
        }

        @Override
        public Footprint footprint() {
            return Footprint.writes(key(shard));
        }
    }

    /** Gives the first {@code limit} entries of a shard's list, in the order in which they were added. */
    public record Entries(int shard, int limit) implements Command<List<Integer>> {
        public Entries {
            requireShard(shard);
            Require.that(limit >= 0, "The limit must not be negative.");
        }

        @Override
        public Footprint footprint() {
            return Footprint.reads(key(shard));
        }
    }

    public LinkedLists() {
        stores(IntList.class);
        on(Contains.class, this::contains);
        on(Add.class, this::add);
        onVoid(Fill.class, this::fill);
        on(Entries.class, this::entries);
    }

    /** A shard's number is its slot, so that even a few shards spread evenly over the partitions. */
    @Override
    public PartitioningOracle oracle() {
        return key -> {
            // A client can name any key in a footprint, so this must not fail on a key that is not a list's.
            int slot = 0;
            for (int i = KEY_PREFIX.length(); i < key.length(); i++) {
                slot = Math.floorMod(10 * slot + key.charAt(i) - '0', PartitioningOracle.SLOTS);
            }
            return slot;
        };
    }

    private boolean contains(Contains contains) {
        boolean inAll = true;
        for (int shard : contains.shards()) {
            inAll &= holds(key(shard), contains.value());
        }
        return inAll;
    }

    private boolean add(Add add) {
        boolean added = false;
        for (String key : keys(add.shards())) {
            if (!holds(key, add.value())) {
                write(IntList.class, key).append(add.value());
                added = true;
            }
        }
        return added;
    }

    private void fill(Fill fill) {
        IntList list = new IntList();
        IntStream.range(0, fill.size()).forEach(list::append);
        put(key(fill.shard()), list);
    }

    private List<Integer> entries(Entries entries) {
        IntList list = read(IntList.class, key(entries.shard()));
        return list == null
                ? List.of()
                : Arrays.stream(list.toArray()).limit(entries.limit()).boxed().toList();
    }

    private boolean holds(String key, int value) {
        IntList list = read(IntList.class, key);
        return list != null && list.contains(value);
    }

    private static String key(int shard) {
        return KEY_PREFIX + shard;
    }

    private static String[] keys(List<Integer> shards) {
        String[] keys = new String[shards.size()];
        Arrays.setAll(keys, i -> key(shards.get(i)));
        return keys;
    }

    private static List<Integer> checked(List<Integer> shards) {
        Require.that(
                !shards.isEmpty() && shards.size() <= PartitioningOracle.SLOTS,
                "A command takes 1 to " + PartitioningOracle.SLOTS + " shards.");
        shards.forEach(LinkedLists::requireShard);
        return List.copyOf(shards);
    }

    private static void requireShard(int shard) {
        Require.that(shard >= 0, "Shards are numbered from 0.");
    }
}
