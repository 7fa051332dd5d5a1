package dev.rookery.internal.codec;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.rookery.Codec;
import dev.rookery.Command;
import dev.rookery.Encoded;
import dev.rookery.PRObject;
import dev.rookery.WireName;
import java.io.DataInput;
import java.io.DataOutput;
import java.io.IOException;
import java.util.ArrayList;
import java.util.HexFormat;
import java.util.List;
import java.util.Optional;
import java.util.TreeMap;
import org.junit.jupiter.api.Test;

class SealedTypesTest {
    sealed interface Answer {}

    sealed interface Refusal extends Answer {}

    @WireName("H")
    record Held(int id) implements Answer {}

    record Taken(List<String> seats) implements Refusal {}

    record Both(Answer first, Refusal second) implements Answer {}

    enum Closed implements Refusal {
        TODAY
    }

    @Encoded(TicketCodec.class)
    record Ticket(int number) implements Answer {}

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

    record Hold() implements Command<Answer> {}

    static final class Desk extends PRObject {
        Answer last;
        Optional<Answer> first;
        final List<Answer> all = new ArrayList<>();
        final TreeMap<String, Answer> byUser = new TreeMap<>();
    }

    private static final List<Answer> ANSWERS = List.of(
            new Held(1),
            new Taken(List.of("a")),
            Closed.TODAY,
            new Ticket(3),
            new Both(new Held(2), Closed.TODAY),
            new Both(null, null));

    private final TypeCodec results = CommandType.of(Hold.class).result();

    @Test
    void aResultComesBackAsItsOwnClass() {
        assertThat(ANSWERS)
                .allSatisfy(answer ->
                        assertThat(results.decode(results.encode(answer))).isEqualTo(answer));
    }

    @Test
    void aStoredObjectHoldsThemAnywhere() {
        TypeCodec desks = TypeCodec.stored(Desk.class);
        for (Answer answer : ANSWERS) {
            Desk desk = new Desk();
            desk.last = answer;
            desk.first = Optional.of(answer);
            desk.all.addAll(ANSWERS);
            desk.byUser.put("u", answer);

            assertThat(desks.decode(desks.encode(desk)))
                    .usingRecursiveComparison()
                    .isEqualTo(desk);
        }
    }

    @Test
    void theFormatIsAMapFromTheWireNameToTheValue() {
        assertThat(HexFormat.of().formatHex(results.encode(new Held(1)).toArray()))
                .isEqualTo("bf6148bf62696401ffff");
    }

    @Test
    void aClassThatTheTypeDoesNotPermitIsNotDecoded() {
        record Refuse() implements Command<Refusal> {}

        assertThatThrownBy(() -> CommandType.of(Refuse.class).result().decode(results.encode(new Held(1))))
                .isInstanceOf(CodecException.class);
    }

    sealed interface Twins {}

    record Twin() implements Twins {}

    @WireName("Twin")
    record OtherTwin() implements Twins {}

    sealed interface Loose {}

    record Untyped(Object content) implements Loose {}

    @Test
    void whatItPermitsIsCheckedAtStartUp() {
        record AskTwins() implements Command<Twins> {}
        record AskLoose() implements Command<Loose> {}

        assertThatThrownBy(() -> CommandType.of(AskTwins.class)).hasMessageContaining("two classes named Twin");
        assertThatThrownBy(() -> CommandType.of(AskLoose.class)).hasMessageContaining("Untyped.content");
    }
}
