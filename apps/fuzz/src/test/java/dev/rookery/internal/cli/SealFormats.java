package dev.rookery.internal.cli;

import static org.assertj.core.api.Assertions.assertThat;

import dev.rookery.ClusterConfig;
import dev.rookery.Node;
import dev.rookery.fuzz.FuzzedParser;
import dev.rookery.internal.bytes.ByteSlice;
import dev.rookery.internal.storage.DurableFiles;
import dev.rookery.internal.tls.Tls;
import dev.rookery.internal.transport.PeerIdentity;
import dev.rookery.internal.transport.Signer;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.SignatureException;
import java.time.Duration;
import java.util.List;

/** Seals, on certificates of this package's authority. */
public final class SealFormats {
    private static final ByteSlice CONTENT = ByteSlice.of(new byte[] {1});

    private SealFormats() {}

    /** A notary throws nothing, and no seal is good for another signer or content. */
    public static FuzzedParser<?> seals() throws IOException {
        Signer signer = signer();
        return new FuzzedParser<>(
                "seal",
                List.of(SignatureException.class),
                seal -> {
                    if (!signer.isSigned(signer.self(), CONTENT, seal)) {
                        throw new SignatureException("a false seal");
                    }
                    return seal;
                },
                seal -> {
                    assertThat(signer.isSigned(signer.self(), ByteSlice.EMPTY, seal))
                            .isFalse();
                    assertThat(signer.isSigned(new PeerIdentity(PeerIdentity.Role.ADMIN, "client"), CONTENT, seal))
                            .isFalse();
                },
                List.of(signer.sign(CONTENT)));
    }

    private static Signer signer() throws IOException {
        Path directory = Files.createTempDirectory("rookery-fuzz");
        try {
            ClusterConfig config = ClusterConfig.builder()
                    .nodes(List.of(new Node(0, 0, "127.0.0.1", 1, 2)))
                    .tls(directory)
                    .build();
            CertificateAuthority.create(config.name(), directory.resolve(CertificateAuthority.FILE), directory)
                    .issue(directory, "client", CertificateAuthority.Role.CLIENT, List.of(), Duration.ofDays(1));
            return Tls.of(config).signer();
        } finally {
            DurableFiles.deleteTree(directory);
        }
    }
}
