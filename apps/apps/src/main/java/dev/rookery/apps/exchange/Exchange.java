package dev.rookery.apps.exchange;

import static dev.rookery.apps.exchange.Tables.HOLDINGS;
import static dev.rookery.apps.exchange.Tables.ORDERS;
import static dev.rookery.apps.exchange.Tables.STATEMENT;
import static dev.rookery.apps.exchange.Tables.accountKey;
import static dev.rookery.apps.exchange.Tables.bookKey;
import static java.util.Objects.requireNonNull;

import dev.rookery.Audit;
import dev.rookery.Command;
import dev.rookery.DataDependent;
import dev.rookery.Keys;
import dev.rookery.Page;
import dev.rookery.Prefix;
import dev.rookery.Row;
import dev.rookery.Rows;
import dev.rookery.StateMachine;
import dev.rookery.apps.exchange.Tables.Account;
import dev.rookery.apps.exchange.Tables.Book;
import dev.rookery.apps.exchange.Tables.Holding;
import dev.rookery.apps.exchange.Tables.Priority;
import dev.rookery.scheduling.Footprint;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/**
 * Accounts that hold cash and shares, and an order book for each symbol. An order trades with the book's best orders,
 * and each trade settles between the two accounts in the same command. {@link Tables} has what is stored.
 */
public final class Exchange extends StateMachine {
    /** The asset in which shares are paid, counted in cents. Every other asset is a symbol. */
    public static final String CASH = "cash";

    /** An open order, with the number of shares that it has yet to trade. */
    public record Order(OrderId id, String account, long quantity) {}

    /** A trade with an order from the book, at that order's price. */
    public record Fill(OrderId order, long quantity) {}

    /** What became of a new order: its trades, and the number of shares with which it is now in the book. */
    public record Receipt(OrderId id, List<Fill> fills, long open) {}

    /** A line of a statement: what the account gained or lost of each asset, and by which of its orders, if any. */
    public record Posting(Instant time, @Nullable OrderId order, Map<String, Long> changes) {}

    /** What an account holds of an asset, and how much of that its open orders have reserved. */
    public record Balance(long total, long reserved) {}

    /** Adds assets to an account, which needs no opening. */
    public record Deposit(String account, Map<String, Long> amounts) implements Command<Void> {
        public Deposit {
            Limits.requireName(account);
            amounts = Limits.checkedAmounts(amounts);
        }

        @Override
        public Footprint footprint() {
            return Footprint.writes(accountKey(account));
        }
    }

    /** Takes assets that are not reserved from an account. */
    public record Withdraw(String account, Map<String, Long> amounts) implements Command<Void> {
        public Withdraw {
            Limits.requireName(account);
            amounts = Limits.checkedAmounts(amounts);
        }

        @Override
        public Footprint footprint() {
            return Footprint.writes(accountKey(account));
        }
    }

    /**
     * Trades up to {@code quantity} shares at {@code price} or better. The rest stays in the book for {@code lifetime},
     * or is dropped if that is zero. The accounts that it trades with are known only from the book.
     */
    public record Place(String account, String symbol, Side side, long price, long quantity, Duration lifetime)
            implements DataDependent<Receipt> {
        public Place {
            Limits.requireName(account);
            Limits.requireSymbol(symbol);
            requireNonNull(side, "side");
            Limits.requirePrice(price);
            Limits.requireQuantity(quantity);
            Limits.requireLifetime(lifetime);
        }

        @Override
        public Footprint footprint() {
            return Footprint.writes(bookKey(symbol)).and(Tables.tradeOf(account, symbol));
        }
    }

    /** Removes an open order of the account, and gives the shares that it had left, or 0 if there is no such order. */
    public record Cancel(String account, OrderId order) implements Command<Long> {
        public Cancel {
            Limits.requireName(account);
            requireNonNull(order, "order");
        }

        /** Every object is named, so across partitions nothing has to be fetched. */
        @Override
        public Footprint footprint() {
            return ORDERS.writesRow(bookKey(order.symbol()), Priority.of(order))
                    .and(Footprint.writesObject(accountKey(account), ""))
                    .and(HOLDINGS.writesRow(accountKey(account), order.assetGiven()));
        }
    }

    /** Gives an account's balance of one asset. */
    public record BalanceOf(String account, String asset) implements Command<Balance> {
        public BalanceOf {
            Limits.requireName(account);
            Limits.requireName(asset);
        }

