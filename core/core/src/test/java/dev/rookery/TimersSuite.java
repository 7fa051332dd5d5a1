package dev.rookery;

import static dev.rookery.Clusters.eventually;
import static dev.rookery.EventsSuite.listen;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.InstanceOfAssertFactories.LONG;

import dev.rookery.Journals.Alarm;
import dev.rookery.Journals.Append;
import dev.rookery.Journals.AppendAnywhere;
import dev.rookery.Journals.Cancel;
import dev.rookery.Journals.Census;
import dev.rookery.Journals.CountDown;
import dev.rookery.Journals.Follow;
import dev.rookery.Journals.Post;
import dev.rookery.Journals.SetTimers;
import dev.rookery.Journals.Stamp;
import java.time.Duration;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

/** The tests wait for events, which takes no traffic. A later timer shows that the time of an earlier one has passed. */
public abstract class TimersSuite extends JournalsSuite {
    private static final Duration NEVER = Duration.ofDays(1);

    protected TimersSuite(int partitions) {
        super(partitions);
    }

    @Test
    void aTimerFiresOnceAndNotEarlyWithNoTraffic() {
        List<Long> heard = listen(client, "1quiet");

        long setAt = set("1quiet", in(200, "stamp", new Stamp("1quiet")), in(300, "end", Append.to("1quiet", -1)));

        eventually(() -> heard.contains(-1L));
        assertThat(lines("1quiet")).hasSize(2).endsWith(-1L).first(LONG).isGreaterThanOrEqualTo(setAt + 200);
    }

    @Test
    void aTimerThatIsCancelledOrSetAgainDoesNotFireAsItWas() {
        List<Long> heard = listen(client, "2cancel");

        set(
                "2cancel",
                in(10, "canceller", new Cancel("2cancel", "cancelled")),
                in(20, "cancelled", Append.to("2cancel", -1)),
                in(30, "moved", Append.to("2cancel", -2)),
                in(40, "kept", Append.to("2cancel", 0)),
                in(60, "moved", Append.to("2cancel", 1)));

        eventually(() -> heard.contains(1L));
        assertThat(lines("2cancel")).isEqualTo(upTo(2));
    }

    @Test
    void aTimerIsStateOfItsKeyUntilItIsCancelled() {
        set("1state", new Alarm("late", NEVER, new Stamp("1state")));
        assertThat(client.call(new ListKeys("1state", 1))).containsExactly("1state");

        client.call(new Cancel("1state", "late"));

        assertThat(client.call(new ListKeys("1state", 1))).doesNotContain("1state");
    }

    @Test
    void aTimersCommandCanSetTheSameTimerAgain() {
        List<Long> heard = listen(client, "0again");

        client.call(new CountDown("0again", 4));

        eventually(() -> heard.contains(1L));
        assertThat(lines("0again")).containsExactly(4L, 3L, 2L, 1L);
    }

    @Test
    void aTimersCommandCanReachOtherKeysAlsoThoseThatDependOnData() {
        client.call(new Follow("2far", List.of("0far")));
        List<Long> heard = listen(client, "0far");

        set("1far", in(0, "plain", new Append(List.of("0far", "2far"), 0)), in(0, "post", new Post("2far", 1)));

        eventually(() -> heard.size() >= 2);
        assertThat(lines("0far")).containsExactlyInAnyOrder(0L, 1L).isEqualTo(lines("2far"));
    }

    @Test
    void aTimersCommandCanHaveTheDefaultFootprint() {
        List<Long> heard = listen(client, "2any");

        set("1any", in(0, "anywhere", new AppendAnywhere("2any", 7)));

        eventually(() -> !heard.isEmpty());
        assertThat(lines("2any")).containsExactly(7L);
    }

    @Test
    void aTimerOfAKeyThatIsEverywhereFiresOnce() {
        List<Long> heard = listen(client, "1all");

        set("*all", in(0, "first", Append.to("1all", 0)), in(100, "second", Append.to("1all", 1)));

        eventually(() -> heard.contains(1L));
        assertThat(lines("1all")).isEqualTo(upTo(2));
    }

    @Test
    void aTimerWhoseCommandFailsIsGoneAndChangesNothing() {
        set("1fails", in(0, "failing", new Append(List.of("2fails", "0fails!"), 0)));

        eventually(() -> !client.call(new ListKeys("1fails", 1)).contains("1fails"));
        assertThat(lines("2fails")).isEmpty();
    }

    @Test
    void aCommandThatCannotBeScheduledFailsItsSetterWhichThenSetsNothing() {
        assertThatThrownBy(() -> set(
                        "0refused", new Alarm("fine", NEVER, new Stamp("0refused")), in(0, "audit", new Census(""))))
                .isInstanceOf(CommandFailedException.class)
                .hasMessageContaining("Census cannot be a timer's");
        assertThat(client.call(new ListKeys("0refused", 1))).doesNotContain("0refused");
    }

    @Test
    void timersFireOnceEachThroughLeaderKillsAndRestores() {
        List<Long> heard = listen(client, "0kill");
        set(
                "0kill",
                IntStream.range(0, 200)
                        .mapToObj(i -> in(
                                10L * i,
                                "t" + i,
                                i % 2 == 0 ? Append.to("0kill", i) : new Append(List.of("0kill", "1kill"), i)))
                        .toArray(Alarm[]::new));
        eventually(() -> !heard.isEmpty());

        withoutItsLeader(0, () -> lines("0kill"));
        cluster.restoreEachReplica(0);

        eventually(() -> heard.size() >= 200);
        assertThat(lines("0kill")).containsExactlyInAnyOrderElementsOf(upTo(200));
        assertThat(lines("1kill")).hasSize(100).doesNotHaveDuplicates();
    }

    private long set(String key, Alarm... alarms) {
        plans.add(List.of(alarms));
        return client.call(new SetTimers(key, plans.size() - 1));
    }

    private static Alarm in(long millis, String name, Command<?> command) {
        return new Alarm(name, Duration.ofMillis(millis), command);
    }
}
