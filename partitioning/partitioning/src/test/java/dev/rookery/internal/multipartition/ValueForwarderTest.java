package dev.rookery.internal.multipartition;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.fail;

import dev.rookery.internal.bytes.ByteSlice;
import dev.rookery.internal.multipartition.channel.ReliableChannels;
import dev.rookery.internal.multipartition.execution.Inbox;
import dev.rookery.internal.multipartition.message.PartitionMessage;
import dev.rookery.internal.multipartition.settlement.SettleRule;
import dev.rookery.internal.session.ByteBudget;
import dev.rookery.internal.store.ObjectId;
import dev.rookery.internal.transport.Mailbox;
import dev.rookery.internal.transport.VirtualLoop;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;

class ValueForwarderTest {
    private static final int OWNER = 1;
    private static final long EARLIER = 1;
    private static final long LATER = 2;

    @Test
    void aCommandUsesTheOwnersShareIfThatReachesTheLoopBeforeTheComputedOne() {
        Inbox earlier = new Inbox(false);
        Inbox later = new Inbox(false);
        Mailbox<Runnable> toLoop =
                new Mailbox<>(new VirtualLoop((node, listener) -> fail("The forwarder opens no link.")), Runnable::run);
        ValueForwarder forwarder = new ValueForwarder(
                0,
                new ReliableChannels(),
                new SettleRule(16, new ByteBudget(1 << 20), 0),
                new UnloggedValues(),
                toLoop,
                command -> command == EARLIER ? earlier : later);
        ObjectId object = new ObjectId("key", "name");
        Inbox.Key share = new Inbox.Key(OWNER, PartitionMessage.MessageId.SHARE);
        ByteSlice owners = ByteSlice.of(new byte[] {0, 1, 7});

        forwarder.announced(OWNER, new PartitionMessage.Forward(LATER, EARLIER, List.of(object)));
        earlier.computed.publish(Map.of(object, ByteSlice.of(new byte[] {8})));
        assertThat(later.put(share, owners)).as("the owner's share is logged").isTrue();
        toLoop.drain();

        assertThat(later.get(share)).isEqualTo(owners);
    }
}