        @Override
        public Footprint footprint() {
            return HOLDINGS.readsRow(accountKey(account), asset);
        }
    }

    /** Gives a page of an account's postings by their numbers, the newest first. The first page has no cursor. */
    public record Statement(String account, @Nullable Long cursor, int limit) implements Command<Page<Long, Posting>> {
        public Statement {
            Limits.requireName(account);
            Limits.requirePageSize(limit);
        }

        @Override
        public Footprint footprint() {
            return Footprint.reads(accountKey(account));
        }
    }

    /** Gives the first orders of one side of a book, in the order in which they would trade. */
    public record BestOrders(String symbol, Side side, int limit) implements Command<List<Order>> {
        public BestOrders {
            Limits.requireSymbol(symbol);
            requireNonNull(side, "side");
            Limits.requirePageSize(limit);
        }

        @Override
        public Footprint footprint() {
            return Footprint.reads(bookKey(symbol));
        }
    }

    /** Adds up all accounts and books. */
    public record Reconcile() implements Audit<Totals, Totals> {
        @Override
        public Totals combine(List<Totals> parts) {
            Totals.Sum sum = new Totals.Sum();
            parts.forEach(sum::addTotals);
            return sum.totals();
        }
    }

    /** An order from the book, and how many of its shares a new order takes. */
    private record Match(Order order, long quantity) {}

    public Exchange() {
        stores(Account.class);
        stores(Book.class);
        stores(HOLDINGS);
        stores(STATEMENT);
        stores(ORDERS);
        onVoid(Deposit.class, deposit -> transfer(deposit.account(), deposit.amounts(), 1));
        onVoid(Withdraw.class, withdraw -> transfer(withdraw.account(), withdraw.amounts(), -1));
        on(Place.class, this::place);
        on(Cancel.class, this::cancel);
        on(BalanceOf.class, this::balance);
        on(Statement.class, this::statement);
        on(BestOrders.class, this::bestOrders);
        onEachPartition(Reconcile.class, (reconcile, keys) -> addUp(keys));
    }

    private Receipt place(Place place) {
        String account = place.account();
        long number = ++write(Book.class, bookKey(place.symbol())).orders;
        OrderId id = new OrderId(place.symbol(), place.side(), place.price(), number);
        requireAvailable(account, id.assetGiven(), id.reserveFor(place.quantity()));

        // All keys are found first and named in one call, since each call that widens the footprint costs a run.
        List<Match> matches = match(id, place.quantity());
        need(Footprint.of(matches.stream()
                .flatMap(match -> Tables.tradeOf(match.order().account(), id.symbol()).entries().stream())
                .toArray(Footprint.Entry[]::new)));

        List<Fill> fills = new ArrayList<>();
        long left = place.quantity();
        for (Match match : matches) {
            Order other = match.order();
            reduce(other, match.quantity());
            settle(other.account(), other.id(), other.id().price(), match.quantity());
            settle(account, id, other.id().price(), match.quantity());
            fills.add(new Fill(other.id(), match.quantity()));
            left -= match.quantity();
        }
        // After the last fill that is allowed, the rest might cross the book, so it is dropped.
        if (left == 0 || place.lifetime().isZero() || fills.size() == Limits.MAX_FILLS) {
            return new Receipt(id, fills, 0);
        }
        open(new Order(id, account, left), place.lifetime());
        return new Receipt(id, fills, left);
    }

    /** Reads the opposite side from its best order on, as far as the price and the quantity reach. */
    private List<Match> match(OrderId id, long quantity) {
        Side opposite = id.side().opposite();
        Prefix worst = Prefix.of(opposite, Priority.rankOf(opposite, id.price()));
        List<Match> matches = new ArrayList<>();
        long left = quantity;
        for (Row<Priority, Order> best :
                orders(id.symbol()).from(Prefix.of(opposite)).through(worst)) {
            long taken = Math.min(left, best.value().quantity());
            matches.add(new Match(best.value(), taken));
            left -= taken;
            if (left == 0 || matches.size() == Limits.MAX_FILLS) {
                break;
            }
        }
        return matches;
    }

    private void open(Order order, Duration lifetime) {
        OrderId id = order.id();
        if (++write(Account.class, accountKey(order.account())).openOrders > Limits.MAX_OPEN_ORDERS) {
            throw new IllegalStateException(
                    order.account() + " has " + Limits.MAX_OPEN_ORDERS + " open orders, which is the limit.");
        }
        holding(order.account(), id.assetGiven()).reserved += id.reserveFor(order.quantity());
        orders(id.symbol()).put(Priority.of(id), order);
        setTimer(bookKey(id.symbol()), expiryOf(id), now().plus(lifetime), new Cancel(order.account(), id));
    }

