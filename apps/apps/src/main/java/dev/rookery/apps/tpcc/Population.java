package dev.rookery.apps.tpcc;

import static dev.rookery.apps.tpcc.Tables.CUSTOMER;
import static dev.rookery.apps.tpcc.Tables.DISTRICT;
import static dev.rookery.apps.tpcc.Tables.HISTORY;
import static dev.rookery.apps.tpcc.Tables.ITEM;
import static dev.rookery.apps.tpcc.Tables.NAMESAKES;
import static dev.rookery.apps.tpcc.Tables.ORDER_LINE;
import static dev.rookery.apps.tpcc.Tables.STOCK;
import static dev.rookery.apps.tpcc.Tables.WAREHOUSE;

import dev.rookery.Command;
import dev.rookery.Table;
import dev.rookery.apps.tpcc.Tables.Branch;
import dev.rookery.apps.tpcc.Tables.Customer;
import dev.rookery.apps.tpcc.Tables.District;
import dev.rookery.apps.tpcc.Tables.History;
import dev.rookery.apps.tpcc.Tables.Item;
import dev.rookery.apps.tpcc.Tables.LineId;
import dev.rookery.apps.tpcc.Tables.Order;
import dev.rookery.apps.tpcc.Tables.OrderLine;
import dev.rookery.apps.tpcc.Tables.PaymentId;
import dev.rookery.apps.tpcc.Tables.Stock;
import dev.rookery.internal.apps.Require;
import dev.rookery.scheduling.Footprint;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;

/**
 * The initial state of the database (clause 4.3.3). Each command names a piece, and its handler generates the rows. A
 * piece is under 1 MiB, and is the same in every database except for its dates.
 */
final class Population {

    private static final int ITEMS_PER_PIECE = 4000;
    private static final int STOCK_PER_PIECE = 1500;
    private static final int CUSTOMERS_PER_PIECE = 200;
    private static final long FIRST_PAYMENT = 10_00;

    /** The items from {@code first} on. */
    record LoadItems(Scale scale, int first) implements Command<Void> {
        @Override
        public Footprint footprint() {
            return Footprint.writes(Tables.ITEMS);
        }
    }

    /** The stock from the item {@code first} on. The first piece makes the warehouse. */
    record LoadWarehouse(Scale scale, int warehouse, int first) implements Command<Void> {
        @Override
        public Footprint footprint() {
            return Footprint.writes(Tables.key(warehouse));
        }
    }

    /** The customers and the orders from {@code first} on. The first piece makes the district. */
    record LoadDistrict(Scale scale, int warehouse, int district, int first) implements Command<Void> {
        @Override
        public Footprint footprint() {
            return Footprint.writes(Tables.key(warehouse, district));
        }
    }

    private final Database database;

    Population(Database database) {
        this.database = database;
    }

    static List<Command<?>> commands(Scale scale) {
        List<Command<?>> commands = new ArrayList<>();
        for (int first = 1; first <= scale.items(); first += ITEMS_PER_PIECE) {
            commands.add(new LoadItems(scale, first));
        }
        for (int warehouse = 1; warehouse <= scale.warehouses(); warehouse++) {
            for (int first = 1; first <= scale.items(); first += STOCK_PER_PIECE) {
                commands.add(new LoadWarehouse(scale, warehouse, first));
            }
            for (int district = 1; district <= scale.districts(); district++) {
                for (int first = 1; first <= scale.customers(); first += CUSTOMERS_PER_PIECE) {
                    commands.add(new LoadDistrict(scale, warehouse, district, first));
                }
            }
        }
        return commands;
    }

    void loadItems(LoadItems load) {
        TpccRandom random = begin(ITEM, Tables.ITEMS, load.first());
        for (int id : piece(load.first(), ITEMS_PER_PIECE, load.scale().items())) {
            Item item = new Item();
            item.image = random.between(1, 10_000);
            item.name = random.text(14, 24);
            item.price = random.between(1_00, 100_00);
            item.data = random.description();
            database.rows(ITEM, Tables.ITEMS).put(id, item);
        }
    }

