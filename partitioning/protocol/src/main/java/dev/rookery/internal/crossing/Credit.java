package dev.rookery.internal.crossing;

import dev.rookery.internal.wire.Decoder;
import dev.rookery.internal.wire.Encoder;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.Supplier;

/**
 * Bounds the commands that this partition has sent to each other one, and that the other has not yet signalled. That
 * bounds all that waits anywhere while a partition is slow or down. It is a function of the partition's log.
 */
final class Credit {
    private static final long TOTAL_BYTES = 8 << 20;

    private static final class Account {
        /** The size of each command. */
        final Map<Long, Integer> loans = new LinkedHashMap<>();

        long bytes;
    }

    private final int maxCommands;
    private final long maxBytes;
    private final Map<Integer, Account> accounts = new TreeMap<>();

    /** The others share the total, so that what waits at one partition does not grow with their number. */
    Credit(int totalCommands, int partitions) {
        this.maxCommands = Math.max(1, totalCommands / (partitions - 1));
        this.maxBytes = TOTAL_BYTES / (partitions - 1);
    }

    /** Takes credit with all of these partitions, or with none. */
    boolean tryLend(int[] partitions, long command, int bytes) {
        for (int partition : partitions) {
            Account account = account(partition);
            if (account.loans.size() >= maxCommands || account.bytes >= maxBytes) {
                return false;
            }
        }
        for (int partition : partitions) {
            lend(partition, command, bytes);
        }
        return true;
    }

    /** Does nothing if there is no such loan. */
    void repay(int partition, long command) {
        Account account = account(partition);
        Integer bytes = account.loans.remove(command);
        if (bytes != null) {
            account.bytes -= bytes;
        }
    }

    void save(Supplier<Encoder> records) {
        accounts.forEach((partition, account) -> account.loans.forEach((command, bytes) ->
                records.get().number(partition).number(command).number(bytes)));
    }

    void load(Decoder in) {
        lend(in.integer(), in.number(), in.integer());
    }

    private void lend(int partition, long command, int bytes) {
        Account account = account(partition);
        account.loans.put(command, bytes);
        account.bytes += bytes;
    }

    private Account account(int partition) {
        return accounts.computeIfAbsent(partition, unused -> new Account());
    }
}
