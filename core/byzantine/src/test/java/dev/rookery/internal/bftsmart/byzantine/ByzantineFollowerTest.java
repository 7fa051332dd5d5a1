package dev.rookery.internal.bftsmart.byzantine;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.catchThrowable;
import static org.junit.jupiter.api.Assertions.assertDoesNotThrow;

import dev.rookery.internal.bftsmart.byzantine.ByzantineConsensus.BadMessageException;
import dev.rookery.internal.bftsmart.byzantine.ByzantineMessage.Kind;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** What replica 3 of four votes for, when a script speaks for its peers. Replica 1 leads regencies 1 and 5. */
class ByzantineFollowerTest {
    private static final long OWN = 13;
    private static final byte[] OLD = {1};
    private static final byte[] NEW = {2};
    private static final StopData.Vote FOR_OLD = new StopData.Vote(1, EntryHash.of(OLD));

    private final List<EntryHash> written = new ArrayList<>();
    private final List<EntryHash> committed = new ArrayList<>();
    private final ByzantineConsensusNode follower = new ByzantineConsensusNode(3, 4, OWN, new Signer(3));

    @Test
    void itVotesInALaterRegencyOnlyOnReportsThatTheirReplicasHaveSigned() throws BadMessageException {
        peersSay(OWN, 1, 0);
        propose(1, 1, NEW);
        for (int replica = 0; replica < 3; replica++) {
            report(1, new StopData(replica, 1, 1, null, List.of()));
        }
        assertThat(written).isEmpty();

        report(0, new StopData(0, 1, 1, null, List.of()));
        report(2, new StopData(2, 1, 1, null, List.of()));
        assertThat(written).containsExactly(EntryHash.of(NEW));
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void itVotesForNoOtherEntryThanTheOneThatMayBeDecided(boolean proposesThatOne) throws BadMessageException {
        peersSay(OWN, 1, 0);
        report(0, new StopData(0, 1, 1, FOR_OLD, List.of(FOR_OLD)));
        report(1, new StopData(1, 1, 1, null, List.of()));
        report(2, new StopData(2, 1, 1, null, List.of(FOR_OLD)));
        propose(1, 1, proposesThatOne ? OLD : NEW);
        assertThat(written).isEqualTo(proposesThatOne ? List.of(EntryHash.of(OLD)) : List.of());
    }

    @Test
    void aReportThatNamesAnEntryTwiceIsNotTwoWitnesses() throws BadMessageException {
        peersSay(OWN, 5, 0);
        report(0, new StopData(0, 5, 1, FOR_OLD, List.of(FOR_OLD)));
        report(2, new StopData(2, 5, 1, FOR_OLD, List.of(FOR_OLD)));
        List<StopData.Vote> madeUp =
                List.of(new StopData.Vote(2, EntryHash.of(NEW)), new StopData.Vote(3, EntryHash.of(NEW)));
        Throwable refusal = catchThrowable(() -> report(1, new StopData(1, 5, 1, madeUp.get(0), madeUp)));
        propose(1, 5, NEW);
        assertThat(written).isEmpty();
        assertThat(refusal).isInstanceOf(BadMessageException.class);
    }

    @Test
    void aReportFromFurtherOnFreesNoLeader() throws BadMessageException {
        peersSay(OWN, 1, 0);
        report(0, new StopData(0, 1, 2, null, List.of()));
        report(1, new StopData(1, 1, 1, null, List.of()));
        report(2, new StopData(2, 1, 1, null, List.of()));
        propose(1, 1, NEW);
        assertThat(written).isEmpty();
    }

    @Test
    void afterARestartItDoesNotVoteWhereItMayHaveVotedBefore() throws BadMessageException {
        peersSay(OWN + 1, 0, 1);
        for (long position = 1; position <= 3; position++) {
            propose(position, 0, OLD);
            hear(0, new ByzantineMessage(Kind.DECIDED, position, 0, OLD));
            hear(1, new ByzantineMessage(Kind.DECIDED, position, 0, OLD));
        }
        assertThat(written).isEmpty();

        propose(4, 0, NEW);
        assertThat(written).containsExactly(EntryHash.of(NEW));
    }

    @Test
    void farBehindItJoinsOnlyACommitThatTwoPeersShareAndStandsByIt() throws BadMessageException {
        peersSay(OWN, 0, 5000);
        ByzantineMessage commit =
                new ByzantineMessage(Kind.COMMIT, 5001, 0, EntryHash.of(OLD).bytes());
        ByzantineMessage fetch = new ByzantineMessage(Kind.FETCH, 5001, 0, new byte[0]);
        hear(1, commit);
        hear(1, commit);
        hear(0, new ByzantineMessage(Kind.COMMIT, 5001, 0, EntryHash.of(NEW).bytes()));
        hear(0, fetch);
        assertThat(committed).isEmpty();

        hear(2, commit);
        hear(1, new ByzantineMessage(Kind.COMMIT, 5002, 0, EntryHash.of(NEW).bytes()));
        hear(0, fetch);
        assertThat(committed).containsExactly(EntryHash.of(OLD));
    }

    @Test
    void theWishOfAPeerThatMayHaveRestartedSinceOpensNoRegency() throws BadMessageException {
        peersSay(OWN, 0, 0);
        hear(0, new PeerStatus(0, true, 1, 1, 0, founders(OWN)).toMessage());
        for (int tick = 0; tick < ByzantineConsensus.TICKS_PER_TIMEOUT; tick++) {
            follower.tick();
        }
        hear(1, new PeerStatus(1, true, 1, 1, 0, founders(OWN)).toMessage());
        propose(1, 0, OLD);
        assertThat(written).containsExactly(EntryHash.of(OLD));
    }

    private static List<Long> founders(long last) {
        return List.of(0L, 1L, 2L, last);
    }

    private void peersSay(long founder, int wish, long last) throws BadMessageException {
        for (int peer = 0; peer < 3; peer++) {
            hear(peer, new PeerStatus(peer, true, wish, 1, last, founders(founder)).toMessage());
        }
    }

    private void report(int signer, StopData report) throws BadMessageException {
        hear(1, report.signed(new Signer(signer), follower.logId()));
    }

    private void propose(long position, int regency, byte[] entry) throws BadMessageException {
        hear(regency % 4, new ByzantineMessage(Kind.PROPOSE, position, regency, entry));
    }

    private void hear(int peer, ByzantineMessage message) throws BadMessageException {
        follower.received(peer, message.bytes());
        follower.step();
    }

    private final class Signer implements ByzantineConsensus.Host {
        private final int replica;

        Signer(int replica) {
            this.replica = replica;
        }

        @Override
        public void send(int peer, byte[] message) {
            ByzantineMessage note = assertDoesNotThrow(() -> ByzantineMessage.read(message));
            if (peer == 0 && note.kind() == Kind.WRITE) {
                written.add(EntryHash.from(note.body()));
            } else if (peer == 0 && note.kind() == Kind.COMMIT) {
                committed.add(EntryHash.from(note.body()));
            }
        }

        @Override
        public byte[] sign(byte[] content) {
            return SimulatedByzantineGroup.seal(replica, content);
        }

        @Override
        public boolean isSigned(int signer, byte[] content, byte[] seal) {
            return Arrays.equals(seal, SimulatedByzantineGroup.seal(signer, content));
        }

        @Override
        public byte[] proposal(boolean due) {
            throw new AssertionError("It does not lead.");
        }

        @Override
        public boolean isValid(byte[] entry) {
            return true;
        }

        @Override
        public boolean hasRoom() {
            return true;
        }

        @Override
        public void deliver(long position, byte[] entry) {}
    }
}
