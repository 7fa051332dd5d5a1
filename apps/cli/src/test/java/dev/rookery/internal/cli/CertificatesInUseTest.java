package dev.rookery.internal.cli;

import static dev.rookery.internal.cli.OutsideAuthority.newKeys;
import static java.nio.charset.StandardCharsets.US_ASCII;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;
import static org.junit.jupiter.api.parallel.ExecutionMode.CONCURRENT;

import dev.rookery.ClusterConfig;
import dev.rookery.Node;
import dev.rookery.NodeStatus;
import dev.rookery.internal.admin.StatusProbe;
import dev.rookery.internal.cli.OutsideAuthority.Validity;
import dev.rookery.internal.consensus.Credentials;
import dev.rookery.internal.tls.Tls;
import dev.rookery.volery.Gateway;
import java.io.IOException;
import java.net.InetAddress;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.cert.X509Certificate;
import java.time.Duration;
import java.time.Instant;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.AtomicReference;
import javax.net.ssl.SSLContext;
import javax.net.ssl.SSLSocket;
import javax.net.ssl.X509TrustManager;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.api.parallel.Execution;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Running servers with certificates of another authority: every kind of key, and dates that pass. */
@Execution(CONCURRENT)
class CertificatesInUseTest {
    /** Does what must be done while a certificate is valid. */
    private interface Preparation {
        void run(Validity brief) throws Exception;
    }

    private static final List<String> KEY_KINDS = List.of("Ed25519", "RSASSA-PSS");

    @TempDir
    Path directory;

    @ParameterizedTest
    @ValueSource(strings = {"raft", "bft-smart"})
    void replicasWithDifferentKindsOfKeyServeTogether(String engine) throws Exception {
        try (Servers servers = new Servers(directory, 1, KEY_KINDS.size(), "static", "--tls", "--engine", engine)) {
            // A handshake must end within it, and these keys are slow in a JVM that is not yet warm.
            servers.set("leader-timeout", "3s");
            ClusterConfig config = servers.config();
            OutsideAuthority authority = trust(config, "root", Validity.LONG);
            for (Node node : config.nodes()) {
                issue(authority, config, node.name(), KEY_KINDS.get(node.replica()), Validity.LONG);
            }
            issue(authority, config, "client", "secp256r1", Validity.LONG);

            servers.startAllHere();

            assertThat(CliCall.rookery("kv", "--config", servers.file, "append", "k", "v")
                            .lines())
                    .containsExactly("v");
        }
    }

    /** The caller keeps its sessions and checks nothing itself, so it is the ports that must refuse. */
    @Test
    void noPortTakesACallerOnceItsCertificateHasExpired() throws Exception {
        try (Servers raft = new Servers(directory.resolve("raft"), 1, 1, "static", "--tls");
                Servers memory =
                        new Servers(directory.resolve("memory"), 1, 1, "static", "--tls", "--engine", "bft-smart")) {
            ClusterConfig config = raft.config();
            memory.set("name", config.name());
            memory.set("tls", config.tls().orElseThrow().toString());
            OutsideAuthority authority = trust(config, "root", Validity.LONG);
            Path own = issue(authority, config, "p0r0", "secp256r1", Validity.LONG);
            issue(authority, config, "client", "secp256r1", Validity.LONG);
            raft.startAllHere();
            memory.startAllHere();
            Path ca = Tls.file(config.tls().orElseThrow(), Tls.AUTHORITY);
            try (Gateway gateway =
                    Gateway.of(config).tls(own).requireClientsOf(ca).start()) {
                Map<Integer, String> questions =
                        new HashMap<>(Map.of(gateway.address().getPort(), "ruok"));
                for (Node node : List.of(config.node("p0r0"), memory.config().node("p0r0"))) {
                    questions.put(node.port(), "");
                    questions.put(node.enginePort(), "");
                }
                AtomicReference<SSLContext> expired = new AtomicReference<>();

                untilExpired(brief -> {
                    issue(authority, config, "p0r1", "secp256r1", brief);
                    expired.set(caller(config, "p0r1"));
                    questions.forEach((port, question) ->
                            assertThat(answers(expired.get(), port, question)).isTrue());
                });

                SSLContext valid = caller(config, "p0r0");
                questions.forEach((port, question) -> {
                    assertThat(answers(expired.get(), port, question)).isFalse();
                    assertThat(answers(valid, port, question)).isTrue();
                });
            }
        }
    }

