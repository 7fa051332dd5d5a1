package dev.rookery.internal.schema;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.fasterxml.jackson.annotation.JsonAlias;
import com.fasterxml.jackson.annotation.JsonCreator;
import com.fasterxml.jackson.annotation.JsonIgnoreProperties;
import dev.rookery.Command;
import dev.rookery.PRObject;
import dev.rookery.Schema;
import dev.rookery.Table;
import dev.rookery.WireName;
import dev.rookery.internal.bytes.Encoder;
import dev.rookery.internal.codec.TypeCodec;
import dev.rookery.internal.protocol.Outcome;
import java.util.List;
import java.util.Map;
import java.util.PriorityQueue;
import java.util.Queue;
import org.junit.jupiter.api.Test;

/** Changes that look harmless, and that would lose or misread stored values. */
class LossyChangesTest {
    private final Release.Partition partition = new Release.Partition();

    @WireName("A")
    @JsonIgnoreProperties(ignoreUnknown = true)
    static class Lax extends PRObject {
        long a;
    }

    @WireName("A")
    @JsonIgnoreProperties(ignoreUnknown = true)
    static class LaxWithB extends PRObject {
        long a;
        long b = 7;
    }

    @Test
    void aClassThatIgnoresUnknownFieldsStillKeepsALaterReleases() {
        Release first = activated(Lax.class);
        Release second = activated(LaxWithB.class);
        second.change(LaxWithB.class, object -> object.b++);
        assertThat(first.schema().canRead(second.schema())).isFalse();

        partition.activate(first);
        first.change(Lax.class, object -> object.a++);

        assertThat(activated(LaxWithB.class).get(LaxWithB.class).b).isEqualTo(8);
    }

    enum Tier {
        SILVER,
        GOLD
    }

    enum Lenient {
        SILVER,
        PREMIUM;

        @JsonCreator
        static Lenient of(String name) {
            return name.equals("PREMIUM") ? PREMIUM : SILVER;
        }
    }

    enum Merged {
        @JsonAlias("SILVER")
        GOLD
    }

    @WireName("A")
    static class ByTier extends PRObject {
        Map<Tier, Long> totals = Map.of(Tier.SILVER, 5L, Tier.GOLD, 7L);
    }

    @WireName("A")
    static class ByLenient extends PRObject {
        Map<Lenient, Long> totals;
    }

    @WireName("A")
    static class ByMerged extends PRObject {
        Map<Merged, Long> totals;
    }

    @Test
    void constantsAreNeitherRenamedByACreatorNorMergedAsKeys() {
        activated(ByTier.class).change(ByTier.class, object -> {});

        assertThat(problems(ByLenient.class)).contains("@JsonAlias(\"GOLD\")");
        assertThat(problems(ByMerged.class)).contains("two keys that have become equal");
    }

    record Reused(@JsonAlias("price") long net, long price) {}

    enum Swapped {
        @JsonAlias("B")
        A,
        B
    }

    @Test
    void anAliasThatAnotherMemberHidesIsRefused() {
        for (Class<?> type : List.of(Reused.class, Swapped.class)) {
            assertThatIllegalArgumentException()
                    .isThrownBy(() -> TypeCodec.stored(type))
                    .withMessageContaining("has no effect");
        }
    }

    @WireName("N")
    record One(long a) implements Command<Void> {}

    @WireName("N")
    record WithZero(long a, long b) implements Command<Void> {}

    @WireName("N")
    record WithBox(long a, Long b) {}

    @WireName("N")
    record WithOther(long a, long c) implements Command<Void> {}

    @WireName("N")
    record WithList(long a, List<String> b) {
        WithList {
            b = List.copyOf(b);
        }
    }

    @WireName("N")
    record WithText(long a, String b) {}

