package dev.rookery.apps.exchange;

import static dev.rookery.apps.exchange.Exchange.CASH;
import static dev.rookery.apps.exchange.Side.BUY;
import static dev.rookery.apps.exchange.Side.SELL;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;
import static org.assertj.core.api.Assertions.tuple;
import static org.awaitility.Awaitility.await;

import dev.rookery.Client;
import dev.rookery.Execution;
import dev.rookery.LocalCluster;
import dev.rookery.Page;
import dev.rookery.Row;
import dev.rookery.apps.TwoPartitions;
import dev.rookery.apps.exchange.Exchange.Balance;
import dev.rookery.apps.exchange.Exchange.BalanceOf;
import dev.rookery.apps.exchange.Exchange.BestOrders;
import dev.rookery.apps.exchange.Exchange.Cancel;
import dev.rookery.apps.exchange.Exchange.Deposit;
import dev.rookery.apps.exchange.Exchange.Fill;
import dev.rookery.apps.exchange.Exchange.Order;
import dev.rookery.apps.exchange.Exchange.Place;
import dev.rookery.apps.exchange.Exchange.Posting;
import dev.rookery.apps.exchange.Exchange.Receipt;
import dev.rookery.apps.exchange.Exchange.Reconcile;
import dev.rookery.apps.exchange.Exchange.Statement;
import dev.rookery.apps.exchange.Exchange.Withdraw;
import dev.rookery.testkit.CostReport;
import dev.rookery.testkit.Simulation;
import java.time.Duration;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.DynamicTest;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestFactory;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Each test has symbols and accounts of its own. Every book is on partition 0. */
class ExchangeTest {
    private static final Duration DAY = Duration.ofDays(1);

    @RegisterExtension
    static final TwoPartitions EXCHANGE = new TwoPartitions(Exchange::new);

    @AfterEach
    void theTotalsAgree() {
        assertThat(EXCHANGE.call(new Reconcile()).problems()).isEmpty();
    }

    @Test
    void anOrderTakesTheBestPriceAndThenTheOldestOrderAndSettlesAtTheirPrices() {
        String symbol = symbol("A");
        String near = account(0, "a-near", symbol);
        String far = account(1, "a-far", symbol);
        String buyer = account(1, "a-buyer", symbol);
        OrderId dear = place(near, symbol, SELL, 12, 5).id();
        OrderId older = place(far, symbol, SELL, 10, 3).id();
        OrderId newer = place(near, symbol, SELL, 10, 4).id();
        OrderId beyond = place(far, symbol, SELL, 14, 1).id();

        Receipt receipt = place(buyer, symbol, BUY, 13, 9);

        assertThat(receipt.fills()).containsExactly(new Fill(older, 3), new Fill(newer, 4), new Fill(dear, 2));
        assertThat(receipt.open()).isZero();
        assertThat(best(symbol, SELL)).containsExactly(new Order(dear, near, 3), new Order(beyond, far, 1));
        assertThat(balance(buyer, CASH)).isEqualTo(new Balance(10_000 - 94, 0));
        assertThat(balance(buyer, symbol)).isEqualTo(new Balance(10_009, 0));
        assertThat(balance(near, CASH)).isEqualTo(new Balance(10_064, 0));
        assertThat(balance(near, symbol)).isEqualTo(new Balance(10_000 - 6, 3));
    }

    @Test
    void aSellerTakesTheHighestBidAndTheRestWaitsUnlessItHasNoLifetime() {
        String symbol = symbol("B");
        String buyer = account(1, "b-buyer", symbol);
        String seller = account(0, "b-seller", symbol);
        OrderId low = place(buyer, symbol, BUY, 7, 1).id();
        OrderId middle = place(buyer, symbol, BUY, 8, 2).id();
        OrderId high = place(buyer, symbol, BUY, 9, 3).id();

        Receipt waiting = place(seller, symbol, SELL, 8, 10);
        Receipt dropped = EXCHANGE.call(new Place(seller, symbol, SELL, 1, 10, Duration.ZERO));

        assertThat(waiting.fills()).containsExactly(new Fill(high, 3), new Fill(middle, 2));
        assertThat(dropped).isEqualTo(new Receipt(dropped.id(), List.of(new Fill(low, 1)), 0));
        assertThat(best(symbol, SELL)).containsExactly(new Order(waiting.id(), seller, 5));
        assertThat(balance(buyer, CASH)).isEqualTo(new Balance(10_000 - 50, 0));
    }

