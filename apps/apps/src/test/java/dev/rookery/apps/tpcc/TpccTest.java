package dev.rookery.apps.tpcc;

import static dev.rookery.apps.tpcc.Tables.CUSTOMER;
import static dev.rookery.apps.tpcc.Tables.DISTRICT;
import static dev.rookery.apps.tpcc.Tables.HISTORY;
import static dev.rookery.apps.tpcc.Tables.NEW_ORDER;
import static dev.rookery.apps.tpcc.Tables.ORDER;
import static dev.rookery.apps.tpcc.Tables.ORDER_LINE;
import static dev.rookery.apps.tpcc.Tables.STOCK;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalStateException;
import static org.assertj.core.api.Assertions.within;

import dev.rookery.Command;
import dev.rookery.apps.TwoPartitions;
import dev.rookery.apps.tpcc.Consistency.Condition;
import dev.rookery.apps.tpcc.Tables.LineId;
import dev.rookery.apps.tpcc.Tables.PaymentId;
import dev.rookery.apps.tpcc.Tpcc.Account;
import dev.rookery.apps.tpcc.Tpcc.Delivery;
import dev.rookery.apps.tpcc.Tpcc.Invoice;
import dev.rookery.apps.tpcc.Tpcc.InvoiceLine;
import dev.rookery.apps.tpcc.Tpcc.Line;
import dev.rookery.apps.tpcc.Tpcc.NewOrder;
import dev.rookery.apps.tpcc.Tpcc.OrderStatus;
import dev.rookery.apps.tpcc.Tpcc.Payment;
import dev.rookery.apps.tpcc.Tpcc.Receipt;
import dev.rookery.apps.tpcc.Tpcc.Status;
import dev.rookery.apps.tpcc.Tpcc.StatusLine;
import dev.rookery.apps.tpcc.Tpcc.StockLevel;
import dev.rookery.apps.tpcc.Tpcc.Who;
import dev.rookery.testkit.Simulation;
import dev.rookery.testkit.Workload;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.function.IntFunction;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.DynamicTest;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestFactory;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** On scattered keys. Each test has a warehouse of its own, and warehouse 1 is everyone's remote one. */
class TpccTest {
    private static final Scale SCALE = new Scale(6, 3, 30, 40);
    private static final Workload WORKLOAD = new TpccWorkload(SCALE, 1);

    @RegisterExtension
    static final TwoPartitions TPCC = new TwoPartitions(Inspected::new);

    /** Gives a stock row's quantity, year to date, orders and remote orders. */
    record StockOf(int warehouse, int item) implements Command<List<Long>> {}

    /** Breaks a condition in warehouse 6, or mends that again. */
    record Damage(Condition condition, boolean mend) implements Command<Void> {}

    static final class Inspected extends Tpcc {
        Inspected() {
            super(Layout.SCATTERED);
            on(StockOf.class, of -> {
                Tables.Stock stock = rows(STOCK, Tables.key(of.warehouse())).getExisting(of.item());
                return List.of((long) stock.quantity, stock.yearToDate, (long) stock.orders, (long) stock.remoteOrders);
            });
            onVoid(Damage.class, this::damage);
        }

        private void damage(Damage damage) {
            String key = Tables.key(6, 2);
            int by = damage.mend() ? -1 : 1;
            switch (damage.condition()) {
                case WAREHOUSE_TOTAL -> rows(DISTRICT, key).write(2).yearToDate += by;
                case NEXT_ORDER -> rows(DISTRICT, key).write(2).nextOrder += by;
                case NO_GAPS -> {
                    rows(NEW_ORDER, key).delete(25);
                    if (damage.mend()) {
                        rows(NEW_ORDER, key).write(25);
                    }
                }
                case DISTRICT_LINES, ORDER_LINES -> rows(ORDER, key).write(3).lines += by;
                case CARRIER -> rows(ORDER, key).write(25).carrier += by;
                case DELIVERY_DATE ->
                    rows(ORDER_LINE, key).write(new LineId(3, 1)).delivered = damage.mend() ? now() : null;
                case WAREHOUSE_HISTORY -> rows(HISTORY, key).write(new PaymentId(1, 1)).warehouse -= by;
                case DISTRICT_HISTORY -> rows(HISTORY, key).write(new PaymentId(1, 1)).district += by;
                case BALANCE -> rows(HISTORY, key).write(new PaymentId(1, 1)).customer += by;
                case DELIVERED_ORDERS -> rows(CUSTOMER, key).write(1).deliveries += by;
                case PAYMENTS -> rows(CUSTOMER, key).write(1).yearToDate += by;
                case STOCK -> rows(STOCK, Tables.key(6)).write(1).yearToDate += by;
                case SIZE -> {
                    rows(STOCK, Tables.key(6)).write(99);
                    if (damage.mend()) {
                        rows(STOCK, Tables.key(6)).delete(99);
                    }
                }
            }
        }
    }

