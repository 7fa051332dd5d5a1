package dev.rookery.apps.tpcc;

import static dev.rookery.apps.tpcc.Tables.CUSTOMER;
import static dev.rookery.apps.tpcc.Tables.DISTRICT;
import static dev.rookery.apps.tpcc.Tables.HISTORY;
import static dev.rookery.apps.tpcc.Tables.ITEM;
import static dev.rookery.apps.tpcc.Tables.LATEST_ORDER;
import static dev.rookery.apps.tpcc.Tables.NAMESAKES;
import static dev.rookery.apps.tpcc.Tables.NEW_ORDER;
import static dev.rookery.apps.tpcc.Tables.ORDER;
import static dev.rookery.apps.tpcc.Tables.ORDER_LINE;
import static dev.rookery.apps.tpcc.Tables.STOCK;
import static dev.rookery.apps.tpcc.Tables.WAREHOUSE;

import dev.rookery.Prefix;
import dev.rookery.Row;
import dev.rookery.Rows;
import dev.rookery.apps.tpcc.Tables.Customer;
import dev.rookery.apps.tpcc.Tables.District;
import dev.rookery.apps.tpcc.Tables.History;
import dev.rookery.apps.tpcc.Tables.Item;
import dev.rookery.apps.tpcc.Tables.LatestOrder;
import dev.rookery.apps.tpcc.Tables.LineId;
import dev.rookery.apps.tpcc.Tables.Order;
import dev.rookery.apps.tpcc.Tables.OrderLine;
import dev.rookery.apps.tpcc.Tables.PaymentId;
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
import java.util.List;

/** The five transactions (clauses 2.4 to 2.8). */
final class Transactions {
    private static final long WHOLE_RATE = 10_000;
    private static final int MAX_CUSTOMER_DATA = 500;
    private static final int SHOWN_CUSTOMER_DATA = 200;
    private static final int RECENT_ORDERS = 20;
    private static final int MAX_LINES = 15;

    private final Database database;

    Transactions(Database database) {
        this.database = database;
    }

    Invoice newOrder(NewOrder command) {
        String key = Tables.key(command.warehouse(), command.district());
        Warehouse warehouse =
                database.rows(WAREHOUSE, Tables.key(command.warehouse())).getExisting(command.warehouse());
        District district = database.rows(DISTRICT, key).getExisting(command.district());
        Customer customer = database.rows(CUSTOMER, key).getExisting(command.customer());
        int id = district.nextOrder;
        // The specification expects unused items, so one gives a result; only an exception could undo writes.
        Rows<Integer, Item> items = database.rows(ITEM, Tables.ITEMS);
        boolean valid = command.lines().stream().allMatch(line -> items.get(line.item()) != null);
        List<InvoiceLine> lines = valid ? place(command, key, id) : List.of();
        long scaled = lines.stream().mapToLong(InvoiceLine::amount).sum()
                * (WHOLE_RATE - customer.discount)
                * (WHOLE_RATE + warehouse.tax + district.tax);
        long total = (scaled + WHOLE_RATE * WHOLE_RATE / 2) / (WHOLE_RATE * WHOLE_RATE);
        return new Invoice(
                id, customer.last, customer.badCredit, customer.discount, warehouse.tax, district.tax, lines, total);
    }

    Receipt payment(Payment command) {
        Warehouse warehouse =
                database.rows(WAREHOUSE, Tables.key(command.warehouse())).writeExisting(command.warehouse());
        District district = database.rows(DISTRICT, Tables.key(command.warehouse(), command.district()))
                .writeExisting(command.district());
        warehouse.yearToDate += command.amount();
        district.yearToDate += command.amount();

        Who who = command.customer();
        Customer customer = database.rows(CUSTOMER, who.key()).writeExisting(idOf(who));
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
        database.rows(HISTORY, who.key()).put(new PaymentId(customer.id, customer.payments), history);
        return new Receipt(
                account(customer),
                customer.badCredit,
                customer.badCredit ? start(customer.data, SHOWN_CUSTOMER_DATA) : "");
    }

    Status orderStatus(OrderStatus command) {
        String key = command.customer().key();
        Customer customer = database.rows(CUSTOMER, key).getExisting(idOf(command.customer()));
        int latest = database.rows(LATEST_ORDER, key).getExisting(customer.id).order;
        Order order = database.rows(ORDER, key).getExisting(latest);
        List<StatusLine> lines = database.rows(ORDER_LINE, key).within(Prefix.of(order.id)).stream()
                .map(Row::value)
                .map(line ->
                        new StatusLine(new Line(line.item, line.supplier, line.quantity), line.amount, line.delivered))
                .toList();
        return new Status(account(customer), order.id, order.entered, order.carrier, lines);
    }

