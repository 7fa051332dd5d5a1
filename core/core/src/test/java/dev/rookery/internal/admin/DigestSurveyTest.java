package dev.rookery.internal.admin;

import static org.assertj.core.api.Assertions.assertThat;

import dev.rookery.NodeStatus;
import dev.rookery.Rates;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.LongStream;
import org.junit.jupiter.api.Test;

class DigestSurveyTest {
    private final List<Boolean> askedForDigests = new ArrayList<>();

    @Test
    void followersThatHaveYetToHearOfTheLastEntryAreWaitedFor() {
        List<NodeStatus> result = survey(at(8, 7, 7), at(8, 8, 7), at(8, 8, 8), at(8, 8, 8));

        assertThat(result).extracting(NodeStatus::position).containsOnly(8L);
        assertThat(askedForDigests).containsExactly(true, false, false, true);
    }

    @Test
    void aBusyClusterComputesItsDigestsOnce() {
        List<NodeStatus> first = at(8, 7, 7);

        assertThat(survey(first, at(20, 20, 20))).isSameAs(first);
        assertThat(askedForDigests).containsExactly(true, false);
    }

    @SafeVarargs
    private List<NodeStatus> survey(List<NodeStatus>... answers) {
        return DigestSurvey.ask(
                withDigests -> {
                    askedForDigests.add(withDigests);
                    return answers[askedForDigests.size() - 1];
                },
                () -> {});
    }

    private static List<NodeStatus> at(long... positions) {
        return LongStream.of(positions)
                .<NodeStatus>mapToObj(position -> new ProbedStatus(
                        "node",
                        0,
                        true,
                        false,
                        true,
                        position,
                        null,
                        null,
                        0,
                        0,
                        new Rates(0, 0, 0),
                        List.of(0),
                        null,
                        null,
                        false,
                        false,
                        0))
                .toList();
    }
}
