package dev.rookery.internal.cli;

import static java.nio.charset.StandardCharsets.US_ASCII;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import dev.rookery.Admin;
import dev.rookery.Client;
import dev.rookery.ClusterConfig;
import dev.rookery.Command;
import dev.rookery.Node;
import dev.rookery.PRObject;
import dev.rookery.PlacementKind;
import dev.rookery.Server;
import dev.rookery.StateMachine;
import dev.rookery.internal.admin.StatusProbe;
import dev.rookery.internal.bytes.ByteSlice;
import dev.rookery.internal.bytes.Decoder;
import dev.rookery.internal.bytes.Encoder;
import dev.rookery.internal.config.SharedSettings;
import dev.rookery.internal.connection.OneShotRpc;
import dev.rookery.internal.consensus.Credentials;
import dev.rookery.internal.consensus.FreePorts;
import dev.rookery.internal.consensus.GroupConfiguration;
import dev.rookery.internal.gateway.HttpGateway;
import dev.rookery.internal.gateway.HttpGatewaySettings;
import dev.rookery.internal.netty.NettyLoop;
import dev.rookery.internal.protocol.AdminFrame;
import dev.rookery.internal.protocol.Envelope;
import dev.rookery.internal.protocol.Frame;
import dev.rookery.internal.protocol.Outcome;
import dev.rookery.internal.protocol.ReplicaStatus;
import dev.rookery.internal.protocol.RequestBatch;
import dev.rookery.internal.protocol.SessionOrdering;
import dev.rookery.internal.protocol.SystemCommand;
import dev.rookery.internal.tls.PemFile;
import dev.rookery.internal.tls.Tls;
import dev.rookery.internal.transport.Link;
import dev.rookery.scheduling.Footprint;
import dev.rookery.volery.Gateway;
import java.io.DataInputStream;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.Socket;
import java.net.http.HttpClient;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.security.GeneralSecurityException;
import java.security.KeyStore;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import javax.net.ssl.KeyManager;
import javax.net.ssl.SSLContext;
import javax.net.ssl.SSLEngine;
import javax.net.ssl.SSLParameters;
import javax.net.ssl.SSLSocket;
import javax.net.ssl.TrustManager;
import javax.net.ssl.TrustManagerFactory;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** One cluster with TLS: two partitions and the oracle, each of two replicas. */
class TlsTest {
    record SignIn(List<String> keys) implements Command<Void> {
        @Override
        public Footprint footprint() {
            return Footprint.writes(keys);
        }
    }

    record Visitors(String key) implements Command<String> {
        @Override
        public Footprint footprint() {
            return Footprint.reads(key);
        }
    }

    static final class Page extends PRObject {
        String visitor = "";
    }

    public static final class GuestBook extends StateMachine {
        public GuestBook() {
            stores(Page.class);
            onVoid(
                    SignIn.class,
                    in -> in.keys().forEach(key -> write(Page.class, key).visitor = caller().orElseThrow()));
            on(Visitors.class, ask -> read(Page.class, ask.key()).visitor + ", seen by " + caller().orElseThrow());
        }
    }

    @TempDir
    static Path directory;

    private static Servers servers;

    @BeforeAll
    static void start() throws IOException {
        servers = new Servers(directory.resolve("own"), 2, 2, "dynamic", "--tls");
        servers.set("app", GuestBook.class.getName());
        CliCall.rookery("certificate", "--config", servers.file, "ann@shop").lines();
        CliCall.rookery("certificate", "--config", servers.file, "relay", "--role", "proxy")
                .lines();
        servers.startAllHere();
    }

    @AfterAll
    static void stop() {
        servers.close();
    }

