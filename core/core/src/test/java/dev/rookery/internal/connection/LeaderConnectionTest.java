package dev.rookery.internal.connection;

import static org.assertj.core.api.Assertions.assertThat;

import dev.rookery.ClusterConfig;
import dev.rookery.Node;
import dev.rookery.internal.consensus.EngineListener;
import dev.rookery.internal.protocol.Frame;
import dev.rookery.internal.transport.Link;
import dev.rookery.internal.transport.VirtualLoop;
import java.util.ArrayList;
import java.util.List;
import java.util.function.IntUnaryOperator;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

class LeaderConnectionTest implements LeaderConnection.User {
    private record Dial(int replica, long millis) {}

    private static final ClusterConfig CONFIG = ClusterConfig.builder()
            .nodes(IntStream.range(0, 3)
                    .mapToObj(replica -> new Node(0, replica, "127.0.0.1", 1 + replica, 11 + replica))
                    .toList())
            .build();

    private final VirtualLoop loop = new VirtualLoop(this::connect);
    private final List<Dial> dials = new ArrayList<>();
    private IntUnaryOperator leaderKnownTo = replica -> EngineListener.NO_LEADER;

    @Test
    void aRedirectToALeaderIsFollowedAtOnceHoweverLongTheElectionHasTaken() {
        new LeaderConnection(loop, new AddressBook(CONFIG), 0, 0, this);
        loop.pass(1000);
        dials.clear();

        leaderKnownTo = replica -> (replica + 2) % 3;
        loop.pass(200);

        assertThat(dials.get(1))
                .isEqualTo(new Dial(
                        leaderKnownTo.applyAsInt(dials.get(0).replica()),
                        dials.get(0).millis()));
    }

    @Test
    void replicasThatNameEachOtherAreAskedWithBackOff() {
        leaderKnownTo = replica -> (replica + 1) % 3;
        new LeaderConnection(loop, new AddressBook(CONFIG), 0, 0, this);

        loop.pass(1000);

        assertThat(dials).hasSizeBetween(10, 30);
    }

    @Override
    public Frame purpose() {
        return new Frame.Attach(Frame.Attach.NEW);
    }

    @Override
    public void connected(Frame.Accepted accepted) {
        throw new AssertionError("No replica accepts.");
    }

    @Override
    public void received(Frame frame) {
        throw new AssertionError("Replicas only redirect.");
    }

    @Override
    public void refused(String reason) {
        throw new AssertionError(reason);
    }

    private Link connect(Node node, Link.Listener listener) {
        dials.add(new Dial(node.replica(), loop.monotonicMillis()));
        loop.execute(() -> listener.received(new Frame.Redirect(leaderKnownTo.applyAsInt(node.replica()))));
        return loop.linkTo(frame -> {});
    }
}
