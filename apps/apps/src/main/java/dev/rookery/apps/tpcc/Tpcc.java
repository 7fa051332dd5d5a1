package dev.rookery.apps.tpcc;

import static java.util.Objects.requireNonNull;

import dev.rookery.Command;
import dev.rookery.DataDependent;
import dev.rookery.Independent;
import dev.rookery.PartitioningOracle;
import dev.rookery.Rows;
import dev.rookery.StateMachine;
import dev.rookery.Table;
import dev.rookery.internal.apps.Require;
import dev.rookery.scheduling.Footprint;
import java.time.Instant;
import java.util.List;
import java.util.SortedMap;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * A wholesaler's database, derived from TPC-C (revision 5.11) and laid out as in "DynaStar: Optimized Dynamic Partitioning
 * for Scalable State Machine Replication" (section V-C). Figures from it are not audited TPC-C results.
 *
 * <p>Each warehouse and each district is a key, with its rows in tables. Items are on every partition. Money is in
 * cents, and rates are in hundredths of a percent. Orders and payments are kept for ever, so the database grows.
 */
public class Tpcc extends StateMachine {
    /** Which customer of a district is meant. */
    public record Who(
            int warehouse, int district, int id, @Nullable String lastName) {
        public Who {
            requireDistrict(warehouse, district);
            Require.that(
                    lastName == null ? id >= 1 : id == 0 && lastName.length() <= 16,
                    "A customer is named either by an id from 1, or by a last name of up to 16 characters.");
        }

        public static Who byId(int warehouse, int district, int id) {
            return new Who(warehouse, district, id, null);
        }

        /** The middle customer, in order of first name, among those with that last name. */
        public static Who byLastName(int warehouse, int district, String lastName) {
            return new Who(warehouse, district, 0, lastName);
        }

        String key() {
            return Tables.key(warehouse, district);
        }
    }

    /** An item to order, and the warehouse that supplies it. */
    public record Line(int item, int supplier, int quantity) {
        public Line {
            Require.that(item >= 1 && supplier >= 1, "Items and warehouses are numbered from 1.");
            Require.that(quantity >= 1 && quantity <= 10, "A quantity must be between 1 and 10.");
        }
    }

    /** Enters an order and takes its items from stock (clause 2.4). If an item is unused, it changes nothing. */
    public record NewOrder(int warehouse, int district, int customer, List<Line> lines) implements Command<Invoice> {
        public NewOrder {
            requireDistrict(warehouse, district);
            Require.that(!lines.isEmpty() && lines.size() <= 15, "An order has 1 to 15 lines.");
            lines = List.copyOf(lines);
        }

        /** Declares the whole district, since the new rows are named after the district's next order number. */
        @Override
        public Footprint footprint() {
            String key = Tables.key(warehouse, district);
            Stream<Footprint> fixed = Stream.of(
                    Footprint.reads(Tables.ITEMS),
                    Footprint.writes(key),
                    Tables.WAREHOUSE.readsRow(Tables.key(warehouse), warehouse),
                    Tables.DISTRICT.writesRow(key, district),
                    Tables.CUSTOMER.readsRow(key, customer));
            Stream<Footprint> stock =
                    lines.stream().map(line -> Tables.STOCK.writesRow(Tables.key(line.supplier()), line.item()));
            return Tables.union(Stream.concat(fixed, stock));
        }
    }

    /**
     * A new order's result.
     *
     * @param total with the discount and both taxes, to the nearest cent
     * @param lines none if the order was rolled back
     */
    public record Invoice(
            int order,
            String lastName,
            boolean badCredit,
            int discount,
            int warehouseTax,
            int districtTax,
            List<InvoiceLine> lines,
            long total) {
        public boolean rolledBack() {
            return lines.isEmpty();
        }
    }

    /**
     * One line of an invoice.
     *
     * @param stock how many the supplier has afterwards
     * @param brand whether both the item and its stock are marked as original
     */
    public record InvoiceLine(String itemName, long price, long amount, int stock, boolean brand) {}

    /** Has a district take a payment from a customer of any district (clause 2.5). */
    public record Payment(int warehouse, int district, Who customer, long amount) implements Command<Receipt> {
        public Payment {
            requireDistrict(warehouse, district);
            requireNonNull(customer, "customer");
            Require.that(amount >= 1_00 && amount <= 5000_00, "A payment must be between 100 and 500000 cents.");
        }