    @Test
    void whatAnOrderReservesIsFreedWhenItsOwnerCancelsIt() {
        String symbol = symbol("C");
        String owner = account(1, "c-owner", symbol);
        OrderId order = place(owner, symbol, BUY, 100, 99).id();

        EXCHANGE.refuses(new Withdraw(owner, Map.of(CASH, 101L)), "needs 101 cash, and has 100 available.");
        EXCHANGE.refuses(new Place(owner, symbol, BUY, 51, 2, DAY), "needs 102 cash, and has 100 available.");
        assertThat(EXCHANGE.call(new Cancel("stranger", order))).isZero();
        assertThat(EXCHANGE.call(new Cancel(owner, order))).isEqualTo(99);
        assertThat(EXCHANGE.call(new Cancel(owner, order))).isZero();
        EXCHANGE.call(new Withdraw(owner, Map.of(CASH, 10_000L)));

        assertThat(balance(owner, CASH)).isEqualTo(new Balance(0, 0));
    }

    @Test
    void anOrderExpiresWithNoFurtherCommand() {
        String symbol = symbol("D");
        String owner = account(1, "d-owner", symbol);

        Receipt receipt = EXCHANGE.call(new Place(owner, symbol, SELL, 5, 7, Duration.ofMillis(1)));

        assertThat(receipt.open()).isEqualTo(7);
        await().until(() -> best(symbol, SELL).isEmpty());
        assertThat(balance(owner, symbol)).isEqualTo(new Balance(10_000, 0));
    }

    @Test
    void aStatementHasBothSidesOfATradeWithOneselfAndComesInPages() {
        String symbol = symbol("E");
        String owner = account(1, "e-owner", symbol);
        OrderId sale = place(owner, symbol, SELL, 5, 2).id();
        OrderId purchase = place(owner, symbol, BUY, 6, 2).id();

        Page<Long, Posting> first = EXCHANGE.call(new Statement(owner, null, 2));
        Page<Long, Posting> second = EXCHANGE.call(new Statement(owner, first.next(), 2));

        assertThat(Stream.concat(first.rows().stream(), second.rows().stream()).map(Row::value))
                .extracting(Posting::order, Posting::changes)
                .containsExactly(
                        tuple(purchase, Map.of(symbol, 2L, CASH, -10L)),
                        tuple(sale, Map.of(symbol, -2L, CASH, 10L)),
                        tuple(null, Map.of(symbol, 10_000L, CASH, 10_000L)));
        assertThat(second.next()).isNull();
    }

    @Test
    void aStatementDropsItsOldestPostingWhenItIsFull() {
        try (LocalCluster cluster = LocalCluster.of(Exchange::new).replicas(1).start();
                Client client = cluster.client()) {
            client.load(
                    Collections.nCopies(Limits.STATEMENT_LENGTH + 1, new Deposit("saver", Map.of(CASH, 1L))).stream());

            assertThat(client.call(new Statement("saver", 4L, 10)).rows())
                    .extracting(Row::name)
                    .containsExactly(3L, 2L);
        }
    }

    @ParameterizedTest
    @CsvSource({"1, EXCHANGE", "2, BORROW", "4, EXCHANGE"})
    void noOrderFailsThoughAllTradersContendForOneBook(int partitions, Execution execution) {
        CostReport report = Simulation.of(Exchange::new, new ExchangeWorkload(1, 32))
                .withPartitions(partitions)
                .withCommands(120)
                .withSettings(settings -> settings.execution(execution))
                .costs(1);

        assertThat(report.kinds()).as("%s", report).allMatch(kind -> kind.failed() == 0);
        assertThat(report.of(Place.class).resends().max()).as("%s", report).isPositive();
        assertThat(report.of(Cancel.class).runs().max()).as("%s", report).isEqualTo(1);
    }

