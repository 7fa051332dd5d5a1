package dev.rookery.volery;

import io.netty.handler.ssl.JdkSslContext;
import io.netty.handler.ssl.SslContextBuilder;
import io.netty.handler.ssl.SslProvider;
import java.io.IOException;
import java.math.BigInteger;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.KeyPair;
import java.security.KeyPairGenerator;
import java.security.cert.X509Certificate;
import java.time.Duration;
import java.time.Instant;
import java.util.Base64;
import java.util.Date;
import javax.net.ssl.SSLContext;
import javax.security.auth.x500.X500Principal;
import org.bouncycastle.cert.jcajce.JcaX509CertificateConverter;
import org.bouncycastle.cert.jcajce.JcaX509v3CertificateBuilder;
import org.bouncycastle.operator.jcajce.JcaContentSignerBuilder;

/**
 * A self-signed certificate, and a port that passes plain connections on to a gateway over TLS, showing it. ZooKeeper's
 * client has TLS only with native libraries that the tests lack.
 */
final class CertifiedClient implements AutoCloseable {
    static final String SUBJECT = "CN=app,O=Shop";

    /** The certificate and its key, which the gateway uses as its own, and as its clients' authority. */
    final Path pem;

    private final SSLContext tls;
    private final ServerSocket port = new ServerSocket(0, 50, InetAddress.getLoopbackAddress());

    CertifiedClient(Path directory) throws Exception {
        KeyPairGenerator generator = KeyPairGenerator.getInstance("EC");
        generator.initialize(256);
        KeyPair keys = generator.generateKeyPair();
        X500Principal name = new X500Principal(SUBJECT);
        Instant now = Instant.now();
        X509Certificate certificate = new JcaX509CertificateConverter()
                .getCertificate(new JcaX509v3CertificateBuilder(
                                name,
                                BigInteger.ONE,
                                Date.from(now.minus(Duration.ofDays(1))),
                                Date.from(now.plus(Duration.ofDays(30))),
                                name,
                                keys.getPublic())
                        .build(new JcaContentSignerBuilder("SHA256withECDSA").build(keys.getPrivate())));
        pem = Files.writeString(
                Files.createTempFile(directory, "app", ".pem"),
                block("CERTIFICATE", certificate.getEncoded())
                        + block("PRIVATE KEY", keys.getPrivate().getEncoded()));
        tls = ((JdkSslContext) SslContextBuilder.forClient()
                        .sslProvider(SslProvider.JDK)
                        .keyManager(keys.getPrivate(), certificate)
                        .trustManager(certificate)
                        .build())
                .context();
    }

    /** Returns the connect string that leads to the gateway. */
    String forwardTo(Gateway gateway) {
        inBackground(() -> {
            while (true) {
                Socket plain = port.accept();
                Socket secure = tls.getSocketFactory()
                        .createSocket(
                                gateway.address().getAddress(),
                                gateway.address().getPort());
                copy(plain, secure);
                copy(secure, plain);
            }
        });
        return "127.0.0.1:" + port.getLocalPort();
    }

    @Override
    public void close() throws IOException {
        port.close();
    }

    private interface SocketTask {
        void run() throws IOException;
    }

    private static void copy(Socket from, Socket to) {
        inBackground(() -> {
            try (to) {
                to.setTcpNoDelay(true);
                from.getInputStream().transferTo(to.getOutputStream());
            }
        });
    }

    private static void inBackground(SocketTask task) {
        Thread thread = new Thread(() -> {
            try {
                task.run();
            } catch (IOException closed) {
                // Each task ends when one of its sockets is closed.
            }
        });
        thread.setDaemon(true);
        thread.start();
    }

    private static String block(String label, byte[] bytes) {
        return "-----BEGIN " + label + "-----\n" + Base64.getMimeEncoder().encodeToString(bytes) + "\n-----END " + label
                + "-----\n";
    }
}
