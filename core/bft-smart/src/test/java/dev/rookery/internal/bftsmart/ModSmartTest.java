package dev.rookery.internal.bftsmart;

import static org.assertj.core.api.Assertions.assertThat;

import dev.rookery.internal.bftsmart.PeerMessage.Accept;
import dev.rookery.internal.bftsmart.PeerMessage.Propose;
import dev.rookery.internal.bftsmart.PeerMessage.StopData;
import dev.rookery.internal.bftsmart.PeerMessage.Sync;
import dev.rookery.internal.consensus.EngineSettings;
import dev.rookery.internal.consensus.LogPosition;
import dev.rookery.internal.consensus.Member;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** The patched library alone, in replicas whose messages are carried by hand. */
final class ModSmartTest {
    private static final byte[] OLD = {1};
    private static final byte[] NEW = {2};

    private final List<PeerMessage> sent = new ArrayList<>();
    private final Map<Integer, StopData> reports = new HashMap<>();
    private final List<ModSmart> replicas = group(3);

    /** Around the first lap of the ids, the second, and where an int would overflow. */
    @ParameterizedTest
    @ValueSource(longs = {0, 14, 15, 16, (1L << 30) + 14, (1L << 30) + 15, Integer.MAX_VALUE, 1L << 40})
    void aNewLeaderKeepsAValueThatOnlyOneOfItsQuorumHasVotedFor(long last) {
        replicas.forEach(replica -> replica.advance(last));
        replica(0).receive(new Propose(last + 1, 0, OLD));
        replica(2).receive(new Propose(last + 1, 0, OLD));
        replica(0).receive(2, replica(2).vote());
        assertThat(replica(0).decision()).isEqualTo(OLD);

        changeLeader(1, 2);
        replica(1).receive(2, replica(2).vote());
        assertThat(replica(1).decision()).isEqualTo(OLD);
    }

    @Test
    void aNewLeaderPrefersTheVoteOfTheLaterRegency() {
        replica(1).follow(1);
        replica(1).receive(new Propose(1, 1, NEW));
        replica(2).receive(new Propose(1, 0, OLD));

        changeLeader(2, 1);
        assertThat(replica(2).proposal().value()).isEqualTo(NEW);
    }

    @Test
    void votesThatOvertakeTheirProposalDecideOnceItComes() {
        Propose proposal = new Propose(1, 0, OLD);
        for (int voter = 0; voter < 2; voter++) {
            replica(voter).receive(proposal);
            replica(2).receive(voter, replica(voter).vote());
        }
        assertThat(replica(2).decision()).isNull();
        replica(2).receive(proposal);
        assertThat(replica(2).decision()).isEqualTo(OLD);
    }

    @Test
    void aVoteOfAnEarlierRegencyDoesNotCount() {
        replica(0).receive(new Propose(1, 0, OLD));
        Accept stale = replica(0).vote();
        replica(2).receive(0, stale);
        replica(2).follow(1_000_000);
        replica(2).receive(new Propose(1, 1_000_000, OLD));
        replica(2).receive(0, stale);
        assertThat(replica(2).vote()).isNotNull();
        assertThat(replica(2).decision()).isNull();
    }

    @ParameterizedTest
    @ValueSource(ints = {2, 3, 4, 15})
    void aLeaderChangeFitsItsFrameWhenEveryReplicaHasVotedForAnEntryOfTheLargestSize(int size) {
        byte[] entry = new byte[100_000];
        List<ModSmart> group = group(size);
        group.forEach(replica -> replica.receive(new Propose(1, 0, entry)));
        for (int replica = 0; replica < size; replica++) {
            for (int peer = 0; peer < size; peer++) {
                group.get(replica).receiveStop(peer, 1);
            }
        }
        for (int peer = 0; peer < size && group.get(1).collecting(); peer++) {
            if (peer != 1) {
                group.get(1).receive(peer, reports.get(peer));
            }
        }

        Member self = new Member(0, 0, "localhost", 1, 2);
        EngineLimits limits = EngineLimits.of(new EngineSettings(
                "test",
                self,
                Collections.nCopies(size, self),
                entry.length,
                Duration.ofSeconds(1),
                null,
                LogPosition.START,
                0,
                null));
        assertThat(first(Sync.class).payload().length).isBetween(entry.length, limits.frameBytes());
    }

    private List<ModSmart> group(int size) {
        return IntStream.range(0, size)
                .mapToObj(id -> new ModSmart(id, size, (peer, message) -> {
                    sent.add(message);
                    if (message instanceof StopData report) {
                        reports.put(id, report);
                    }
                }))
                .toList();
    }

    /** Opens the regency that has its leader's number. */
    private void changeLeader(int leader, int follower) {
        replica(leader).receiveStop(follower, leader);
        replica(follower).receiveStop(leader, leader);
        replica(leader).receive(follower, reports.get(follower));
        replica(follower).receive(leader, first(Sync.class));
        assertThat(replica(leader).leads()).isTrue();
    }

    private ModSmart replica(int id) {
        return replicas.get(id);
    }

    private <M extends PeerMessage> M first(Class<M> kind) {
        return sent.stream()
                .filter(kind::isInstance)
                .map(kind::cast)
                .findFirst()
                .orElseThrow();
    }
}
