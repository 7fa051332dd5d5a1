package dev.rookery;

import static dev.rookery.Clusters.PATIENCE;
import static dev.rookery.Clusters.eventually;
import static dev.rookery.Clusters.failureOf;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.rookery.Journals.Append;
import dev.rookery.Journals.AppendToEach;
import dev.rookery.Journals.Appended;
import dev.rookery.Journals.Follow;
import dev.rookery.Journals.Lines;
import dev.rookery.Journals.Noise;
import dev.rookery.Journals.Post;
import dev.rookery.Journals.Shout;
import dev.rookery.internal.testsupport.TcpProxy;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.atomic.AtomicLong;
import org.junit.jupiter.api.Test;

/** A subscriber hears each event once, in order, and before any result that shows its command. */
public abstract class EventsSuite extends JournalsSuite {
    protected EventsSuite(int partitions) {
        super(partitions);
    }

    @Test
    void aSubscriberHearsItsKeyFromItsSubscriptionToItsEnd() {
        List<Appended> heard = new CopyOnWriteArrayList<>();
        client.call(Append.to("1span", 10));

        Subscription subscription = client.subscribe("1span", Appended.class, heard::add);
        client.call(Append.to("1span", 11));
        client.call(Append.to("1other", 12));
        lines("1span");
        subscription.close();
        client.call(Append.to("1span", 13));

        assertThat(heard).containsExactly(new Appended(2, 11));
        assertThat(subscription.ended()).isCompleted();
    }

    @Test
    void everyKindOfCommandEmitsOnceAndOneThatIsUndoneNotAtAll() {
        List<Long> heard = listen(client, "1kinds");
        List<Long> heardOfTheFailingKey = listen(client, "2kinds!");
        client.call(new Follow("1kinds", List.of("0kinds")));

        client.call(new Append(List.of("0kinds", "1kinds", "2kinds"), 0));
        client.call(new Post("1kinds", 1));
        failureOf(client.submit(new Append(List.of("1kinds", "2kinds!"), -1)));
        failureOf(client.submit(new AppendToEach(List.of("1kinds", "2kinds!"), 2)));

        assertThat(lines("1kinds")).containsExactly(0L, 1L, 2L).isEqualTo(heard);
        assertThat(lines("2kinds!")).isEmpty();
        assertThat(heardOfTheFailingKey).isEmpty();
    }

    @Test
    void aKeyThatIsEverywhereEmitsOnce() {
        List<Long> heard = listen(client, "*heard");

        client.call(Append.to("*heard", 0));
        client.call(new Append(List.of("*heard", "1heard"), 1));

        assertThat(lines("*heard")).containsExactly(0L, 1L).isEqualTo(heard);
    }

    @Test
    void eventsComeOnceAndBeforeTheResultsThatShowThemThroughALeaderKill() {
        List<Long> heard = listen(client, "0order");
        AtomicLong line = new AtomicLong();

        try (Client other = cluster.directClient().connect();
                BackgroundLoad load = new BackgroundLoad(4, thread -> switch (thread) {
                    case 0 -> () -> other.call(Append.to("0order", line.incrementAndGet()));
                    case 1 -> () -> other.call(new Append(List.of("0order", "1order"), line.incrementAndGet()));
                    case 2 ->
                        () -> assertThat(client.call(Append.to("0order", line.incrementAndGet())))
                                .isLessThanOrEqualTo(heard.size());
                    default ->
                        () -> assertThat(client.submit(new Lines("0order"))
                                        .thenApply(shown -> heard.size() - shown.size())
                                        .join())
                                .isNotNegative();
                })) {
            load.awaitSteps(200);
            withoutItsLeader(0, () -> load.awaitSteps(200));
        }

        assertThat(lines("0order")).hasSize(line.intValue()).isEqualTo(heard);
    }

    @Test
    void aSubscriberThatWasAwayWhileEveryReplicaWasRestoredMissesNothing() {
        try (Client away = cluster.client().connect()) {
            List<Long> heard = listen(away, "0away");
            client.call(Append.to("0away", 0));
            eventually(() -> heard.size() == 1);

            cluster.fromClients(0).forEach(TcpProxy::cut);
            client.call(Append.to("0away", 1));
            cluster.restoreEachReplica(0);
            client.call(Append.to("0away", 2));
            assertThat(heard).containsExactly(0L);
            cluster.heal();

            assertThat(away.call(new Lines("0away"))).isEqualTo(upTo(3)).isEqualTo(heard);
        }
    }

    @Test
    void aSubscriberThatWasAwayForMoreEventsThanAreKeptIsToldSo() {
        try (Client away = cluster.client().connect()) {
            Subscription subscription = away.subscribe("0missed", Noise.class, event -> {});

            cluster.fromClients(0).forEach(TcpProxy::cut);
            emitMoreThanIsKept("0missed");
            cluster.heal();

            assertThat(failureOf(subscription.ended()))
                    .isInstanceOf(SubscriptionLostException.class)
                    .hasMessageContaining("away for longer");
            assertThat(away.call(new Lines("0missed"))).isNotEmpty();
        }
    }

    @Test
    void aClientWithTheWrongOracleSubscribesAtTheKeysPartition() {
        try (Client lost = cluster.directClient().oracle(key -> 0).connect()) {
            List<Long> heard = listen(lost, "2astray");

            lost.call(Append.to("2astray", 7));

            assertThat(heard).containsExactly(7L);
        }
    }

    @Test
    void aListenerThatThrowsEndsItsOwnSubscriptionOnly() {
        RuntimeException thrown = new ArithmeticException("on purpose");
        Subscription failing = client.subscribe("2throws", Appended.class, event -> {
            throw thrown;
        });
        List<Long> heard = listen(client, "2throws");

        client.call(Append.to("2throws", 0));
        client.call(Append.to("2throws", 1));

        assertThat(failureOf(failing.ended())).isSameAs(thrown);
        assertThat(heard).isEqualTo(upTo(2));
    }

    @Test
    void aListenerCanSubmitButIsRefusedAWaitForItsOwnClient() {
        Subscription waiting = client.subscribe("2echo", Appended.class, event -> lines("2echo"));
        List<CompletableFuture<Integer>> echoes = new CopyOnWriteArrayList<>();
        client.subscribe("2echo", Appended.class, event -> echoes.add(client.submit(Append.to("1echo", event.line()))));

        client.call(Append.to("2echo", 7));

        assertThat(failureOf(waiting.ended())).hasMessageContaining("use submit");
        assertThat(echoes.get(0)).succeedsWithin(PATIENCE).isEqualTo(1);
    }

    @Test
    void closingTheClientEndsItsSubscriptions() {
        Subscription subscription = client.subscribe("0closed", Appended.class, event -> {});

        client.close();

        assertThat(failureOf(subscription.ended()))
                .isInstanceOf(SubscriptionLostException.class)
                .hasMessageContaining("closed");
    }

    @Test
    void aKeyThatIsTooLongIsRefused() {
        assertThatThrownBy(() -> listen(client, "0".repeat(1025)))
                .isInstanceOf(NotRunException.class)
                .hasMessageContaining("1024");
    }

    private void emitMoreThanIsKept(String key) {
        for (int i = 0; i < 6; i++) {
            client.call(new Shout(List.of(key), 3 << 20));
        }
    }

    static List<Long> listen(Client client, String key) {
        List<Long> heard = Collections.synchronizedList(new ArrayList<>());
        client.subscribe(key, Appended.class, event -> heard.add(event.line()));
        return heard;
    }
}