    @BeforeAll
    static void load() {
        assertThatIllegalStateException().isThrownBy(() -> WORKLOAD.check(TPCC)).withMessageContaining("missing");
        WORKLOAD.setUp().stream().map(TPCC::submit).toList().forEach(CompletableFuture::join);
    }

    @AfterEach
    void theDatabaseIsConsistent() {
        WORKLOAD.check(TPCC);
    }

    @Test
    void aNewOrderIsPricedTakenFromStockAndShownAsTheCustomersLast() {
        long local = TPCC.call(new StockOf(2, 7)).get(0);
        long remote = TPCC.call(new StockOf(1, 8)).get(0);
        // Ten lines of ten are sure to make the warehouse restock.
        List<Line> lines = new ArrayList<>(Collections.nCopies(10, new Line(7, 2, 10)));
        lines.add(new Line(8, 1, 3));

        Invoice invoice = TPCC.call(new NewOrder(2, 1, 5, lines));

        for (InvoiceLine line : invoice.lines().subList(0, 10)) {
            local = local >= 20 ? local - 10 : local + 81;
            assertThat(line.stock()).isEqualTo(local);
        }
        assertThat(TPCC.call(new StockOf(2, 7))).containsExactly(local, 100L, 10L, 0L);
        assertThat(TPCC.call(new StockOf(1, 8))).containsExactly(remote >= 13 ? remote - 3 : remote + 88, 3L, 1L, 1L);
        long sum = 100 * invoice.lines().get(0).price()
                + 3 * invoice.lines().get(10).price();
        double taxes = (invoice.warehouseTax() + invoice.districtTax()) / 1e4;
        assertThat((double) invoice.total())
                .isCloseTo(sum * (1 - invoice.discount() / 1e4) * (1 + taxes), within(0.501));
        Status status = TPCC.call(new OrderStatus(Who.byId(2, 1, 5)));
        assertThat(status.order()).isEqualTo(invoice.order()).isEqualTo(31);
        assertThat(status.carrier()).isZero();
        assertThat(status.lines()).extracting(StatusLine::line).isEqualTo(lines);
    }

    @Test
    void anOrderWithAnUnusedItemOrSupplierLeavesNoTrace() {
        List<Long> stock = TPCC.call(new StockOf(2, 9));
        Line good = new Line(9, 2, 1);

        assertThat(TPCC.call(new NewOrder(2, 2, 5, List.of(good, new Line(41, 2, 1))))
                        .rolledBack())
                .isTrue();
        TPCC.refuses(new NewOrder(2, 2, 5, List.of(good, new Line(1, 7, 1))), "the key \"w7\"");

        assertThat(TPCC.call(new StockOf(2, 9))).isEqualTo(stock);
        assertThat(TPCC.call(new NewOrder(2, 2, 5, List.of(good))).order()).isEqualTo(31);
    }

    @Test
    void aPaymentByLastNameIsFromTheMiddleCustomerByFirstName() {
        Map<String, List<Account>> namesakes = accounts(3, 1).stream()
                .sorted(Comparator.comparing(Account::first))
                .collect(Collectors.groupingBy(Account::last));
        assertThat(namesakes).hasSize(10).containsKeys("BARBARBAR", "BARBAREING");

        namesakes.forEach((name, accounts) -> {
            Account paid = TPCC.call(new Payment(1, 2, Who.byLastName(3, 1, name), 12_34))
                    .customer();
            assertThat(paid.id())
                    .isEqualTo(accounts.get((int) Math.ceil(accounts.size() / 2.0) - 1)
                            .id());
            assertThat(paid.balance()).isEqualTo(-22_34);
        });
        TPCC.refuses(
                new Payment(1, 2, Who.byLastName(3, 1, "NOBODY"), 1_00), "the name \"NOBODY\" of the table \"name\"");
    }

