package dev.rookery.internal.client;

import static org.assertj.core.api.Assertions.assertThat;

import dev.rookery.ClusterConfig;
import dev.rookery.Node;
import dev.rookery.PartitioningOracle;
import dev.rookery.internal.bytes.ByteSlice;
import dev.rookery.internal.bytes.Encoder;
import dev.rookery.internal.connection.AddressBook;
import dev.rookery.internal.protocol.Envelope;
import dev.rookery.internal.protocol.Frame;
import dev.rookery.internal.protocol.Outcome;
import dev.rookery.internal.transport.Link;
import dev.rookery.internal.transport.VirtualLoop;
import dev.rookery.scheduling.Footprint;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.List;
import java.util.OptionalInt;
import java.util.Queue;
import java.util.function.Function;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** A client's protocol on a loop with a clock of its own, against a leader that turns some commands away. */
class RequestRouterTest {
    private final VirtualLoop loop = new VirtualLoop((node, caller) -> linkToLeader(caller));
    private final List<String> tries = new ArrayList<>();
    private final List<String> done = new ArrayList<>();
    private Function<String, Outcome> leader = type -> Outcome.BUSY;

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void aCallThatIsTurnedAwayComesAgainEverMoreRarelyButSoonAfterThereIsRoom(boolean ordered) {
        start(caller(ordered), "a");

        loop.pass(10_000);
        assertThat(tries).hasSizeBetween(10, 30);

        leader = type -> Outcome.NOTHING;
        loop.pass(600);
        assertThat(done).containsExactly("a");
    }

    @Test
    void aCallThatRestsHoldsUpNoOtherRetry() {
        RequestRouter router = caller(false);
        start(router, "resting");
        loop.pass(10_000);

        Queue<Outcome> answers = new ArrayDeque<>(List.of(Outcome.needs(Footprint.writes("more")), Outcome.NOTHING));
        leader = type -> type.equals("resting") ? Outcome.BUSY : answers.remove();
        start(router, "widening");
        loop.pass(0);

        assertThat(done).containsExactly("widening");
    }

    private RequestRouter caller(boolean ordered) {
        ClusterConfig config = ClusterConfig.builder()
                .nodes(List.of(new Node(0, 0, "127.0.0.1", 1, 2)))
                .build();
        return new RequestRouter(
                loop, new AddressBook(config), PartitioningOracle.byHash(), ordered, OptionalInt.empty());
    }

    private void start(RequestRouter router, String type) {
        router.start(new Call(new Envelope(type, Footprint.writes(type), ByteSlice.EMPTY), false, 60_000) {
            @Override
            protected void answered(Outcome outcome) {
                done.add(type);
            }

            @Override
            protected void gaveUp(boolean mayHaveRun, String why) {
                throw new AssertionError(why);
            }
        });
    }

    private Link linkToLeader(Link.Listener caller) {
        return loop.linkTo(frame -> caller.received(answer(frame)));
    }

    private Frame answer(Frame frame) {
        if (frame instanceof Frame.Submit submit && submit.requests().count() > 0) {
            Encoder replies = new Encoder();
            submit.requests().forEach((index, number, type, turn, body) -> {
                String name = submit.requests().types().get(type);
                tries.add(name);
                leader.apply(name).write(replies.number(number));
            });
            return new Frame.Replies(replies.done());
        }
        return frame instanceof Frame.Attach ? new Frame.Accepted(1, 1 << 20, false, 7) : new Frame.Heartbeat();
    }
}
