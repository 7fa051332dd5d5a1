package dev.rookery.internal.bftsmart;

import static org.assertj.core.api.Assertions.assertThat;

import dev.rookery.internal.bftsmart.PeerMessage.Propose;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Each store of entries has room for ten of these, and is offered a hundred. */
final class EngineLimitsTest {
    private static final int CAPACITY_BYTES = 10 * (int) EngineLimits.weight(entry());

    private static byte[] entry() {
        return new byte[10_000];
    }

    @Test
    void theLogForgetsWhatIsDelivered() {
        DecisionLog log = new DecisionLog(CAPACITY_BYTES);
        for (int position = 1; position <= 100; position++) {
            log.add(position, entry());
            log.delivered(position);
        }
        assertThat(log.first()).isEqualTo(91);
        assertThat(log.get(90)).isNull();
    }

    @Test
    void theLogIsFullOfWhatIsNotDelivered() {
        DecisionLog log = new DecisionLog(CAPACITY_BYTES);
        int position = 0;
        while (position < 100 && !log.full()) {
            log.add(++position, entry());
        }
        assertThat(position).isEqualTo(10);
        assertThat(log.first()).isEqualTo(1);
    }

    @Test
    void waitingEntriesOverTheBoundAreDropped() {
        EntryQueue queue = new EntryQueue(CAPACITY_BYTES);
        IntStream.range(0, 100).forEach(i -> queue.offer(entry()));
        IntStream.range(0, 10).forEach(i -> queue.remove());
        assertThat(queue.peek()).isNull();
    }

    @Test
    void theOldestEarlyProposalsMakeRoom() {
        EarlyProposals early = new EarlyProposals(CAPACITY_BYTES);
        IntStream.rangeClosed(1, 100).forEach(position -> early.add(new Propose(position, 0, entry())));
        assertThat(early.take(90, 0)).isNull();
        assertThat(early.take(91, 0)).isNotNull();
    }

    @ParameterizedTest
    @CsvSource({"10000, 10", "1000000, 1"})
    void aLinkThatIsFullOfEntriesStillTakesSmallMessagesUpToABound(int entryBytes, int room) {
        SendQueueLimit limit = new SendQueueLimit(10 * 10_000);
        assertThat(accepted(limit, 0, entryBytes)).isEqualTo(room);
        assertThat(accepted(limit, (long) room * entryBytes, 100)).isEqualTo(1_000);
    }

    @Test
    void aLinkThatHasSentItsEntriesGivesSmallMessagesOnlyTheirOwnRoom() {
        SendQueueLimit limit = new SendQueueLimit(10 * 10_000);
        assertThat(accepted(limit, 0, 1_000_000)).isEqualTo(1);
        assertThat(accepted(limit, 0, 100)).isEqualTo(1_000);
    }

    /** How many of 10,000 messages join a queue that starts at that size and does not drain. */
    private static int accepted(SendQueueLimit limit, long queuedBytes, int messageBytes) {
        int count = 0;
        while (count < 10_000 && limit.admits(queuedBytes + (long) count * messageBytes, messageBytes)) {
            count++;
        }
        return count;
    }
}