    @Test
    void everyPartitionOfACommandSeesWhoCalledAndAnAdminCanOperate() {
        List<String> keys = List.of("a", "b", "c", "d", "e", "f", "g", "h");
        try (Client ann = Client.connect(as("ann@shop"));
                Client other = Client.connect(servers.config())) {
            ann.call(new SignIn(keys));

            assertThat(keys)
                    .allSatisfy(key -> assertThat(other.call(new Visitors(key))).isEqualTo("ann@shop, seen by client"));
        }
        assertThat(servers.awaitAgreement().get("partitions").findValues("keys"))
                .hasSize(2)
                .allMatch(count -> count.asInt() > 0);
        assertThat(Admin.of(servers.config()).backup(directory.resolve("backup")))
                .isEqualTo(keys.size());
        CliCall.rookery("repartition", "--config", servers.file).lines();
        CliCall.rookery("member", "transfer", "--config", servers.file, "--to", "p1r1")
                .lines();
    }

    @Test
    void aHandlerSeesTheNameOfAGatewaysClient() throws Exception {
        CliCall.rookery("certificate", "--config", servers.file, "web", "--role", "gateway", "--host", "127.0.0.1")
                .lines();
        HttpGatewaySettings settings =
                new HttpGatewaySettings("127.0.0.1", 0, file("web"), file("ca"), 9, Servers.PATIENCE);
        String key = "{\"key\":\"a\"}";

        try (HttpGateway gateway = new HttpGateway(as("relay"), new GuestBook(), settings)) {
            assertThat(JsonCommandsTest.post(https("ann@shop"), gateway, "SignIn", "{\"keys\":[\"a\",\"b\",\"c\"]}"))
                    .isEqualTo("200 {\"result\":null}");
            assertThat(JsonCommandsTest.post(https("client"), gateway, "Visitors", key))
                    .isEqualTo("200 {\"result\":\"ann@shop, seen by client\"}");
            assertThat(JsonCommandsTest.post(https("relay"), gateway, "Visitors", key))
                    .startsWith("403");
            assertThatThrownBy(() -> JsonCommandsTest.post(https(null), gateway, "Visitors", key))
                    .isInstanceOf(IOException.class);
        }
        assertThatThrownBy(() -> new HttpGateway(as("client"), new GuestBook(), settings))
                .hasMessageContaining("--role proxy");
    }

    @Test
    void onlyAProxyOrAReplicaActsForAClientAndAProxyDoesNothingElse() throws InterruptedException {
        assertDenied("relay", "p0r0", new Frame.Attach(Frame.Attach.NEW));
        assertDenied("relay", "p0r0", new AdminFrame.AskStatus(false));

        assertThat(answerFor("admin", new AdminFrame.AskSchema()).toString()).contains("may act for clients");
        assertThat(answerFor("client", new AdminFrame.AskSchema()).toString()).contains("may act for clients");
        assertThat(answerFor("p1r0", new AdminFrame.AskSchema())).isInstanceOf(AdminFrame.ActiveSchema.class);
        assertThat(answerFor("relay", new AdminFrame.AskBackup(1)).toString())
                .contains("client certificate of \"ann@shop\"");
    }

    @Test
    void aClientCanNeitherActAsAReplicaNorOperate() throws InterruptedException {
        List<Frame> forReplicas = List.of(
                new Frame.Join(1, SharedSettings.describe(servers.config()), 0),
                new AdminFrame.AskSnapshot(0),
                new AdminFrame.AskDigest(true, 0, 1),
                new AdminFrame.Members(1, GroupConfiguration.EMPTY));
        List<Frame> forAdmins = List.of(
                new AdminFrame.AskBackup(1),
                new AdminFrame.ChangeMembers(1, null),
                new AdminFrame.TransferLeadership(1));

        for (Frame purpose : forReplicas) {
            assertDenied("client", "p0r0", purpose);
            assertDenied("admin", "p0r0", purpose);
        }
        for (Frame purpose : forAdmins) {
            assertDenied("client", "p0r0", purpose);
        }
        assertDenied("client", "o0", new Frame.Attach(Frame.Attach.NEW));
        assertDenied("o0", "p0r0", forReplicas.get(0));
    }

