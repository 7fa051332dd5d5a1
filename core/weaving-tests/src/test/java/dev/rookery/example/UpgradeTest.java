package dev.rookery.example;

import static org.assertj.core.api.Assertions.assertThat;

import dev.rookery.PRObject;
import dev.rookery.WireName;
import dev.rookery.internal.codec.CommandType;
import dev.rookery.internal.codec.TypeCodec;
import dev.rookery.internal.config.SizeLimits;
import dev.rookery.internal.execution.CommandExecutor;
import dev.rookery.internal.execution.Invocation;
import dev.rookery.internal.execution.LocalView;
import dev.rookery.internal.protocol.Outcome;
import dev.rookery.internal.store.ObjectStore;
import org.junit.jupiter.api.Test;

class UpgradeTest {
    /** A ring's node from before it had any fields. */
    @WireName("Node")
    static final class OldNode extends PRObject {}

    @Test
    void readingAnObjectWhoseClassHasGainedFieldsIsNoChange() {
        CommandExecutor executor = new CommandExecutor(new Ring(), new SizeLimits(1 << 20));
        ObjectStore store = new ObjectStore();
        LocalView earlier = new LocalView(store);
        earlier.set("head", "", TypeCodec.stored(OldNode.class).encodeNamed(new OldNode()));
        earlier.commit();
        CommandType type = CommandType.of(Ring.Walk.class);

        Outcome outcome = executor.execute(
                new Invocation(type.envelope(new Ring.Walk()), 0, 0, Invocation.NO_CALLER), new LocalView(store));

        assertThat(type.resultOf(new Ring.Walk(), outcome)).isEmpty();
    }
}
