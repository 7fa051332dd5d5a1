package dev.rookery.apps.coin;

import dev.rookery.Audit;
import dev.rookery.Command;
import dev.rookery.Keys;
import dev.rookery.PRObject;
import dev.rookery.StateMachine;
import dev.rookery.apps.Identity;
import dev.rookery.internal.apps.Require;
import dev.rookery.internal.apps.SignedPayload;
import dev.rookery.scheduling.Footprint;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/**
 * The digital coin of "Exploiting Concurrency in Sharded Parallel State Machine Replication" (section 6.8).
 *
 * <p>An account is a key, and its unspent coins are the named objects under it, so two commands conflict when they
 * share an account. A coin is named after the hash of the request that made it. No request succeeds twice, since an
 * issue uses up its serial number and a transfer its inputs; so no name is reused, and nothing can be replayed.
 *
 * <p>The supply fits in a {@code long}, and so does every sum of distinct coins. A refused command throws.
 */
public final class Ledger extends StateMachine {
    private static final String MINT = "mint";
    private static final int MAX_COINS_PER_COMMAND = 1000;

    /** An unspent coin. */
    public record Coin(String id, long amount) {}

    /** What the mint has issued and what all accounts hold, at one moment. They are equal. */
    public record Totals(long supply, long held) {}

    /** Names the identity that may issue coins. Only the first one counts, so send it before others can connect. */
    public record FoundMint(String mint) implements Command<Void> {
        public FoundMint {
            SignedPayload.requireAddress(mint);
        }

        @Override
        public Footprint footprint() {
            return Footprint.writes(MINT);
        }
    }

    /** Makes new coins for an owner, and gives them. The mint signs it, and numbers its issues from 0. */
    public record Issue(long serial, String owner, List<Long> amounts, String signature)
            implements Command<List<Coin>> {
        public Issue {
            SignedPayload.requireAddress(owner);
            amounts = counted(amounts);
            amounts.forEach(Ledger::requirePositive);
        }

        public static Issue signed(Identity mint, long serial, String owner, List<Long> amounts) {
            return new Issue(serial, owner, amounts, mint.sign(new Issue(serial, owner, amounts, "").statement()));
        }

        @Override
        public Footprint footprint() {
            return Footprint.writes(MINT).and(writesCoins(owner, newIds(statement(), amounts.size())));
        }

        private byte[] statement() {
            return SignedPayload.of(
                    "rookery coin 1 issue",
                    Stream.concat(Stream.of(serial, owner), amounts.stream()).toArray());
        }
    }

    /** Spends whole coins of the sender, who signs it. Gives the receiver's new coin, then the change, if any. */
    public record Transfer(String from, List<String> inputs, String to, long amount, String signature)
            implements Command<List<Coin>> {
        public Transfer {
            SignedPayload.requireAddress(from);
            SignedPayload.requireAddress(to);
            inputs = counted(inputs);
            requirePositive(amount);
        }

        public static Transfer signed(Identity from, List<String> inputs, String to, long amount) {
            byte[] statement = new Transfer(from.address(), inputs, to, amount, "").statement();
            return new Transfer(from.address(), inputs, to, amount, from.sign(statement));
        }

        /** Names each coin, so that only those coins are sent between partitions, however many the accounts hold. */
        @Override
        public Footprint footprint() {
            List<String> outputs = newIds(statement(), 2);
            return writesCoins(from, inputs)
                    .and(Footprint.writesObject(to, outputs.get(0)))
                    .and(Footprint.writesObject(from, outputs.get(1)));
        }

        private byte[] statement() {
            return SignedPayload.of(
                    "rookery coin 1 transfer",
                    Stream.concat(Stream.of(from, to, amount), inputs.stream()).toArray());
        }
    }

    /** Gives the sum of an account's coins. */
    public record Balance(String owner) implements Command<Long> {
        public Balance {
            SignedPayload.requireAddress(owner);
        }

        @Override
        public Footprint footprint() {
            return Footprint.reads(owner);
        }
    }

    /**
     * Gives up to {@code limit} coins of an account, by id, from the id {@code from}; an empty id starts at the first
     * coin.
     */
    public record Coins(String owner, String from, int limit) implements Command<List<Coin>> {
        public Coins {
            SignedPayload.requireAddress(owner);
            Require.that(
                    limit >= 0 && limit <= MAX_COINS_PER_COMMAND,
                    "The limit must be between 0 and " + MAX_COINS_PER_COMMAND + ".");
        }

        @Override
        public Footprint footprint() {
            return Footprint.reads(owner);
        }
    }

    /** Gives the serial number of the next issue. */
    public record NextSerial() implements Command<Long> {
        @Override
        public Footprint footprint() {
            return Footprint.reads(MINT);
        }
    }

