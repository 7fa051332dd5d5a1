package dev.rookery.internal.codec;

import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;
import static org.junit.jupiter.params.provider.Arguments.arguments;

import com.fasterxml.jackson.annotation.JsonIgnore;
import com.fasterxml.jackson.annotation.JsonProperty;
import com.fasterxml.jackson.annotation.JsonTypeInfo;
import dev.rookery.Command;
import dev.rookery.PRObject;
import java.util.List;
import java.util.Optional;
import java.util.SortedMap;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.MethodSource;

class RefusedTypesTest {
    record Point(int x, int y) {}

    record Tags(BlockingQueue<String> all) {}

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
        ConcurrentHashMap<Point, Long> field;
    }

    static final class Ignoring extends PRObject {
        @JsonIgnore
        Runnable field;
    }

    static final class Accessing extends PRObject {
        transient int size;

        @JsonProperty
        void setSize(int size) {
            this.size = size;
        }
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
                arguments(Hashed.class, "Hashed.field", "declare a Map"),
                arguments(Ignoring.class, "Ignoring.field", "make it transient"),
                arguments(Accessing.class, "Accessing", "fields that are not transient"),
                arguments(Buried.class, "Tags.all", "declare a List, a Set, a Queue or a Map"),
                arguments(Untyped.class, "Untyped.field", "use a more specific type"),
                arguments(Abstract.class, "Abstract.field", "@JsonSubTypes"),
                arguments(Keyed.class, "Keyed.field", "make them Comparable"),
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
    void aCommandNeedsAName() {
        assertThatIllegalArgumentException()
                .isThrownBy(() -> CommandType.of(new Command<Void>() {}.getClass()))
                .withMessageContaining("declare a record");
    }
}