    @Test
    void onlyAnAdminLearnsMembershipAndLoadFromTheStatus() throws InterruptedException {
        Node node = servers.config().node("p0r0");
        Frame question = new AdminFrame.AskStatus(false);

        ReplicaStatus ofAdmin = (ReplicaStatus) answer(as("admin"), node, question);
        ReplicaStatus ofClient = (ReplicaStatus) answer(as("client"), node, question);

        assertThat(ofAdmin.member()).isNotNull();
        assertThat(ofAdmin.connections()).isPositive();
        assertThat(ofClient.member()).isNull();
        assertThat(ofClient.connections()).isZero();
    }

    @Test
    void aClientCannotSendTheLibrarysOwnCommands() throws InterruptedException {
        try (RawConnection client = new RawConnection(as("client"), leader(), new Frame.Attach(Frame.Attach.NEW))) {
            assertThat(client.next()).isInstanceOf(Frame.Accepted.class);
            List<String> types = List.of(
                    SystemCommand.Placement.CHANGE.wireName(),
                    SystemCommand.Placement.PROBE.wireName(),
                    "rookery.Mark",
                    "rookery.BeginRestore",
                    "rookery.Load",
                    "rookery.EndRestore");
            for (int i = 0; i < types.size(); i++) {
                Encoder command = new Encoder();
                RequestBatch.begin(command, i + 1, i, SessionOrdering.ANY)
                        .bytes(new Envelope("", Footprint.everything(), ByteSlice.EMPTY).body());
                client.send(new Frame.Submit(new RequestBatch(0, List.of(), types, 1, command.done())));

                Decoder reply = new Decoder(((Frame.Replies) client.next()).outcomes());
                assertThat(reply.number()).isEqualTo(i + 1);
                assertThat(Outcome.read(reply).reason()).contains("does not allow this");
            }
        }
    }

    @Test
    void aSessionIsOnlyForTheCertificateThatOpenedIt() throws InterruptedException {
        Node leader = leader();
        try (RawConnection ann = new RawConnection(as("ann@shop"), leader, new Frame.Attach(Frame.Attach.NEW))) {
            Frame resume = new Frame.Attach(((Frame.Accepted) ann.next()).session());

            assertThat(answer(as("client"), leader, resume)).isInstanceOf(Frame.Expired.class);
            assertThat(answer(as("ann@shop"), leader, resume)).isInstanceOf(Frame.Accepted.class);
        }
    }

    @Test
    void aCallerWithoutACertificateOfTheAuthorityGetsNoAnswer() throws Exception {
        ClusterConfig config = servers.config();
        Node node = config.node("p0r0");
        Path forged = directory.resolve("forged");
        CertificateAuthority.create(config.name(), directory.resolve("forger.pem"), forged)
                .issue(forged, "client", CertificateAuthority.Role.ADMIN, List.of(), Duration.ofDays(1));
        Files.writeString(
                forged.resolve("ca.pem"), Files.readString(forged.resolve("ca.pem")) + Files.readString(file("ca")));
        Frame question = new AdminFrame.AskStatus(false);

        assertThat(answer(config, node, question)).isInstanceOf(ReplicaStatus.class);
        assertThat(answer(config.toBuilder().tls(forged).build(), node, question))
                .isInstanceOf(RawConnection.Broken.class);
        assertThat(answer(plain(config).build(), node, question))
                .isInstanceOf(RawConnection.Broken.class)
                .asString()
                .contains("the other end has TLS");
    }

    @Test
    void aCallerThatGivesUpDuringTheHandshakeIsNoFaultOfTls() throws Exception {
        SSLEngine caller = SSLContext.getDefault().createSSLEngine();
        caller.setUseClientMode(true);
        ByteBuffer sent = ByteBuffer.allocate(1 << 16);
        caller.wrap(ByteBuffer.allocate(0), sent);
        caller.closeOutbound();
        caller.wrap(ByteBuffer.allocate(0), sent);
        CompletableFuture<String> cause = new CompletableFuture<>();
        InetSocketAddress address = new InetSocketAddress(InetAddress.getLoopbackAddress(), FreePorts.reserve());

        try (NettyLoop node = new NettyLoop("node", true, Tls.of(as("p0r0")), cause::completeExceptionally);
                Socket socket = new Socket()) {
            node.listen(address, link -> new Link.Listener() {
                @Override
                public void received(Frame frame) {}

                @Override
                public void broken(String why) {
                    cause.complete(why);
                }
            });
            socket.connect(address);
            socket.getOutputStream().write(sent.array(), 0, sent.position());

            assertThat(cause.join()).isEqualTo("it gave up during the TLS handshake");
        }
    }

