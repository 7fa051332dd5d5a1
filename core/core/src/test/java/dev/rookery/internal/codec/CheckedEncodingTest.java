package dev.rookery.internal.codec;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.rookery.Codec;
import dev.rookery.Encoded;
import dev.rookery.PRObject;
import dev.rookery.Ref;
import dev.rookery.internal.bytes.ByteSlice;
import java.io.DataInput;
import java.io.DataOutput;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.Date;
import java.util.HashSet;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import java.util.TreeSet;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** An object is stored only if it would come back, whatever users' code does while it is decoded. */
class CheckedEncodingTest {
    record Cents(long value) {
        Cents {
            value *= 100;
        }
    }

    record Order(List<String> lines) {
        Order {
            if (lines.isEmpty()) {
                throw new IllegalArgumentException("An order needs a line.");
            }
            if (lines.contains("fatal")) {
                throw new AssertionError("fatal");
            }
            if (lines.contains("number")) {
                lines.add(String.valueOf(Integer.parseInt(lines.get(0))));
            }
        }
    }

    static final class Unmade {
        Unmade() {
            throw new UnsupportedOperationException();
        }

        Unmade(int unused) {}
    }

    @Encoded(CountCodec.class)
    record Count(int number) {}

    static final class CountCodec implements Codec<Count> {
        @Override
        public void write(Count count, DataOutput out) throws IOException {
            out.writeInt(count.number());
        }

        /** Loses the higher bits. */
        @Override
        public Count read(DataInput in) throws IOException {
            return new Count((byte) in.readInt());
        }
    }

    static final class Cart extends PRObject {
        Cents price;
        Order order = new Order(new ArrayList<>(List.of("book")));
        Count count = new Count(1);
        Ref<Cart> next = Ref.to("k");
        Set<List<String>> groups = new LinkedHashSet<>();
        Unmade unmade;
        Date date;
        String note = "";
    }

    static final class Shop extends PRObject {
        Set<Cart> carts = new LinkedHashSet<>();
    }

    /** Its hash code stands for one that differs between replicas. */
    static final class Entry {
        transient int hash;
        Set<Entry> others = new HashSet<>();

        @Override
        public int hashCode() {
            return hash;
        }

        @Override
        public boolean equals(Object other) {
            return this == other;
        }
    }

    static final class Ledger extends PRObject {
        Set<Entry> entries = new HashSet<>();
    }

    private final TypeCodec codec = TypeCodec.stored(Cart.class);
    private final Cart cart = new Cart();

    @ParameterizedTest
    @ValueSource(ints = {0, 2000, 100_000})
    void theCheckLeavesTheBytesAloneAndAnyChangeShows(int noteLength) {
        cart.note = "n".repeat(noteLength);
        ByteSlice encoded = codec.encodeChecked(cart, null);

        assertThat(codec.encodeNamed(cart)).isEqualTo(encoded);
        assertThat(codec.isEncodingOf(encoded, cart, null)).isTrue();
        cart.order.lines().set(0, "look");
        assertThat(codec.isEncodingOf(encoded, cart, null)).isFalse();
    }

    @Test
    void aConstructorThatChangesItsArgumentFails() {
        cart.price = new Cents(5);

        assertRefused("Cart.price holds a value that would come back as another value");
    }

    @Test
    void aConstructorThatRefusesTheValueFailsWithItsOwnWords() {
        cart.order.lines().clear();

        assertRefused("the constructor of Order threw IllegalArgumentException: An order needs a line.");
    }

    @Test
    void theJdksWordsAreLeftOut() {
        cart.order.lines().add("number");

        assertThatThrownBy(() -> codec.encodeChecked(cart, null))
                .hasMessage("Cart cannot be encoded: the constructor of Order threw NumberFormatException.");
    }

    @Test
    void anErrorStaysAnError() {
        cart.order.lines().add("fatal");

        assertThatThrownBy(() -> codec.encodeChecked(cart, null)).isInstanceOf(AssertionError.class);
    }

    @Test
    void aClassWhoseConstructorAlwaysThrowsFailsEveryTime() {
        cart.unmade = new Unmade(1);

        assertRefused("the constructor of Unmade threw");
        assertRefused("the constructor of Unmade threw");
    }

    @Test
    void aCodecThatLosesPartOfTheValueFails() {
        cart.count = new Count(1000);

        assertRefused("Cart.count holds a value that would come back as another value");
    }

    @Test
    void aSetWhoseElementsHaveBecomeEqualFails() {
        List<String> changed = new ArrayList<>();
        cart.groups.addAll(List.of(changed, List.of("a")));
        changed.add("a");

        assertRefused("Cart.groups holds a value that would come back as another value");
    }

    @Test
    @SuppressWarnings("JavaUtilDate")
    void aSubclassOfDateFails() {
        cart.date = new Date(0) {};

        assertRefused("Cart.date holds a subclass of Date");
    }

    @Test
    void aSetThatHoldsAnObjectAndItsReplacementHasOneReference() {
        ReferenceResolver sameKey = new ReferenceResolver() {
            @Override
            public Target targetOf(PRObject object) {
                return new Target("k", "", "Cart");
            }

            @Override
            public PRObject objectAt(Target target) {
                return cart;
            }
        };
        Shop shop = new Shop();
        shop.carts.add(cart);
        ByteSlice once = TypeCodec.stored(Shop.class).encodeChecked(shop, sameKey);
        shop.carts.add(new Cart());

        assertThat(TypeCodec.stored(Shop.class).encodeChecked(shop, sameKey)).isEqualTo(once);
    }

    @ParameterizedTest
    @ValueSource(ints = {0, 2})
    void ofTwoFaultsInAHashedSetEveryReplicaReportsTheSame(int hash) {
        Entry first = new Entry();
        first.hash = hash;
        first.others = new TreeSet<>(Comparator.comparing(Entry::hashCode));
        Entry second = new Entry();
        second.hash = 1;
        second.others = new HashSet<>() {};
        Ledger ledger = new Ledger();
        ledger.entries.addAll(List.of(first, second));

        assertThatThrownBy(() -> TypeCodec.stored(Ledger.class).encodeChecked(ledger, null))
                .hasMessageContaining("a collection with a comparator");
    }

    @Test
    void aCycleThatBranchesInHashedSetsFailsAtItsFirstPath() {
        Ledger ledger = new Ledger();
        ledger.entries.addAll(List.of(new Entry(), new Entry()));
        ledger.entries.forEach(entry -> entry.others = ledger.entries);

        assertThatThrownBy(() -> TypeCodec.stored(Ledger.class).encodeChecked(ledger, null))
                .hasMessageContaining("holds itself");
    }

    private void assertRefused(String words) {
        assertThatThrownBy(() -> codec.encodeChecked(cart, null))
                .isInstanceOf(CodecException.class)
                .hasMessageContaining(words);
    }
}
