package dev.rookery.internal.volery.gateway;

import dev.rookery.internal.volery.tree.AuthInfo;
import dev.rookery.internal.volery.wire.Jute;
import dev.rookery.internal.volery.wire.ZooKeeperRequest;
import java.net.InetAddress;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import javax.security.auth.x500.X500Principal;
import javax.security.sasl.SaslException;
import javax.security.sasl.SaslServer;
import org.apache.zookeeper.data.ClientInfo;
import org.apache.zookeeper.proto.SetSASLResponse;
import org.apache.zookeeper.proto.WhoAmIResponse;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** One connection's identities, and the requests that add to them. As in ZooKeeper, they end with the connection. */
final class Authenticator {
    private static final Logger LOG = LoggerFactory.getLogger(Authenticator.class);
    private static final int MAX_IDENTITIES = 32;
    private static final int MAX_CREDENTIAL_BYTES = 1024;

    /** The largest Kerberos token of Active Directory is 64 KiB. */
    private static final int MAX_TOKEN_BYTES = 128 << 10;

    /** A reply's body. If the request was not accepted, the connection must be closed after the reply. */
    @SuppressWarnings("ArrayRecordComponent") // Answers are never compared.
    record Answer(boolean accepted, byte[] body) {}

    private final GatewaySettings settings;
    private final InetAddress address;
    private final List<AuthInfo> identities = new ArrayList<>(List.of(AuthInfo.ANYONE));
    private @Nullable SaslServer exchange;

    /** @param certified the subject of the client's certificate, which TLS has verified */
    Authenticator(GatewaySettings settings, InetAddress address, @Nullable X500Principal certified) {
        this.settings = settings;
        this.address = address;
        add(AuthInfo.of(address));
        // An empty subject would be one identity for all the certificates that lack one.
        if (certified != null && !certified.getName().isEmpty()) {
            add(new AuthInfo(AuthInfo.X509, certified.getName()));
        }
    }

    /** A view, which shows later identities too. */
    List<AuthInfo> identities() {
        return Collections.unmodifiableList(identities);
    }

    Answer answer(ZooKeeperRequest.Authentication request) {
        if (request instanceof ZooKeeperRequest.Auth auth) {
            return new Answer(authenticate(auth), new byte[0]);
        } else if (request instanceof ZooKeeperRequest.Sasl sasl) {
            return step(sasl.token());
        }
        return new Answer(
                true,
                Jute.bytes(new WhoAmIResponse(identities.stream()
                        .filter(own -> !own.equals(AuthInfo.ANYONE))
                        .map(own -> new ClientInfo(own.scheme(), own.user()))
                        .toList())));
    }

    private boolean authenticate(ZooKeeperRequest.Auth auth) {
        return switch (auth.scheme()) {
            case AuthInfo.DIGEST ->
                auth.credential().length <= MAX_CREDENTIAL_BYTES && add(AuthInfo.ofDigest(auth.credential()));
            // The connection has had these from its start, or cannot get them.
            case AuthInfo.IP, AuthInfo.X509 ->
                identities.stream().anyMatch(own -> own.scheme().equals(auth.scheme()));
            default -> false;
        };
    }

    /** The Java client reads a token from every reply during the exchange, also from a refusal. */
    private Answer step(byte[] token) {
        try {
            return new Answer(true, Jute.bytes(new SetSASLResponse(evaluate(token))));
        } catch (SaslException | RuntimeException e) {
            // The JDK's mechanisms throw unchecked exceptions for some malformed tokens.
            LOG.warn("A SASL login from {} failed: {}", address.getHostAddress(), GatewayConnection.printable(e));
            return new Answer(false, Jute.bytes(new SetSASLResponse(null)));
        }
    }

    private byte @Nullable [] evaluate(byte[] token) throws SaslException {
        SaslAcceptor acceptor = settings.sasl();
        if (acceptor == null) {
            throw new SaslException("The gateway has no JAAS file.");
        }
        if (token.length > MAX_TOKEN_BYTES) {
            throw new SaslException(
                    "Its token has " + token.length + " bytes, and the limit is " + MAX_TOKEN_BYTES + ".");
        }
        SaslServer server = exchange == null ? acceptor.newServer(token) : exchange;
        exchange = server;
        byte[] challenge = server.evaluateResponse(token);
        if (server.isComplete()) {
            AuthInfo identity = new AuthInfo(AuthInfo.SASL, server.getAuthorizationID());
            exchange = null;
            server.dispose();
            if (!add(identity)) {
                throw new SaslException("The connection has too many identities.");
            }
        }
        return challenge;
    }

    /** Returns false if the connection has too many. {@link AuthInfo#ANYONE} is not counted. */
    private boolean add(AuthInfo identity) {
        if (identities.contains(identity)) {
            return true;
        }
        if (identities.size() > MAX_IDENTITIES) {
            return false;
        }
        identities.add(identity);
        if (settings.superusers().contains(identity) && !identities.contains(AuthInfo.SUPER)) {
            identities.add(AuthInfo.SUPER);
        }
        return true;
    }
}
