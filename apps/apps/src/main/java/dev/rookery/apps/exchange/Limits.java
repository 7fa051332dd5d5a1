package dev.rookery.apps.exchange;

import java.time.Duration;
import java.util.Collections;
import java.util.Map;
import java.util.TreeMap;
import java.util.regex.Pattern;

/** The bounds of the exchange. Commands check their arguments in their constructors, so a client fails at once. */
final class Limits {
    /** The most orders that one order trades with. This bounds a command's footprint, work and result. */
    static final int MAX_FILLS = 1000;

    static final int MAX_OPEN_ORDERS = 1000;
    static final int STATEMENT_LENGTH = 10_000;
    static final int MAX_PAGE_ROWS = 1000;

    /** A deposit takes no balance above this, which leaves room in a {@code long} for what trades add. */
    static final long MAX_BALANCE = 1_000_000_000_000_000L;

    /** The highest price and the largest quantity. Their product fits a {@code long}. */
    private static final long MAX_FACTOR = 1_000_000_000;

    private static final int MAX_ASSETS = 1000;
    private static final Duration MAX_LIFETIME = Duration.ofDays(365);
    private static final Pattern NAME = Pattern.compile("[A-Za-z0-9._-]{1,64}");

    private Limits() {}

    static void requireName(String name) {
        require(NAME.matcher(name).matches(), "A name has 1 to 64 ASCII letters, digits, dots, dashes or underscores.");
    }

    static void requireSymbol(String symbol) {
        requireName(symbol);
        require(!symbol.equals(Exchange.CASH), "Cash has no order book.");
    }

    static void requirePrice(long price) {
        require(price >= 1 && price <= MAX_FACTOR, "A price is 1 to " + MAX_FACTOR + " cents.");
    }

    static void requireQuantity(long quantity) {
        require(quantity >= 1 && quantity <= MAX_FACTOR, "An order is for 1 to " + MAX_FACTOR + " shares.");
    }

    static void requireLifetime(Duration lifetime) {
        require(!lifetime.isNegative() && lifetime.compareTo(MAX_LIFETIME) <= 0, "An order lasts 0 to 365 days.");
    }

    static void requirePageSize(int limit) {
        require(limit >= 1 && limit <= MAX_PAGE_ROWS, "A page has 1 to " + MAX_PAGE_ROWS + " rows.");
    }

    /** Returns an unmodifiable copy, sorted by asset. */
    static Map<String, Long> checkedAmounts(Map<String, Long> amounts) {
        require(!amounts.isEmpty() && amounts.size() <= MAX_ASSETS, "Name 1 to " + MAX_ASSETS + " assets.");
        amounts.forEach((asset, amount) -> {
            requireName(asset);
            require(amount >= 1 && amount <= MAX_BALANCE, "An amount is 1 to " + MAX_BALANCE + ".");
        });
        return Collections.unmodifiableMap(new TreeMap<>(amounts));
    }

    private static void require(boolean condition, String otherwise) {
        if (!condition) {
            throw new IllegalArgumentException(otherwise);
        }
    }
}
