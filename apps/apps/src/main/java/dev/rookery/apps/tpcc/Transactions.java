package dev.rookery.apps.tpcc;

import dev.rookery.apps.tpcc.Tables.Customer;
import dev.rookery.apps.tpcc.Tables.District;
import dev.rookery.apps.tpcc.Tables.History;
import dev.rookery.apps.tpcc.Tables.Item;
import dev.rookery.apps.tpcc.Tables.LatestOrder;
import dev.rookery.apps.tpcc.Tables.Order;
import dev.rookery.apps.tpcc.Tables.OrderLine;
import dev.rookery.apps.tpcc.Tables.Stock;
import dev.rookery.apps.tpcc.Tables.Undelivered;
import dev.rookery.apps.tpcc.Tables.Warehouse;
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
import dev.rookery.scheduling.Footprint;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;

/** The five transactions (clauses 2.4 to 2.8). */
final class Transactions {
    private static final long WHOLE_RATE = 10_000;
    private static final int MAX_CUSTOMER_DATA = 500;
    private static final int SHOWN_CUSTOMER_DATA = 200;
    private static final int RECENT_ORDERS = 20;

    private final Database database;

    Transactions(Database database) {
        this.database = database;
    }

    Invoice newOrder(NewOrder command) {
        String key = Tables.key(command.warehouse(), command.district());
        Warehouse warehouse = database.get(Tables.warehouse(command.warehouse()));
        District district = database.get(Tables.district(key));
        Customer customer = database.get(Tables.customer(key, command.customer()));
        int id = district.nextOrder;
        // The specification expects unused items, so one gives a result; only an exception could undo writes.
        boolean valid = command.lines().stream().allMatch(line -> database.find(Tables.item(line.item())) != null);
        List<InvoiceLine> lines = valid ? place(command, key, id) : List.of();
        long scaled = lines.stream().mapToLong(InvoiceLine::amount).sum()
                * (WHOLE_RATE - customer.discount)
                * (WHOLE_RATE + warehouse.tax + district.tax);
        long total = (scaled + WHOLE_RATE * WHOLE_RATE / 2) / (WHOLE_RATE * WHOLE_RATE);
        return new Invoice(
                id, customer.last, customer.badCredit, customer.discount, warehouse.tax, district.tax, lines, total);
    }

    Receipt payment(Payment command) {
        Warehouse warehouse = database.update(Tables.warehouse(command.warehouse()));
        District district = database.update(Tables.district(Tables.key(command.warehouse(), command.district())));
        warehouse.yearToDate += command.amount();
        district.yearToDate += command.amount();

        Who who = command.customer();
        Customer customer = database.update(rowOf(who));
        customer.balance -= command.amount();
        customer.yearToDate += command.amount();
        customer.payments++;
        if (customer.badCredit) {
            String note = customer.id + " " + who.district() + " " + who.warehouse() + " " + command.district() + " "
                    + command.warehouse() + " " + command.amount() + "|";
            customer.data = start(note + customer.data, MAX_CUSTOMER_DATA);
        }

        History history = new History();
        history.customer = customer.id;
        history.warehouse = command.warehouse();
        history.district = command.district();
        history.date = database.now();
        history.amount = command.amount();
        history.data = warehouse.name + "    " + district.name;
        database.insert(Tables.history(who.key(), customer.id, customer.payments), history);
        return new Receipt(
                account(customer),
                customer.badCredit,
                customer.badCredit ? start(customer.data, SHOWN_CUSTOMER_DATA) : "");
    }

    Status orderStatus(OrderStatus command) {
        String key = command.customer().key();
        Customer customer = database.get(rowOf(command.customer()));
        Order order = database.get(Tables.order(key, database.get(Tables.latestOrder(key, customer.id)).order));
        List<StatusLine> lines =
                database.scan(Tables.line(key, order.id, 0), Tables.line(key, order.id + 1, 0)).stream()
                        .map(line -> new StatusLine(
                                new Line(line.item, line.supplier, line.quantity), line.amount, line.delivered))
                        .toList();
        return new Status(account(customer), order.id, order.entered, order.carrier, lines);
    }

