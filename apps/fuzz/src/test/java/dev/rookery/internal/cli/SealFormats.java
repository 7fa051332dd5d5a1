package dev.rookery.internal.cli;

import static org.assertj.core.api.Assertions.assertThat;

import dev.rookery.ClusterConfig;
import dev.rookery.Node;
import dev.rookery.fuzz.Parser;
import dev.rookery.internal.host.Disk;
import dev.rookery.internal.net.Notary;
import dev.rookery.internal.netty.Tls;
import dev.rookery.internal.wire.Bytes;
import dev.rookery.internal.wire.Peer;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.SignatureException;
import java.time.Duration;
import java.util.List;

/** Seals, on certificates of this package's authority. */
public final class SealFormats {
    private static final Bytes CONTENT = Bytes.of(new byte[] {1});

    private SealFormats() {}

    /** A notary throws nothing, and no seal is good for another signer or content. */
    public static Parser<?> seals() throws IOException {
        Notary notary = notary();
        return new Parser<>(
                "seal",
                List.of(SignatureException.class),
                seal -> {
                    if (!notary.isSigned(notary.self(), CONTENT, seal)) {
                        throw new SignatureException("a false seal");
                    }
                    return seal;
                },
                seal -> {
                    assertThat(notary.isSigned(notary.self(), Bytes.EMPTY, seal))
                            .isFalse();
                    assertThat(notary.isSigned(new Peer(Peer.Role.ADMIN, "client"), CONTENT, seal))
                            .isFalse();
                },
                List.of(notary.sign(CONTENT)));
    }

    private static Notary notary() throws IOException {
        Path directory = Files.createTempDirectory("rookery-fuzz");
        try {
            ClusterConfig config = ClusterConfig.builder()
                    .nodes(List.of(new Node(0, 0, "127.0.0.1", 1, 2)))
                    .tls(directory)
                    .build();
            Authority.create(config.name(), directory.resolve(Authority.FILE), directory)
                    .issue(directory, "client", Authority.Role.CLIENT, List.of(), Duration.ofDays(1));
            return Tls.of(config).notary();
        } finally {
            Disk.deleteTree(directory);
        }
    }
}
