package dev.rookery.internal.multipartition.multicast;

import dev.rookery.internal.bytes.Decoder;
import dev.rookery.internal.bytes.Encoder;
import dev.rookery.internal.multipartition.message.CommandMap;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.Supplier;

/**
 * Limits the commands that this partition has sent to each other partition and that the other has not yet signalled.
 * This bounds every queue while a partition is slow or down. The state is a function of the partition's log.
 */
public final class CreditFlowControl {
    private static final long TOTAL_BYTES = 8 << 20;

    private static final class Account {
        /** The size of each outstanding command, by id. */
        final CommandMap<Integer> outstanding = new CommandMap<>();

        long bytes;
    }

    private final int totalCommands;
    private final Map<Integer, Account> accounts = new TreeMap<>();

    public CreditFlowControl(int totalCommands) {
        this.totalCommands = totalCommands;
    }

    /**
     * Acquires credit for a command at all of these partitions, or at none.
     *
     * @param members the number of partitions in the cluster. The other partitions share the total credit, so the
     *     commands that wait at one partition do not grow with their number.
     */
    public boolean tryAcquire(int[] partitions, long command, int bytes, int members) {
        int maxCommands = Math.max(1, totalCommands / Math.max(1, members - 1));
        long maxBytes = TOTAL_BYTES / Math.max(1, members - 1);
        for (int partition : partitions) {
            Account account = account(partition);
            if (account.outstanding.size() >= maxCommands || account.bytes >= maxBytes) {
                return false;
            }
        }
        for (int partition : partitions) {
            acquire(partition, command, bytes);
        }
        return true;
    }

    /** Returns the command's credit at that partition. Does nothing if the command holds none there. */
    public void release(int partition, long command) {
        Account account = account(partition);
        Integer bytes = account.outstanding.remove(command);
        if (bytes != null) {
            account.bytes -= bytes;
        }
    }

    public void save(Supplier<Encoder> records) {
        accounts.forEach((partition, account) -> account.outstanding.forEach((command, bytes) ->
                records.get().number(partition).number(command).number(bytes)));
    }

    public void load(Decoder in) {
        acquire(in.integer(), in.number(), in.integer());
    }

    private void acquire(int partition, long command, int bytes) {
        Account account = account(partition);
        account.outstanding.put(command, bytes);
        account.bytes += bytes;
    }

    private Account account(int partition) {
        return accounts.computeIfAbsent(partition, unused -> new Account());
    }
}
