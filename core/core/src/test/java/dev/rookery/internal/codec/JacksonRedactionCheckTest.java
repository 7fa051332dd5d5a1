package dev.rookery.internal.codec;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;
import static org.junit.jupiter.params.provider.Arguments.arguments;

import com.fasterxml.jackson.annotation.JsonAutoDetect;
import com.fasterxml.jackson.annotation.JsonCreator;
import com.fasterxml.jackson.annotation.JsonGetter;
import com.fasterxml.jackson.annotation.JsonIgnore;
import com.fasterxml.jackson.annotation.JsonInclude;
import com.fasterxml.jackson.annotation.JsonProperty;
import com.fasterxml.jackson.annotation.JsonValue;
import com.fasterxml.jackson.core.JsonGenerator;
import com.fasterxml.jackson.databind.JsonSerializer;
import com.fasterxml.jackson.databind.SerializerProvider;
import com.fasterxml.jackson.databind.annotation.JsonSerialize;
import com.fasterxml.jackson.databind.ser.std.NullSerializer;
import com.fasterxml.jackson.databind.ser.std.ToStringSerializer;
import com.fasterxml.jackson.databind.util.StdConverter;
import dev.rookery.Command;
import dev.rookery.PRObject;
import java.io.IOException;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.MethodSource;

/** No message has a value that Jackson would have masked. */
@SuppressWarnings({"UnusedMethod", "UnusedVariable"})
class JacksonRedactionCheckTest {
    static final class Stars extends JsonSerializer<Object> {
        @Override
        public void serialize(Object value, JsonGenerator out, SerializerProvider provider) throws IOException {
            out.writeString("***");
        }
    }

    static final class Initial extends StdConverter<String, String> {
        @Override
        public String convert(String text) {
            return text.substring(0, 1);
        }
    }

    record Serialized(@JsonSerialize(using = Stars.class) String pin) {}

    record Converted(
            @JsonSerialize(converter = Initial.class) String pin) {}

    record Elements(
            @JsonSerialize(contentUsing = Stars.class) List<String> pins) {}

    record Maybe(
            @JsonSerialize(contentConverter = Initial.class) Optional<String> pin) {}

    record Keys(@JsonSerialize(keyUsing = Stars.class) Map<String, Long> pins) {}

    record Blanked(
            @JsonSerialize(using = NullSerializer.class) String pin) {}

    record Printed(
            @JsonSerialize(using = ToStringSerializer.class) Accessed pin) {}

    record Filtered(
            @JsonInclude(value = JsonInclude.Include.CUSTOM, valueFilter = Object.class)
            String pin) {}

    @JsonSerialize(using = Stars.class)
    record Pin(String digits) {}

    record Holder(List<Pin> pins) {}

    record Valued(String digits, int tries) {
        @JsonValue
        String masked() {
            return "***";
        }
    }

    enum Verdict {
        NO_USER,
        WRONG_PIN;

        @JsonValue
        String text() {
            return "denied";
        }
    }

    static class Summary {
        String name;
    }

    @JsonSerialize(as = Summary.class)
    static final class Narrowed extends Summary {
        String pin;
    }

    static final class Got extends PRObject {
        @JsonIgnore
        String pin;

        @JsonProperty
        String getPin() {
            return "***";
        }
    }

    record Replaced(String pin) {
        @JsonGetter("pin")
        String masked() {
            return "***";
        }
    }

    @JsonAutoDetect(getterVisibility = JsonAutoDetect.Visibility.ANY)
    static final class Detected {
        String pin;

        String getPin() {
            return "***";
        }
    }

    static final class Created {
        final String pin;

        @JsonCreator
        Created(@JsonProperty(value = "pin", access = JsonProperty.Access.WRITE_ONLY) String pin) {
            this.pin = pin;
        }
    }

    record Accessed(@JsonProperty("p") String pin) {
        @Override
        @JsonProperty("p")
        public String pin() {
            return "***";
        }
    }

    record Harmless(
            @JsonSerialize(using = ToStringSerializer.class) long id,

            @JsonSerialize(contentUsing = ToStringSerializer.class)
            List<Long> ids,

            @JsonIgnore @JsonSerialize(using = Stars.class) String pin,
            ClassSamples.Converted both,
            Widening widening) {}

    record Widening(int number) {
        @JsonCreator
        static Widening of(long number) {
            return new Widening((int) number);
        }

        @JsonValue
        short value() {
            return (short) number;
        }
    }

    static Stream<Arguments> masks() {
        return Stream.of(
                arguments(Serialized.class, "Serialized.pin", "@JsonIgnore"),
                arguments(Converted.class, "Converted.pin", "add its deserializer"),
                arguments(Elements.class, "Elements.pins", "@JsonIgnore"),
                arguments(Maybe.class, "Maybe.pin", "@JsonIgnore"),
                arguments(Keys.class, "Keys.pins", "@JsonIgnore"),
                arguments(Blanked.class, "Blanked.pin", "@JsonIgnore"),
                arguments(Printed.class, "Printed.pin", "@JsonIgnore"),
                arguments(Filtered.class, "Filtered.pin", "leave such values unset"),
                arguments(Holder.class, "Holder.pins", "give the class a Codec"),
                arguments(Valued.class, "@JsonValue masked", "give the class a Codec"),
                arguments(Verdict.class, "Verdict", "give the class a Codec"),
                arguments(Narrowed.class, "Narrowed", "give the class a Codec"),
                arguments(Got.class, "Got.pin", "move them to the field"),
                arguments(Replaced.class, "Replaced.pin", "move them to the field"),
                arguments(Detected.class, "Detected.pin", "put the masked value in it"),
                arguments(Created.class, "Created.pin", "put that on the field"));
    }

    @ParameterizedTest
    @MethodSource("masks")
    void anEventWithAMaskIsRefusedWithItsFieldAndTheCure(Class<?> type, String field, String cure) {
        assertThatIllegalArgumentException()
                .isThrownBy(() -> TypeCodec.event(type))
                .withMessageContainingAll(field, "sent whole", cure);
    }

    @Test
    void soAreACommandAndAResult() {
        record SetPin(Serialized pin) implements Command<Void> {}
        record GetPin() implements Command<List<Serialized>> {}

        for (Class<?> type : List.of(SetPin.class, GetPin.class)) {
            assertThatIllegalArgumentException()
                    .isThrownBy(() -> CommandType.of(type))
                    .withMessageContaining("Serialized.pin");
        }
    }

    @Test
    void aRecordsAnnotatedAccessorGivesTheValue() {
        TypeCodec codec = TypeCodec.event(Accessed.class);

        assertThat(codec.decode(codec.encode(new Accessed("1234")))).isEqualTo(new Accessed("***"));
    }

    @Test
    void whatLosesNothingIsSent() {
        TypeCodec codec = TypeCodec.event(Harmless.class);
        Harmless sent = new Harmless(1, List.of(2L), null, new ClassSamples.Converted(3L), new Widening(4));

        assertThat(codec.decode(codec.encode(sent))).isEqualTo(sent);
    }

    @Test
    void aStoredObjectKeepsTheValue() {
        TypeCodec codec = TypeCodec.stored(Got.class);
        Got stored = new Got();
        stored.pin = "1234";

        assertThat(((Got) codec.decode(codec.encode(stored))).pin).isEqualTo("1234");
    }
}