    @Test
    void aCallerTakesNoOtherNodeForTheOneThatItWants() throws InterruptedException {
        Node other = servers.config().node("p0r1");
        Node impostor = new Node(0, 0, other.host(), other.port(), other.enginePort());

        assertThat(answer(servers.config(), impostor, new AdminFrame.AskStatus(false))
                        .toString())
                .contains("\"p0r1\" is not the one expected");
    }

    @Test
    void theEnginesPortTakesOnlyTheReplicasOfItsPartition() throws Exception {
        assertThat(enginePortAnswers("p0r1")).isTrue();
        assertThat(enginePortAnswers("p1r0")).isFalse();
        assertThat(enginePortAnswers("admin")).isFalse();
    }

    @Test
    void bftSmartOrdersOverTlsAndTakesEachReplicaUnderItsOwnNameOnly() throws Exception {
        try (Servers memory =
                new Servers(directory.resolve("memory"), 1, 3, "static", "--tls", "--engine", "bft-smart")) {
            memory.startAllHere();
            String large = "x".repeat(900_000);
            CliCall.rookery("kv", "--config", memory.file, "put", "k", large).lines();
            memory.kill("p0r2");
            CliCall.rookery("certificate", "--config", memory.file, "p1r2", "--role", "replica")
                    .lines();
            ClusterConfig config = memory.config();

            assertThat(staysAsReplica2(config, "p0r2")).isTrue();
            assertThat(List.of("client", "admin", "p1r2", "p0r1")).noneMatch(other -> staysAsReplica2(config, other));

            memory.startHere("p0r2");
            memory.awaitAgreement();
            assertThat(CliCall.rookery("kv", "--config", memory.file, "get", "k")
                            .lines())
                    .containsExactly(large);
        }
    }

    @Test
    void aFileThatWillNotDoIsNamedWithTheCure() throws IOException {
        CertificateAuthority own = CertificateAuthority.open(
                servers.config().name(), servers.file.resolveSibling(CertificateAuthority.FILE));
        Path files = servers.config().tls().orElseThrow();
        own.issue(files, "old", CertificateAuthority.Role.CLIENT, List.of(), Duration.ofHours(-1));
        CertificateAuthority.open("another", servers.file.resolveSibling(CertificateAuthority.FILE))
                .issue(files, "stranger", CertificateAuthority.Role.CLIENT, List.of(), Duration.ofDays(1));
        Files.copy(file("ca"), file("keyless"));
        String key = "-----BEGIN PRIVATE KEY";
        Files.writeString(
                file("mixed"),
                Files.readString(file("client")).split(key, 2)[0]
                        + key
                        + Files.readString(file("admin")).split(key, 2)[1]);
        Files.writeString(
                file("windows"),
                "\uFEFFSubject: client\r\n" + Files.readString(file("client")).replace("\n", "\r\n"));

        Client.connect(as("windows")).close();
        assertThatThrownBy(() -> Client.connect(as("old"))).hasMessageContainingAll("old.pem", "renew it");
        assertThatThrownBy(() -> Client.connect(as("stranger"))).hasMessageContainingAll("stranger.pem", "O=another");
        assertThatThrownBy(() -> Client.connect(as("keyless"))).hasMessageContainingAll("keyless.pem", "PRIVATE KEY");
        assertThatThrownBy(() -> Client.connect(as("mixed"))).hasMessageContainingAll("mixed.pem", "not that of its");
        assertThatThrownBy(() -> Client.connect(as("absent"))).hasMessageContainingAll("absent.pem", "no such file");
        CliCall.rookery("certificate", "--config", servers.file, "client").assertFailed(2, "already exists");
        CliCall.rookery("certificate", "--config", servers.file, "../out").assertFailed(2, "An identity is");
        assertThat(Files.getPosixFilePermissions(file("client")))
                .isEqualTo(PosixFilePermissions.fromString("rw-------"));
    }

