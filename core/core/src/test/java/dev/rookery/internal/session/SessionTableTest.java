package dev.rookery.internal.session;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatExceptionOfType;

import dev.rookery.internal.bytes.ByteSlice;
import dev.rookery.internal.bytes.MalformedException;
import dev.rookery.internal.config.SizeLimits;
import dev.rookery.internal.protocol.Outcome;
import dev.rookery.internal.protocol.SessionOrdering;
import dev.rookery.internal.testsupport.Seeds;
import dev.rookery.internal.transport.PeerIdentity;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.TreeSet;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

class SessionTableTest {
    private static final long LIFETIME_MILLIS = 1000;
    private static final Outcome DONE = Outcome.done(ByteSlice.EMPTY);

    private static final class Listener implements SessionState.Recipient {
        final List<Object> heard = new ArrayList<>();

        @Override
        public void reply(long number, Outcome outcome) {
            heard.add(number);
        }

        @Override
        public void event(long subscription, long id, ByteSlice event) {
            heard.add(event);
        }

        @Override
        public void expired() {
            heard.add("expired");
        }

        @Override
        public void replaced() {
            heard.add("replaced");
        }
    }

    private final SessionTable sessions = new SessionTable(Duration.ofMillis(LIFETIME_MILLIS), 1 << 20);
    private final Listener listener = new Listener();
    private long clockMillis = 1_000_000;
    private SessionState session;

    @BeforeEach
    void open() {
        sessions.advance(clockMillis, true);
        session = sessions.open(PeerIdentity.UNKNOWN);
        session.attach(listener);
    }

    @Test
    void aNumberIsAcceptedOnceEvenAfterItsResultIsForgotten() {
        session.accept(1, SessionOrdering.ANY).answer(DONE);
        assertThat(session.accept(1, SessionOrdering.ANY)).isNull();

        session.acknowledge(1, List.of());

        assertThat(session.accept(1, SessionOrdering.ANY)).isNull();
        assertThat(session.accept(2, SessionOrdering.ANY)).isNotNull();
    }

    @Test
    void aNewConnectionReplacesTheOldAndHearsWhatIsKeptAndWhatComes() {
        session.accept(1, SessionOrdering.ANY).answer(DONE);
        ReplySlot running = session.accept(2, SessionOrdering.ANY);
        Listener next = new Listener();

        session.attach(next);
        session.detach(listener);
        running.answer(DONE);

        assertThat(listener.heard).containsExactly(1L, "replaced");
        assertThat(next.heard).containsExactly(1L, 2L);
    }

    @Test
    void exactlyTheResultsThatAreNotAcknowledgedAreKept() {
        Seeds.forEach(100, random -> {
            SessionState own = sessions.open(PeerIdentity.UNKNOWN);
            TreeSet<Long> open = new TreeSet<>();
            long highestEnded = 0;
            for (long number = 1; number < 60; number++) {
                own.accept(number, SessionOrdering.ANY).answer(DONE);
                open.add(number);
                long ended = 1L + random.nextInt((int) number);
                open.remove(ended);
                highestEnded = Math.max(highestEnded, ended);
                own.acknowledge(highestEnded, List.copyOf(open.headSet(highestEnded)));
            }
            Listener returned = new Listener();
            own.attach(returned);

            assertThat(returned.heard).containsExactlyElementsOf(open);
        });
    }

    @Test
    void aQuietSessionExpiresAndOneThatIsTouchedDoesNot() {
        long busy = sessions.open(PeerIdentity.UNKNOWN).id();
        pass(LIFETIME_MILLIS);
        assertThat(listener.heard).isEmpty();
        sessions.touch(busy);

        pass(100);

        assertThat(listener.heard).containsExactly("expired");
        assertThat(sessions.touch(session.id())).isNull();
        assertThat(sessions.touch(busy)).isNotNull();
    }

    @Test
    void aNewLeaderGivesEverySessionAWholeLifetime() {
        pass(LIFETIME_MILLIS);
        clockMillis += 10 * LIFETIME_MILLIS;
        sessions.advance(clockMillis, true);

        pass(LIFETIME_MILLIS);
        assertThat(listener.heard).isEmpty();
        pass(100);
        assertThat(listener.heard).containsExactly("expired");
    }

    @Test
    void aClockThatJumpsEndsNoSessionAndTimeNeverGoesBack() {
        long future = clockMillis + Duration.ofDays(365).toMillis();
        sessions.advance(future, false);
        sessions.advance(clockMillis, false);

        assertThat(listener.heard).isEmpty();
        assertThat(sessions.nowMillis()).isEqualTo(future);
        pass(LIFETIME_MILLIS);
        assertThat(listener.heard).as("sessions still age").containsExactly("expired");
    }

    @Test
    void aPartitionThatLostItsMemoryGivesOutOtherIds() {
        SessionTable reborn = new SessionTable(Duration.ofMillis(LIFETIME_MILLIS), 1 << 20);
        reborn.advance(clockMillis + 1, true);

        assertThat(reborn.open(PeerIdentity.UNKNOWN).id()).isNotEqualTo(session.id());
    }

    @Test
    void sessionsAndTheirOpenCommandsAreBounded() {
        for (int i = 1; i < SessionTable.MAX_SESSIONS; i++) {
            sessions.open(PeerIdentity.UNKNOWN);
        }
        for (int number = 1; number <= SizeLimits.MAX_OPEN_CALLS; number++) {
            session.accept(number, SessionOrdering.ANY);
        }

        assertThat(sessions.open(PeerIdentity.UNKNOWN)).isNull();
        assertThatExceptionOfType(MalformedException.class)
                .isThrownBy(() -> session.accept(SizeLimits.MAX_OPEN_CALLS + 1, SessionOrdering.ANY));
        sessions.close(session.id());
        assertThat(sessions.open(PeerIdentity.UNKNOWN)).isNotNull();
    }

    @Test
    void aCutShowsTheOutcomesOfCommandsThatHadTheirPlaceAndNoOthers() {
        ReplySlot placed = session.accept(1, SessionOrdering.ANY);
        ReplySlot waiting = session.accept(2, SessionOrdering.ANY);
        placed.assignSequenceNumber(sessions.nextSequenceNumber());
        sessions.advanceSequenceNumber();

        SessionTable.Saved cut = sessions.beginSnapshot().get();
        placed.answer(DONE);
        waiting.answer(DONE);
        session.accept(3, SessionOrdering.ANY).answer(DONE);
        session.acknowledge(3, List.of());

        assertThat(cut.sessions().get(0).slots()).map(ReplySlot::outcome).containsExactly(DONE, null);
    }

    private void pass(long millis) {
        for (long left = millis; left > 0; left -= 100) {
            clockMillis += 100;
            sessions.advance(clockMillis, false);
        }
    }
}
