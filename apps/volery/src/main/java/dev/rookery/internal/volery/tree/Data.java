package dev.rookery.internal.volery.tree;

import dev.rookery.PRObject;

/** A node's data, unless that is empty. */
public final class Data extends PRObject {
    byte[] bytes = {};

    static Data of(byte[] bytes) {
        Data data = new Data();
        data.bytes = bytes;
        return data;
    }
}