    /** The step of one district. */
    int deliver(Delivery command, String key) {
        Collection<Undelivered> oldest =
                database.scan(Tables.undelivered(key, 0), Tables.undelivered(key, Tables.END), 1);
        if (oldest.isEmpty()) {
            return 0;
        }
        int id = oldest.iterator().next().order;
        database.delete(Tables.undelivered(key, id));
        Order order = database.update(Tables.order(key, id));
        order.carrier = command.carrier();
        Customer customer = database.update(Tables.customer(key, order.customer));
        customer.deliveries++;
        for (int number = 1; number <= order.lines; number++) {
            OrderLine line = database.update(Tables.line(key, id, number));
            line.delivered = database.now();
            customer.balance += line.amount;
        }
        return id;
    }

    int stockLevel(StockLevel command) {
        String key = Tables.key(command.warehouse(), command.district());
        int next = database.get(Tables.district(key)).nextOrder;
        List<Database.Row<Stock>> stock =
                database
                        .scan(Tables.line(key, Math.max(0, next - RECENT_ORDERS), 0), Tables.line(key, next, 0))
                        .stream()
                        .map(line -> Tables.stock(command.warehouse(), line.item))
                        .distinct()
                        .toList();
        // The named rows are fetched together. The whole key covers the items of orders that arrive before the next
        // run; without it, every run on a busy district would need more rows.
        database.need(Footprint.of(stock.stream().map(Database.Row::read).toArray(Footprint.Entry[]::new))
                .and(Footprint.reads(Tables.key(command.warehouse()))));
        return (int) stock.stream()
                .filter(row -> database.get(row).quantity < command.threshold())
                .count();
    }

    /** Stores an order, without its lines. */
    static void enter(Database database, String key, Order order) {
        database.insert(Tables.order(key, order.id), order);
        LatestOrder latest = new LatestOrder();
        latest.order = order.id;
        database.insert(Tables.latestOrder(key, order.customer), latest);
        if (order.carrier == Tables.NO_CARRIER) {
            Undelivered undelivered = new Undelivered();
            undelivered.order = order.id;
            database.insert(Tables.undelivered(key, order.id), undelivered);
        }
    }

    private List<InvoiceLine> place(NewOrder command, String key, int id) {
        database.update(Tables.district(key)).nextOrder++;
        Order order = new Order();
        order.id = id;
        order.customer = command.customer();
        order.entered = database.now();
        order.lines = command.lines().size();
        order.allLocal = command.lines().stream().allMatch(line -> line.supplier() == command.warehouse());
        enter(database, key, order);

        List<InvoiceLine> invoiced = new ArrayList<>();
        for (Line asked : command.lines()) {
            Item item = database.get(Tables.item(asked.item()));
            Stock stock = database.update(Tables.stock(asked.supplier(), asked.item()));
            stock.quantity += (stock.quantity - asked.quantity() >= 10 ? 0 : 91) - asked.quantity();
            stock.yearToDate += asked.quantity();
            stock.orders++;
            stock.remoteOrders += asked.supplier() == command.warehouse() ? 0 : 1;

            OrderLine line = new OrderLine();
            line.item = asked.item();
            line.supplier = asked.supplier();
            line.quantity = asked.quantity();
            line.amount = asked.quantity() * item.price;
            line.districtInfo = stock.districtInfo.get(command.district() - 1);
            database.insert(Tables.line(key, id, invoiced.size() + 1), line);
            boolean brand = item.data.contains(TpccRandom.ORIGINAL) && stock.data.contains(TpccRandom.ORIGINAL);
            invoiced.add(new InvoiceLine(item.name, item.price, line.amount, stock.quantity, brand));
        }
        return invoiced;
    }

    private Database.Row<Customer> rowOf(Who who) {
        String lastName = who.lastName();
        if (lastName == null) {
            return Tables.customer(who.key(), who.id());
        }
        List<Integer> ids = List.copyOf(
                database.get(Tables.namesakes(who.key(), lastName)).ids.values());
        return Tables.customer(who.key(), ids.get((ids.size() - 1) / 2));
    }

    private static Account account(Customer customer) {
        return new Account(customer.id, customer.first, customer.middle, customer.last, customer.balance);
    }

    private static String start(String text, int length) {
        return text.substring(0, Math.min(length, text.length()));
    }
}
