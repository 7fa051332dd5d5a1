package dev.rookery.apps.tpcc;

import static dev.rookery.apps.tpcc.Tables.CUSTOMER;
import static dev.rookery.apps.tpcc.Tables.DISTRICT;
import static dev.rookery.apps.tpcc.Tables.HISTORY;
import static dev.rookery.apps.tpcc.Tables.NEW_ORDER;
import static dev.rookery.apps.tpcc.Tables.ORDER;
import static dev.rookery.apps.tpcc.Tables.ORDER_LINE;
import static dev.rookery.apps.tpcc.Tables.STOCK;
import static dev.rookery.apps.tpcc.Tables.WAREHOUSE;

import dev.rookery.Audit;
import dev.rookery.Keys;
import dev.rookery.Prefix;
import dev.rookery.Range;
import dev.rookery.Row;
import dev.rookery.Rows;
import dev.rookery.apps.tpcc.Tables.Customer;
import dev.rookery.apps.tpcc.Tables.District;
import dev.rookery.apps.tpcc.Tables.History;
import dev.rookery.apps.tpcc.Tables.LineId;
import dev.rookery.apps.tpcc.Tables.Order;
import dev.rookery.apps.tpcc.Tables.OrderLine;
import dev.rookery.apps.tpcc.Tables.Stock;
import dev.rookery.apps.tpcc.Tables.Warehouse;
import java.util.ArrayList;
import java.util.Collection;
import java.util.EnumMap;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.SortedMap;
import java.util.SortedSet;
import java.util.TreeMap;
import java.util.TreeSet;

/**
 * One partition's part in checking the twelve conditions of clause 3.3.2, and two more.
 *
 * <p>Each condition is a set of differences that must be zero. A partition adds in the terms that its keys hold, and the
 * client adds up the partitions. So it does not matter where keys live.
 */
final class Consistency {
    /** The specification's conditions in its order, followed by two extra ones. */
    enum Condition {
        WAREHOUSE_TOTAL("1, W_YTD = sum(D_YTD)"),
        NEXT_ORDER("2, D_NEXT_O_ID - 1 = max(O_ID) = max(NO_O_ID)"),
        NO_GAPS("3, new orders have no gaps"),
        DISTRICT_LINES("4, sum(O_OL_CNT) = the district's order lines"),
        CARRIER("5, an order is new exactly if it has no carrier"),
        ORDER_LINES("6, O_OL_CNT = the order's lines"),
        DELIVERY_DATE("7, a line has a delivery date exactly if its order has a carrier"),
        WAREHOUSE_HISTORY("8, W_YTD = sum(H_AMOUNT)"),
        DISTRICT_HISTORY("9, D_YTD = sum(H_AMOUNT)"),
        BALANCE("10, C_BALANCE = delivered sum(OL_AMOUNT) - sum(H_AMOUNT)"),
        /** The specification's form omits the deliveries, and so holds only until the first delivery. */
        DELIVERED_ORDERS("11, orders - new orders = those loaded as delivered + sum(C_DELIVERY_CNT)"),
        PAYMENTS("12, C_BALANCE + C_YTD_PAYMENT = delivered sum(OL_AMOUNT)"),
        /** None of the twelve would notice an order that missed its remote stock. */
        STOCK("on stock, sum(S_YTD) = sum(OL_QUANTITY) since loading"),
        /** All other conditions also hold in an empty database. */
        SIZE("on size, no warehouse, district, customer or stock is missing");

        private final String text;

        Condition(String text) {
            this.text = text;
        }
    }

    /**
     * By how much a condition is off under one key. For a condition on single rows, the amount is the number of rows
     * that violate it.
     */
    record Difference(Condition condition, String key, long amount) {
        @Override
        public String toString() {
            return "condition " + condition.text + ", is off by " + amount + " at " + key;
        }
    }

    /** Gives the differences that are not zero, in order: none, in a consistent database. */
    record Check(Scale scale) implements Audit<List<Difference>, List<Difference>> {
        @Override
        public List<Difference> combine(List<List<Difference>> parts) {
            Sums sums = new Sums();
            parts.stream().flatMap(List::stream).forEach(part -> sums.add(part.condition(), part.key(), part.amount()));
            for (int warehouse = 1; warehouse <= scale.warehouses(); warehouse++) {
                sums.add(Condition.SIZE, Tables.key(warehouse), -1 - scale.items());
                for (int district = 1; district <= scale.districts(); district++) {
                    sums.add(Condition.SIZE, Tables.key(warehouse, district), -1 - scale.customers());
                }
            }
            return sums.differences();
        }
    }

    private static final class Sums {
        private final Map<Condition, SortedMap<String, Long>> sums = new EnumMap<>(Condition.class);

        void add(Condition condition, String key, long amount) {
            sums.computeIfAbsent(condition, unused -> new TreeMap<>()).merge(key, amount, Long::sum);
        }

        void require(Condition condition, String key, boolean holds) {
            if (!holds) {
                add(condition, key, 1);
            }
        }

