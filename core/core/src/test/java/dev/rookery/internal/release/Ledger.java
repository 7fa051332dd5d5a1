package dev.rookery.internal.release;

import dev.rookery.Command;
import dev.rookery.Independent;
import dev.rookery.PRObject;
import dev.rookery.StateMachine;
import dev.rookery.scheduling.Footprint;
import java.util.List;
import java.util.SortedMap;

/** A service whose builds differ in the fee that they take from each deposit. */
class Ledger extends StateMachine {
    record Deposit(String key, long cents) implements Command<Long> {
        @Override
        public Footprint footprint() {
            return Footprint.writes(key);
        }
    }

    /** Deposits at each key. The step of the key "frozen" fails after its write. */
    record DepositEach(List<String> keys, long cents) implements Independent<Long, Long> {
        @Override
        public Footprint footprint() {
            return Footprint.writes(keys);
        }

        @Override
        public Long combine(SortedMap<String, Long> parts) {
            return (long) parts.size();
        }
    }

    record DepositLater(String key, long cents, long millis) implements Command<Void> {
        @Override
        public Footprint footprint() {
            return Footprint.writes(key);
        }
    }

    /** Stores a document of that size, or with 0 removes it. */
    record Attach(int bytes) implements Command<Void> {}

    /** Adds to an object that has its own undo. */
    record Count() implements Command<Long> {}

    /** As {@link Count}, with no result that could differ. */
    record CountQuietly() implements Command<Void> {}

    record Crash() implements Command<Void> {}

    static final class Account extends PRObject {
        long cents;
    }

    static final class Document extends PRObject {
        byte[] content = new byte[0];
    }

    static final class Tally extends PRObject {
        long total;

        @Override
        protected Runnable prepareUndo() {
            long before = total;
            return () -> total = before;
        }
    }

    private final int fee;

    /** How many deposits this instance's own code has made. */
    int deposits;

    Ledger(int fee) {
        this.fee = fee;
        stores(Account.class);
        stores(Document.class);
        stores(Tally.class);
        on(Deposit.class, deposit -> deposit(deposit.key(), deposit.cents()));
        onEachKey(DepositEach.class, (each, key) -> deposit(key, each.cents()));
        onVoid(
                DepositLater.class,
                later -> setTimer(
                        later.key(),
                        "later",
                        now().plusMillis(later.millis()),
                        new Deposit(later.key(), later.cents())));
        onVoid(Attach.class, attach -> {
            if (attach.bytes() == 0) {
                delete("document");
            } else {
                write(Document.class, "document").content = new byte[attach.bytes()];
            }
        });
        on(Count.class, count -> write(Tally.class, "tally").total += 10 - fee);
        onVoid(CountQuietly.class, count -> countQuietly());
        onVoid(Crash.class, crash -> {
            deposit("a", 1000);
            if (fee == 0) {
                throw new AssertionError("a bug of the first build");
            }
        });
    }

    @Override
    protected int serviceVersion() {
        return fee;
    }

    void countQuietly() {
        write(Tally.class, "tally").total++;
    }

    private long deposit(String key, long cents) {
        deposits++;
        long balance = write(Account.class, key).cents += cents - fee;
        if (key.equals("frozen")) {
            throw new IllegalStateException("The account is frozen.");
        }
        return balance;
    }
}
