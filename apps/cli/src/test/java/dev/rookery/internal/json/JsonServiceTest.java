package dev.rookery.internal.json;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.fasterxml.jackson.annotation.JsonAlias;
import com.fasterxml.jackson.annotation.JsonCreator;
import com.fasterxml.jackson.annotation.JsonFormat;
import com.fasterxml.jackson.annotation.JsonIgnoreProperties;
import com.fasterxml.jackson.annotation.JsonProperty;
import com.fasterxml.jackson.annotation.JsonSubTypes;
import com.fasterxml.jackson.annotation.JsonTypeInfo;
import com.fasterxml.jackson.annotation.JsonValue;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import dev.rookery.Audit;
import dev.rookery.Codec;
import dev.rookery.Command;
import dev.rookery.Encoded;
import dev.rookery.MigratedFrom;
import dev.rookery.StateMachine;
import dev.rookery.internal.codec.TypeCodec;
import dev.rookery.internal.schema.ServiceSchema;
import java.io.DataInput;
import java.io.DataOutput;
import java.io.IOException;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.time.Duration;
import java.time.Instant;
import java.time.LocalDate;
import java.time.OffsetDateTime;
import java.time.Year;
import java.time.YearMonth;
import java.util.Date;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.TreeSet;
import java.util.UUID;
import java.util.concurrent.atomic.AtomicLong;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class JsonServiceTest {
    enum Color {
        @JsonAlias("CRIMSON")
        RED,
        @JsonProperty("blue")
        BLUE
    }

    sealed interface Shape {}

    record Circle(int radius) implements Shape {}

    record Group(List<Shape> shapes) implements Shape {}

    @JsonTypeInfo(use = JsonTypeInfo.Id.NAME, property = "kind")
    @JsonSubTypes(@JsonSubTypes.Type(value = Dog.class, name = "dog"))
    interface Pet {}

    record Dog(String name) implements Pet {}

    record Code(@JsonValue String text) {
        @JsonCreator
        Code {}
    }

    /** Without its tag, this encoding would be read as the first release's. */
    record Formatted(@JsonFormat(pattern = "dd.MM.yyyy") LocalDate day) {}

    record Versioned(long count) {
        record V1(String count) {}

        @MigratedFrom(version = 1)
        static Versioned from(V1 old) {
            return new Versioned(old.count().length());
        }
    }

    @Encoded(OpaqueCodec.class)
    record Opaque(short value) {}

    static final class OpaqueCodec implements Codec<Opaque> {
        @Override
        public void write(Opaque opaque, DataOutput out) throws IOException {
            out.writeShort(opaque.value());
        }

        @Override
        public Opaque read(DataInput in) throws IOException {
            return new Opaque(in.readShort());
        }
    }

    /** Its result has its own type, so that a command can be written as JSON again. */
    @JsonIgnoreProperties("gone")
    static final class All implements Command<All> {
        @JsonAlias("yes")
        boolean flag;

        byte tiny;
        int small;
        long wide;
        AtomicLong counter;
        BigInteger huge;
        BigDecimal price;
        float single;
        double ratio;
        char letter;
        String text;
        byte[] bytes;
        long[] longs;
        UUID id;
        Instant at;
        Duration span;
        LocalDate day;
        OffsetDateTime zoned;
        Year year;
        YearMonth month;
        Date date;
        Locale locale;
        Color color;
        Optional<Long> maybe;
        TreeSet<String> sorted;
        List<Circle> circles;
        List<UUID> ids;
        Map<Long, String> byNumber;
        Map<String, Integer> byText;
        Map<Color, Integer> byColor;
        Map<UUID, Integer> byId;
        Map<Instant, Integer> byTime;
        Map<Circle, Long> byRecord;
        Shape shape;
        Pet pet;
        Code code;
        Formatted formatted;
        Versioned versioned;
        Opaque opaque;
    }

    record Checked(int count) implements Command<Void> {
        Checked {
            if (count < 0) {
                throw new IllegalArgumentException("no negative count");
            }
        }
    }

    record Vague() implements Audit<Long, Object> {
        @Override
        public Object combine(List<Long> parts) {
            return parts;
        }
    }

    static final class Echo extends StateMachine {
        Echo() {
            on(All.class, all -> all);
            onVoid(Checked.class, checked -> {});
            onEachPartition(Vague.class, (vague, keys) -> 0L);
        }
    }

    private static final int MAX_COMMAND_BYTES = 1 << 20;
    private static final JsonService SERVICE = new JsonService(new Echo());
    private static final JsonCommand ALL = SERVICE.command("All");

    /** With no third column, the value comes back as it was given. */
    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '`', textBlock = """
            flag      | true                                   |
            tiny      | -128                                   |
            small     | 2147483647                             |
            wide      | "-9223372036854775808"                 |
            wide      | 9007199254740991                       | "9007199254740991"
            counter   | "7"                                    |
            huge      | "-123456789012345678901234567890"      |
            price     | "0.10"                                 |
            price     | 12345678901234567890.123456789012340   | "12345678901234567890.123456789012340"
            single    | 0.1                                    |
            ratio     | -0.0                                   |
            ratio     | "NaN"                                  |
            letter    | "x"                                    |
            text      | "\\u00e9\\ud800"                         |
            bytes     | "AP8="                                 |
            longs     | ["1","9007199254740993"]               |
            id        | "123e4567-e89b-12d3-a456-426614174000" |
            at        | "2030-01-31T13:00:00.000000001+01:00"  | "2030-01-31T12:00:00.000000001Z"
            span      | "PT1H2S"                               |
            day       | "2030-01-31"                           |
            zoned     | "2030-01-31T12:00:00+01:00"            |
            year      | 2030                                   |
            month     | "2030-01"                              |
            date      | "2030-01-31T12:00:00.001Z"             |
            locale    | "de-CH"                                |
            color     | "blue"                                 |
            color     | "CRIMSON"                              | "RED"
            maybe     | "1"                                    |
            maybe     | null                                   |
            sorted    | ["b","a"]                              | ["a","b"]
            byNumber  | {"9007199254740993":"a","-1":null}     |
            byText    | {"":1,"\\uffff":2}                      |
            byId      | {"123E4567-E89B-12D3-A456-426614174000":1} | {"123e4567-e89b-12d3-a456-426614174000":1}
            byColor   | {"RED":1}                              |
            byTime    | {"2030-01-31T12:00:00Z":1}             |
            byRecord  | [{"value":1,"key":{"radius":2}}]       | [{"key":{"radius":2},"value":"1"}]
            shape     | {"Group":{"shapes":[{"Circle":{"radius":1}},null]}} |
            pet       | {"dog":{"name":"Rex"}}                 |
            code      | "abc"                                  |
            formatted | {"day":"2030-01-31"}                   |
            versioned | {"count":"12"}                         |
            opaque    | "AQI="                                 |
            """)
    void eachTypeHasItsForm(String field, String given, String shown) throws IOException {
        String json = ALL.resultToJson(ALL.parse("{\"" + field + "\":" + given + "}", MAX_COMMAND_BYTES));

        assertThat(tree(json).get(field)).isEqualTo(tree(shown == null ? given : shown));
        assertThat(ALL.resultToJson(ALL.parse(json, MAX_COMMAND_BYTES))).isEqualTo(json);
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '`', textBlock = """
            {"wide":9007199254740992}        | "/wide" must be a 64-bit integer, as a string
            {"wide":"9223372036854775808"}   | "/wide" must be a 64-bit integer
            {"wide":null}                    | "/wide" must be
            {"small":1.5}                    | "/small" must be an integer
            {"small":"1"}                    | "/small" must be an integer
            {"tiny":128}                     | out of its type's range
            {"price":"1e999999999"}          | "/price" must be a decimal
            {"single":1e39}                  | "/single" must be a number
            {"text":5}                       | "/text" must be a string
            {"bytes":"?"}                    | Base64
            {"at":"noon"}                    | All.at holds a value that is not a valid Instant
            {"date":"2030-01-31T12:00:00.000001Z"} | "/date" must be a string with an instant in whole milliseconds
            {"id":"1-2-3-4-5"}               | "/id" must be a string with a UUID of 8-4-4-4-12
            {"byId":{"1-2-3-4-5":1}}         | under a key that is a string with a UUID
            {"byNumber":{"1":"a","01":"b"}}  | All.byNumber holds the same key twice; entry 2
            {"byColor":{"RED":1,"CRIMSON":2}} | the same key twice
            {"byRecord":[{"key":{},"value":1},{"key":{"radius":0},"value":2}]} | the same key twice
            {"color":"GREEN"}                | no constant of Color
            {"longs":["1",{}]}               | "/longs/1" must be
            {"byNumber":{"x":"a"}}           | under a key that is
            {"byRecord":[{"key":null}]}      | "key" and "value"
            {"shape":{"Square":{}}}          | exactly one of [Circle, Group]
            {"shape":{"Circle":{},"Group":{}}} | exactly one of
            {"smal":1}                       | "/smal" is no field
            {"flag":true,"yes":true}         | under two names
            {"small":1,"small":2}            | Duplicate
            {"small":1} {}                   | after its end
            {"longs":[                       | malformed
            []                               | must be an object
            null                             | it is null
            ` `                              | is empty
            """)
    void whatDoesNotFitIsRefusedWithItsPlace(String json, String words) {
        assertThatThrownBy(() -> ALL.parse(json, MAX_COMMAND_BYTES))
                .isInstanceOf(IllegalArgumentException.class)
                .hasMessageContaining(words);
    }

    @Test
    void formerNamesAreReadAndDroppedFieldsAreSkipped() {
        assertThat(((All) ALL.parse("{\"gone\":[{}],\"yes\":true}", MAX_COMMAND_BYTES)).flag)
                .isTrue();
    }

    @Test
    void nestingSizesAndConstructorsSetLimits() {
        String deep = "{\"shape\":" + "{\"Group\":{\"shapes\":[".repeat(40);

        assertThatThrownBy(() -> ALL.parse(deep, MAX_COMMAND_BYTES)).hasMessageContaining("nested over 100");
        assertThatThrownBy(() -> ALL.parse("{\"huge\":\"" + "9".repeat(10_001) + "\"}", MAX_COMMAND_BYTES))
                .hasMessageContaining("/huge");
        assertThatThrownBy(() -> ALL.parse("{}", 10)).hasMessageContaining("over the limit of 10");
        assertThatThrownBy(() -> SERVICE.command("Checked").parse("{\"count\":-1}", MAX_COMMAND_BYTES))
                .hasMessageContaining("no negative count");
    }

    @Test
    void aCommandThatIsFarTooLargeIsRefusedBeforeItsJsonEnds() {
        // The first is short as JSON, and large only with the fields that it leaves out.
        for (String start : List.of("{\"circles\":[" + "{},".repeat(300), "{\"longs\":[" + "1,".repeat(2100))) {
            assertThatThrownBy(() -> ALL.parse(start, 1000)).hasMessageContaining("far over the limit of 1000 bytes");
        }
    }

    @Test
    void aCommandThatJustFitsIsAcceptedThoughItsTextIsMuchLonger() {
        String json = "{\"ids\":[" + "\"123e4567-e89b-12d3-a456-426614174000\",".repeat(1000) + "null]}";
        int bytes = ALL.type().envelope(ALL.parse(json, MAX_COMMAND_BYTES)).bodyLength();

        assertThat(json.length()).isGreaterThan(2 * bytes);
        assertThat(((All) ALL.parse(json, bytes)).ids).hasSize(1001);
    }

    @Test
    void aCommandWhoseCombinedResultHasNoEncodingIsLeftOut() {
        assertThat(SERVICE.commands()).extracting(JsonCommand::name).containsExactly("All", "Checked");
        assertThatThrownBy(() -> SERVICE.command("Vague")).hasMessageContaining("has the type Object");
    }

    @Test
    void theSchemasDescribeTheForms() throws IOException {
        JsonSchemas schemas = new JsonSchemas(SERVICE.types(), "#/");
        schemas.of(ALL.fields());
        JsonNode all = schemas.definitions();

        assertThat(all.at("/All/properties/wide/type").asText()).isEqualTo("string");
        assertThat(all.at("/All/properties/small")).isEqualTo(tree("{\"type\":\"integer\",\"format\":\"int32\"}"));
        assertThat(all.at("/All/properties/byRecord/type").asText()).isEqualTo("array");
        assertThat(all.at("/All/properties").fieldNames()).toIterable().doesNotContain("yes", "gone");
        assertThat(all.at("/Color/enum")).isEqualTo(tree("[\"RED\",\"blue\"]"));
        assertThat(all.at("/Versioned/properties/count/format").asText()).isEqualTo("int64");
        assertThat(all.findValuesAsText("$ref")).contains("#/Shape").allMatch(name -> all.has(name.substring(2)));
    }

    @Test
    void anObjectWithoutASchemaIsShownAsItIsStored() {
        Shop.Account account = new Shop.Account();
        account.cents = 1L << 60;

        assertThat(JsonNodes.write(new StoredJson(ServiceSchema.EMPTY)
                        .object("a", "", TypeCodec.stored(Shop.Account.class).encodeNamed(account))))
                .isEqualTo(
                        "{\"key\":\"a\",\"name\":\"\",\"class\":\"Account\",\"value\":{\"cents\":\"1152921504606846976\"}}");
    }

    private static JsonNode tree(String json) throws IOException {
        return new ObjectMapper().readTree(json);
    }
}
