package dev.rookery.volery;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.apache.zookeeper.CreateMode.PERSISTENT;
import static org.apache.zookeeper.ZooDefs.Ids.CREATOR_ALL_ACL;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import dev.rookery.Client;
import dev.rookery.internal.volery.tree.AuthInfo;
import dev.rookery.internal.volery.tree.CallBatch;
import dev.rookery.internal.volery.tree.SessionCommands;
import dev.rookery.internal.volery.tree.Shards;
import dev.rookery.internal.volery.wire.ErrorCode;
import dev.rookery.internal.volery.wire.Jute;
import dev.rookery.internal.volery.wire.OpCode;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import javax.security.auth.callback.Callback;
import javax.security.auth.callback.NameCallback;
import javax.security.auth.callback.PasswordCallback;
import javax.security.sasl.RealmCallback;
import javax.security.sasl.Sasl;
import javax.security.sasl.SaslClient;
import org.apache.jute.Record;
import org.apache.kerby.kerberos.kerb.server.SimpleKdcServer;
import org.apache.zookeeper.KeeperException;
import org.apache.zookeeper.ZooKeeper;
import org.apache.zookeeper.client.ZKClientConfig;
import org.apache.zookeeper.data.ACL;
import org.apache.zookeeper.data.Id;
import org.apache.zookeeper.proto.AuthPacket;
import org.apache.zookeeper.proto.CreateRequest;
import org.apache.zookeeper.proto.GetSASLRequest;
import org.apache.zookeeper.proto.SetSASLResponse;
import org.apache.zookeeper.proto.WhoAmIResponse;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.api.parallel.Execution;
import org.junit.jupiter.api.parallel.ExecutionMode;

/** What {@link DifferentialTest} does not cover: Kerberos, refusals, and the settings. */
@Execution(ExecutionMode.CONCURRENT)
class AuthenticationTest {
    private static final String KERBEROS_MODULE = "com.sun.security.auth.module.Krb5LoginModule";
    private static final byte[] EMPTY = {};

    private static VoleryCluster volery;

    @TempDir
    Path directory;

    @BeforeAll
    static void start() {
        volery = new VoleryCluster(1, 1);
    }

    @AfterAll
    static void stop() throws Exception {
        volery.close();
    }

    @Test
    void aKerberosClientIsKnownByItsPrincipal() throws Exception {
        SimpleKdcServer kdc = new SimpleKdcServer();
        kdc.setWorkDir(directory.toFile());
        kdc.setKdcHost("127.0.0.1");
        kdc.setAllowUdp(false);
        try (ServerSocket free = new ServerSocket(0, 1, InetAddress.getLoopbackAddress())) {
            kdc.setKdcTcpPort(free.getLocalPort());
        }
        kdc.init();
        kdc.start();
        try {
            Path keytab = directory.resolve("keytab");
            kdc.createAndExportPrincipals(keytab.toFile(), "zookeeper/localhost", "kafka/broker1");
            String section =
                    "Server { %s required isInitiator=false useKeyTab=true storeKey=true keyTab=\"%s\" principal=\"%s@EXAMPLE.COM\"; };";
            Path jaas = Files.writeString(
                    directory.resolve("jaas.conf"), section.formatted(KERBEROS_MODULE, keytab, "zookeeper/localhost"));
            ZKClientConfig login = Logins.client(
                    KERBEROS_MODULE,
                    Map.of(
                            "useKeyTab",
                            "true",
                            "keyTab",
                            keytab.toString(),
                            "principal",
                            "kafka/broker1@EXAMPLE.COM",
                            "refreshKrb5Config",
                            "true"));
            login.setProperty(ZKClientConfig.ZOOKEEPER_SERVER_PRINCIPAL, "zookeeper/localhost@EXAMPLE.COM");

            ZooKeeper whole =
                    connect(volery.gateway(builder -> builder.sasl(jaas)).connectString(), login);
            whole.create("/kerberos", EMPTY, CREATOR_ALL_ACL, PERSISTENT);
            assertThat(whole.getACL("/kerberos", null))
                    .containsExactly(new ACL(31, new Id("sasl", "kafka/broker1@EXAMPLE.COM")));

            ZooKeeper brief = connect(
                    volery.gateway(builder -> builder.sasl(jaas).shortenPrincipals(true, true))
                            .connectString(),
                    login);
            assertThat(brief.whoAmI()).anyMatch(own -> own.getUser().equals("kafka"));
            assertThatThrownBy(() -> brief.getData("/kerberos", false, null))
                    .isInstanceOf(KeeperException.NoAuthException.class);

            assertRefused(
                    section.formatted(KERBEROS_MODULE, keytab, "absent/localhost"), "no Kerberos principal with keys");
        } finally {
            kdc.stop();
        }
    }

    @Test
    void aWrongLoginFailsAndEndsTheConnection() throws Exception {
        Path jaas = Logins.serverFile(directory);
        Gateway gateway = volery.gateway(builder -> builder.sasl(jaas));
        Gateway withoutSasl = volery.gateway();
        for (ZooKeeper client : List.of(
                connect(gateway.connectString(), Logins.digest("ann", "bob's")),
                connect(gateway.connectString(), Logins.digest("eve", "ann's")),
                connect(withoutSasl.connectString(), Logins.digest("ann", "ann's")))) {
            await().atMost(Duration.ofMinutes(1)).until(() -> client.getState() == ZooKeeper.States.AUTH_FAILED);
        }
        for (byte[] token : List.of(new byte[] {1, 2, 3}, new byte[200_000])) {
            try (RawZooKeeperConnection connection = RawZooKeeperConnection.open(gateway, 60_000)) {
                connection.call(OpCode.SASL, new GetSASLRequest(EMPTY)).as(new SetSASLResponse());
                assertFails(connection, OpCode.SASL, new GetSASLRequest(token));
            }
        }
        for (String scheme : List.of("x509", "sasl", "super", "world")) {
            try (RawZooKeeperConnection connection = RawZooKeeperConnection.open(gateway, 60_000)) {
                assertFails(connection, OpCode.AUTH, new AuthPacket(0, scheme, EMPTY));
            }
        }
    }

