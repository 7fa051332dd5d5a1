package dev.rookery.apps.tpcc;

import dev.rookery.PRObject;
import dev.rookery.Table;
import dev.rookery.scheduling.Footprint;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The nine tables (clause 1.3 of the specification), two indexes, and the keys that hold them. Money is in cents,
 * and rates are in hundredths of a percent.
 *
 * <p>A warehouse's key holds its row and its stock. A district's key holds its row, and its customers with their orders
 * and payments. No key has an object of its own, so a footprint that holds a whole key sends nothing ahead.
 */
final class Tables {
    static final String ITEMS = "items";

    static final int NO_CARRIER = 0;
    static final int DISTRICT_INFO_CHARS = 24;

    static final Table<Integer, Item> ITEM = Table.of("item", Integer.class, Item.class);
    static final Table<Integer, Warehouse> WAREHOUSE = Table.of("warehouse", Integer.class, Warehouse.class);
    /** By item. */
    static final Table<Integer, Stock> STOCK = Table.of("stock", Integer.class, Stock.class);

    static final Table<Integer, District> DISTRICT = Table.of("district", Integer.class, District.class);
    static final Table<Integer, Customer> CUSTOMER = Table.of("customer", Integer.class, Customer.class);
    static final Table<PaymentId, History> HISTORY = Table.of("history", PaymentId.class, History.class);
    static final Table<Integer, Order> ORDER = Table.of("order", Integer.class, Order.class);
    /** By order. */
    static final Table<Integer, Undelivered> NEW_ORDER = Table.of("new", Integer.class, Undelivered.class);

    static final Table<LineId, OrderLine> ORDER_LINE = Table.of("line", LineId.class, OrderLine.class);
    /** By last name. */
    static final Table<String, Namesakes> NAMESAKES = Table.of("name", String.class, Namesakes.class);
    /** By customer. */
    static final Table<Integer, LatestOrder> LATEST_ORDER = Table.of("latest", Integer.class, LatestOrder.class);

    static final List<Table<?, ?>> ALL = List.of(
            ITEM, WAREHOUSE, STOCK, DISTRICT, CUSTOMER, HISTORY, ORDER, NEW_ORDER, ORDER_LINE, NAMESAKES, LATEST_ORDER);

    /** A customer's payments are numbered from 1. */
    record PaymentId(int customer, int number) {}

    /** An order's lines are numbered from 1. */
    record LineId(int order, int number) {}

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

    /** A row of NEW-ORDER, whose name says all. */
    static final class Undelivered extends PRObject {}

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
        /** A text of fixed length for each district. One string decodes much faster than ten. */
        String districtInfos = "";

        String data = "";

        String districtInfo(int district) {
            return districtInfos.substring((district - 1) * DISTRICT_INFO_CHARS, district * DISTRICT_INFO_CHARS);
        }
    }

    /**
     * An index: the ids of a district's customers of one last name, in the order of their first names. They are one
     * row, so that a payment's footprint can name them.
     */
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

    /** The number of a district's key. */
    static int districtOf(String key) {
        return Integer.parseInt(key, key.indexOf('/') + 2, key.length(), 10);
    }

    /** The union of footprints, sorted once. */
    static Footprint union(Stream<Footprint> footprints) {
        List<Footprint.Entry> entries = new ArrayList<>();
        footprints.forEach(footprint -> entries.addAll(footprint.entries()));
        return Footprint.of(entries.toArray(Footprint.Entry[]::new));
    }
}
