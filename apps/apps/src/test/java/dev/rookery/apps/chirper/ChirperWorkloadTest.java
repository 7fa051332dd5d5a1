package dev.rookery.apps.chirper;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalStateException;
import static org.assertj.core.api.Assertions.within;

import dev.rookery.Command;
import dev.rookery.apps.chirper.Chirper.Chirp;
import dev.rookery.apps.chirper.Chirper.Follow;
import dev.rookery.apps.chirper.Chirper.Import;
import dev.rookery.apps.chirper.Chirper.Post;
import dev.rookery.apps.chirper.Chirper.Timeline;
import dev.rookery.testkit.Workload;
import java.util.Comparator;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class ChirperWorkloadTest {
    private static final SocialGraph GRAPH = SocialGraph.generate(1000, 10, 10, 0.1, 1);

    @Test
    void usersActAsOftenAsTheirZipfWeightsSay() {
        ChirperWorkload workload = new ChirperWorkload(GRAPH, 1);
        List<Integer> ranked = IntStream.range(0, 1000)
                .boxed()
                .sorted(Comparator.comparingDouble(user -> -workload.weight(user)))
                .toList();
        int busiest = ranked.get(0);
        List<Command<?>> commands = draw(workload.user(0, 1), 20_000);

        assertThat(workload.weight(busiest) / workload.weight(ranked.get(9)))
                .isCloseTo(Math.pow(10, 0.95), within(1e-6));
        assertThat(ranked.stream().limit(100).mapToInt(user -> user).average().orElseThrow())
                .isBetween(400.0, 600.0);
        assertThat(commands.stream().filter(Post.class::isInstance).count()).isBetween(2800L, 3200L);
        assertThat(commands.stream().filter(new Timeline(busiest)::equals).count() / 17_000.0)
                .isCloseTo(workload.weight(busiest), within(0.01));
        assertThat(new ChirperWorkload(GRAPH, 1, 15, 0, 0).weight(busiest)).isCloseTo(0.001, within(1e-9));
    }

    @Test
    void aCelebrityGainsFollowersAndThenPosts() {
        ChirperWorkload workload = new ChirperWorkload(GRAPH, 1);
        Workload.User user = workload.user(0, 1);
        assertThat(draw(user, 100)).noneMatch(Follow.class::isInstance);
        int celebrity = workload.addCelebrity(50, 0.1);
        List<Command<?>> special = draw(user, 2500).stream()
                .filter(command -> command.footprint().toString().contains(Chirper.key(celebrity)))
                .toList();

        assertThat(celebrity).isEqualTo(1000);
        assertThat(special.subList(0, 50)).doesNotHaveDuplicates().allMatch(Follow.class::isInstance);
        assertThat(special.subList(50, special.size())).hasSizeBetween(150, 250).allMatch(Post.class::isInstance);
    }

    @Test
    void theSetUpImportsEveryUserOnceInAFewCommands() {
        List<Command<?>> setUp = new ChirperWorkload(GRAPH, 1).setUp();

        assertThat(setUp).hasSizeBetween(2, 6);
        assertThat(setUp.stream()
                        .flatMap(command -> ((Import) command).users().keySet().stream())
                        .toList())
                .isEqualTo(IntStream.range(0, 1000).boxed().toList());
    }

    @Test
    void aUserNoticesAPostThatCameTwice() {
        Workload.User user = new ChirperWorkload(GRAPH, 1).user(0, 1);
        Chirp chirp = new Chirp(1, 1, "again");

        assertThatIllegalStateException().isThrownBy(() -> user.receive(List.of(chirp, chirp)));
    }

    private static List<Command<?>> draw(Workload.User user, int count) {
        return Stream.<Command<?>>generate(user::next).limit(count).toList();
    }
}