    @Test
    void aSaslClientCannotActAsAnotherUser() throws Exception {
        Path jaas = Logins.serverFile(directory);
        Gateway gateway = volery.gateway(builder -> builder.sasl(jaas).superuser("sasl:bob"));
        SaslClient sasl = Sasl.createSaslClient(
                new String[] {"DIGEST-MD5"}, "bob", "zookeeper", "zk-sasl-md5", null, callbacks -> {
                    for (Callback callback : callbacks) {
                        if (callback instanceof NameCallback name) {
                            name.setName("ann");
                        } else if (callback instanceof PasswordCallback password) {
                            password.setPassword("ann's".toCharArray());
                        } else if (callback instanceof RealmCallback realm) {
                            realm.setText(realm.getDefaultText());
                        }
                    }
                });
        try (RawZooKeeperConnection connection = RawZooKeeperConnection.open(gateway, 60_000)) {
            for (byte[] token = EMPTY; !sasl.isComplete(); ) {
                token = sasl.evaluateChallenge(connection
                        .call(OpCode.SASL, new GetSASLRequest(token))
                        .as(new SetSASLResponse())
                        .getToken());
            }
            assertThat(connection.call(OpCode.WHO_AM_I).as(new WhoAmIResponse()).getClientInfo())
                    .map(own -> own.getAuthScheme() + ":" + own.getUser())
                    .containsExactly("ip:127.0.0.1", "sasl:ann");
        }
    }

    @Test
    void onlyAGatewayThatNamesASuperuserHasOne() throws Exception {
        Path jaas = Logins.serverFile(directory);
        ZooKeeper owner = volery.client(volery.gateway());
        owner.addAuthInfo("digest", "app:lost".getBytes(UTF_8));
        owner.create("/locked", new byte[1], CREATOR_ALL_ACL, PERSISTENT);

        ZooKeeper ordinary =
                connect(volery.gateway(builder -> builder.sasl(jaas)).connectString(), Logins.digest("bob", "bob's"));
        ordinary.addAuthInfo("digest", RealZooKeeper.SUPER_LOGIN.getBytes(UTF_8));
        assertThatThrownBy(() -> ordinary.getData("/locked", false, null))
                .isInstanceOf(KeeperException.NoAuthException.class);

        ZooKeeper bySasl = connect(
                volery.gateway(builder -> builder.sasl(jaas).superuser("sasl:bob"))
                        .connectString(),
                Logins.digest("bob", "bob's"));
        assertThat(bySasl.getData("/locked", false, null)).hasSize(1);

        try (CertifiedClient certified = new CertifiedClient(directory);
                ZooKeeper byCertificate = new ZooKeeper(
                        certified.forwardTo(volery.gateway(builder -> builder.tls(certified.pem)
                                .requireClientsOf(certified.pem)
                                .superuser("x509:CN=app, O=Shop"))),
                        30_000,
                        event -> {})) {
            byCertificate.addAuthInfo("x509", EMPTY);
            assertThat(byCertificate.getData("/locked", false, null)).hasSize(1);
        }
    }

    @Test
    void wrongSettingsAreRefusedAtTheStart() throws Exception {
        for (String identity :
                List.of("", "sasl:", "ip:127.0.0.1", "world:anyone", "x509:app", "digest:root:password")) {
            assertThatIllegalArgumentException()
                    .isThrownBy(() -> Gateway.of(volery.cluster.config()).superuser(identity));
        }
        assertRefused("Client { a.B required; };", "has no section Server");
        assertRefused("Server { a.DigestLoginModule required; };", "has no user");
        assertRefused("Server { a.B required; };", "The login with the section Server");
        assertRefused("Server {\n a.B required user_ann secret; };", "not in the syntax of JAAS (Line 2); check");
    }

    @Test
    void aCommandThatTheFirstReleaseLoggedIsStillRefusedTheNewSchemes() {
        Client client = volery.own(Client.connect(volery.cluster.config()));
        long epoch = client.call(new SessionCommands.Attach(7, "secret", 60_000, true));
        CallBatch.Call create = new CallBatch.Call(
                OpCode.CREATE,
                Jute.bytes(new CreateRequest("/old", EMPTY, List.of(new ACL(31, new Id("sasl", "ann"))), 0)));
        CallBatch batch = new CallBatch(
                7, epoch, List.of(new AuthInfo("ip", "127.0.0.1")), Shards.ALL, 0, false, List.of(create));

        assertThat(client.call(batch).list().get(0).code()).isEqualTo(ErrorCode.INVALID_ACL);
    }

    private static ZooKeeper connect(String connectString, ZKClientConfig login) throws Exception {
        return volery.own(new ZooKeeper(connectString, 30_000, event -> {}, login));
    }

    private static void assertFails(RawZooKeeperConnection connection, int op, Record request) throws Exception {
        assertThat(connection.call(op, request).error()).isEqualTo(ErrorCode.AUTH_FAILED.number);
        assertThat(connection.ends()).isTrue();
    }

    private void assertRefused(String jaas, String words) throws Exception {
        Path file = Files.writeString(directory.resolve("wrong.conf"), jaas);
        assertThatIllegalArgumentException()
                .isThrownBy(() -> Gateway.of(volery.cluster.config()).sasl(file).start())
                .withMessageContaining(words);
    }
}
