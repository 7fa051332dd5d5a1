package dev.rookery.apps.exchange;

/** Whether an order gives cash for shares, or shares for cash. */
public enum Side {
    BUY,
    SELL;

    /** The side with which this one trades. */
    public Side opposite() {
        return this == BUY ? SELL : BUY;
    }
}
