package dev.rookery.apps.exchange;

import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.SortedMap;
import java.util.TreeMap;

/**
 * Sums over all accounts and books, at one moment. Each map is by asset, and leaves out the sums that are 0.
 *
 * @param deposited deposits minus withdrawals
 * @param held what the accounts hold
 * @param reserved what the accounts have reserved
 * @param offered what the orders in the books may give
 * @param openOrders how many open orders the accounts count
 * @param bookedOrders how many orders the books have
 * @param crossedBooks how many books have a buyer and a seller who should have traded
 * @param overdrawnHoldings how many holdings have reserved more than they hold, or less than nothing
 */
public record Totals(
        Map<String, Long> deposited,
        Map<String, Long> held,
        Map<String, Long> reserved,
        Map<String, Long> offered,
        long openOrders,
        long bookedOrders,
        long crossedBooks,
        long overdrawnHoldings) {
    /** What is wrong with the exchange. A correct one gives an empty list, also under load. */
    public List<String> problems() {
        List<String> problems = new ArrayList<>();
        if (!held.equals(deposited)) {
            problems.add("The accounts hold " + held + ", but the deposits are " + deposited + ".");
        }
        if (!reserved.equals(offered)) {
            problems.add("The accounts have reserved " + reserved + ", but the books offer " + offered + ".");
        }
        if (openOrders != bookedOrders) {
            problems.add("The accounts count " + openOrders + " open orders, and the books " + bookedOrders + ".");
        }
        if (crossedBooks > 0) {
            problems.add("Books whose best bid reaches their best ask: " + crossedBooks + ".");
        }
        if (overdrawnHoldings > 0) {
            problems.add("Holdings that are overdrawn: " + overdrawnHoldings + ".");
        }
        return problems;
    }

    /** Adds up one partition's keys, or the partitions' totals. */
    static final class Sum {
        private final SortedMap<String, Long> deposited = new TreeMap<>();
        private final SortedMap<String, Long> held = new TreeMap<>();
        private final SortedMap<String, Long> reserved = new TreeMap<>();
        private final SortedMap<String, Long> offered = new TreeMap<>();
        private long openOrders;
        private long bookedOrders;
        private long crossedBooks;
        private long overdrawnHoldings;

        void addAccount(Tables.Account account) {
            openOrders += account.openOrders;
        }

        void addHolding(String asset, Tables.Holding holding) {
            add(deposited, asset, holding.deposited);
            add(held, asset, holding.total);
            add(reserved, asset, holding.reserved);
            overdrawnHoldings += holding.reserved < 0 || holding.reserved > holding.total ? 1 : 0;
        }

        void addBook(List<Exchange.Order> orders) {
            long bestBid = 0;
            long bestAsk = Long.MAX_VALUE;
            for (Exchange.Order order : orders) {
                OrderId id = order.id();
                add(offered, id.assetGiven(), id.reserveFor(order.quantity()));
                if (id.side() == Side.BUY) {
                    bestBid = Math.max(bestBid, id.price());
                } else {
                    bestAsk = Math.min(bestAsk, id.price());
                }
            }
            bookedOrders += orders.size();
            crossedBooks += bestBid >= bestAsk ? 1 : 0;
        }

        void addTotals(Totals part) {
            part.deposited.forEach((asset, amount) -> add(deposited, asset, amount));
            part.held.forEach((asset, amount) -> add(held, asset, amount));
            part.reserved.forEach((asset, amount) -> add(reserved, asset, amount));
            part.offered.forEach((asset, amount) -> add(offered, asset, amount));
            openOrders += part.openOrders;
            bookedOrders += part.bookedOrders;
            crossedBooks += part.crossedBooks;
            overdrawnHoldings += part.overdrawnHoldings;
        }

        Totals totals() {
            return new Totals(
                    Collections.unmodifiableMap(deposited),
                    Collections.unmodifiableMap(held),
                    Collections.unmodifiableMap(reserved),
                    Collections.unmodifiableMap(offered),
                    openOrders,
                    bookedOrders,
                    crossedBooks,
                    overdrawnHoldings);
        }

        private static void add(Map<String, Long> sums, String asset, long amount) {
            sums.merge(asset, amount, Long::sum);
            sums.remove(asset, 0L);
        }
    }
}
