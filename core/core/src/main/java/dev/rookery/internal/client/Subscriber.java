package dev.rookery.internal.client;

import dev.rookery.internal.bytes.ByteSlice;

/** Receives each event of one key once, in order, on the loop. */
public interface Subscriber {
    void event(ByteSlice encoded);

    /** False once the user has closed the subscription, which can happen before the partition has confirmed it. */
    default boolean isListening() {
        return true;
    }

    /** No more events will come, and some may have been missed. */
    void lost(String why);
}
