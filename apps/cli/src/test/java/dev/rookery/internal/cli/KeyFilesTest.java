package dev.rookery.internal.cli;

import static dev.rookery.internal.cli.OutsideAuthority.newKeys;
import static dev.rookery.internal.cli.OutsideAuthority.pem;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;

import dev.rookery.ClusterConfig;
import dev.rookery.Server;
import dev.rookery.apps.App;
import dev.rookery.internal.bytes.ByteSlice;
import dev.rookery.internal.cli.OutsideAuthority.Validity;
import dev.rookery.internal.tls.PemFile;
import dev.rookery.internal.tls.Tls;
import dev.rookery.volery.Gateway;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.KeyPair;
import java.util.List;
import java.util.stream.Stream;
import org.bouncycastle.asn1.pkcs.PrivateKeyInfo;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Certificates and keys as other tools write them: they work, or get one sentence. No server runs. */
class KeyFilesTest {
    @TempDir
    Path directory;

    private Path settings;
    private ClusterConfig config;
    private Path tls;
    private OutsideAuthority authority;

    @BeforeEach
    void makeAuthority() throws Exception {
        settings = new Servers(directory, 1, 1, "static", "--tls").file;
        config = ClusterConfig.load(settings);
        tls = config.tls().orElseThrow();
        authority = new OutsideAuthority("root");
        Files.writeString(tls.resolve("ca.pem"), authority.certificate(Validity.LONG));
    }

    @ParameterizedTest
    @CsvSource({"RSA, RSA", "secp256r1, EC", "secp521r1, EC"})
    void aKeyInAnOlderEncodingIsReadAmongBagAttributesAndWindowsLineEnds(String kind, String label) throws Exception {
        KeyPair pair = newKeys(kind);
        byte[] bare = PrivateKeyInfo.getInstance(pair.getPrivate().getEncoded())
                .getPrivateKey()
                .getOctets();
        String text = "\uFEFFBag Attributes\n    localKeyID: 01 02\n    friendlyName: shop-client\n"
                + pem("EC PARAMETERS", new byte[] {6, 1, 0}) + pem(label + " PRIVATE KEY", bare)
                + "subject=CN = client\n" + certificate(pair);
        Path file = Files.writeString(tls.resolve("client.pem"), text.replace("\n", "\r\n"));

        assertThat(PemFile.read(file, "").key()).isEqualTo(pair.getPrivate());
    }

    @ParameterizedTest
    @ValueSource(strings = {"Ed25519", "Ed448", "RSASSA-PSS", "secp384r1"})
    void everyKindOfKeyShakesHandsAndSignsForByzantineMode(String kind) throws Exception {
        authority.issue(tls, config.name(), "p0r0", newKeys(kind), Validity.LONG);
        Tls own = Tls.of(config.toBuilder().identity("p0r0").build());

        own.requireHandshakeWithItself();

        assertThat(own.signer()
                        .isSigned(own.self(), ByteSlice.EMPTY, own.signer().sign(ByteSlice.EMPTY)))
                .isTrue();
    }

    @Test
    void everyCommandRefusesAnUnusableKeyInOneSentence() throws Exception {
        KeyPair pair = newKeys("secp256r1");
        String encrypted = pem("ENCRYPTED PRIVATE KEY", new byte[] {0x30, 0});
        for (String identity : List.of("client", "admin", "p0r0")) {
            Files.writeString(tls.resolve(identity + ".pem"), certificate(pair) + encrypted);
        }

        for (String command : List.of("kv get a", "kv pipe", "status", "member list", "server --node p0r0")) {
            Object[] words = Stream.concat(Stream.of(command.split(" ", -1)), Stream.of("--config", settings))
                    .toArray();
            CliCall.rookery(words).assertFailed(2, ".pem: Its key has a password", "openssl pkey");
        }
    }

