package dev.rookery.internal.raft;

import dev.rookery.internal.consensus.Credentials;
import java.util.List;
import javax.net.ssl.SSLEngine;
import javax.net.ssl.SSLSessionContext;
import org.apache.ratis.thirdparty.io.netty.buffer.ByteBufAllocator;
import org.apache.ratis.thirdparty.io.netty.handler.ssl.ApplicationProtocolConfig;
import org.apache.ratis.thirdparty.io.netty.handler.ssl.ApplicationProtocolNames;
import org.apache.ratis.thirdparty.io.netty.handler.ssl.ApplicationProtocolNegotiator;
import org.apache.ratis.thirdparty.io.netty.handler.ssl.ClientAuth;
import org.apache.ratis.thirdparty.io.netty.handler.ssl.IdentityCipherSuiteFilter;
import org.apache.ratis.thirdparty.io.netty.handler.ssl.JdkSslContext;
import org.apache.ratis.thirdparty.io.netty.handler.ssl.SslContext;

/**
 * The client or server side of TLS on the engine's port, with the JDK's implementation as on every other port. Ratis
 * would use the BoringSSL that it bundles, which fails with EdDSA and RSA-PSS keys, and would resume sessions without
 * checking their certificates.
 */
final class GrpcTls extends SslContext {
    private static final ApplicationProtocolConfig HTTP_2 = new ApplicationProtocolConfig(
            ApplicationProtocolConfig.Protocol.ALPN,
            ApplicationProtocolConfig.SelectorFailureBehavior.NO_ADVERTISE,
            ApplicationProtocolConfig.SelectedListenerFailureBehavior.ACCEPT,
            ApplicationProtocolNames.HTTP_2);

    private final Credentials credentials;
    private final boolean client;

    private GrpcTls(Credentials credentials, boolean client) {
        this.credentials = credentials;
        this.client = client;
    }

    static SslContext client(Credentials credentials) {
        return new GrpcTls(credentials, true);
    }

    static SslContext server(Credentials credentials) {
        return new GrpcTls(credentials, false);
    }

    @Override
    public boolean isClient() {
        return client;
    }

    @Override
    public SSLEngine newEngine(ByteBufAllocator allocator) {
        return forOneConnection().newEngine(allocator);
    }

    @Override
    public SSLEngine newEngine(ByteBufAllocator allocator, String host, int port) {
        return forOneConnection().newEngine(allocator, host, port);
    }

    @Override
    public List<String> cipherSuites() {
        return forOneConnection().cipherSuites();
    }

    @Override
    @SuppressWarnings("deprecation") // gRPC asks for it.
    public ApplicationProtocolNegotiator applicationProtocolNegotiator() {
        return forOneConnection().applicationProtocolNegotiator();
    }

    @Override
    public SSLSessionContext sessionContext() {
        return forOneConnection().sessionContext();
    }

    private SslContext forOneConnection() {
        boolean startTls = false;
        return new JdkSslContext(
                credentials.contextForOneConnection(),
                client,
                null,
                IdentityCipherSuiteFilter.INSTANCE,
                HTTP_2,
                ClientAuth.REQUIRE,
                new String[] {Credentials.PROTOCOL},
                startTls);
    }
}
