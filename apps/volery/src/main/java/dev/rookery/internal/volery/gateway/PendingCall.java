package dev.rookery.internal.volery.gateway;

import dev.rookery.internal.volery.tree.CallBatch;
import dev.rookery.internal.volery.wire.ZooKeeperRequest;

/** A call that has not been answered, both encoded and decoded. */
record PendingCall(int xid, CallBatch.Call call, ZooKeeperRequest request) {}
