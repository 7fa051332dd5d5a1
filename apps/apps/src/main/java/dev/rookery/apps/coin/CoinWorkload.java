package dev.rookery.apps.coin;

import static java.util.Objects.requireNonNull;

import dev.rookery.Command;
import dev.rookery.PartitioningOracle;
import dev.rookery.apps.Identity;
import dev.rookery.internal.apps.RandomKeys;
import dev.rookery.internal.apps.Require;
import dev.rookery.testkit.Workload;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Deque;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.random.RandomGenerator;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Transfers between random users, each of whom has an account. A transfer spends two coins and makes two, so the ledger
 * keeps its size. A user who knows of no more coins asks the ledger for them.
 */
public final class CoinWorkload implements Workload {
    private static final int COINS_PER_USER = 32;
    private static final long COIN_AMOUNT = 1_000_000;

    private final int localPercent;
    private final List<Identity> identities = new ArrayList<>();
    private final int shards;

    /**
     * Assigns the users to the shards round-robin.
     *
     * @param localPercent the share of transfers within the sender's shard; the paper has 70
     */
    public CoinWorkload(int shards, int users, int localPercent) {
        Require.that(
                shards >= 1 && shards <= PartitioningOracle.SLOTS && users >= shards,
                "The workload needs 1 to " + PartitioningOracle.SLOTS + " shards, and a user in each.");
        Require.that(localPercent >= 0 && localPercent <= 100, "A share must be between 0 and 100 percent.");
        this.shards = shards;
        this.localPercent = localPercent;
        // An address decides its shard, so identities are drawn until each shard has enough.
        Map<Integer, Deque<Identity>> drawn = new HashMap<>();
        int number = 0;
        while (identities.size() < users) {
            Deque<Identity> fitting = drawn.computeIfAbsent(identities.size() % shards, shard -> new ArrayDeque<>());
            while (fitting.isEmpty()) {
                Identity identity = Identity.forTesting("account " + number++);
                drawn.computeIfAbsent(RandomKeys.shard(identity.address(), shards), shard -> new ArrayDeque<>())
                        .add(identity);
            }
            identities.add(fitting.remove());
        }
    }

    @Override
    public List<Command<?>> setUp() {
        Identity mint = Identity.forTesting("mint");
        List<Command<?>> commands = new ArrayList<>(List.of(new Ledger.FoundMint(mint.address())));
        for (int serial = 0; serial < users(); serial++) {
            commands.add(Ledger.Issue.signed(
                    mint, serial, identities.get(serial).address(), Collections.nCopies(COINS_PER_USER, COIN_AMOUNT)));
        }
        return commands;
    }

    @Override
    public int users() {
        return identities.size();
    }

    @Override
    public User user(int index, long seed) {
        return new Wallet(Objects.checkIndex(index, users()), RandomKeys.random(seed, index));
    }

    /** The accounts hold exactly what was issued. */
    @Override
    public void check(Caller service) {
        Ledger.Totals totals = service.call(new Ledger.CountSupply());
        long issued = COIN_AMOUNT * COINS_PER_USER * users();
        if (totals.supply() != issued || totals.held() != issued) {
            throw new IllegalStateException("Of " + issued + " issued, the mint counts " + totals.supply()
                    + " and the accounts hold " + totals.held() + ".");
        }
    }

    private final class Wallet implements User {
        private final int index;
        private final RandomGenerator random;
        private final Deque<Ledger.Coin> coins = new ArrayDeque<>();
        private boolean asked;

        Wallet(int index, RandomGenerator random) {
            this.index = index;
            this.random = random;
        }

        @Override
        public Command<?> next() {
            Identity self = identities.get(index);
            asked = coins.isEmpty();
            if (asked) {
                return new Ledger.Coins(self.address(), "", COINS_PER_USER);
            }
            // An odd coin joins the last pair: spent alone, it would turn into two.
            int count = coins.size() <= 3 ? coins.size() : 2;
            List<Ledger.Coin> inputs =
                    Stream.generate(coins::remove).limit(count).toList();
            long total = inputs.stream().mapToLong(Ledger.Coin::amount).sum();
            return Ledger.Transfer.signed(
                    self,
                    inputs.stream().map(Ledger.Coin::id).toList(),
                    receiver().address(),
                    1 + random.nextLong(total));
        }

        @Override
        public void receive(@Nullable Object result) {
            if (asked) {
                ((List<?>) requireNonNull(result)).forEach(coin -> coins.add((Ledger.Coin) coin));
            }
        }

        private Identity receiver() {
            boolean local = shards == 1 || random.nextInt(100) < localPercent;
            int shard = (index + (local ? 0 : random.nextInt(1, shards))) % shards;
            int usersInShard = (users() - shard + shards - 1) / shards;
            return identities.get(shard + shards * random.nextInt(usersInShard));
        }
    }
}
