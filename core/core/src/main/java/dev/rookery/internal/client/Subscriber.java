package dev.rookery.internal.client;

import dev.rookery.internal.bytes.ByteSlice;

/** Hears each event of one key once, in order, on the loop. */
public interface Subscriber {
    void event(ByteSlice encoded);

    /** False once its user has left, which can be before the subscription was made. */
    default boolean isListening() {
        return true;
    }

    /** No more come, and some may have been missed. */
    void lost(String why);
}