        List<Difference> differences() {
            List<Difference> all = new ArrayList<>();
            sums.forEach((condition, byKey) ->
                    byKey.forEach((key, amount) -> all.add(new Difference(condition, key, amount))));
            return all.stream().filter(difference -> difference.amount() != 0).toList();
        }
    }

    private final Database database;
    private final Scale scale;
    private final Sums sums = new Sums();

    Consistency(Database database, Scale scale) {
        this.database = database;
        this.scale = scale;
    }

    List<Difference> of(Keys keys) {
        for (String key : keys) {
            if (Tables.isDistrict(key)) {
                addDistrict(key);
            } else if (!key.equals(Tables.ITEMS)) {
                addWarehouse(key, Tables.warehouseOf(key));
            }
        }
        return sums.differences();
    }

    private void addWarehouse(String key, int id) {
        Warehouse warehouse = database.rows(WAREHOUSE, key).get(id);
        if (warehouse == null) {
            return;
        }
        Collection<Stock> stock = values(database.rows(STOCK, key));
        sums.add(Condition.SIZE, key, 1L + stock.size());
        sums.add(Condition.WAREHOUSE_TOTAL, key, warehouse.yearToDate);
        sums.add(Condition.WAREHOUSE_HISTORY, key, warehouse.yearToDate);
        sums.add(
                Condition.STOCK,
                key,
                stock.stream().mapToLong(row -> row.yearToDate).sum());
    }

    private void addDistrict(String key) {
        District district = database.rows(DISTRICT, key).get(Tables.districtOf(key));
        if (district == null) {
            return;
        }
        sums.add(Condition.WAREHOUSE_TOTAL, Tables.key(Tables.warehouseOf(key)), -district.yearToDate);
        sums.add(Condition.DISTRICT_HISTORY, key, district.yearToDate);
        Map<Integer, Long> bought = addOrders(key, district);
        Map<Integer, Long> paid = addHistory(key);
        Collection<Customer> customers = values(database.rows(CUSTOMER, key));
        sums.add(Condition.SIZE, key, 1L + customers.size());
        for (Customer customer : customers) {
            long delivered = bought.getOrDefault(customer.id, 0L);
            sums.require(Condition.BALANCE, key, customer.balance == delivered - paid.getOrDefault(customer.id, 0L));
            sums.require(Condition.PAYMENTS, key, customer.balance + customer.yearToDate == delivered);
            sums.add(Condition.DELIVERED_ORDERS, key, -customer.deliveries);
        }
    }

    /** Gives the worth of what has been delivered to each customer. */
    private Map<Integer, Long> addOrders(String key, District district) {
        Collection<Order> orders = values(database.rows(ORDER, key));
        Rows<LineId, OrderLine> allLines = database.rows(ORDER_LINE, key);
        SortedSet<Integer> undelivered = new TreeSet<>();
        database.rows(NEW_ORDER, key).forEach(row -> undelivered.add(row.name()));
        int last = district.nextOrder - 1;
        sums.require(
                Condition.NEXT_ORDER,
                key,
                orders.stream().mapToInt(order -> order.id).max().orElse(0) == last);
        if (!undelivered.isEmpty()) {
            sums.require(Condition.NEXT_ORDER, key, undelivered.last() == last);
            sums.add(Condition.NO_GAPS, key, undelivered.last() - undelivered.first() + 1L - undelivered.size());
        }
        sums.add(Condition.DELIVERED_ORDERS, key, (long) orders.size() - undelivered.size() - scale.deliveredOrders());
        sums.add(Condition.DISTRICT_LINES, key, -allLines.stream().count());

        Map<Integer, Long> bought = new HashMap<>();
        for (Order order : orders) {
            boolean isNew = order.carrier == Tables.NO_CARRIER;
            Collection<OrderLine> lines = values(allLines.within(Prefix.of(order.id)));
            sums.add(Condition.DISTRICT_LINES, key, order.lines);
            sums.require(Condition.CARRIER, key, isNew == undelivered.contains(order.id));
            sums.require(Condition.ORDER_LINES, key, order.lines == lines.size());
            for (OrderLine line : lines) {
                sums.require(Condition.DELIVERY_DATE, key, isNew == (line.delivered == null));
                bought.merge(order.customer, line.delivered == null ? 0 : line.amount, Long::sum);
                if (order.id > scale.customers()) {
                    sums.add(Condition.STOCK, Tables.key(line.supplier), -line.quantity);
                }
            }
        }
        return bought;
    }

    /** Gives what each customer has paid. */
    private Map<Integer, Long> addHistory(String key) {
        Map<Integer, Long> paid = new HashMap<>();
        for (History payment : values(database.rows(HISTORY, key))) {
            paid.merge(payment.customer, payment.amount, Long::sum);
            sums.add(Condition.WAREHOUSE_HISTORY, Tables.key(payment.warehouse), -payment.amount);
            sums.add(Condition.DISTRICT_HISTORY, Tables.key(payment.warehouse, payment.district), -payment.amount);
        }
        return paid;
    }

    private static <N, R> List<R> values(Range<N, R> range) {
        return range.stream().map(Row::value).toList();
    }
}
