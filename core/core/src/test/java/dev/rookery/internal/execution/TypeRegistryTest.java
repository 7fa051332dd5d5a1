package dev.rookery.internal.execution;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;
import static org.assertj.core.api.Assertions.assertThatIllegalStateException;

import dev.rookery.Command;
import dev.rookery.PRObject;
import dev.rookery.StateMachine;
import dev.rookery.WireName;
import org.junit.jupiter.api.Test;

class TypeRegistryTest {
    sealed interface Order extends Command<Void> {}

    record Buy() implements Order {}

    record Sell() implements Order {}

    private final TypeRegistry declarations = new TypeRegistry();

    @Test
    void aSealedTypeDeclaresAllThatItPermits() {
        declarations.accepts(Order.class);

        assertThat(declarations.command("Buy")).isNotNull();
        assertThat(declarations.command("Sell")).isNotNull();
        assertThat(declarations.command("Order")).isNull();
    }

    @Test
    void twoClassesCannotShareAWireName() {
        @WireName("Buy")
        record Purchase() implements Command<Void> {}
        declarations.accepts(Buy.class);

        assertThatIllegalArgumentException()
                .isThrownBy(() -> declarations.accepts(Purchase.class))
                .withMessageContainingAll("Buy", "Purchase", "@WireName");
    }

    @Test
    void aCommandHasOneHandler() {
        declarations.handles(Order.class, command -> null);

        assertThatIllegalArgumentException()
                .isThrownBy(() -> declarations.handles(Sell.class, command -> null))
                .withMessageContaining("Sell has two handlers");
    }

    @Test
    void aStoredClassNeedsAConstructorWithoutParameters() {
        class Inner extends PRObject {
            @SuppressWarnings("UnusedMethod") // The library looks at it.
            Inner(int unused) {}
        }

        assertThatIllegalArgumentException()
                .isThrownBy(() -> declarations.stores(Inner.class))
                .withMessageContainingAll("Inner", "constructor without parameters");
    }

    @Test
    void nothingIsDeclaredOnceTheServiceRuns() {
        declarations.freeze(StateMachine.class);

        assertThatIllegalStateException()
                .isThrownBy(() -> declarations.accepts(Buy.class))
                .withMessageContaining("in its constructor");
    }
}
