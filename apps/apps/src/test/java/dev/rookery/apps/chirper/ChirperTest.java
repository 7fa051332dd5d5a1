package dev.rookery.apps.chirper;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;
import static org.assertj.core.api.Assertions.assertThatIllegalStateException;

import dev.rookery.apps.App;
import dev.rookery.apps.TwoPartitions;
import dev.rookery.apps.chirper.Chirper.Chirp;
import dev.rookery.apps.chirper.Chirper.Follow;
import dev.rookery.apps.chirper.Chirper.Import;
import dev.rookery.apps.chirper.Chirper.Post;
import dev.rookery.apps.chirper.Chirper.Ties;
import dev.rookery.apps.chirper.Chirper.TiesOf;
import dev.rookery.apps.chirper.Chirper.Timeline;
import dev.rookery.apps.chirper.Chirper.Unfollow;
import dev.rookery.testkit.Simulation;
import dev.rookery.testkit.Workload;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.DynamicTest;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestFactory;
import org.junit.jupiter.api.extension.RegisterExtension;

class ChirperTest {
    /** Even users are on one partition, and odd ones on the other. Each test has users of its own. */
    @RegisterExtension
    static final TwoPartitions CHIRPER = new TwoPartitions(() -> new Chirper(Chirper::user));

    @Test
    void aPostReachesThoseWhoFollowAtThatMoment() {
        assertThat(CHIRPER.call(new Post(0, "to nobody"))).isZero();
        assertThat(CHIRPER.call(new Follow(1, 0))).isTrue();
        assertThat(CHIRPER.call(new Follow(1, 0))).isFalse();
        CHIRPER.call(new Follow(2, 0));
        assertThat(CHIRPER.call(new Post(0, "to both"))).isEqualTo(2);
        assertThat(CHIRPER.call(new Unfollow(1, 0))).isTrue();
        assertThat(CHIRPER.call(new Unfollow(1, 0))).isFalse();
        CHIRPER.call(new Post(0, "to one"));

        assertThat(CHIRPER.call(new Timeline(0))).isEmpty();
        assertThat(CHIRPER.call(new Timeline(1))).containsExactly(new Chirp(0, 2, "to both"));
        assertThat(CHIRPER.call(new Timeline(2)))
                .containsExactly(new Chirp(0, 3, "to one"), new Chirp(0, 2, "to both"));
        assertThat(CHIRPER.call(new TiesOf(0))).isEqualTo(new Ties(List.of(2), List.of()));
        assertThat(CHIRPER.call(new TiesOf(2))).isEqualTo(new Ties(List.of(), List.of(0)));
    }

    @Test
    void aTimelineKeepsTheLastTenPostsOfAllAuthors() {
        CHIRPER.call(new Follow(10, 11));
        CHIRPER.call(new Follow(10, 12));
        IntStream.range(0, 12).forEach(post -> CHIRPER.call(new Post(11 + post % 2, "" + post)));

        assertThat(CHIRPER.call(new Timeline(10)))
                .extracting(Chirp::text)
                .containsExactly("11", "10", "9", "8", "7", "6", "5", "4", "3", "2");
    }

    @Test
    void aPostIsMeasuredInCodePoints() {
        String birds = Character.toString(0x1F426).repeat(140);
        CHIRPER.call(new Follow(21, 20));
        CHIRPER.call(new Post(20, birds));

        assertThat(CHIRPER.call(new Timeline(21))).extracting(Chirp::text).containsExactly(birds);
        assertThatIllegalArgumentException()
                .isThrownBy(() -> new Post(20, birds + "!"))
                .withMessage("A post has 1 to 140 characters, not 141.");
        assertThatIllegalArgumentException().isThrownBy(() -> new Post(20, ""));
        assertThatIllegalArgumentException().isThrownBy(() -> new Follow(20, 20));
        assertThatIllegalArgumentException().isThrownBy(() -> new Timeline(-1));
    }

    @Test
    void aFollowOverTheLimitIsRefusedAtBothEnds() {
        List<Integer> crowd =
                IntStream.range(1000, 1000 + Chirper.MAX_FOLLOWS).boxed().toList();
        setTies(30, crowd, crowd);
        try {
            CHIRPER.refuses(new Follow(31, 30), "User 30 has 10000 followers, which is the limit.");
            CHIRPER.refuses(new Follow(30, 31), "User 30 has 10000 followees, which is the limit.");
            assertThat(CHIRPER.call(new TiesOf(31))).isEqualTo(new Ties(List.of(), List.of()));
        } finally {
            setTies(30, List.of(), List.of());
        }
    }

    @Test
    void theCheckFindsFollowsWhoseEndsDisagreeThoughTheyAreEquallyMany() {
        Workload workload = App.CHIRPER.workload(2);
        CHIRPER.call(new Follow(40, 41));
        CHIRPER.call(new Follow(42, 43));
        workload.check(CHIRPER);
        setTies(41, List.of(42), List.of());
        setTies(43, List.of(40), List.of());

        assertThatIllegalStateException()
                .isThrownBy(() -> workload.check(CHIRPER))
                .withMessageContaining("disagree");
    }

    @TestFactory
    Stream<DynamicTest> itSurvivesFaultsWhileACelebrityRises() {
        return Simulation.of(Chirper::new, (int partitions) -> {
                    ChirperWorkload workload =
                            new ChirperWorkload(SocialGraph.generate(12, 2, 3, 0.2, 1), 8, 40, 20, 0.95);
                    workload.addCelebrity(3, 0.2);
                    return workload;
                })
                .tests(3);
    }

    private static void setTies(int user, List<Integer> followers, List<Integer> followees) {
        CHIRPER.call(new Import(new TreeMap<>(Map.of(user, new Ties(followers, followees)))));
    }
}
