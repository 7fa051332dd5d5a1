package dev.rookery.internal.schema;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.params.provider.Arguments.arguments;

import com.fasterxml.jackson.annotation.JsonSubTypes;
import com.fasterxml.jackson.annotation.JsonTypeInfo;
import com.fasterxml.jackson.annotation.JsonValue;
import dev.rookery.Codec;
import dev.rookery.Descending;
import dev.rookery.Encoded;
import dev.rookery.MigratedFrom;
import dev.rookery.PRObject;
import dev.rookery.Table;
import dev.rookery.WireName;
import java.io.DataInput;
import java.io.DataOutput;
import java.io.IOException;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Consumer;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.MethodSource;

/** For the types within a stored object, the data decides whether an earlier release can come back. */
@SuppressWarnings("SameNameButDifferent") // That makes them two versions of one class.
class NestedTypesTest {
    static final class Old {
        enum Color {
            RED
        }

        record Point(int x) {}

        sealed interface Shape {}

        record Dot(Point at) implements Shape {}

        @JsonTypeInfo(use = JsonTypeInfo.Id.NAME)
        @JsonSubTypes(@JsonSubTypes.Type(value = Cat.class, name = "cat"))
        interface Pet {}

        record Cat(Color color) implements Pet {}

        record Id(@JsonValue int value) {}

        static class Drawing extends PRObject {
            Map<Color, List<Shape>> shapes;
            Optional<Pet> pet;
            Id id;
            List<Drawing.Node> nodes;

            record Node(Set<Node> children) {}
        }
    }

    static final class New {
        enum Color {
            RED,
            BLUE
        }

        record Place(long x, Long y) {}

        sealed interface Shape {}

        record Dot(Place at) implements Shape {}

        record Line() implements Shape {}

        @JsonTypeInfo(use = JsonTypeInfo.Id.NAME)
        @JsonSubTypes({
            @JsonSubTypes.Type(value = Cat.class, name = "cat"),
            @JsonSubTypes.Type(value = Dog.class, name = "dog")
        })
        interface Pet {}

        record Cat(Color color) implements Pet {}

        record Dog() implements Pet {}

        static class Drawing extends PRObject {
            Map<Color, List<Shape>> shapes = Map.of(Color.RED, List.of(new Dot(new Place(-7, null)), new Dot(null)));
            Optional<Pet> pet = Optional.of(new Cat(Color.RED));
            long id = 3;
            List<Drawing.Node> nodes = List.of(new Node(Set.of(new Node(Set.of()))));

            record Node(Set<Node> children) {}
        }
    }

    private final Release.Partition partition = new Release.Partition();
    private final Release old = new Release(Old.Drawing.class);
    private final Release next = new Release(New.Drawing.class);

    NestedTypesTest() {
        partition.activate(old);
        assertThat(partition.activate(next)).isEmpty();
    }

    static Stream<Arguments> misfits() {
        return Stream.of(
                misfit("Drawing.shapes holds \"BLUE\"", drawing -> drawing.shapes = Map.of(New.Color.BLUE, List.of())),
                misfit("Drawing.shapes holds a \"Line\"", drawing -> drawing.shapes = shapes(new New.Line())),
                misfit("Place.y holds a value", drawing -> drawing.shapes = shapes(new New.Dot(new New.Place(0, 1L)))),
                misfit("Place.x holds", drawing -> drawing.shapes = shapes(new New.Dot(new New.Place(1L << 31, null)))),
                misfit("Drawing.pet holds a \"dog\"", drawing -> drawing.pet = Optional.of(new New.Dog())),
                misfit("Cat.color holds \"BLUE\"", drawing -> drawing.pet = Optional.of(new New.Cat(New.Color.BLUE))),
                misfit("Drawing.id holds", drawing -> drawing.id = Long.MIN_VALUE));
    }

    @ParameterizedTest
    @MethodSource("misfits")
    void aValueThatOnlyTheLaterReleaseKnowsFitsNeitherAnEarlierPartitionNorARollback(
            String why, Consumer<New.Drawing> change) {
        next.change(New.Drawing.class, change);

        assertThat(next.schema().fit("", partition.stored(""), old.schema()).whyNot())
                .contains(why);
        assertThat(partition.activate(old)).first().asString().contains(why);
    }

