package dev.rookery.internal.volery.tree;

import dev.rookery.PRObject;

/** The data of a node, if it is large. */
public final class Data extends PRObject {
    byte[] bytes = {};

    static Data of(byte[] bytes) {
        Data data = new Data();
        data.bytes = bytes;
        return data;
    }
}