    @Test
    void aKeyThatWillNotDoIsNamedWithTheCause() throws Exception {
        KeyPair pair = newKeys("secp256r1");
        String key = key(pair);
        String legacy = pem("EC PRIVATE KEY", new byte[16])
                .replaceFirst("\\R", "\nProc-Type: 4,ENCRYPTED\nDEK-Info: AES-128-CBC,00\n\n");
        KeyPair dsa = newKeys("DSA");

        assertClientRefused(certificate(pair) + legacy, "has a password");
        assertClientRefused(certificate(pair) + key + key, "and has 2");
        assertClientRefused(certificate(pair) + key(newKeys("secp384r1")), "not that of its first certificate");
        assertClientRefused(certificate(pair) + key(newKeys("Ed25519")), "not that of its first certificate");
        assertClientRefused(authority.certificate(Validity.LONG) + certificate(pair) + key, "certificate first");
        assertClientRefused(key + certificate(pair) + certificate(pair).substring(0, 200), "is damaged");
        assertClientRefused(certificate(dsa) + key(dsa), "cannot sign for TLS 1.3", "Ed25519");
    }

    @Test
    void aReplicaWhoseCertificateIsOnlyForClientsDoesNotStart() throws Exception {
        KeyPair pair = newKeys("secp256r1");
        Files.writeString(
                tls.resolve("p0r0.pem"),
                authority.certifyForClients("O=" + config.name() + ",OU=replica,CN=p0r0", pair.getPublic())
                        + key(pair));

        assertThatIllegalArgumentException()
                .isThrownBy(() -> Server.start(config, "p0r0", App.KV.newService()))
                .withMessageContainingAll("p0r0.pem", "server authentication", "for servers and clients");
    }

    @Test
    void aCertificateOrAnAuthorityThatIsNotValidNowIsRefusedWithItsFileAndDate() throws Exception {
        KeyPair pair = newKeys("secp256r1");
        Path ca = tls.resolve("ca.pem");
        for (Validity validity : List.of(Validity.PAST, Validity.FUTURE)) {
            String date = (validity.equals(Validity.PAST) ? validity.to() : validity.from()).toString();
            Files.writeString(ca, authority.certificate(Validity.LONG));
            Path own = authority.issue(tls, config.name(), "client", pair, validity);

            CliCall.rookery("status", "--config", settings).assertFailed(2, "client.pem", date);
            assertThatIllegalArgumentException()
                    .isThrownBy(Gateway.of(config).tls(own)::start)
                    .withMessageContainingAll("client.pem", date);

            authority.issue(tls, config.name(), "client", pair, Validity.LONG);
            Files.writeString(ca, authority.certificate(validity));

            assertThatIllegalArgumentException()
                    .isThrownBy(Gateway.of(config).tls(own).requireClientsOf(ca)::start)
                    .withMessageContainingAll("ca.pem", date);
            Files.writeString(
                    ca, authority.certificate(validity) + new OutsideAuthority("next").certificate(Validity.LONG));
            CliCall.rookery("status", "--config", settings).assertFailed(2, "the authority", "ca.pem", date);
        }

        Files.writeString(ca, authority.certificate(Validity.PAST) + authority.certificate(Validity.LONG));
        CliCall.rookery("status", "--config", settings).assertFailed(1, "cannot serve");
    }

    private void assertClientRefused(String content, String... words) throws IOException {
        Files.writeString(tls.resolve("client.pem"), content);
        CliCall call = CliCall.rookery("kv", "--config", settings, "get", "a");
        call.assertFailed(2, words);
        assertThat(call.err()).contains("client.pem");
    }

    private String certificate(KeyPair pair) throws Exception {
        return authority.certify("O=" + config.name() + ",OU=client,CN=client", pair.getPublic(), Validity.LONG);
    }

    private static String key(KeyPair pair) throws IOException {
        return pem("PRIVATE KEY", pair.getPrivate().getEncoded());
    }
}