    @Test
    void initWritesNothingBesideTheCertificatesOfAnotherCluster() throws IOException {
        Path again = directory.resolve("again");
        CliCall.rookery("init", again, "--app", "kv", "--tls").lines();
        Files.delete(again.resolve("cluster.yaml"));

        CliCall.rookery("init", again, "--app", "kv", "--tls")
                .assertFailed(2, CertificateAuthority.FILE, "already exists");

        assertThat(again.resolve("cluster.yaml")).doesNotExist();
    }

    @Test
    void aServerRefusesAnothersCertificateAndPlainTextBeyondLoopback() throws IOException {
        Path wrong = Files.createDirectory(directory.resolve("wrong"));
        Files.copy(file("ca"), wrong.resolve("ca.pem"));
        Files.copy(file("admin"), wrong.resolve("p0r0.pem"));
        ClusterConfig config = servers.config();
        // An address that is set aside for documentation, and is never bound here.
        List<Node> far = List.of(new Node(0, 0, "192.0.2.1", 7400, 7401));

        assertThatThrownBy(() -> start(config.toBuilder().tls(wrong)))
                .hasMessageContaining("has the admin certificate");
        assertThatThrownBy(() ->
                        start(plain(config).placement(PlacementKind.STATIC).nodes(far)))
                .hasMessageContainingAll("set up TLS", "allow-plaintext");
        assertThatThrownBy(() -> Gateway.of(config)
                        .address(new InetSocketAddress("192.0.2.1", 2181))
                        .start())
                .hasMessageContaining("allow-plaintext");
    }

    @Test
    void aGatewaySpeaksTlsUnderItsHostsNameAndCanDemandCertificates() throws Exception {
        CliCall.rookery("certificate", "--config", servers.file, "gate", "--role", "gateway", "--host", "127.0.0.1")
                .lines();
        KeyManager[] client = {Tls.of(servers.config()).engineCredentials(0).own()};
        try (Gateway open = Gateway.of(servers.config()).tls(file("gate")).start();
                Gateway strict = Gateway.of(servers.config())
                        .tls(file("gate"))
                        .requireClientsOf(file("ca"))
                        .start()) {
            assertThat(ruok(open, null)).isEqualTo("imok");
            assertThat(ruok(strict, client)).isEqualTo("imok");
            assertThatThrownBy(() -> ruok(strict, null)).isInstanceOf(IOException.class);
        }
    }

    private static String ruok(Gateway gateway, KeyManager[] own) throws IOException, GeneralSecurityException {
        KeyStore trusted = KeyStore.getInstance("JKS");
        trusted.load(null, null);
        trusted.setCertificateEntry(
                "ca", PemFile.read(file("ca"), "").certificates().get(0));
        TrustManagerFactory trust = TrustManagerFactory.getInstance("PKIX");
        trust.init(trusted);
        try (SSLSocket socket = connect(gateway.address().getPort(), own, trust.getTrustManagers())) {
            SSLParameters parameters = socket.getSSLParameters();
            parameters.setEndpointIdentificationAlgorithm("HTTPS");
            socket.setSSLParameters(parameters);
            socket.getOutputStream().write("ruok".getBytes(US_ASCII));
            return new String(socket.getInputStream().readAllBytes(), US_ASCII);
        }
    }

    /** The engine's end speaks first. */
    private static boolean enginePortAnswers(String identity) throws GeneralSecurityException {
        Credentials credentials = Tls.of(as(identity)).engineCredentials(0);
        try (SSLSocket socket = connect(
                servers.config().node("p0r0").enginePort(),
                new KeyManager[] {credentials.own()},
                new TrustManager[] {credentials.peers()})) {

            return socket.getInputStream().read() >= 0;
        } catch (IOException refused) {
            return false;
        }
    }