    void loadWarehouse(LoadWarehouse load) {
        Scale scale = load.scale();
        String key = Tables.key(load.warehouse());
        TpccRandom random = begin(STOCK, key, load.first());
        if (load.first() == 1) {
            open(database.rows(WAREHOUSE, key).write(load.warehouse()), scale.districts() * scale.customers(), random);
        }
        for (int item : piece(load.first(), STOCK_PER_PIECE, scale.items())) {
            Stock stock = new Stock();
            stock.quantity = random.between(10, 100);
            int infoChars = scale.districts() * Tables.DISTRICT_INFO_CHARS;
            stock.districtInfos = random.text(infoChars, infoChars);
            stock.data = random.description();
            database.rows(STOCK, key).put(item, stock);
        }
    }

    void loadDistrict(LoadDistrict load) {
        int customers = load.scale().customers();
        String key = Tables.key(load.warehouse(), load.district());
        TpccRandom random = begin(CUSTOMER, key, load.first());
        if (load.first() == 1) {
            District district = database.rows(DISTRICT, key).write(load.district());
            open(district, customers, random);
            district.nextOrder = customers + 1;
        }
        int[] buyers = new TpccRandom(key.hashCode()).permutation(customers);
        for (int id : piece(load.first(), CUSTOMERS_PER_PIECE, customers)) {
            addCustomer(load, key, id, random);
            addOrder(load, key, id, buyers[id - 1] + 1, random);
        }
    }

    private void addCustomer(LoadDistrict load, String key, int id, TpccRandom random) {
        Customer customer = new Customer();
        customer.id = id;
        customer.first = random.text(8, 16);
        customer.middle = "OE";
        customer.last =
                id <= load.scale().lastNames() ? TpccRandom.lastName(id - 1) : random.loadedLastName(load.scale());
        customer.address = random.address();
        customer.phone = random.digits(16);
        customer.since = database.now();
        customer.badCredit = random.percent(10);
        customer.creditLimit = 50_000_00;
        customer.discount = random.between(0, 5000);
        customer.balance = -FIRST_PAYMENT;
        customer.yearToDate = FIRST_PAYMENT;
        customer.payments = 1;
        customer.data = random.text(300, 500);
        database.rows(CUSTOMER, key).put(id, customer);
        database.rows(NAMESAKES, key).write(customer.last).ids.put(customer.first + " " + id, id);

        History payment = new History();
        payment.customer = id;
        payment.warehouse = load.warehouse();
        payment.district = load.district();
        payment.date = customer.since;
        payment.amount = FIRST_PAYMENT;
        payment.data = random.text(12, 24);
        database.rows(HISTORY, key).put(new PaymentId(id, customer.payments), payment);
    }

    private void addOrder(LoadDistrict load, String key, int id, int customer, TpccRandom random) {
        boolean delivered = id <= load.scale().deliveredOrders();
        Order order = new Order();
        order.id = id;
        order.customer = customer;
        order.entered = database.now();
        order.carrier = delivered ? random.between(1, 10) : Tables.NO_CARRIER;
        order.lines = random.between(5, 15);
        order.allLocal = true;
        Transactions.enter(database, key, order);
        for (int number = 1; number <= order.lines; number++) {
            OrderLine line = new OrderLine();
            line.item = random.between(1, load.scale().items());
            line.supplier = load.warehouse();
            line.delivered = delivered ? order.entered : null;
            line.quantity = 5;
            line.amount = delivered ? 0 : random.between(1, 9999_99);
            line.districtInfo = random.text(Tables.DISTRICT_INFO_CHARS, Tables.DISTRICT_INFO_CHARS);
            database.rows(ORDER_LINE, key).put(new LineId(id, number), line);
        }
    }

    private static void open(Branch branch, int customers, TpccRandom random) {
        branch.name = random.text(6, 10);
        branch.address = random.address();
        branch.tax = random.between(0, 2000);
        branch.yearToDate = customers * FIRST_PAYMENT;
    }

    /** Checks that the piece that starts with this row is not loaded yet, and returns its random generator. */
    private TpccRandom begin(Table<Integer, ?> table, String key, int first) {
        Require.that(
                database.rows(table, key).get(first) == null, "This part of the database has been loaded already.");
        return new TpccRandom(((long) key.hashCode() << 32) + first);
    }

    private static int[] piece(int first, int size, int last) {
        Require.that(first >= 1 && first <= last, "The piece is outside the database's scale.");
        return IntStream.rangeClosed(first, Math.min(first + size - 1, last)).toArray();
    }
}
