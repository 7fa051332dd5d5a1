package dev.rookery.internal.engine;

import java.security.cert.X509Certificate;
import java.util.function.ToIntFunction;
import javax.net.ssl.KeyManager;
import javax.net.ssl.TrustManager;

/**
 * For mutual TLS within a group.
 *
 * @param peers accepts the group's replicas only, whatever their host names
 * @param replicaOf the number of the replica whose certificate that has accepted
 */
public record Credentials(KeyManager own, TrustManager peers, ToIntFunction<X509Certificate> replicaOf) {}
