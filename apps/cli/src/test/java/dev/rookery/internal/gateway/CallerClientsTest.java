package dev.rookery.internal.gateway;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import dev.rookery.ClusterConfig;
import dev.rookery.NotRunException;
import dev.rookery.PartitioningOracle;
import dev.rookery.internal.cli.Servers;
import dev.rookery.internal.json.Shop;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.cert.CertificateFactory;
import java.security.cert.X509Certificate;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.FutureTask;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class CallerClientsTest {
    @TempDir
    Path directory;

    /** No node runs, so a call stays open until its client is closed. */
    @Test
    void aCallerWithAnOpenCallIsNotEvictedAndClosingEndsTheCall() throws Exception {
        Servers servers = new Servers(directory, 1, 1, "static", "--tls");
        ClusterConfig config = servers.config().toBuilder().identity("p0r0").build();
        Path file = directory.resolve("tls/ca.pem");
        HttpGatewaySettings settings = new HttpGatewaySettings("127.0.0.1", 0, file, file, 1, Duration.ofDays(1));
        X509Certificate first = certificate("client");
        X509Certificate second = certificate("admin");
        Shop.Get get = new Shop.Get("a");
        FutureTask<Object> open;

        try (CallerClients clients = new CallerClients(config, PartitioningOracle.byHash(), settings, 1)) {
            open = new FutureTask<>(() -> clients.call(first, get));
            Thread caller = new Thread(open);
            caller.start();
            await().pollInterval(Duration.ofMillis(10)).until(() -> caller.getState() == Thread.State.WAITING);

            assertThatThrownBy(() -> clients.call(second, get))
                    .isInstanceOf(NotRunException.class)
                    .hasMessageContaining("open calls of 1 callers");
            assertThatThrownBy(() -> clients.call(certificate("ca"), get))
                    .isInstanceOf(HttpRoutes.ForbiddenException.class);
            assertThat(open.isDone()).isFalse();
        }
        assertThatThrownBy(open::get).hasCauseInstanceOf(NotRunException.class);
    }

    @Test
    void anIdleCallerMakesRoomForAnother() throws Exception {
        Servers servers = new Servers(directory, 1, 1, "static", "--tls");
        ClusterConfig config = servers.config().toBuilder().identity("p0r0").build();
        Path file = directory.resolve("tls/ca.pem");
        HttpGatewaySettings settings = new HttpGatewaySettings("127.0.0.1", 0, file, file, 1, Duration.ofMillis(1));

        try (CallerClients clients = new CallerClients(config, PartitioningOracle.byHash(), settings, 1)) {
            for (String name : List.of("client", "admin", "client")) {
                assertThatThrownBy(() -> clients.call(certificate(name), new Shop.Get("a")))
                        .hasMessageContaining("did not answer in time");
            }
        }
    }

    private X509Certificate certificate(String name) throws Exception {
        try (InputStream in = Files.newInputStream(directory.resolve("tls/" + name + ".pem"))) {
            return (X509Certificate) CertificateFactory.getInstance("X.509").generateCertificate(in);
        }
    }
}