    /** Counts every coin. Each partition sums its own accounts, so no coin is sent between partitions. */
    public record CountSupply() implements Audit<Totals, Totals> {
        @Override
        public Totals combine(List<Totals> parts) {
            return new Totals(
                    parts.stream().mapToLong(Totals::supply).sum(),
                    parts.stream().mapToLong(Totals::held).sum());
        }
    }

    static final class Mint extends PRObject {
        private String address = "";
        private long issues;
        private long supply;
    }

    static final class Unspent extends PRObject {
        private long amount;
    }

    public Ledger() {
        stores(Mint.class);
        stores(Unspent.class);
        onVoid(FoundMint.class, this::foundMint);
        on(Issue.class, this::issue);
        on(Transfer.class, this::transfer);
        on(Balance.class, balance -> balanceOf(balance.owner()));
        on(Coins.class, coins -> coinsOf(coins.owner(), coins.from(), coins.limit()));
        on(NextSerial.class, next -> mint().issues);
        onEachPartition(CountSupply.class, (count, keys) -> count(keys));
    }

    private void foundMint(FoundMint found) {
        Mint mint = write(Mint.class, MINT);
        Require.that(
                mint.address.isEmpty() || mint.address.equals(found.mint()), "The ledger already has another mint.");
        mint.address = found.mint();
    }

    private List<Coin> issue(Issue issue) {
        Mint mint = write(Mint.class, MINT);
        Require.that(!mint.address.isEmpty(), "The ledger has no mint; send FoundMint first.");
        byte[] statement = issue.statement();
        SignedPayload.verify(mint.address, statement, issue.signature());
        Require.that(issue.serial() == mint.issues, "The next issue has the serial number " + mint.issues + ".");
        mint.issues++;
        List<Coin> coins = new ArrayList<>();
        for (String id : newIds(statement, issue.amounts().size())) {
            long amount = issue.amounts().get(coins.size());
            Require.that(amount <= Long.MAX_VALUE - mint.supply, "The supply cannot exceed " + Long.MAX_VALUE + ".");
            mint.supply += amount;
            coins.add(create(issue.owner(), id, amount));
        }
        return coins;
    }

    private List<Coin> transfer(Transfer transfer) {
        byte[] statement = transfer.statement();
        SignedPayload.verify(transfer.from(), statement, transfer.signature());
        long total = 0;
        for (String input : transfer.inputs()) {
            Unspent coin = read(Unspent.class, transfer.from(), input);
            if (coin == null) {
                throw new IllegalArgumentException("The sender has no unspent coin " + input + ".");
            }
            total += coin.amount;
            // Deleted at once, so that a coin listed twice is missing the second time.
            delete(transfer.from(), input);
        }
        Require.that(total >= transfer.amount(), "The inputs are worth only " + total + ".");
        List<String> outputs = newIds(statement, 2);
        Coin paid = create(transfer.to(), outputs.get(0), transfer.amount());
        long change = total - transfer.amount();
        return change == 0 ? List.of(paid) : List.of(paid, create(transfer.from(), outputs.get(1), change));
    }

    private Totals count(Keys keys) {
        long supply = 0;
        long held = 0;
        for (String key : keys) {
            if (key.equals(MINT)) {
                supply = mint().supply;
            } else {
                held += balanceOf(key);
            }
        }
        return new Totals(supply, held);
    }

    private Mint mint() {
        return Objects.requireNonNullElseGet(read(Mint.class, MINT), Mint::new);
    }

    private long balanceOf(String owner) {
        return coinsOf(owner, "", Integer.MAX_VALUE).stream()
                .mapToLong(Coin::amount)
                .sum();
    }

    private List<Coin> coinsOf(String owner, String from, int limit) {
        return scan(Unspent.class, owner, from, null, limit).entrySet().stream()
                .map(coin -> new Coin(coin.getKey(), coin.getValue().amount))
                .toList();
    }

    private Coin create(String owner, String id, long amount) {
        Unspent coin = new Unspent();
        coin.amount = amount;
        put(owner, id, coin);
        return new Coin(id, amount);
    }

    private static List<String> newIds(byte[] statement, int count) {
        String hash = SignedPayload.hash(statement);
        return IntStream.range(0, count).mapToObj(index -> hash + ":" + index).toList();
    }

    private static Footprint writesCoins(String owner, List<String> ids) {
        return Footprint.of(
                ids.stream().map(id -> new Footprint.Entry(owner, id, true)).toArray(Footprint.Entry[]::new));
    }

    private static <T> List<T> counted(List<T> coins) {
        Require.that(
                !coins.isEmpty() && coins.size() <= MAX_COINS_PER_COMMAND,
                "A command takes 1 to " + MAX_COINS_PER_COMMAND + " coins.");
        return List.copyOf(coins);
    }

    private static void requirePositive(long amount) {
        Require.that(amount > 0, "An amount must be positive.");
    }
}
