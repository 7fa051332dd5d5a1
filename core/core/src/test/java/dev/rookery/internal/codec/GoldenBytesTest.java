package dev.rookery.internal.codec;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.rookery.PRObject;
import dev.rookery.internal.bytes.ByteSlice;
import java.io.InputStream;
import java.lang.reflect.Field;
import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Stream;
import org.junit.jupiter.api.Named;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/**
 * Pins the bytes of every sample. A line of {@code golden-bytes.txt} has a sample's name, the bytes that the first
 * release wrote for it or a dash if it refused the sample, and today's bytes if they are others.
 */
@SuppressWarnings("JdkObsolete") // Users declare SortedMap too.
class GoldenBytesTest {
    private record Sample(Object value, TypeCodec codec, String first, String current) {}

    static Stream<Named<Sample>> samples() throws Exception {
        Map<String, String[]> lines = new HashMap<>();
        try (InputStream in = GoldenBytesTest.class.getResourceAsStream("golden-bytes.txt")) {
            new String(in.readAllBytes(), StandardCharsets.US_ASCII)
                    .lines()
                    .map(line -> line.split(" ", -1))
                    .forEach(words -> lines.put(words[0], words));
        }
        List<Named<Sample>> samples = new ArrayList<>();
        for (Object holder : List.of(new ValueSamples(), new ClassSamples())) {
            for (Field field : FieldSchema.instanceFields(holder.getClass())) {
                Object value = field.get(holder);
                Use use = value instanceof PRObject ? Use.STATE : Use.COMMAND;
                TypeCodec codec = new TypeCodec(CodecBuilder.resolve(field.getGenericType()), use, field.getName());
                String[] words = lines.get(field.getName());
                samples.add(Named.of(field.getName(), new Sample(value, codec, words[1], words[words.length - 1])));
            }
        }
        return samples.stream();
    }

    @ParameterizedTest
    @MethodSource("samples")
    void aSampleHasItsBytesAndComesBackFromThemAndFromThoseOfTheFirstRelease(Sample sample) {
        assertThat(hexOf(sample.codec().encode(sample.value()))).isEqualTo(sample.current());
        for (String hex :
                sample.first().equals("-") ? List.of(sample.current()) : List.of(sample.current(), sample.first())) {
            assertThat(sample.codec().decode(bytesOf(hex)))
                    .usingRecursiveComparison()
                    .withComparatorForType(Double::compare, Double.class)
                    .withComparatorForType(Float::compare, Float.class)
                    .isEqualTo(sample.value());
        }
        assertThat(hexOf(sample.codec().encode(sample.codec().decode(bytesOf(sample.current())))))
                .isEqualTo(sample.current());
    }

    @Test
    void theFirstReleasesSetKeepsItsWrittenOrderInACommand() throws Exception {
        assertThat((Set<?>) decodeFirst("setInHashOrder")).map(Object::toString).containsExactly("16", "1");
    }

    @Test
    void theFirstReleasesImmutableCollectionsStayImmutable() throws Exception {
        ClassSamples.Fixed fixed = (ClassSamples.Fixed) decodeFirst("storedImmutable");

        assertThat(fixed.lists).isUnmodifiable();
        assertThat(fixed.lists.get(0)).isUnmodifiable();
        assertThat(fixed.lists.get(1)).isSameAs(Collections.emptyList());
        assertThat(fixed.lists.get(2).set(0, "a")).isEqualTo("b");
        assertThat(fixed.set).isUnmodifiable();
        assertThatThrownBy(fixed.map::clear).isInstanceOf(UnsupportedOperationException.class);
        assertThat(((ClassSamples.Dated) decodeFirst("storedFormatted")).list).isUnmodifiable();
    }

    @Test
    void theFirstReleasesChunkedKeyIsOneKey() {
        record Counts(Map<String, Integer> m) {}
        String chunks = "7f790f9c" + "6b".repeat(3996) + "7903ec" + "6b".repeat(1004) + "ff";

        assertThat(TypeCodec.event(Counts.class).decode(bytesOf("bf616dbf" + chunks + "01ffff")))
                .isEqualTo(new Counts(Map.of("k".repeat(5000), 1)));
    }

    private static Object decodeFirst(String name) throws Exception {
        Sample sample = samples()
                .filter(named -> named.getName().equals(name))
                .findFirst()
                .orElseThrow()
                .getPayload();
        return sample.codec().decode(bytesOf(sample.first()));
    }

    private static String hexOf(ByteSlice bytes) {
        return HexFormat.of().formatHex(bytes.toArray());
    }

    private static ByteSlice bytesOf(String hex) {
        return ByteSlice.of(HexFormat.of().parseHex(hex));
    }
}