    @Test
    void aPaymentIsNotedOnlyForCustomersWithBadCredit() {
        List<Receipt> receipts = forCustomers(id -> new Payment(1, 3, Who.byId(3, 2, id), 5_00));

        assertThat(receipts)
                .filteredOn(Receipt::badCredit)
                .isNotEmpty()
                .allSatisfy(receipt -> assertThat(receipt.data())
                        .hasSize(200)
                        .startsWith(receipt.customer().id() + " 2 3 3 1 500|"));
        assertThat(receipts)
                .filteredOn(receipt -> receipt.data().isEmpty())
                .hasSizeGreaterThan(20)
                .noneMatch(Receipt::badCredit);
    }

    @Test
    void deliveryTakesEachDistrictsOldestOrderChargesItAndSkipsADistrictWithNone() {
        Invoice invoice = TPCC.call(new NewOrder(4, 2, 5, List.of(new Line(1, 4, 2))));
        for (int order = 22; order <= 30; order++) {
            assertThat(TPCC.call(new Delivery(4, 3, 1))).containsExactly(order, order, order);
        }
        long balance = TPCC.call(new OrderStatus(Who.byId(4, 2, 5))).customer().balance();

        assertThat(TPCC.call(new Delivery(4, 3, 7))).containsExactly(0, 31, 0);
        Status status = TPCC.call(new OrderStatus(Who.byId(4, 2, 5)));
        assertThat(status.carrier()).isEqualTo(7);
        assertThat(status.lines().get(0).delivered()).isAfterOrEqualTo(status.entered());
        assertThat(status.customer().balance())
                .isEqualTo(balance + 2 * invoice.lines().get(0).price());
    }

    @Test
    void stockLevelCountsTheDistinctItemsOfTheLastTwentyOrdersBelowTheThreshold() {
        TPCC.call(new NewOrder(5, 1, 1, List.of(new Line(1, 5, 1))));
        int left = 0;
        for (int order = 0; order < 19; order++) {
            left = TPCC.call(new NewOrder(5, 1, 1, List.of(new Line(2, 5, 1))))
                    .lines()
                    .get(0)
                    .stock();
        }
        assertThat(TPCC.call(new StockLevel(5, 1, 1000))).isEqualTo(2);

        // Supplied from elsewhere, so the home warehouse's stock stays.
        TPCC.call(new NewOrder(5, 1, 1, List.of(new Line(2, 1, 1))));
        assertThat(TPCC.call(new StockLevel(5, 1, 1000))).isEqualTo(1);
        assertThat(TPCC.call(new StockLevel(5, 1, left + 1))).isEqualTo(1);
        assertThat(TPCC.call(new StockLevel(5, 1, left))).isZero();
    }

    @Test
    void aPieceCannotBeLoadedTwice() {
        TPCC.refuses(WORKLOAD.setUp().get(2), "loaded already");
    }

    @ParameterizedTest
    @EnumSource
    void theCheckFindsEachBrokenCondition(Condition condition) {
        TPCC.call(new Damage(condition, false));
        List<Consistency.Difference> found = TPCC.call(new Consistency.Check(SCALE));
        TPCC.call(new Damage(condition, true));

        assertThat(found).extracting(Consistency.Difference::condition).contains(condition);
    }

    @TestFactory
    Stream<DynamicTest> scatteredDistrictsStayConsistentThroughFaults() {
        return Simulation.of(() -> new Tpcc(Layout.SCATTERED), new TpccWorkload(new Scale(2, 2, 3, 20), 8))
                .withPartitions(3)
                .tests(2);
    }

    private static List<Account> accounts(int warehouse, int district) {
        return forCustomers(id -> new OrderStatus(Who.byId(warehouse, district, id))).stream()
                .map(Status::customer)
                .toList();
    }

    private static <R> List<R> forCustomers(IntFunction<Command<R>> command) {
        List<CompletableFuture<R>> calls = IntStream.rangeClosed(1, SCALE.customers())
                .mapToObj(id -> TPCC.submit(command.apply(id)))
                .toList();
        return calls.stream().map(CompletableFuture::join).toList();
    }
}