    @Test
    void anOrderStopsAtItsLastAllowedFillAndAnAccountAtItsLastAllowedOrder() {
        String symbol = symbol("F");
        String seller = account(0, "f-seller", symbol);
        String buyer = account(1, "f-buyer", symbol);
        Stream.generate(() -> EXCHANGE.submit(new Place(seller, symbol, SELL, 1, 1, DAY)))
                .limit(Limits.MAX_OPEN_ORDERS)
                .toList()
                .forEach(CompletableFuture::join);
        EXCHANGE.refuses(new Place(seller, symbol, SELL, 1, 1, DAY), "has 1000 open orders, which is the limit.");
        place(buyer, symbol, SELL, 2, 1);

        Receipt receipt = place(buyer, symbol, BUY, 2, 2000);

        assertThat(receipt.fills()).hasSize(Limits.MAX_FILLS);
        assertThat(receipt.open()).isZero();
        assertThat(best(symbol, SELL)).hasSize(1);
    }

    @Test
    void argumentsOutOfRangeAreRefused() {
        List<Runnable> wrong = List.of(
                () -> new Place("a b", "X", BUY, 1, 1, DAY),
                () -> new Place("a", CASH, BUY, 1, 1, DAY),
                () -> new Place("a", "X", BUY, 0, 1, DAY),
                () -> new Place("a", "X", BUY, 1, Long.MAX_VALUE, DAY),
                () -> new Place("a", "X", BUY, 1, 1, DAY.negated()),
                () -> new Deposit("a", Map.of()),
                () -> new Withdraw("a", Map.of(CASH, -1L)),
                () -> new Statement("a", null, 0));
        wrong.forEach(command -> assertThatIllegalArgumentException().isThrownBy(command::run));

        EXCHANGE.call(new Deposit("rich", Map.of(CASH, Limits.MAX_BALANCE)));
        EXCHANGE.refuses(new Deposit("rich", Map.of(CASH, 1L)), "rich would hold over");
    }

    @Test
    void theTotalsNameEachKindOfDamage() {
        Tables.Holding holding = new Tables.Holding();
        holding.total = 1;
        holding.reserved = 2;
        Totals.Sum sum = new Totals.Sum();
        sum.addHolding("X", holding);
        sum.addBook(List.of(
                new Order(new OrderId("X", BUY, 5, 1), "a", 1), new Order(new OrderId("X", SELL, 5, 2), "a", 2)));

        assertThat(new Reconcile().combine(List.of(sum.totals())).problems())
                .containsExactly(
                        "The accounts hold {X=1}, but the deposits are {}.",
                        "The accounts have reserved {X=2}, but the books offer {X=2, cash=5}.",
                        "The accounts count 0 open orders, and the books 2.",
                        "Books whose best bid reaches their best ask: 1.",
                        "Holdings that are overdrawn: 1.");
    }

    @TestFactory
    Stream<DynamicTest> itSurvivesFaults() {
        return Simulation.of(Exchange::new, new ExchangeWorkload(2, 8)).tests(3);
    }

    /** In this seed an expiry holds an account's key while the simulator checks availability with a partition down. */
    @Test
    void aKeyThatATimerHoldsAcrossPartitionsIsNoFaultOfAvailability() {
        assertThat(Simulation.of(Exchange::new, new ExchangeWorkload(2, 16))
                        .run(112)
                        .results())
                .isPositive();
    }

    private static String symbol(String prefix) {
        return TwoPartitions.keyOn(0, Tables.bookKey(prefix)).substring(Tables.BOOK_PREFIX.length());
    }

    /** Returns an account on that partition, with 10,000 cents and as many shares. */
    private static String account(int partition, String prefix, String symbol) {
        String account =
                TwoPartitions.keyOn(partition, Tables.accountKey(prefix)).substring(Tables.ACCOUNT_PREFIX.length());
        EXCHANGE.call(new Deposit(account, Map.of(CASH, 10_000L, symbol, 10_000L)));
        return account;
    }

    private static Receipt place(String account, String symbol, Side side, long price, long quantity) {
        return EXCHANGE.call(new Place(account, symbol, side, price, quantity, DAY));
    }

    private static List<Order> best(String symbol, Side side) {
        return EXCHANGE.call(new BestOrders(symbol, side, 10));
    }

    private static Balance balance(String account, String asset) {
        return EXCHANGE.call(new BalanceOf(account, asset));
    }
}