    @Test
    void anUnsetFieldThatARollbackLeavesBehindIsRemembered() {
        Release first = activated(table(One.class), One.class);
        Table<Long, WithZero> zeros = table(WithZero.class);
        Release second = activated(zeros, WithZero.class);
        second.putRow(zeros, 1L, new WithZero(1, 0));
        second.schedule(new WithZero(1, 0));
        assertThat(partition.activate(first)).isEmpty();

        assertThat(problems(table(WithText.class), One.class)).contains("N.b had the type long");
        assertThat(activated(table(WithOther.class), WithOther.class).fire().kind())
                .isEqualTo(Outcome.Kind.DONE);
    }

    @Test
    void theZeroOfABoxIsNotUnset() {
        Release first = activated(table(One.class));
        Table<Long, WithBox> boxes = table(WithBox.class);
        activated(boxes).putRow(boxes, 1L, new WithBox(1, 0L));

        assertThat(partition.activate(first)).first().asString().contains("N.b holds a value");
    }

    @Test
    void aConstructorThatRejectsAMissingFieldIsFoundBeforeTheSwitch() {
        Table<Long, One> ones = table(One.class);
        activated(ones).putRow(ones, 1L, new One(1));

        assertThat(problems(table(WithList.class))).contains("N.b is new", "NullPointerException");
    }

    @Test
    void anOlderClientDoesNotReadNullAsZero() {
        assertThatThrownBy(() -> TypeCodec.event(WithZero.class)
                        .decode(TypeCodec.event(WithBox.class).encode(new WithBox(1, null))))
                .hasMessageContaining("would read as zero");
    }

    @WireName("A")
    static class Heap extends PRObject {
        PriorityQueue<Long> waiting;
    }

    @WireName("A")
    static class Line extends PRObject {
        Queue<Long> waiting;
    }

    @Test
    void aCollectionCannotTakeAnotherKindOfOrder() {
        activated(Heap.class);

        assertThat(problems(Line.class)).contains("had the type PriorityQueue<Long>");
    }

    @Test
    void aRenamedEventIsRefusedAndARemovedOneIsReported() {
        Release first = activated(Tier.class);

        assertThat(problems(Merged.class)).contains("@WireName(\"Tier\")");
        assertThat(Schema.of(first).problemsWith(new Release())).hasSize(1);
        assertThat(problems()).isEmpty();
    }

    @WireName("Purse")
    static class BigPurse extends PRObject {
        NestedTypesTest.Much money = new NestedTypesTest.Much(500);
    }

    @Test
    void aCodecThatReadsOnlyAPartOfItsEarlierBytesIsRefused() {
        Release big = activated(BigPurse.class);
        big.change(BigPurse.class, purse -> {});

        assertThat(problems(NestedTypesTest.Purse.class)).contains("leaves unread");
        assertThat(Schema.of(big).problemsWith(new Release(NestedTypesTest.Purse.class)))
                .hasSize(1);
    }

    @WireName("A")
    static class LaxWithList extends PRObject {
        long a;
        List<String> b;
    }

    @Test
    void aRestoreTellsTheClusterOfTheFieldsThatItsServiceKeeps() {
        Release first = activated(Lax.class);
        activated(LaxWithB.class).change(LaxWithB.class, object -> {});
        ServiceSchema restored = first.schema().with(partition.schema);

        partition.schema = KeptFields.addTo(
                first.schema(),
                new Encoder().number(1).raw(KeptFields.of(restored)).done());

        assertThat(problems(LaxWithList.class)).contains("does not fit");
        assertThat(problems(LaxWithB.class)).isEmpty();
        assertThat(KeptFields.addTo(restored, new Encoder().number(1).text("A").done()))
                .isEqualTo(restored);
    }

    private static <R> Table<Long, R> table(Class<R> row) {
        return Table.of("t", Long.class, row);
    }

    private String problems(Object... declared) {
        return String.join(" ", partition.activate(new Release(declared)));
    }

    private Release activated(Object... declared) {
        Release release = new Release(declared);
        assertThat(partition.activate(release)).isEmpty();
        return release;
    }
}