    private long cancel(Cancel cancel) {
        Order order = orders(cancel.order().symbol()).get(Priority.of(cancel.order()));
        if (order == null || !order.account().equals(cancel.account())) {
            return 0;
        }
        reduce(order, order.quantity());
        return order.quantity();
    }

    /** Takes shares off an open order, and frees what it had reserved for them. */
    private void reduce(Order order, long quantity) {
        OrderId id = order.id();
        holding(order.account(), id.assetGiven()).reserved -= id.reserveFor(quantity);
        if (quantity < order.quantity()) {
            orders(id.symbol()).put(Priority.of(id), new Order(id, order.account(), order.quantity() - quantity));
        } else {
            orders(id.symbol()).delete(Priority.of(id));
            cancelTimer(bookKey(id.symbol()), expiryOf(id));
            write(Account.class, accountKey(order.account())).openOrders--;
        }
    }

    /** Books one side of a trade. */
    private void settle(String account, OrderId order, long price, long quantity) {
        long shares = order.side() == Side.BUY ? quantity : -quantity;
        // Map.of iterates in an order of its own on each replica, so a handler sorts it before a loop.
        post(account, order, new TreeMap<>(Map.of(order.symbol(), shares, CASH, -shares * price)));
    }

    private void transfer(String account, Map<String, Long> amounts, int sign) {
        Map<String, Long> changes = new TreeMap<>();
        amounts.forEach((asset, amount) -> {
            Holding holding = holding(account, asset);
            if (sign < 0) {
                requireAvailable(account, asset, amount);
            } else if (holding.total > Limits.MAX_BALANCE - amount) {
                throw new IllegalStateException(account + " would hold over " + Limits.MAX_BALANCE + " " + asset + ".");
            }
            holding.deposited += sign * amount;
            changes.put(asset, sign * amount);
        });
        post(account, null, changes);
    }

    /** The statement's rows are put and deleted without being read, so none is fetched from another partition. */
    private void post(String account, @Nullable OrderId order, Map<String, Long> changes) {
        changes.forEach((asset, change) -> {
            Holding holding = holding(account, asset);
            holding.total = Math.addExact(holding.total, change);
        });
        long number = ++write(Account.class, accountKey(account)).postings;
        Rows<Long, Posting> statement = rows(STATEMENT, accountKey(account));
        statement.put(number, new Posting(now(), order, changes));
        if (number > Limits.STATEMENT_LENGTH) {
            statement.delete(number - Limits.STATEMENT_LENGTH);
        }
    }

    private void requireAvailable(String account, String asset, long amount) {
        Holding holding = holding(account, asset);
        long available = holding.total - holding.reserved;
        if (amount > available) {
            throw new IllegalStateException(
                    account + " needs " + amount + " " + asset + ", and has " + available + " available.");
        }
    }

    private Balance balance(BalanceOf asked) {
        Holding holding = rows(HOLDINGS, accountKey(asked.account())).get(asked.asset());
        return holding == null ? new Balance(0, 0) : new Balance(holding.total, holding.reserved);
    }

    private Page<Long, Posting> statement(Statement asked) {
        return rows(STATEMENT, accountKey(asked.account())).reversed().page(asked.cursor(), asked.limit());
    }

    private List<Order> bestOrders(BestOrders asked) {
        return orders(asked.symbol()).within(Prefix.of(asked.side())).stream()
                .limit(asked.limit())
                .map(Row::value)
                .toList();
    }

    private Totals addUp(Keys keys) {
        Totals.Sum sum = new Totals.Sum();
        for (String key : keys) {
            if (key.startsWith(Tables.BOOK_PREFIX)) {
                sum.addBook(rows(ORDERS, key).stream().map(Row::value).toList());
            } else {
                sum.addAccount(readExisting(Account.class, key));
                rows(HOLDINGS, key).forEach(row -> sum.addHolding(row.name(), row.value()));
            }
        }
        return sum.totals();
    }

    private Holding holding(String account, String asset) {
        return rows(HOLDINGS, accountKey(account)).write(asset);
    }

    private Rows<Priority, Order> orders(String symbol) {
        return rows(ORDERS, bookKey(symbol));
    }

    private static String expiryOf(OrderId id) {
        return "expiry-" + id.number();
    }
}