    /** The step of one district. */
    int deliver(Delivery command, String key) {
        Rows<Integer, Undelivered> undelivered = database.rows(NEW_ORDER, key);
        Row<Integer, Undelivered> oldest = undelivered.first();
        if (oldest == null) {
            return 0;
        }
        int id = oldest.name();
        undelivered.delete(id);
        Order order = database.rows(ORDER, key).writeExisting(id);
        order.carrier = command.carrier();
        Customer customer = database.rows(CUSTOMER, key).writeExisting(order.customer);
        customer.deliveries++;
        Rows<LineId, OrderLine> lines = database.rows(ORDER_LINE, key);
        for (int number = 1; number <= order.lines; number++) {
            OrderLine line = lines.writeExisting(new LineId(id, number));
            line.delivered = database.now();
            customer.balance += line.amount;
        }
        return id;
    }

    int stockLevel(StockLevel command) {
        String key = Tables.key(command.warehouse(), command.district());
        String warehouse = Tables.key(command.warehouse());
        int next = database.rows(DISTRICT, key).getExisting(command.district()).nextOrder;
        // One page has room for all the lines, so another partition sends them at once.
        List<Integer> items = database
                .rows(ORDER_LINE, key)
                .from(Prefix.of(next - RECENT_ORDERS))
                .page(null, RECENT_ORDERS * MAX_LINES)
                .rows()
                .stream()
                .map(line -> line.value().item)
                .distinct()
                .toList();
        // The named rows are fetched together. The whole key covers the items of orders that arrive before the next
        // run; without it, every run on a busy district would need more rows.
        database.need(Tables.union(items.stream().map(item -> STOCK.readsRow(warehouse, item)))
                .and(Footprint.reads(warehouse)));
        Rows<Integer, Stock> stock = database.rows(STOCK, warehouse);
        return (int) items.stream()
                .filter(item -> stock.getExisting(item).quantity < command.threshold())
                .count();
    }

    /** Stores an order, without its lines. */
    static void enter(Database database, String key, Order order) {
        database.rows(ORDER, key).put(order.id, order);
        LatestOrder latest = new LatestOrder();
        latest.order = order.id;
        database.rows(LATEST_ORDER, key).put(order.customer, latest);
        if (order.carrier == Tables.NO_CARRIER) {
            database.rows(NEW_ORDER, key).put(order.id, new Undelivered());
        }
    }

    private List<InvoiceLine> place(NewOrder command, String key, int id) {
        database.rows(DISTRICT, key).writeExisting(command.district()).nextOrder++;
        Order order = new Order();
        order.id = id;
        order.customer = command.customer();
        order.entered = database.now();
        order.lines = command.lines().size();
        order.allLocal = command.lines().stream().allMatch(line -> line.supplier() == command.warehouse());
        enter(database, key, order);

        Rows<Integer, Item> items = database.rows(ITEM, Tables.ITEMS);
        Rows<LineId, OrderLine> lines = database.rows(ORDER_LINE, key);
        List<InvoiceLine> invoiced = new ArrayList<>();
        for (Line asked : command.lines()) {
            Item item = items.getExisting(asked.item());
            Stock stock = database.rows(STOCK, Tables.key(asked.supplier())).writeExisting(asked.item());
            stock.quantity += (stock.quantity - asked.quantity() >= 10 ? 0 : 91) - asked.quantity();
            stock.yearToDate += asked.quantity();
            stock.orders++;
            stock.remoteOrders += asked.supplier() == command.warehouse() ? 0 : 1;

            OrderLine line = new OrderLine();
            line.item = asked.item();
            line.supplier = asked.supplier();
            line.quantity = asked.quantity();
            line.amount = asked.quantity() * item.price;
            line.districtInfo = stock.districtInfo(command.district());
            lines.put(new LineId(id, invoiced.size() + 1), line);
            boolean brand = item.data.contains(TpccRandom.ORIGINAL) && stock.data.contains(TpccRandom.ORIGINAL);
            invoiced.add(new InvoiceLine(item.name, item.price, line.amount, stock.quantity, brand));
        }
        return invoiced;
    }

    private int idOf(Who who) {
        String lastName = who.lastName();
        if (lastName == null) {
            return who.id();
        }
        List<Integer> ids = List.copyOf(
                database.rows(NAMESAKES, who.key()).getExisting(lastName).ids.values());
        return ids.get((ids.size() - 1) / 2);
    }

    private static Account account(Customer customer) {
        return new Account(customer.id, customer.first, customer.middle, customer.last, customer.balance);
    }

    private static String start(String text, int length) {
        return text.substring(0, Math.min(length, text.length()));
    }
}
