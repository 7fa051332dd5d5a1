package dev.rookery.apps.tpcc;

import dev.rookery.PRObject;
import dev.rookery.Row;
import dev.rookery.RowMigration;
import dev.rookery.Table;
import dev.rookery.WireName;
import dev.rookery.apps.tpcc.Tables.Customer;
import dev.rookery.apps.tpcc.Tables.District;
import dev.rookery.apps.tpcc.Tables.History;
import dev.rookery.apps.tpcc.Tables.Item;
import dev.rookery.apps.tpcc.Tables.LatestOrder;
import dev.rookery.apps.tpcc.Tables.LineId;
import dev.rookery.apps.tpcc.Tables.Namesakes;
import dev.rookery.apps.tpcc.Tables.Order;
import dev.rookery.apps.tpcc.Tables.OrderLine;
import dev.rookery.apps.tpcc.Tables.PaymentId;
import dev.rookery.apps.tpcc.Tables.Stock;
import dev.rookery.apps.tpcc.Tables.Undelivered;
import dev.rookery.apps.tpcc.Tables.Warehouse;
import java.util.List;
import java.util.function.BiFunction;

/**
 * Makes rows of the named objects that the first release stored. Their names are a word and then the ids, as in "item 7"
 * and "line b12 a3". A letter before a number made names sort as the numbers do.
 */
final class FirstReleaseObjects {
    /** The service's {@code migrates}. */
    interface Declarations {
        <O extends PRObject, N, R> void migrates(Class<O> oldType, Table<N, R> table, RowMigration<O, N, R> migration);
    }

    @WireName("Stock")
    static final class OldStock extends PRObject {
        int quantity;
        long yearToDate;
        int orders;
        int remoteOrders;
        List<String> districtInfo = List.of();
        String data = "";

        Stock toRow() {
            Stock stock = new Stock();
            stock.quantity = quantity;
            stock.yearToDate = yearToDate;
            stock.orders = orders;
            stock.remoteOrders = remoteOrders;
            stock.districtInfos = String.join("", districtInfo);
            stock.data = data;
            return stock;
        }
    }

    @WireName("Undelivered")
    static final class OldUndelivered extends PRObject {
        int order;
    }

    private FirstReleaseObjects() {}

    static void declare(Declarations service) {
        service.migrates(Item.class, Tables.ITEM, named((key, name) -> id(name, 1)));
        service.migrates(Warehouse.class, Tables.WAREHOUSE, named((key, name) -> Tables.warehouseOf(key)));
        service.migrates(District.class, Tables.DISTRICT, named((key, name) -> Tables.districtOf(key)));
        service.migrates(Customer.class, Tables.CUSTOMER, named((key, name) -> id(name, 1)));
        service.migrates(History.class, Tables.HISTORY, named((key, name) -> new PaymentId(id(name, 1), id(name, 2))));
        service.migrates(Order.class, Tables.ORDER, named((key, name) -> id(name, 1)));
        service.migrates(
                OrderLine.class, Tables.ORDER_LINE, named((key, name) -> new LineId(id(name, 1), id(name, 2))));
        service.migrates(Namesakes.class, Tables.NAMESAKES, named((key, name) -> name.substring("name ".length())));
        service.migrates(LatestOrder.class, Tables.LATEST_ORDER, named((key, name) -> id(name, 1)));
        service.migrates(
                OldStock.class, Tables.STOCK, (key, name, old) -> List.of(new Row<>(id(name, 1), old.toRow())));
        service.migrates(
                OldUndelivered.class,
                Tables.NEW_ORDER,
                (key, name, old) -> List.of(new Row<>(old.order, new Undelivered())));
    }

    /** The migration of a class whose fields are as they were. */
    private static <N, R> RowMigration<R, N, R> named(BiFunction<String, String, N> rowName) {
        return (key, name, old) -> List.of(new Row<>(rowName.apply(key, name), old));
    }

    private static int id(String name, int position) {
        String word = name.split(" ", -1)[position];
        return Integer.parseInt(Character.isLetter(word.charAt(0)) ? word.substring(1) : word);
    }
}
