package dev.rookery.internal.divergence;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.rookery.ClusterConfig;
import dev.rookery.Node;
import dev.rookery.internal.connection.AddressBook;
import dev.rookery.internal.environment.DivergedException;
import dev.rookery.internal.environment.Environment;
import dev.rookery.internal.environment.ReplicaContext;
import dev.rookery.internal.environment.VirtualEnvironment;
import dev.rookery.internal.protocol.AdminFrame;
import dev.rookery.internal.transport.Link;
import dev.rookery.internal.transport.VirtualLoop;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

/** Replica 0 of four has the digest 0. */
class DigestComparatorTest {
    private static final ClusterConfig CONFIG = ClusterConfig.builder()
            .nodes(IntStream.range(0, 4)
                    .mapToObj(replica -> new Node(0, replica, "127.0.0.1", 1 + replica, 11 + replica))
                    .toList())
            .build();
    private static final AdminFrame.Digest OWN = AdminFrame.Digest.of(0);
    private static final AdminFrame.Digest OTHER = AdminFrame.Digest.of(1);

    private final VirtualLoop loop = new VirtualLoop(this::connect);
    private final List<String> doubts = new ArrayList<>();
    private List<AdminFrame.Digest> ofPeers = List.of();

    @Test
    void aReplicaThatIsOutvotedStops() {
        assertThatThrownBy(() -> compare(OTHER, OTHER, OTHER))
                .isInstanceOf(DivergedException.class)
                .hasMessageContaining("p0r1 and p0r2 and p0r3 agree");
    }

    @Test
    void aReplicaIsInDoubtIfNoMajorityAgrees() {
        compare(OWN, OTHER, OTHER);

        assertThat(doubts).singleElement().asString().contains("p0r2 and p0r3", "serves no client");
    }

    @Test
    void oneFaultyPeerCannotCauseADoubt() {
        compare(OWN, OTHER, AdminFrame.Digest.NONE);

        assertThat(doubts).isEmpty();
    }

    private void compare(AdminFrame.Digest... peers) {
        ofPeers = List.of(peers);
        Environment environment = new VirtualEnvironment(loop, 1) {
            @Override
            public void propose(byte[] entry) {
                throw new AssertionError("A comparison logs nothing.");
            }
        };
        DigestComparator.DigestSource source = new DigestComparator.DigestSource() {
            @Override
            public AdminFrame.AskDigest next() {
                return new AdminFrame.AskDigest(false, 0, 1);
            }

            @Override
            public AdminFrame.Digest answer(AdminFrame.AskDigest question) {
                return OWN;
            }

            @Override
            public String describe(AdminFrame.AskDigest question) {
                return "a command";
            }
        };
        ReplicaContext context =
                new ReplicaContext(CONFIG, CONFIG.nodes().get(0), environment, new AddressBook(CONFIG));
        DigestComparator comparator = new DigestComparator(context, source, () -> {}, doubts::add);
        loop.pass(context.leaderTimeoutMillis() / 2);
        comparator.close();
    }

    private Link connect(Node node, Link.Listener listener) {
        return loop.linkTo(frame -> {
            if (frame instanceof AdminFrame.AskDigest) {
                listener.received(ofPeers.get(node.replica() - 1));
            }
        });
    }
}