        /** Declares the customer's whole district, since the history row's name depends on the customer's row. */
        @Override
        public Footprint footprint() {
            String lastName = customer.lastName();
            return Tables.union(Stream.of(
                    Tables.WAREHOUSE.writesRow(Tables.key(warehouse), warehouse),
                    Tables.DISTRICT.writesRow(Tables.key(warehouse, district), district),
                    Footprint.writes(customer.key()),
                    lastName == null
                            ? Tables.CUSTOMER.writesRow(customer.key(), customer.id())
                            : Tables.NAMESAKES.readsRow(customer.key(), lastName)));
        }
    }

    /** A customer's name and balance. */
    public record Account(int id, String first, String middle, String last, long balance) {}

    /**
     * A payment's result.
     *
     * @param data the start of what is noted of a customer with bad credit; otherwise empty
     */
    public record Receipt(Account customer, boolean badCredit, String data) {}

    /** Gives a customer's last order (clause 2.6). */
    public record OrderStatus(Who customer) implements Command<Status> {
        public OrderStatus {
            requireNonNull(customer, "customer");
        }

        @Override
        public Footprint footprint() {
            return Footprint.reads(customer.key());
        }
    }

    /**
     * An order as it stands.
     *
     * @param carrier 0 until it is delivered
     */
    public record Status(Account customer, int order, Instant entered, int carrier, List<StatusLine> lines) {}

    /** One line of an order as it stands. */
    public record StatusLine(
            Line line, long amount, @Nullable Instant delivered) {}

    /**
     * Delivers the oldest new order of each of a warehouse's districts (clause 2.7). Gives each district's order in
     * turn, or 0 if it had none. No district needs another, so no row is sent between partitions.
     */
    public record Delivery(int warehouse, int districts, int carrier) implements Independent<Integer, List<Integer>> {
        public Delivery {
            requireDistrict(warehouse, districts);
            Require.that(carrier >= 1 && carrier <= 10, "Carriers are numbered from 1 to 10.");
        }

        @Override
        public Footprint footprint() {
            return Footprint.writes(keys().toList());
        }

        @Override
        public List<Integer> combine(SortedMap<String, Integer> parts) {
            return keys().map(key -> requireNonNull(parts.get(key))).toList();
        }

        private Stream<String> keys() {
            return IntStream.rangeClosed(1, districts).mapToObj(district -> Tables.key(warehouse, district));
        }
    }

    /** Counts the items of a district's last 20 orders of which its warehouse has fewer than the threshold (clause 2.8). */
    public record StockLevel(int warehouse, int district, int threshold) implements DataDependent<Integer> {
        public StockLevel {
            requireDistrict(warehouse, district);
        }

        @Override
        public Footprint footprint() {
            String key = Tables.key(warehouse, district);
            return Footprint.reads(key).and(Tables.DISTRICT.readsRow(key, district));
        }
    }

    private final Layout layout;

    /** Keeps each warehouse with its districts. */
    public Tpcc() {
        this(Layout.BY_WAREHOUSE);
    }

    @SuppressWarnings("this-escape") // Handlers run only once the service is built.
    public Tpcc(Layout layout) {
        this.layout = requireNonNull(layout, "layout");
        Tables.ALL.forEach(this::stores);
        FirstReleaseObjects.declare(this::migrates);
        Database database = new Access();
        Transactions transactions = new Transactions(database);
        on(NewOrder.class, transactions::newOrder);
        on(Payment.class, transactions::payment);
        on(OrderStatus.class, transactions::orderStatus);
        onEachKey(Delivery.class, transactions::deliver);
        on(StockLevel.class, transactions::stockLevel);
        Population population = new Population(database);
        onVoid(Population.LoadItems.class, population::loadItems);
        onVoid(Population.LoadWarehouse.class, population::loadWarehouse);
        onVoid(Population.LoadDistrict.class, population::loadDistrict);
        onEachPartition(Consistency.Check.class, (check, keys) -> new Consistency(database, check.scale()).of(keys));
    }

    @Override
    public PartitioningOracle oracle() {
        return layout;
    }

    private static void requireDistrict(int warehouse, int district) {
        Require.that(
                warehouse >= 1 && district >= 1 && district <= Scale.MAX_DISTRICTS,
                "Warehouses are numbered from 1, and their districts from 1 to 10.");
    }

    /** Exposes this service's objects to the handlers in other classes. */
    private final class Access implements Database {
        @Override
        public <N, R> Rows<N, R> rows(Table<N, R> table, String key) {
            return Tpcc.this.rows(table, key);
        }

        @Override
        public void need(Footprint more) {
            Tpcc.this.need(more);
        }

        @Override
        public Instant now() {
            return Tpcc.this.now();
        }
    }
}
