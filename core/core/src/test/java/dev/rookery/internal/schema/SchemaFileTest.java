package dev.rookery.internal.schema;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.junit.jupiter.params.provider.Arguments.arguments;

import com.fasterxml.jackson.annotation.JsonAlias;
import com.fasterxml.jackson.annotation.JsonIgnoreProperties;
import com.fasterxml.jackson.annotation.JsonProperty;
import com.fasterxml.jackson.annotation.JsonSubTypes;
import com.fasterxml.jackson.annotation.JsonTypeInfo;
import com.fasterxml.jackson.annotation.JsonValue;
import dev.rookery.Codec;
import dev.rookery.Command;
import dev.rookery.CommandFailedException;
import dev.rookery.Descending;
import dev.rookery.Encoded;
import dev.rookery.MigratedFrom;
import dev.rookery.OutcomeUnknownException;
import dev.rookery.PRObject;
import dev.rookery.Schema;
import dev.rookery.Table;
import dev.rookery.WireName;
import dev.rookery.internal.bytes.ByteSlice;
import dev.rookery.internal.bytes.MalformedException;
import dev.rookery.internal.codec.CommandType;
import dev.rookery.internal.codec.TypeCodec;
import dev.rookery.internal.protocol.Outcome;
import dev.rookery.internal.store.Timer;
import java.io.DataInput;
import java.io.DataOutput;
import java.io.IOException;
import java.math.BigDecimal;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Random;
import java.util.Set;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.MethodSource;

class SchemaFileTest {
    record Duration(java.time.Duration length, @JsonProperty("a b%:") Map<String, Optional<Duration>> next) {}

    record Wait(Duration time) implements Command<List<Duration>> {}

    /** Clusters store this text, so it must never change. */
    private static final String TEXT = """
GOLDEN
            """;

    @TempDir
    Path directory;

    private static Release everything() {
        return new Release(
                StoredClassesTest.Declared.class,
                NestedTypesTest.PlainPurse.class,
                NestedTypesTest.Old.Drawing.class,
                Table.of("bids", NestedTypesTest.Wider.class, Duration.class),
                Wait.class,
                MessagesTest.Receipt.class);
    }

    @Test
    void theTextIsStableAndIsReadBack() {
        System.err.println(everything().schema());
        assertThat(everything().schema()).hasToString(TEXT).isEqualTo(ServiceSchema.parse(TEXT));
        assertThat(ServiceSchema.EMPTY.after(everything().schema())).hasToString(TEXT);
        assertThat(ServiceSchema.fromBytes(ServiceSchema.EMPTY.toBytes())).isEqualTo(ServiceSchema.EMPTY);
    }

    @Test
    void aCheckCreatesAndUpdatesTheFileButLeavesItAloneOnAProblem() throws IOException {
        Path file = directory.resolve("bank.schema");
        Schema.check(new Release(StoredClassesTest.First.class), file);
        Schema.check(new Release(StoredClassesTest.Added.class, Wait.class), file);
        String text = Files.readString(file);

        assertThatThrownBy(() -> Schema.check(new Release(StoredClassesTest.First.class), file))
                .isInstanceOf(AssertionError.class)
                .hasMessageContainingAll("Account.country is gone", "The command \"Wait\" is gone", "delete its line");
        assertThat(file).hasContent(text);

        Files.writeString(file, text.replaceAll("(?m)^(command Wait|  country):.*\n", "").replace("\n", "\r\n"));
        Schema.check(new Release(StoredClassesTest.First.class), file);
        assertThat(file).content().doesNotContain("Duration");
    }

    @Test
    void aFileWithAMergeConflictIsRefusedByLine() throws IOException {
        Path file = Files.writeString(directory.resolve("bank.schema"), "rookery schema 1\n\n<<<<<<< HEAD\n");

        assertThatIllegalArgumentException().isThrownBy(() -> Schema.read(file)).withMessageContaining("line 3");
    }

    @Test
    void aTextWithAnyWordMissingIsRefusedOrCanBeCompared() {
        ServiceSchema whole = everything().schema();
        List<String> words = List.of(TEXT.split("(?<=[ \n<,])"));
        int refused = 0;
        for (int missing = 0; missing < words.size(); missing++) {
            List<String> rest = new ArrayList<>(words);
            rest.remove(missing);
            try {
                ServiceSchema damaged = ServiceSchema.parse(String.join("", rest));
                assertThat(SchemaComparison.of(damaged, whole).refusals()).doesNotContainNull();
                assertThat(damaged.after(whole).canRead(whole)).isTrue();
            } catch (MalformedException e) {
                refused++;
            }
        }
        assertThat(refused).isPositive();
    }
}
