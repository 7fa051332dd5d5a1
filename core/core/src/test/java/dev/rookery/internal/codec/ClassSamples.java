package dev.rookery.internal.codec;

import com.fasterxml.jackson.annotation.JsonAlias;
import com.fasterxml.jackson.annotation.JsonCreator;
import com.fasterxml.jackson.annotation.JsonFormat;
import com.fasterxml.jackson.annotation.JsonIgnore;
import com.fasterxml.jackson.annotation.JsonIgnoreProperties;
import com.fasterxml.jackson.annotation.JsonInclude;
import com.fasterxml.jackson.annotation.JsonProperty;
import com.fasterxml.jackson.annotation.JsonPropertyOrder;
import com.fasterxml.jackson.annotation.JsonSubTypes;
import com.fasterxml.jackson.annotation.JsonTypeInfo;
import com.fasterxml.jackson.annotation.JsonTypeName;
import com.fasterxml.jackson.annotation.JsonUnwrapped;
import com.fasterxml.jackson.annotation.JsonValue;
import com.fasterxml.jackson.databind.PropertyNamingStrategies;
import com.fasterxml.jackson.databind.annotation.JsonDeserialize;
import com.fasterxml.jackson.databind.annotation.JsonNaming;
import com.fasterxml.jackson.databind.annotation.JsonSerialize;
import com.fasterxml.jackson.databind.util.StdConverter;
import dev.rookery.Codec;
import dev.rookery.Encoded;
import dev.rookery.PRObject;
import dev.rookery.Ref;
import dev.rookery.WireName;
import java.beans.ConstructorProperties;
import java.io.DataInput;
import java.io.DataOutput;
import java.io.IOException;
import java.time.LocalDateTime;
import java.util.Arrays;
import java.util.Collection;
import java.util.Collections;
import java.util.Comparator;
import java.util.EnumSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.OptionalInt;
import java.util.PriorityQueue;
import java.util.Queue;
import java.util.Set;
import java.util.SortedMap;
import java.util.SortedSet;
import java.util.TreeMap;
import java.util.TreeSet;

/**
 * Users' classes, with and without annotations. A {@link PRObject} is encoded as state, and any other value as part of
 * a command. {@link GoldenBytesTest} has their bytes.
 */
@SuppressWarnings({"JdkObsolete", "UnusedMethod", "UnusedVariable"})
final class ClassSamples {
    static class Base {
        long zeta = 1;
        transient int unsaved;
    }

    static final class Plain extends Base {
        boolean b = true;
        byte c = 2;
        short d = 3;
        char e = 'e';
        int f = 4;
        float g = 5;
        double h = 6;
        String upper = "u";
        String uRL = null;
    }

    static final class Blank {}

    record Nothing() {}

    record Box<T>(T z, List<T> a) {}

    @Encoded(TicketCodec.class)
    record Ticket(int number) implements Answer, Shape {}

    static final class TicketCodec implements Codec<Ticket> {
        @Override
        public void write(Ticket value, DataOutput out) throws IOException {
            out.writeInt(value.number());
        }

        @Override
        public Ticket read(DataInput in) throws IOException {
            return new Ticket(in.readInt());
        }
    }

    sealed interface Answer {}

    @WireName("H")
    record Held(int id) implements Answer {}

    static final class Gone implements Answer, Shape {}

    enum Closed implements Answer, Shape {
        TODAY
    }

    @JsonTypeInfo(use = JsonTypeInfo.Id.NAME)
    @JsonSubTypes({
        @JsonSubTypes.Type(Circle.class),
        @JsonSubTypes.Type(Square.class),
        @JsonSubTypes.Type(value = Ticket.class, name = "t"),
        @JsonSubTypes.Type(
                value = Gone.class,
                names = {"g", "gone"}),
        @JsonSubTypes.Type(value = Closed.class, name = "c")
    })
    interface Shape {}

    record Circle(int r) implements Shape {}

    @JsonTypeName("sq")
    record Square(int a) implements Shape {}

    @JsonTypeInfo(use = JsonTypeInfo.Id.NAME, include = JsonTypeInfo.As.WRAPPER_ARRAY)
    @JsonSubTypes(@JsonSubTypes.Type(value = Dog.class, name = "dog"))
    static class Animal {
        int legs = 4;
    }

    @JsonSubTypes(@JsonSubTypes.Type(value = Pug.class, name = "pug"))
    static class Dog extends Animal {}

    static final class Pug extends Dog {}

    @JsonTypeInfo(use = JsonTypeInfo.Id.SIMPLE_NAME, include = JsonTypeInfo.As.WRAPPER_OBJECT)
    record Wrapped(int a) {}

    @JsonTypeInfo(use = JsonTypeInfo.Id.NAME, include = JsonTypeInfo.As.EXTERNAL_PROPERTY, property = "kind")
    @JsonTypeName("x")
    record External(int a) {}

    @JsonTypeInfo(
            use = JsonTypeInfo.Id.NAME,
            include = JsonTypeInfo.As.EXISTING_PROPERTY,
            property = "kind",
            visible = true)
    @JsonSubTypes(@JsonSubTypes.Type(value = Existing.class, name = "e"))
    interface Kinded {}

    record Existing(String kind, int a) implements Kinded {}

    record Sibling(
            @JsonTypeInfo(use = JsonTypeInfo.Id.NAME, include = JsonTypeInfo.As.EXTERNAL_PROPERTY, property = "k")
            Shape shape) {}

    record Renamed(
            @JsonProperty("z") int a, @JsonAlias("old") int b) {}

    @JsonPropertyOrder({"c", "b"})
    static final class Ordered {
        int a = 1;
        int b = 2;
        int c = 3;

        @JsonProperty
        transient int d = 4;
    }

