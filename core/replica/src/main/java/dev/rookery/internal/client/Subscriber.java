package dev.rookery.internal.client;

import dev.rookery.internal.wire.Bytes;

/** Hears each event of one key once, in order, on the loop. */
public interface Subscriber {
    void event(Bytes encoded);

    /** No more come, and some may have been missed. */
    void lost(String why);
}
