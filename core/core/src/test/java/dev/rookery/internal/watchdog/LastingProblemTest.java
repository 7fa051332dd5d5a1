package dev.rookery.internal.watchdog;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.stream.Collectors;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class LastingProblemTest {
    /** A letter is a round's finding or problem, and a dash is none. */
    @ParameterizedTest(name = "{0}")
    @CsvSource({
        "short waits are no problem,            aa-ab-a-,  --------",
        "it ends at once with its cause,        aaaa-a,    --aa--",
        "a cause that alternates is told once,  ababababa, --aaaaaaa",
        "a new cause that stays replaces it,    aaabbbb,   --aaabb"
    })
    void aProblemFollowsFindingsThatLast(String story, String findings, String problems) {
        LastingProblem problem = new LastingProblem(2);

        assertThat(findings.chars()
                        .mapToObj(finding -> problem.next(finding == '-' ? "" : Character.toString(finding)))
                        .map(text -> text.isEmpty() ? "-" : text)
                        .collect(Collectors.joining()))
                .isEqualTo(problems);
    }
}
