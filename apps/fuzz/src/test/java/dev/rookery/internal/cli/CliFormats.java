package dev.rookery.internal.cli;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.core.JsonProcessingException;
import dev.rookery.Command;
import dev.rookery.fuzz.FuzzedParser;
import dev.rookery.fuzz.Inputs;
import dev.rookery.internal.bytes.ByteSlice;
import dev.rookery.internal.codec.CommandType;
import dev.rookery.internal.codec.TypeCodec;
import dev.rookery.internal.storage.DurableFiles;
import dev.rookery.internal.tls.PemFile;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.GeneralSecurityException;
import java.time.Duration;
import java.util.List;

/** Lends this package's parser and its authority to the fuzz targets. */
public final class CliFormats {
    private CliFormats() {}

    /** A certificate and its key, in DER. */
    public static List<ByteSlice> issueCertificate() throws IOException, GeneralSecurityException {
        Path directory = Files.createTempDirectory("rookery-fuzz");
        try {
            Path file = CertificateAuthority.create("shop", directory.resolve(CertificateAuthority.FILE), directory)
                    .issue(
                            directory,
                            "p0r0",
                            CertificateAuthority.Role.REPLICA,
                            List.of("localhost", "::1"),
                            Duration.ofDays(1));
            PemFile pem = PemFile.read(file, "");
            return List.of(
                    ByteSlice.of(pem.certificates().get(0).getEncoded()),
                    ByteSlice.of(pem.key().getEncoded()));
        } finally {
            DurableFiles.deleteTree(directory);
        }
    }

    public static FuzzedParser<?> requests() {
        return new FuzzedParser<Command<?>>(
                "kv pipe",
                List.of(JsonProcessingException.class, IllegalArgumentException.class),
                line -> {
                    Json.write(Json.fieldAtStart(line.toArray(), "id"));
                    return KvRequest.toCommand(Json.read(new String(line.toArray(), UTF_8)));
                },
                command -> {
                    TypeCodec codec = CommandType.of(command.getClass()).command();
                    assertThat(codec.decode(codec.encode(command))).isEqualTo(command);
                },
                Inputs.texts(
                                "{\"id\":1.5e3,\"op\":\"cas\",\"key\":\"\\ud800\",\"expect\":null,\"value\":\"é\"}",
                                "{\"op\":\"mput\",\"entries\":{\"a\":\"b\",\"\":\"\"},\"id\":[true,{}]}",
                                "{\"op\":\"swap\",\"keys\":[\"a\",\"b\"]}")
                        .toList());
    }
}
