package dev.rookery.internal.json;

import dev.rookery.Command;
import dev.rookery.FailsWith;
import dev.rookery.Independent;
import dev.rookery.PRObject;
import dev.rookery.StateMachine;
import dev.rookery.Table;
import dev.rookery.scheduling.Footprint;
import java.math.BigDecimal;
import java.time.Instant;
import java.util.List;
import java.util.SortedMap;

/** A service with objects, rows, a timer and each way to fail. Its {@code Get} has the name of the key-value store's. */
public final class Shop extends StateMachine {
    static final class Account extends PRObject {
        long cents;
    }

    static final class Overdrawn extends RuntimeException {
        final long missing;

        Overdrawn(long missing) {
            super("too little");
            this.missing = missing;
        }
    }

    record EntryName(int year, long serial) {}

    record Entry(BigDecimal amount) {}

    @FailsWith(Overdrawn.class)
    public record Pay(String account, long cents) implements Command<Long> {
        @Override
        public Footprint footprint() {
            return Footprint.writes(account);
        }
    }

    public record PayLater(Pay pay, Instant at) implements Command<Void> {}

    public record Get(String account) implements Command<String> {}

    public record Sum(List<String> accounts) implements Independent<Long, BigDecimal> {
        @Override
        public Footprint footprint() {
            return Footprint.reads(accounts);
        }

        @Override
        public BigDecimal combine(SortedMap<String, Long> parts) {
            return BigDecimal.valueOf(
                    parts.values().stream().mapToLong(cents -> cents).sum(), 2);
        }
    }

    private static final Table<EntryName, Entry> ENTRIES = Table.of("entries", EntryName.class, Entry.class);

    public Shop() {
        stores(Account.class);
        stores(ENTRIES);
        on(Pay.class, this::pay);
        onVoid(PayLater.class, later -> setTimer(later.pay().account(), "due", later.at(), later.pay()));
        on(Get.class, get -> "nothing");
        onEachKey(Sum.class, (sum, key) -> readExisting(Account.class, key).cents);
    }

    private long pay(Pay pay) {
        Account account = write(Account.class, pay.account());
        account.cents += pay.cents();
        if (account.cents < 0) {
            throw new Overdrawn(-account.cents);
        }
        rows(ENTRIES, pay.account())
                .put(new EntryName(2030, account.cents), new Entry(BigDecimal.valueOf(pay.cents(), 2)));
        return account.cents;
    }
}
