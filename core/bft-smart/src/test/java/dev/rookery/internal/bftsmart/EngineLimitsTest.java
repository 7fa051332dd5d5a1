package dev.rookery.internal.bftsmart;

import static org.assertj.core.api.Assertions.assertThat;

import dev.rookery.internal.bftsmart.PeerMessage.Fetched;
import dev.rookery.internal.bftsmart.PeerMessage.Propose;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.nio.channels.Selector;
import java.nio.channels.SocketChannel;
import java.time.Duration;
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
    void aLinkThatIsFullOfEntriesStillTakesSmallMessagesUpToABound(int entryBytes, int room) throws IOException {
        EngineLimits limits = new EngineLimits(CAPACITY_BYTES, CAPACITY_BYTES, CAPACITY_BYTES, Duration.ofSeconds(1));
        try (var selector = Selector.open();
                var channel = SocketChannel.open()) {
            channel.configureBlocking(false);
            PeerSocket link = new PeerSocket(
                    channel.register(selector, 0),
                    new PlainChannel(channel),
                    new InetSocketAddress(0),
                    1,
                    limits,
                    new byte[0]);
            assertThat(accepted(link, new Propose(1, 0, new byte[entryBytes]), 100))
                    .isEqualTo(room);
            assertThat(accepted(link, new Fetched(), 10_000)).isBetween(100L, 1_000L);
        }
    }

    private static long accepted(PeerSocket link, PeerMessage message, int offered) {
        return IntStream.range(0, offered)
                .filter(i -> link.offer(ConsensusFrame.of(message)))
                .count();
    }
}