    static final class Created {
        final int z;
        final int y;
        int a = 3;

        @JsonCreator
        Created(@JsonProperty("z") int z, @JsonProperty("y") int y) {
            this.z = z;
            this.y = y;
        }
    }

    static final class Doubled {
        final int number;
        final transient int twice;

        @ConstructorProperties("number")
        Doubled(int number) {
            this.number = number;
            twice = 2 * number;
        }
    }

    record Name(@JsonValue String text) {}

    record Range(int from, int to) {
        @JsonCreator
        static Range parse(String text) {
            return new Range(text.charAt(0) - '0', text.charAt(2) - '0');
        }

        @JsonValue
        String text() {
            return from + "-" + to;
        }
    }

    enum Spelled {
        @JsonProperty("one")
        ONE
    }

    enum Coded {
        SEVEN;

        @JsonValue
        int code() {
            return 7;
        }
    }

    @JsonFormat(shape = JsonFormat.Shape.NUMBER)
    enum Numbered {
        ZERO,
        ONE
    }

    @JsonIgnoreProperties("b")
    record Secretive(
            int a,
            String b,
            @JsonIgnore String c,

            @JsonProperty(access = JsonProperty.Access.WRITE_ONLY)
            String d,

            @JsonIgnoreProperties("z") Box<String> e) {}

    @JsonInclude(JsonInclude.Include.NON_NULL)
    record Sparse(String a, String b) {}

    record Formatted(
            @JsonFormat(pattern = "yyyy-MM-dd HH:mm") LocalDateTime at, Answer answer, Set<String> texts) {}

    static final class Negate extends StdConverter<Long, Long> {
        @Override
        public Long convert(Long value) {
            return -value;
        }
    }

    record Converted(
            @JsonSerialize(converter = Negate.class) @JsonDeserialize(converter = Negate.class)
            Long a) {}

    @JsonNaming(PropertyNamingStrategies.SnakeCaseStrategy.class)
    record Snake(int firstName, @JsonUnwrapped Held held) {}

    static final class Accessed extends PRObject {
        private int size = 1;

        @JsonProperty("n")
        int getSize() {
            return size;
        }
    }

    static final class Fixed extends PRObject {
        List<List<String>> lists =
                List.of(Collections.singletonList("a"), Collections.emptyList(), Arrays.asList("b", "c"));
        SortedSet<Long> set = Collections.unmodifiableSortedSet(new TreeSet<>(Set.of(1L)));
        SortedMap<String, Long> map = Collections.unmodifiableSortedMap(new TreeMap<>(Map.of("a", 1L)));
    }

    static final class Empty extends PRObject {}

    static final class Annotated extends PRObject {
        @JsonIgnore
        String hash = "h";

        Name name = new Name("n");
        Range range = new Range(1, 2);
        Ref<Empty> ref = Ref.to("k");
    }

    static final class Dated extends PRObject {
        @JsonFormat(pattern = "yyyy-MM-dd")
        java.time.LocalDate day = java.time.LocalDate.EPOCH;

        List<String> list = List.of("\ud800");
    }

    static final class Kinds extends PRObject {
        List<Set<Closed>> enums = List.of(EnumSet.of(Closed.TODAY));
        List<Map<Integer, Integer>> maps = List.of(
                Map.of(2, 0, 1, 0), new LinkedHashMap<>(), new TreeMap<>(), new TreeMap<>(Comparator.reverseOrder()));
        Collection<Integer> set = Set.of(2, 1);
        Queue<Integer> queue = new PriorityQueue<>(List.of(1, 2));
        OptionalInt unset;
    }

    final Plain plain = new Plain();
    final Blank blank = new Blank();
    final Nothing nothing = new Nothing();
    final Box<Integer> generic = new Box<>(1, List.of(2));
    final Ticket ownCodec = new Ticket(7);
    final List<Answer> sealed = List.of(new Held(1), new Gone(), Closed.TODAY, new Ticket(2));
    final List<Shape> nameAsProperty = List.of(new Circle(1), new Square(2), new Ticket(3), new Gone(), Closed.TODAY);
    final Square declaredSubtype = new Square(1);
    final List<Animal> nameInArray = List.of(new Animal(), new Dog(), new Pug());
    final Wrapped nameInMap = new Wrapped(1);
    final Box<External> externalName = new Box<>(new External(1), null);
    final Kinded existingName = new Existing("e", 1);
    final Sibling siblingName = new Sibling(new Square(1));
    final Renamed renamed = new Renamed(1, 2);
    final Ordered ordered = new Ordered();
    final Created created = new Created(1, 2);
    final Doubled constructorProperties = new Doubled(3);
    final Name componentAsValue = new Name("n");
    final Range methodAsValue = new Range(1, 2);
    final Map<Spelled, Spelled> spelledEnum = Map.of(Spelled.ONE, Spelled.ONE);
    final Map<Coded, Coded> codedEnum = Map.of(Coded.SEVEN, Coded.SEVEN);
    final Map<Numbered, Numbered> numberedEnum = Map.of(Numbered.ONE, Numbered.ONE);
    final Secretive secretive = new Secretive(1, null, null, null, new Box<>(null, List.of()));
    final Sparse sparse = new Sparse(null, "b");
    final Formatted formatted = new Formatted(LocalDateTime.of(2026, 1, 2, 3, 4), new Ticket(1), Set.of("\ud800"));
    final Converted converted = new Converted(5L);
    final Snake snake = new Snake(1, new Held(2));
    final Accessed accessed = new Accessed();
    final Fixed storedImmutable = new Fixed();
    final Empty storedEmpty = new Empty();
    final Annotated storedAnnotated = new Annotated();
    final Dated storedFormatted = new Dated();
    final Kinds storedKinds = new Kinds();
}
