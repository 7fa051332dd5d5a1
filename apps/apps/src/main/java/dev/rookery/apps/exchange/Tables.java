package dev.rookery.apps.exchange;

import dev.rookery.PRObject;
import dev.rookery.Table;
import dev.rookery.apps.exchange.Exchange.Order;
import dev.rookery.apps.exchange.Exchange.Posting;
import dev.rookery.scheduling.Footprint;

/**
 * What the exchange stores, and under which keys. Each account and each order book has a key. The key's own object is
 * small, since every command on the key encodes it, and all that grows is in tables.
 */
final class Tables {
    static final String ACCOUNT_PREFIX = "account/";
    static final String BOOK_PREFIX = "book/";

    /** An account's holdings, by asset. */
    static final Table<String, Holding> HOLDINGS = Table.of("holdings", String.class, Holding.class);

    /** An account's latest postings, by number. */
    static final Table<Long, Posting> STATEMENT = Table.of("statement", Long.class, Posting.class);

    /** A book's open orders. Each side begins with the order that trades next. */
    static final Table<Priority, Order> ORDERS = Table.of("orders", Priority.class, Order.class);

    static final class Account extends PRObject {
        long postings;
        int openOrders;
    }

    static final class Holding extends PRObject {
        long total;
        /** The part of the total that open orders may give. */
        long reserved;
        /** Deposits minus withdrawals. No command needs a count for the whole exchange, so none is stored. */
        long deposited;
    }

    static final class Book extends PRObject {
        long orders;
    }

    /** Price-time priority. The rank is the price, negated for a buyer, so that on both sides the best is the lowest. */
    record Priority(Side side, long rank, long number) {
        static Priority of(OrderId id) {
            return new Priority(id.side(), rankOf(id.side(), id.price()), id.number());
        }

        static long rankOf(Side side, long price) {
            return side == Side.BUY ? -price : price;
        }
    }

    private Tables() {}

    static String accountKey(String account) {
        return ACCOUNT_PREFIX + account;
    }

    static String bookKey(String symbol) {
        return BOOK_PREFIX + symbol;
    }

    /**
     * What a trade writes of one account. The number of the next posting is not known, so this has the whole key. It
     * also names the two holdings, so that another partition sends them ahead.
     */
    static Footprint tradeOf(String account, String symbol) {
        String key = accountKey(account);
        return Footprint.writes(key).and(HOLDINGS.writesRow(key, Exchange.CASH)).and(HOLDINGS.writesRow(key, symbol));
    }
}
