package dev.rookery.example;

import static org.assertj.core.api.Assertions.assertThat;

import dev.rookery.PRObject;
import dev.rookery.WireName;
import dev.rookery.internal.codec.CommandType;
import dev.rookery.internal.codec.TypeCodec;
import dev.rookery.internal.state.Capture;
import dev.rookery.internal.state.Invocation;
import dev.rookery.internal.state.LocalView;
import dev.rookery.internal.state.Service;
import dev.rookery.internal.state.Store;
import dev.rookery.internal.wire.Limits;
import dev.rookery.internal.wire.Outcome;
import java.util.ArrayList;
import org.junit.jupiter.api.Test;

class UpgradeTest {
    /** A ring's node from before it had any fields. */
    @WireName("Node")
    static final class OldNode extends PRObject {}

    @Test
    void readingAnObjectWhoseClassHasGainedFieldsIsNoChange() {
        Service service = new Service(new Ring(), new Limits(1 << 20));
        Store store = new Store();
        store.set("head", "", service.decode(TypeCodec.stored(OldNode.class).encodeNamed(new OldNode())));
        CommandType type = CommandType.of(Ring.Walk.class);

        Outcome outcome = service.execute(
                new Invocation(type.envelope(new Ring.Walk()), 0, 0, Invocation.NOBODY),
                new LocalView(service, store, Capture.none(), new ArrayList<>()));

        assertThat(type.resultOf(new Ring.Walk(), outcome)).isEmpty();
    }
}
