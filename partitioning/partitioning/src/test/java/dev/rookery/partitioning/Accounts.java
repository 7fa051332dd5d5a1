package dev.rookery.partitioning;

import dev.rookery.Command;
import dev.rookery.PRObject;
import dev.rookery.PartitioningOracle;
import dev.rookery.PlacementPolicy;
import dev.rookery.StateMachine;
import dev.rookery.scheduling.Footprint;
import java.util.List;
import java.util.Map;
import java.util.function.Supplier;

/** Balances under keys. A key's first digit is its slot, as in {@code 1b}, and one that starts with a star is placed everywhere. The
 * partition of a command's first key coordinates it, so {@code +1b} takes that role from {@code 0a}.
 */
final class Accounts extends StateMachine {
    static final class Account extends PRObject {
        long balance;
    }

    record Deposit(String key, long amount) implements Command<Void> {
        @Override
        public Footprint footprint() {
            return Footprint.writes(key);
        }
    }

    /** Does nothing if the balance is too low. */
    record Transfer(String from, String to, long amount) implements Command<Void> {
        @Override
        public Footprint footprint() {
            return Footprint.writes(from, to);
        }
    }

    record Close(String key) implements Command<Void> {
        @Override
        public Footprint footprint() {
            return Footprint.writes(key);
        }
    }

    record Overflow(List<String> keys) implements Command<Void> {
        @Override
        public Footprint footprint() {
            return Footprint.writes(keys);
        }
    }

    record Balances(List<String> keys) implements Command<List<Long>> {
        @Override
        public Footprint footprint() {
            return Footprint.reads(keys);
        }
    }

    /** Whether a deposit fails as in a JVM that is too small. It is transient, so that it is no part of the build. */
    transient boolean lacksMemory;

    private final Supplier<Map<String, Integer>> moves;

    Accounts() {
        this(Map::of);
    }

    /** @param moves where the next plan puts keys */
    Accounts(Supplier<Map<String, Integer>> moves) {
        this.moves = moves;
        stores(Account.class);
        onVoid(Deposit.class, deposit -> {
            if (lacksMemory) {
                throw new OutOfMemoryError("on purpose");
            }
            write(Account.class, deposit.key()).balance += deposit.amount();
        });
        onVoid(Overflow.class, overflow -> {
            overflow.keys().forEach(key -> write(Account.class, key).balance = -1);
            throw new StackOverflowError("on purpose");
        });
        onVoid(Transfer.class, transfer -> {
            if (balance(transfer.from()) >= transfer.amount()) {
                write(Account.class, transfer.from()).balance -= transfer.amount();
                write(Account.class, transfer.to()).balance += transfer.amount();
            }
        });
        onVoid(Close.class, close -> delete(close.key()));
        on(
                Balances.class,
                balances -> balances.keys().stream().map(this::balance).toList());
    }

    @Override
    public PartitioningOracle oracle() {
        return new PartitioningOracle() {
            @Override
            public int slot(String key) {
                return key.chars().filter(Character::isDigit).findFirst().orElse('0') - '0';
            }

            @Override
            public boolean isEverywhere(String key) {
                return key.startsWith("*");
            }
        };
    }

    @Override
    public PlacementPolicy placementPolicy() {
        return usage -> moves.get();
    }

    private long balance(String key) {
        Account account = read(Account.class, key);
        return account == null ? 0 : account.balance;
    }
}
