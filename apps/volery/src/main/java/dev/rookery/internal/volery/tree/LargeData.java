package dev.rookery.internal.volery.tree;

import dev.rookery.PRObject;
import dev.rookery.WireName;

/** The data of a node, if it is large. */
@WireName("Data")
public final class LargeData extends PRObject {
    byte[] bytes = {};

    static LargeData of(byte[] bytes) {
        LargeData data = new LargeData();
        data.bytes = bytes;
        return data;
    }
}
