package dev.rookery.internal.volery.tree;

import dev.rookery.PRObject;
import dev.rookery.WireName;

/** A live session. Only the connection that has its current epoch can write. */
@WireName("Fence")
public final class SessionEpoch extends PRObject {
    long epoch;
    int timeoutMillis;

    /** A digest of the session's password. */
    String secret = "";
}