    /** Answers the greeting of p0r0's engine with the same, but for the sender. A member then gets heartbeats. */
    private static boolean staysAsReplica2(ClusterConfig config, String identity) {
        Credentials credentials =
                Tls.of(config.toBuilder().identity(identity).build()).engineCredentials(0);
        try (SSLSocket socket =
                connect(config.node("p0r0").enginePort(), new KeyManager[] {credentials.own()}, new TrustManager[] {
                    credentials.peers()
                })) {
            byte[] greeting = new byte[Integer.BYTES + 56];
            new DataInputStream(socket.getInputStream()).readFully(greeting);
            socket.getOutputStream()
                    .write(ByteBuffer.wrap(greeting).putInt(16, 2).array());
            return socket.getInputStream().read() >= 0;
        } catch (IOException refused) {
            return false;
        } catch (GeneralSecurityException e) {
            throw new AssertionError(e);
        }
    }

    private static SSLSocket connect(int port, KeyManager[] own, TrustManager[] trust)
            throws IOException, GeneralSecurityException {
        SSLContext context = SSLContext.getInstance("TLS");
        context.init(own, trust, null);
        return (SSLSocket) context.getSocketFactory().createSocket("127.0.0.1", port);
    }

    private static void start(ClusterConfig.Builder settings) {
        Server.start(settings.build(), "p0r0", new GuestBook()).close();
    }

    private static ClusterConfig.Builder plain(ClusterConfig config) {
        return ClusterConfig.builder()
                .name(config.name())
                .placement(config.placement())
                .nodes(config.nodes());
    }

    /** A client of a gateway, with that certificate or with none. */
    private static HttpClient https(String identity) throws IOException, GeneralSecurityException {
        KeyStore authorities = KeyStore.getInstance(KeyStore.getDefaultType());
        authorities.load(null, null);
        authorities.setCertificateEntry(
                "ca", PemFile.read(file("ca"), "").certificates().get(0));
        TrustManagerFactory trust = TrustManagerFactory.getInstance(TrustManagerFactory.getDefaultAlgorithm());
        trust.init(authorities);
        SSLContext context = SSLContext.getInstance("TLS");
        context.init(
                identity == null
                        ? null
                        : new KeyManager[] {
                            Tls.of(as(identity)).engineCredentials(0).own()
                        },
                trust.getTrustManagers(),
                null);
        return HttpClient.newBuilder().sslContext(context).build();
    }

    /** The answer to a caller with that certificate, which acts for ann@shop. */
    private static Frame answerFor(String identity, Frame purpose) {
        ClusterConfig config = as(identity);
        CompletableFuture<Frame> answer = new CompletableFuture<>();
        try (NettyLoop loop =
                new NettyLoop("probe", true, Tls.of(config).actingFor("ann@shop"), answer::completeExceptionally)) {
            loop.execute(() -> OneShotRpc.ask(loop, config, config.node("p0r0"), purpose, answer::complete));
            return answer.join();
        }
    }

    private static ClusterConfig as(String identity) {
        return servers.config().toBuilder().identity(identity).build();
    }

    private static Path file(String identity) {
        return Tls.file(servers.config().tls().orElseThrow(), identity);
    }

    private static Node leader() {
        return servers.config()
                .node(await().atMost(Servers.PATIENCE)
                        .until(
                                () -> StatusProbe.ask(servers.config(), false).stream()
                                        .filter(node -> node.partition() == 0 && node.leader())
                                        .toList(),
                                leaders -> leaders.size() == 1)
                        .get(0)
                        .name());
    }

    private static void assertDenied(String identity, String node, Frame purpose) throws InterruptedException {
        assertThat(answer(as(identity), servers.config().node(node), purpose).toString())
                .as("%s: %s", identity, purpose)
                .contains("does not allow this");
    }

    private static Object answer(ClusterConfig config, Node node, Frame purpose) throws InterruptedException {
        try (RawConnection connection = new RawConnection(config, node, purpose)) {
            return connection.next();
        }
    }
}