    @Test
    void aPeerWhoseCertificateHasExpiredIsNamedWithTheDate() throws Exception {
        try (Servers servers = new Servers(directory, 1, 2, "static", "--tls")) {
            ClusterConfig config = servers.config();
            OutsideAuthority authority = trust(config, "root", Validity.LONG);
            issue(authority, config, "client", "secp256r1", Validity.LONG);
            issue(authority, config, "p0r1", "secp256r1", Validity.LONG);
            Instant end = untilExpired(brief -> {
                issue(authority, config, "p0r0", "secp256r1", brief);
                servers.startHere("p0r0");
            });

            servers.startHere("p0r1");

            await().atMost(Servers.PATIENCE)
                    .pollInterval(Duration.ofMillis(500))
                    .untilAsserted(() -> assertThat(StatusProbe.ask(config, false))
                            .extracting(NodeStatus::problem)
                            .allSatisfy(problem ->
                                    assertThat(problem).contains("TLS failed", "CN=p0r0", "expired on " + end)));
        }
    }

    /** Finds a validity that is long enough for the preparation on this machine, and returns its end once that has passed. */
    private static Instant untilExpired(Preparation preparation) throws Exception {
        for (Duration lifetime = Duration.ofSeconds(3); ; lifetime = lifetime.multipliedBy(2)) {
            Validity brief = Validity.of(Duration.ofDays(-1), lifetime);
            try {
                preparation.run(brief);
            } catch (AssertionError | IllegalArgumentException e) {
                if (Instant.now().isBefore(brief.to()) || lifetime.compareTo(Servers.PATIENCE) > 0) {
                    throw e;
                }
                continue;
            }
            await().atMost(lifetime.plus(Servers.PATIENCE))
                    .until(() -> Instant.now().isAfter(brief.to()));
            return brief.to();
        }
    }

    private static OutsideAuthority trust(ClusterConfig config, String name, Validity validity) throws Exception {
        OutsideAuthority authority = new OutsideAuthority(name);
        Files.writeString(Tls.file(config.tls().orElseThrow(), Tls.AUTHORITY), authority.certificate(validity));
        return authority;
    }

    private static Path issue(
            OutsideAuthority authority, ClusterConfig config, String name, String kind, Validity validity)
            throws Exception {
        return authority.issue(config.tls().orElseThrow(), config.name(), name, newKeys(kind), validity);
    }

    private static SSLContext caller(ClusterConfig config, String identity) {
        Credentials credentials =
                Tls.of(config.toBuilder().identity(identity).build()).engineCredentials(0);
        return Credentials.contextForOneConnection(credentials.own(), new X509TrustManager() {
            @Override
            public void checkClientTrusted(X509Certificate[] chain, String type) {}

            @Override
            public void checkServerTrusted(X509Certificate[] chain, String type) {}

            @Override
            public X509Certificate[] getAcceptedIssuers() {
                return new X509Certificate[0];
            }
        });
    }

    /** A replica's ports speak first: with a heartbeat or a greeting. */
    private static boolean answers(SSLContext caller, int port, String question) {
        try (SSLSocket socket =
                (SSLSocket) caller.getSocketFactory().createSocket(InetAddress.getLoopbackAddress(), port)) {

            socket.getOutputStream().write(question.getBytes(US_ASCII));
            return socket.getInputStream().read() >= 0;
        } catch (IOException refused) {
            return false;
        }
    }
}
