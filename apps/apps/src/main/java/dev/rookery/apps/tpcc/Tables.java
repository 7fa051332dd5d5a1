package dev.rookery.apps.tpcc;

import dev.rookery.PRObject;
import dev.rookery.apps.tpcc.Database.Row;
import java.time.Instant;
import java.util.List;
import java.util.SortedMap;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/**
 * The nine tables (clause 1.3 of the specification), two indexes, and the key and name of each row. Money is in cents,
 * and rates are in hundredths of a percent.
 *
 * <p>A warehouse's key holds its row and its stock. A district's key holds its row, and its customers with their orders
 * and payments. No key has an object of its own, so a footprint that holds a whole key sends nothing ahead.
 */
final class Tables {
    static final String ITEMS = "items";

    /** Above every id, as the end of a scan. */
    static final int END = Integer.MAX_VALUE;

    static final int NO_CARRIER = 0;

    static final List<Class<? extends PRObject>> CLASSES = List.of(
            Warehouse.class,
            District.class,
            Customer.class,
            History.class,
            Undelivered.class,
            Order.class,
            OrderLine.class,
            Item.class,
            Stock.class,
            Namesakes.class,
            LatestOrder.class);

    /** A warehouse or a district. */
    abstract static class Branch extends PRObject {
        String name = "";
        String address = "";
        int tax;
        long yearToDate;
    }

    static final class Warehouse extends Branch {}

    static final class District extends Branch {
        int nextOrder;
    }

    static final class Customer extends PRObject {
        int id;
        String first = "";
        String middle = "";
        String last = "";
        String address = "";
        String phone = "";
        Instant since = Instant.EPOCH;
        boolean badCredit;
        long creditLimit;
        int discount;
        long balance;
        long yearToDate;
        int payments;
        int deliveries;
        String data = "";
    }

    /** A payment. The warehouse and the district are those that took it, which may not be the customer's. */
    static final class History extends PRObject {
        int customer;
        int warehouse;
        int district;
        Instant date = Instant.EPOCH;
        long amount;
        String data = "";
    }

    /** A row of NEW-ORDER. */
    static final class Undelivered extends PRObject {
        int order;
    }

    static final class Order extends PRObject {
        int id;
        int customer;
        Instant entered = Instant.EPOCH;
        int carrier = NO_CARRIER;
        int lines;
        boolean allLocal;
    }

    static final class OrderLine extends PRObject {
        int item;
        int supplier;

        @Nullable
        Instant delivered;

        int quantity;
        long amount;
        String districtInfo = "";
    }

    static final class Item extends PRObject {
        int image;
        String name = "";
        long price;
        String data = "";
    }

    static final class Stock extends PRObject {
        int quantity;
        long yearToDate;
        int orders;
        int remoteOrders;
        List<String> districtInfo = List.of();
        String data = "";

        /** Saves only the numbers, because stock is the most often changed row and its texts never change. */
        @Override
        protected Runnable prepareUndo() {
            int oldQuantity = quantity;
            long oldYearToDate = yearToDate;
            int oldOrders = orders;
            int oldRemoteOrders = remoteOrders;
            return () -> {
                quantity = oldQuantity;
                yearToDate = oldYearToDate;
                orders = oldOrders;
                remoteOrders = oldRemoteOrders;
            };
        }
    }

    /** An index: the ids of a district's customers of one last name, in the order of their first names. */
    static final class Namesakes extends PRObject {
        SortedMap<String, Integer> ids = new TreeMap<>();
    }

    /** An index: a customer's last order. */
    static final class LatestOrder extends PRObject {
        int order;
    }

    private Tables() {}

    static String key(int warehouse) {
        return "w" + warehouse;
    }

    static String key(int warehouse, int district) {
        return "w" + warehouse + "/d" + district;
    }

    static boolean isDistrict(String key) {
        return key.indexOf('/') >= 0;
    }

    /** The warehouse of a warehouse's or a district's key. */
    static int warehouseOf(String key) {
        return Integer.parseInt(key, 1, isDistrict(key) ? key.indexOf('/') : key.length(), 10);
    }

    static Row<Item> item(int item) {
        return new Row<>(Item.class, ITEMS, "item " + item);
    }

    static Row<Warehouse> warehouse(int warehouse) {
        return new Row<>(Warehouse.class, key(warehouse), "warehouse");
    }

    static Row<Stock> stock(int warehouse, int item) {
        return new Row<>(Stock.class, key(warehouse), "stock " + sortable(item));
    }

    static Row<District> district(String district) {
        return new Row<>(District.class, district, "district");
    }

    static Row<Customer> customer(String district, int customer) {
        return new Row<>(Customer.class, district, "customer " + sortable(customer));
    }

    static Row<Namesakes> namesakes(String district, String lastName) {
        return new Row<>(Namesakes.class, district, "name " + lastName);
    }

    static Row<History> history(String district, int customer, int payment) {
        return new Row<>(History.class, district, "history " + sortable(customer) + " " + payment);
    }

    static Row<Order> order(String district, int order) {
        return new Row<>(Order.class, district, "order " + sortable(order));
    }

    static Row<LatestOrder> latestOrder(String district, int customer) {
        return new Row<>(LatestOrder.class, district, "latest " + customer);
    }

    static Row<Undelivered> undelivered(String district, int order) {
        return new Row<>(Undelivered.class, district, "new " + sortable(order));
    }

    static Row<OrderLine> line(String district, int order, int number) {
        return new Row<>(OrderLine.class, district, "line " + sortable(order) + " " + sortable(number));
    }

    /** A letter for the number of digits makes names sort as their numbers do: a9, b10. */
    private static String sortable(int number) {
        String digits = Integer.toString(number);
        return (char) ('a' + digits.length() - 1) + digits;
    }
}
