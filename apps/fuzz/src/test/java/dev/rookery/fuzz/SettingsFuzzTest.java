package dev.rookery.fuzz;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.rookery.ClusterConfig;
import dev.rookery.internal.bytes.ByteSlice;
import dev.rookery.internal.cli.CliFormats;
import dev.rookery.internal.tls.PemFile;
import java.nio.charset.StandardCharsets;
import java.security.PrivateKey;
import java.util.Base64;
import java.util.List;
import java.util.Map;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;

/** What operators write: {@code cluster.yaml}, PEM files, and the requests of {@code kv pipe}. */
class SettingsFuzzTest extends FuzzTarget {
    private static final String SMALL = """
            version: 1
            name: a
            nodes:
              p0r0: {port: 1, engine-port: 2}
            """;

    private static final String FULL = """
            %YAML 1.1
            ---
            version: !!int 1 # A comment.
            name: "sh\\x6fp"
            app: 'kv'
            engine: raft
            data: >-
              some where
            tls: tls
            identity: billing
            allow-plaintext: no
            snapshot-after: 4MiB
            scheduler: hybrid
            workers: 4
            max-command-size: 512 kB
            session-lifetime: 1m
            leader-timeout: 500ms
            ordering: rounds
            round-length: 5ms
            rounds-ahead: 2
            settling: delayed-reply
            caching: speculative
            cached-objects: 64
            max-cached-size: 1KiB
            execution: exchange
            placement: dynamic
            initial-partitions: 1
            imbalance: 20%
            min-gain: 2.5 %
            plan-after: 100
            plan-every: 1h
            half-life: 1d
            move-rate: 1MiB/s
            ? nodes
            : p0r0: {host: &here "::1", port: 1, engine-port: 2}
              o0:
                host: *here
                port: 3
                engine-port: 4
            """;

    @Override
    List<FuzzedParser<?>> parsers() throws Exception {
        List<ByteSlice> issued = CliFormats.issueCertificate();
        return List.of(
                new FuzzedParser<>(
                        "cluster.yaml",
                        List.of(IllegalArgumentException.class),
                        input -> Inputs.fromFile(input, file -> ClusterConfig.load(file, Map.of())),
                        config -> assertThat(config.toBuilder().build().nodes()).isEqualTo(config.nodes()),
                        Stream.concat(
                                        Inputs.texts(SMALL, FULL),
                                        Stream.of(ByteSlice.of(SMALL.getBytes(StandardCharsets.UTF_16))))
                                .toList()),
                pem("PEM text", input -> input, armoured(issued)),
                pem("PEM content", input -> armoured(Inputs.split(input)), Inputs.join(issued.stream())),
                CliFormats.requests());
    }

    private static FuzzedParser<PrivateKey> pem(String name, UnaryOperator<ByteSlice> toText, ByteSlice seed) {
        return new FuzzedParser<>(
                name,
                List.of(IllegalArgumentException.class),
                input -> Inputs.fromFile(
                        toText.apply(input), file -> PemFile.read(file, "").key()),
                key -> assertThat(key.getEncoded()).isNotEmpty(),
                List.of(seed));
    }

    /** Certificates, and last a key. */
    private static ByteSlice armoured(List<ByteSlice> parts) {
        StringBuilder text = new StringBuilder();
        for (int i = 0; i < parts.size(); i++) {
            String label = i == parts.size() - 1 ? "PRIVATE KEY" : "CERTIFICATE";
            text.append("-----BEGIN " + label + "-----\n")
                    .append(Base64.getMimeEncoder().encodeToString(parts.get(i).toArray()))
                    .append("\n-----END " + label + "-----\n");
        }
        return ByteSlice.of(text.toString().getBytes(UTF_8));
    }
}