    @Test
    void valuesThatUseNothingNewFit() {
        next.change(New.Drawing.class, drawing -> {});

        assertThat(next.schema().fit("", partition.stored(""), old.schema()).whyNot())
                .isNull();
        assertThat(partition.activate(old)).isEmpty();
        assertThat(old.get(Old.Drawing.class).shapes)
                .isEqualTo(Map.of(Old.Color.RED, List.of(new Old.Dot(new Old.Point(-7)), new Old.Dot(null))));
    }

    sealed interface Figure {}

    record Spot(Old.Point at) implements Figure {}

    record Drawn(Old.Shape shape) {}

    @WireName("Drawn")
    record Sketched(Figure shape) {}

    @Test
    void aRenamedCaseIsRefusedWithItsWireName() {
        partition.activate(new Release(Drawn.class));

        assertThat(partition.activate(new Release(Sketched.class)))
                .singleElement()
                .asString()
                .contains("@WireName(\"Dot\")");
    }

    @WireName("Tags")
    static class TagSet extends PRObject {
        Set<String> tags = new LinkedHashSet<>(List.of("b", "a"));
    }

    @WireName("Tags")
    static class TagArray extends PRObject {
        String[] tags;
    }

    @Test
    void aSetCanBecomeAnArray() {
        Release set = new Release(TagSet.class);
        Release array = new Release(TagArray.class);
        partition.activate(set);
        set.change(TagSet.class, unchanged -> {});

        assertThat(partition.activate(array)).isEmpty();
        assertThat(array.get(TagArray.class).tags).containsExactly("b", "a");
    }

    record Priority(@Descending long price, Old.Color color) {}

    record Wider(@Descending long price, New.Color color) {}

    @Test
    void aTablesNamesMayWidenAndCanNarrowAgainWhileNoRowNeedsMore() {
        Table<Wider, Old.Point> wider = Table.of("bids", Wider.class, Old.Point.class);
        Release before = new Release(Table.of("bids", Priority.class, Old.Point.class));
        Release after = new Release(wider);
        assertThat(partition.activate(before)).isEmpty();
        assertThat(after.executor.compatibility().needsScan(partition.schema)).isFalse();
        partition.activate(after);

        after.putRow(wider, new Wider(1, New.Color.RED), new Old.Point(1));
        assertThat(partition.activate(before)).isEmpty();
        assertThat(partition.activate(new Release()))
                .anySatisfy(problem -> assertThat(problem).contains("The table \"bids\" is gone"));
        partition.activate(after);
        after.putRow(wider, new Wider(1, New.Color.BLUE), new Old.Point(1));

        assertThat(partition.activate(before)).first().asString().contains("cannot be BLUE");
    }

    @Encoded(Money.Bytes.class)
    record Money(int cents) {
        static final class Bytes implements Codec<Money> {
            @Override
            public void write(Money value, DataOutput out) throws IOException {
                out.writeInt(value.cents());
            }

            @Override
            public Money read(DataInput in) throws IOException {
                return new Money(in.readInt());
            }
        }
    }

    static final class LongBytes implements Codec<Much> {
        @Override
        public void write(Much value, DataOutput out) throws IOException {
            out.writeLong(value.cents());
        }

        @Override
        public Much read(DataInput in) throws IOException {
            return new Much(in.readLong());
        }
    }

    @Encoded(LongBytes.class)
    record Much(long cents) {}

    record Plain(long cents) {
        @MigratedFrom(version = 1)
        static Plain from(Money old) {
            return new Plain(old.cents());
        }
    }

    @WireName("Purse")
    static class Purse extends PRObject {
        Money money = new Money(5);
    }

    @WireName("Purse")
    static class BigPurse extends PRObject {
        Much money;
    }

    @WireName("Purse")
    static class PlainPurse extends PRObject {
        Plain money;
    }

    @Test
    void aCodecWhoseClassHasChangedIsTriedOnTheStoredValuesAndAVersionCanReplaceIt() {
        Release purse = new Release(Purse.class);
        partition.activate(purse);
        purse.change(Purse.class, unchanged -> {});

        assertThat(partition.activate(new Release(BigPurse.class)))
                .first()
                .asString()
                .contains("the Codec of Much threw EOFException");

        Release plain = new Release(PlainPurse.class);
        assertThat(partition.activate(plain)).isEmpty();
        plain.change(PlainPurse.class, unchanged -> {});
        assertThat(plain.get(PlainPurse.class).money).isEqualTo(new Plain(5));
    }

    private static Map<New.Color, List<New.Shape>> shapes(New.Shape shape) {
        return Map.of(New.Color.RED, List.of(shape));
    }

    private static Arguments misfit(String why, Consumer<New.Drawing> change) {
        return arguments(why, change);
    }
}
