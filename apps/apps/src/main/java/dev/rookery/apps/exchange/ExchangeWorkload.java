package dev.rookery.apps.exchange;

import dev.rookery.Command;
import dev.rookery.internal.apps.RandomKeys;
import dev.rookery.internal.apps.Require;
import dev.rookery.testkit.Workload;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Queue;
import java.util.random.RandomGenerator;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * Traders, each with one account, who all trade all symbols around one price. Most of their orders wait in the book,
 * and the others take its best orders, so the takers contend for the same makers. No command is meant to fail.
 */
public final class ExchangeWorkload implements Workload {
    private static final long MID_PRICE = 10_000;
    private static final long OPENING_SHARES = 1_000_000_000;
    private static final int MAX_REMEMBERED_ORDERS = 8;

    /** The shortest lifetime ends within a simulation, and the longest leaves time to cancel. */
    private static final List<Duration> LIFETIMES =
            List.of(Duration.ofMillis(50), Duration.ofSeconds(1), Duration.ofSeconds(10));

    private final List<String> symbols;
    private final int traders;

    public ExchangeWorkload(int symbols, int traders) {
        Require.that(
                symbols >= 1 && symbols <= 999 && traders >= 1, "The workload needs 1 to 999 symbols, and a trader.");
        this.symbols =
                IntStream.range(0, symbols).mapToObj(index -> "S" + index).toList();
        this.traders = traders;
    }

    @Override
    public List<Command<?>> setUp() {
        Map<String, Long> opening = new HashMap<>(Map.of(Exchange.CASH, OPENING_SHARES * MID_PRICE));
        symbols.forEach(symbol -> opening.put(symbol, OPENING_SHARES));
        return IntStream.range(0, traders)
                .<Command<?>>mapToObj(index -> new Exchange.Deposit(account(index), opening))
                .toList();
    }

    @Override
    public int users() {
        return traders;
    }

    @Override
    public User user(int index, long seed) {
        return new Trader(account(Objects.checkIndex(index, traders)), RandomKeys.random(seed, index));
    }

    /** The {@link Totals} have no problem. */
    @Override
    public void check(Caller service) {
        List<String> problems = service.call(new Exchange.Reconcile()).problems();
        if (!problems.isEmpty()) {
            throw new IllegalStateException(String.join(" ", problems));
        }
    }

    private static String account(int index) {
        return "trader-" + index;
    }

    private final class Trader implements User {
        private final String account;
        private final RandomGenerator random;
        /** The orders that went into the book, the oldest first. They may have traded or expired since. */
        private final Queue<OrderId> placed = new ArrayDeque<>();

        private long orderedQuantity;

        Trader(String account, RandomGenerator random) {
            this.account = account;
            this.random = random;
        }

        @Override
        public Command<?> next() {
            String symbol = RandomKeys.oneOf(symbols, random);
            Side side = random.nextBoolean() ? Side.BUY : Side.SELL;
            int percentile = random.nextInt(100);
            if (placed.size() == MAX_REMEMBERED_ORDERS || (percentile < 10 && !placed.isEmpty())) {
                return new Exchange.Cancel(account, placed.remove());
            } else if (percentile < 55) {
                return order(symbol, side, -random.nextInt(6), 10, RandomKeys.oneOf(LIFETIMES, random));
            } else if (percentile < 85) {
                return order(symbol, side, 5, 20, Duration.ZERO);
            } else if (percentile < 90) {
                return new Exchange.BestOrders(symbol, side, 10);
            } else if (percentile < 96) {
                return new Exchange.Statement(account, null, 10);
            }
            Map<String, Long> amounts = Map.of(Exchange.CASH, random.nextLong(1, MID_PRICE));
            return percentile < 98 ? new Exchange.Deposit(account, amounts) : new Exchange.Withdraw(account, amounts);
        }

        @Override
        public void receive(@Nullable Object result) {
            if (result instanceof Exchange.Receipt receipt) {
                check(receipt);
                if (receipt.open() > 0) {
                    placed.add(receipt.id());
                }
            }
        }

        /** The price is worse for this trader than the middle price, by {@code concession} cents. */
        private Exchange.Place order(String symbol, Side side, int concession, int maxQuantity, Duration lifetime) {
            orderedQuantity = random.nextInt(1, maxQuantity + 1);
            long price = side == Side.BUY ? MID_PRICE + concession : MID_PRICE - concession;
            return new Exchange.Place(account, symbol, side, price, orderedQuantity, lifetime);
        }

        /** The fills are within the order's limit and quantity, the best price first, and then the oldest order. */
        private void check(Exchange.Receipt receipt) {
            int sign = receipt.id().side() == Side.BUY ? 1 : -1;
            long shares = receipt.open();
            long lastCost = Long.MIN_VALUE;
            long lastNumber = 0;
            for (Exchange.Fill fill : receipt.fills()) {
                long cost = sign * fill.order().price();
                long number = fill.order().number();
                shares += fill.quantity();
                boolean isInTurn = cost > lastCost || (cost == lastCost && number > lastNumber);
                if (!isInTurn || cost > sign * receipt.id().price() || shares > orderedQuantity) {
                    throw new IllegalStateException(
                            "An order for " + orderedQuantity + " shares gave " + receipt + ".");
                }
                lastCost = cost;
                lastNumber = number;
            }
        }
    }
}
