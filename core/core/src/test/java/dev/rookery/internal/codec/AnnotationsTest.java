package dev.rookery.internal.codec;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.fasterxml.jackson.annotation.JsonAlias;
import com.fasterxml.jackson.annotation.JsonAutoDetect;
import com.fasterxml.jackson.annotation.JsonCreator;
import com.fasterxml.jackson.annotation.JsonFormat;
import com.fasterxml.jackson.annotation.JsonIgnore;
import com.fasterxml.jackson.annotation.JsonIgnoreProperties;
import com.fasterxml.jackson.annotation.JsonInclude;
import com.fasterxml.jackson.annotation.JsonProperty;
import com.fasterxml.jackson.annotation.JsonTypeInfo;
import com.fasterxml.jackson.annotation.JsonValue;
import dev.rookery.Command;
import dev.rookery.PRObject;
import dev.rookery.WireName;
import dev.rookery.internal.bytes.ByteSlice;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.nio.charset.StandardCharsets;
import java.time.LocalDateTime;
import java.util.BitSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.junit.jupiter.api.Test;

/** An annotation never drops or rounds what is stored, and never lets out what a message left out. */
class AnnotationsTest {
    static class Secrets extends PRObject {
        @JsonIgnore
        String hash;

        @JsonProperty(access = JsonProperty.Access.WRITE_ONLY)
        String token;

        String pin;

        @JsonInclude(JsonInclude.Include.NON_NULL)
        String state = "new";

        @JsonIgnore
        String getPin() {
            return pin;
        }
    }

    @WireName("Secrets")
    static final class FormattedSecrets extends Secrets {
        @JsonFormat(pattern = "yyyy-MM-dd HH:mm")
        LocalDateTime at;
    }

    @JsonAutoDetect(fieldVisibility = JsonAutoDetect.Visibility.NONE)
    static final class Hidden {
        String secret = "secret";
    }

    record Card(int rank) {}

    static class Hand extends PRObject {
        Map<Card, Integer> counts = Map.of(new Card(1), 2);
        BitSet seen = new BitSet();
    }

    @JsonFormat
    static final class FormattedHand extends Hand {}

    record Old(int count, int total, double price, long id, List<String> tags, int before) {}

    record Widened(
            long count,
            BigInteger total,
            BigDecimal price,
            String id,
            Set<String> tags,
            @JsonAlias("before") int after) {}

    @JsonTypeInfo(use = JsonTypeInfo.Id.NAME, defaultImpl = Tagged.class)
    record Tagged(int rank) {}

    static final class Bag {
        final List<String> items;

        @JsonCreator
        Bag(@JsonProperty("items") @JsonAlias("tags") String[] items) {
            this.items = List.of(items);
        }
    }

    @Test
    void aStoredObjectKeepsEveryFieldWhole() {
        FormattedSecrets secrets = withSecrets(new FormattedSecrets());
        secrets.at = LocalDateTime.of(2026, 1, 1, 1, 1, 59);
        TypeCodec codec = TypeCodec.stored(FormattedSecrets.class);

        assertThat(codec.decode(codec.encode(secrets)))
                .usingRecursiveComparison()
                .isEqualTo(secrets);
    }

    @Test
    void aMessageLeavesOutWhatItsAnnotationsHide() {
        assertThat(textOf(withSecrets(new Secrets()))).contains("state").doesNotContain("secret");
        assertThat(textOf(new Hidden())).doesNotContain("secret");
        assertThat(textOf(new ClassSamples.Secretive(
                        1, "secret", "secret", "secret", new ClassSamples.Box<>("secret", List.of("public")))))
                .contains("public")
                .doesNotContain("secret");
    }

    @Test
    void whatAFieldHidesOfAJsonValueStaysHidden() {
        record Wrapper(@JsonValue ClassSamples.Box<String> content) {}
        record Holder(@JsonIgnoreProperties("z") Wrapper wrapper) {}

        assertThat(textOf(new Holder(new Wrapper(new ClassSamples.Box<>("secret", List.of("public"))))))
                .contains("public")
                .doesNotContain("secret");
    }

    @Test
    void aClassMayGainAnAnnotationThatOnlyJacksonKnows() {
        Secrets secrets = withSecrets(new Secrets());
        ByteSlice ofSecrets = TypeCodec.stored(Secrets.class).encode(secrets);
        ByteSlice ofHand = TypeCodec.stored(Hand.class).encode(new Hand());

        assertThat(((Secrets) TypeCodec.stored(FormattedSecrets.class).decode(ofSecrets)).hash)
                .isEqualTo(secrets.hash);
        assertThat(((Hand) TypeCodec.stored(FormattedHand.class).decode(ofHand)).counts)
                .isEqualTo(new Hand().counts);
    }

    @Test
    void aClassMayLoseOneOnceItsObjectsHaveBeenWrittenAgain() {
        ByteSlice bytes = TypeCodec.stored(FormattedHand.class).encode(new FormattedHand());

        assertThat(((Hand) TypeCodec.stored(Hand.class).decode(bytes)).counts).isEqualTo(new Hand().counts);
    }

    @Test
    void jacksonRefusesAnUnknownFieldOfAStoredObjectToo() {
        ByteSlice bytes = TypeCodec.event(Card.class).encode(new Card(1));

        assertThatThrownBy(() -> TypeCodec.stored(FormattedHand.class).decodeObject(bytes, null, UnknownFields.REFUSE))
                .hasMessageContaining("@JsonAlias(\"rank\")");
    }

    @Test
    void aJsonValueMayHoldAClassWithAnAnnotationThatOnlyJacksonKnows() {
        record Wrapper(@JsonValue ClassSamples.Converted content) {}
        Wrapper sent = new Wrapper(new ClassSamples.Converted(5L));
        TypeCodec codec = TypeCodec.event(Wrapper.class);

        assertThat(codec.decode(codec.encode(sent))).isEqualTo(sent);
    }

    @Test
    void aFieldMayBeWidenedOrRenamed() {
        ByteSlice bytes = TypeCodec.event(Old.class).encode(new Old(1, 2, 0.1, 4, List.of("a"), 5));

        assertThat(TypeCodec.event(Widened.class).decode(bytes))
                .isEqualTo(new Widened(1, BigInteger.TWO, new BigDecimal("0.1"), "4", Set.of("a"), 5));
        assertThat(((Bag) TypeCodec.event(Bag.class).decode(bytes)).items).containsExactly("a");
    }

    @Test
    void anUnknownFieldIsRefusedIfAKnownOneIsMissing() {
        record Pay(long cents) implements Command<Void> {}
        ByteSlice renamed = TypeCodec.event(Card.class).encode(new Card(0));

        assertThatThrownBy(() -> CommandType.of(Pay.class).command().decode(renamed))
                .hasMessageContaining("\"rank\"");
    }

    @Test
    void aValueWithoutItsClassNameHasTheDefaultClass() {
        ByteSlice bytes = TypeCodec.event(Card.class).encode(new Card(1));

        assertThat(TypeCodec.event(Tagged.class).decode(bytes)).isEqualTo(new Tagged(1));
    }

    private static <T extends Secrets> T withSecrets(T secrets) {
        secrets.hash = "secret hash";
        secrets.token = "secret token";
        secrets.pin = "secret pin";
        secrets.state = null;
        return secrets;
    }

    private static String textOf(Object event) {
        return new String(TypeCodec.event(event.getClass()).encode(event).toArray(), StandardCharsets.ISO_8859_1);
    }
}
