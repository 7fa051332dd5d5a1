package dev.rookery.internal.schema;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.fasterxml.jackson.annotation.JsonProperty;
import dev.rookery.Command;
import dev.rookery.Schema;
import dev.rookery.Table;
import dev.rookery.internal.bytes.MalformedException;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class SchemaFileTest {
    record Duration(
            java.time.Duration length,
            @JsonProperty("a b%:") Map<String, Optional<Duration>> next) {}

    record Wait(Duration time) implements Command<List<Duration>> {}

    /** Clusters store this text, so it must never change. */
    private static final String TEXT = """
            rookery schema 1

            stored Account: Account
            stored Drawing: Drawing
            row Duration: Duration~2
            stored Purse: Purse
            command Run: Run returns Void
            command Wait: Wait returns List<Duration~2>
            event Receipt: Receipt
            table bids: Duration by: price:Long:descending color:enum|RED|BLUE

            object Account
              balance: BigDecimal
              cents: BigDecimal becomes balance
              email dropped
              tier: Aliased

            enum Aliased
              BASIC
              GOLD becomes PREMIUM
              PLATINUM
              PREMIUM

            class Cat
              color: Color

            enum Color
              RED

            class Dot
              at: Point

            object Drawing
              id: Id
              nodes: List<Node>
              pet: Optional<Pet>
              shapes: Map<Color,List<Shape>>

            class Duration~2
              a%0020b%0025%003a: Map<String,Optional<Duration~2>>
              length: Duration

            value Id
              value: int

            codec Money
              cents/int

            class Node
              children: Set<Node>

            sealed Pet as entry/@type
              NestedTypesTest$Old$Cat: Cat becomes cat
              cat: Cat

            versions Plain
              1: Money
              2: Plain~2

            class Plain~2
              cents: long

            class Point
              x: int

            object Purse
              money: Plain

            class Receipt
              cents: long

            class Run

            sealed Shape
              Dot: Dot

            class Wait
              time: Duration~2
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

        Files.writeString(
                file,
                "\uFEFF"
                        + text.replaceAll("(?m)^(command Wait|  country):.*\n", "")
                                .replace("\n", "\r\n"));
        Schema.check(new Release(StoredClassesTest.First.class), file);
        assertThat(file).content().doesNotContain("Duration");
    }

    @Test
    void aFileWithAMergeConflictIsRefusedByLine() throws IOException {
        Path file = Files.writeString(directory.resolve("bank.schema"), "rookery schema 1\n\n<<<<<<< HEAD\n");

        assertThatIllegalArgumentException().isThrownBy(() -> Schema.read(file)).withMessageContaining("line 3");
    }

    @Test
    void aFileThatDeclaresANameTwiceIsRefusedByLine() throws IOException {
        Path file = Files.writeString(directory.resolve("bank.schema"), TEXT + "command Run: Run returns Long\n");
        assertThatIllegalArgumentException()
                .isThrownBy(() -> Schema.read(file))
                .withMessageContainingAll("line " + (TEXT.lines().count() + 1), "\"Run\" again");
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
