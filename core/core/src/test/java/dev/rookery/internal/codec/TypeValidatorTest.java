package dev.rookery.internal.codec;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;
import static org.junit.jupiter.params.provider.Arguments.arguments;

import com.fasterxml.jackson.annotation.JsonTypeInfo;
import dev.rookery.Command;
import dev.rookery.PRObject;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.SortedMap;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.MethodSource;

class TypeValidatorTest {
    record Point(int x, int y) {}

    record Tags(HashSet<String> all) {}

    interface Shape {}

    @JsonTypeInfo(use = JsonTypeInfo.Id.CLASS)
    record SelfNaming() {}

    static final class Unmakeable {
        final int size;

        Unmakeable(int width, int height) {
            size = width * height;
        }
    }

    static final class Hashed extends PRObject {
        HashMap<String, Long> field;
    }

    static final class Vague extends PRObject {
        Map<String, Long> field;
    }

    static final class Buried extends PRObject {
        Optional<List<Tags[]>> field;
    }

    static final class Untyped extends PRObject {
        Object field;
    }

    static final class Abstract extends PRObject {
        Shape field;
    }

    static final class Keyed extends PRObject {
        SortedMap<Point, String> field;
    }

    static final class Named extends PRObject {
        SelfNaming field;
    }

    static final class Unmade extends PRObject {
        Unmakeable field;
    }

    static Stream<Arguments> refusals() {
        return Stream.of(
                arguments(Hashed.class, "Hashed.field", "use a SortedMap or a LinkedHashMap"),
                arguments(Vague.class, "Vague.field", "use a SortedMap or a LinkedHashMap"),
                arguments(Buried.class, "Tags.all", "use a List, a SortedSet or a LinkedHashSet"),
                arguments(Untyped.class, "Untyped.field", "use a more specific type"),
                arguments(Abstract.class, "Abstract.field", "@JsonSubTypes"),
                arguments(Keyed.class, "Keyed.field", "use strings, numbers or enums as keys"),
                arguments(Named.class, "Named.field", "use = NAME"),
                arguments(Unmade.class, "Unmade.field", "make it a record"));
    }

    @ParameterizedTest
    @MethodSource("refusals")
    void stateThatWouldNotComeBackIsRefusedWithItsFieldAndTheCure(
            Class<? extends PRObject> type, String field, String cure) {
        assertThatIllegalArgumentException()
                .isThrownBy(() -> TypeCodec.stored(type))
                .withMessageContainingAll(field, cure);
    }

    @Test
    void aCommandMayHoldAnySetOrMapAndKeepsItsOrder() {
        record Tag(Set<String> tags, Map<String, Long> weights) implements Command<Void> {}
        Tag sent = new Tag(Set.of("q", "b", "z", "a", "k"), Map.of("q", 1L, "b", 2L, "z", 3L));
        TypeCodec codec = CommandType.of(Tag.class).command();

        Tag received = (Tag) codec.decode(codec.encode(sent));

        assertThat(received.tags()).containsExactlyElementsOf(sent.tags());
        assertThat(received.weights()).containsExactlyEntriesOf(sent.weights());
    }

    @Test
    void aResultNeedsAnOrderSinceSessionsKeepIt() {
        record Members() implements Command<Set<String>> {}

        assertThatIllegalArgumentException()
                .isThrownBy(() -> CommandType.of(Members.class))
                .withMessageContainingAll("The result of Members", "SortedSet");
    }

    @Test
    void aCommandNeedsAName() {
        assertThatIllegalArgumentException()
                .isThrownBy(() -> CommandType.of(new Command<Void>() {}.getClass()))
                .withMessageContaining("declare a record");
    }
}
