package dev.rookery.apps.exchange;

import static java.util.Objects.requireNonNull;

/**
 * Names an order. The id says where the order stands in its book, so a command that has only the id can name the
 * order's row in its footprint.
 *
 * @param price the order's limit, in cents for each share
 * @param number counts the book's orders, from 1
 */
public record OrderId(String symbol, Side side, long price, long number) {
    public OrderId {
        Limits.requireSymbol(symbol);
        requireNonNull(side, "side");
        Limits.requirePrice(price);
    }

    /** The asset that the order gives, and reserves while it is open. */
    String assetGiven() {
        return side == Side.BUY ? Exchange.CASH : symbol;
    }

    /** How much of that asset the order reserves for so many shares. */
    long reserveFor(long quantity) {
        return side == Side.BUY ? price * quantity : quantity;
    }
}
