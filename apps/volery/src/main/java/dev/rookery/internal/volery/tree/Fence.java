package dev.rookery.internal.volery.tree;

import dev.rookery.PRObject;

/** A live session. Only the connection that has its current epoch can write. */
public final class Fence extends PRObject {
    long epoch;
    int timeoutMillis;

    /** A digest of its password. */
    String secret = "";
}
