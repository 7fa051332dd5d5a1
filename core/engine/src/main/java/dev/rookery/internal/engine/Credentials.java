package dev.rookery.internal.engine;

import javax.net.ssl.KeyManager;
import javax.net.ssl.TrustManager;

/** For mutual TLS within a group. The trust manager accepts the group's replicas only, whatever their host names. */
public record Credentials(KeyManager own, TrustManager peers) {}
