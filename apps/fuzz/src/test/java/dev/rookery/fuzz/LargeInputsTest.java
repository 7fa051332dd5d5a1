package dev.rookery.fuzz;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;

import dev.rookery.ClusterConfig;
import dev.rookery.internal.bytes.ByteSlice;
import dev.rookery.internal.tls.PemFile;
import java.util.Base64;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.MethodSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Hostile inputs that are larger than the fuzzer makes them. */
class LargeInputsTest {
    private static final String TOP = "version: 1\nname: a\n";

    static Stream<Arguments> settings() {
        String laughs = IntStream.range(1, 30)
                .mapToObj(level ->
                        "k%d: &a%d [*a%d, *a%d, *a%d]\n".formatted(level, level, level - 1, level - 1, level - 1))
                .collect(Collectors.joining("", "k0: &a0 [x]\n", ""));
        return Stream.of(
                Arguments.of("Nesting Depth", "nodes: " + "[".repeat(100_000)),
                Arguments.of("Nesting Depth", "- ".repeat(100_000)),
                Arguments.of("aliases", laughs),
                Arguments.of("no setting \"a\"", TOP + "a: &self [*self]"),
                Arguments.of("no setting", TOP + "? " + "k".repeat(200_000) + "\n: 1"),
                Arguments.of("not valid YAML", "name: \"\\UFFFFFFFF\""),
                Arguments.of(
                        "4096 characters",
                        TOP + "nodes: {p0r0: {port: &p '1" + " ".repeat(5000) + "', engine-port: 2}}"));
    }

    @ParameterizedTest(name = "{0}")
    @MethodSource
    void settings(String cause, String text) {
        assertThatIllegalArgumentException()
                .isThrownBy(() ->
                        Inputs.fromFile(ByteSlice.of(text.getBytes(UTF_8)), file -> ClusterConfig.load(file, Map.of())))
                .withMessageContaining(cause);
    }

    /** The JDK reads sequences without a length by recursion, and also takes PEM in place of their bytes. */
    @ParameterizedTest
    @ValueSource(strings = {"3080", "3083ffffff", "30847ffffff0"})
    void aCertificateThatNestsOrClaimsALength(String start) {
        String nested = armoured(HexFormat.of().parseHex(start.repeat(100_000 / start.length())));

        for (String text : List.of(nested, armoured(nested.getBytes(UTF_8)))) {
            assertThatIllegalArgumentException()
                    .isThrownBy(() -> Inputs.fromFile(
                            ByteSlice.of(text.getBytes(UTF_8)),
                            file -> PemFile.read(file, "").certificates()))
                    .withMessageContaining("damaged");
        }
    }

    private static String armoured(byte[] content) {
        return "-----BEGIN CERTIFICATE-----\n" + Base64.getEncoder().encodeToString(content)
                + "\n-----END CERTIFICATE-----\n";
    }
}
