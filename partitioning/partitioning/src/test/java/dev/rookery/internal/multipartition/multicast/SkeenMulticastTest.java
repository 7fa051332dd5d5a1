package dev.rookery.internal.multipartition.multicast;

import static org.assertj.core.api.Assertions.assertThat;

import dev.rookery.Ordering;
import dev.rookery.internal.multipartition.message.MultiPartitionCommand;
import dev.rookery.internal.multipartition.multicast.MulticastRun.Decision;
import dev.rookery.internal.multipartition.multicast.MulticastRun.Sent;
import dev.rookery.internal.testsupport.Seeds;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.Set;
import java.util.SortedSet;
import java.util.TreeSet;
import java.util.function.Consumer;
import java.util.stream.Collectors;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedClass;
import org.junit.jupiter.params.provider.ValueSource;

/**
 * Scraper's seven properties (section IV-A of Li, Van Roy and Romano), each under timestamps and under rounds. A round
 * without commands is not announced here: deciding a later one passes over it.
 */
@ParameterizedClass
@ValueSource(ints = {0, 1, 4})
class SkeenMulticastTest {
    private final Ordering ordering;

    SkeenMulticastTest(int roundsAhead) {
        ordering = roundsAhead == 0 ? Ordering.timestamps() : Ordering.rounds(Duration.ofMillis(5), roundsAhead);
    }

    @Test
    void operationIntegrity_aPartitionDecidesOnlyCommandsProposedToItAndEachAtMostOnce() {
        inEveryRun(run -> run.members.forEach(member -> assertThat(commandsAt(run, member.self))
                .doesNotHaveDuplicates()
                .allMatch(command -> run.proposed.containsKey(command)
                        && run.destinations(command).get(member.self))));
    }

    @Test
    void roundIntegrity_aPartitionDecidesARoundAtMostOnceAndOnlyIfItWasVotedFor() {
        inEveryRun(run -> {
            Set<Long> voted = run.sent.stream().map(Sent::round).collect(Collectors.toSet());
            run.members.forEach(member -> assertThat(run.decisionsAt(member.self))
                    .map(Decision::round)
                    .isSorted()
                    .doesNotHaveDuplicates()
                    .allMatch(voted::contains));
        });
    }

    @Test
    void uniformAgreement_allDecideACommandInTheSameRoundAndARoundsCommandsInTheSameOrder() {
        inEveryRun(run -> {
            assertThat(rounds(run).values()).allMatch(rounds -> rounds.size() == 1);
            run.decisions.forEach(decision -> assertThat(decision.commands()).isSorted());
        });
    }

    @Test
    void monotonicity_aCommandIsProposedRoundsAheadAndNeverDecidedEarlier() {
        inEveryRun(run -> {
            Map<Long, SortedSet<Long>> rounds = rounds(run);
            assertThat(run.sent)
                    .allMatch(sent -> rounds.get(sent.command()).first() >= sent.round())
                    .filteredOn(Sent::isProposal)
                    .allMatch(sent -> sent.round()
                            >= run.proposed.get(sent.command()).lastDecided() + Math.max(1, ordering.roundsAhead()));
        });
    }

    @Test
    void minimality_onlyACommandsDestinationsSendOrReceiveForIt() {
        inEveryRun(run -> assertThat(run.sent)
                .allMatch(sent -> run.destinations(sent.command()).get(sent.from())
                        && run.destinations(sent.command()).get(sent.to())));
    }

    @Test
    void roundTermination_aPartitionGetsPastEveryRoundThatItVotedForAndThenRests() {
        inEveryRun(run -> run.members.forEach(member -> {
            long reached = run.decisionsAt(member.self).stream()
                    .mapToLong(Decision::round)
                    .max()
                    .orElse(0);
            assertThat(run.sent).noneMatch(sent -> sent.from() == member.self && sent.round() > reached);
            assertThat(member.multicast.needsTime()).isFalse();
        }));
    }

    @Test
    void operationTermination_everyDestinationDecidesACommandAndForgetsIt() {
        inEveryRun(run -> run.members.forEach(member -> {
            assertThat(commandsAt(run, member.self))
                    .containsAll(run.proposed.keySet().stream()
                            .filter(command -> run.destinations(command).get(member.self))
                            .toList());
            assertThat(member.multicast.size()).isZero();
        }));
    }

    @Test
    void aPartitionThatIsRebuiltFromWhatItSavedDoesAsItWouldHave() {
        Seeds.forEach(100, random -> {
            long seed = random.nextLong();
            MulticastRun restored = new MulticastRun(ordering, new Random(seed), true);
            MulticastRun unbroken = new MulticastRun(ordering, new Random(seed), false);

            assertThat(restored.sent).isEqualTo(unbroken.sent);
            assertThat(restored.decisions).isEqualTo(unbroken.decisions);
        });
    }

    @Test
    void everyDestinationLearnsEveryVotersSchemaThoughEachIsSentOnlyOnce() {
        inEveryRun(run -> {
            assertThat(run.schemasSent).isNotEmpty().doesNotHaveDuplicates();
            for (MultiPartitionCommand command : run.decided) {
                assertThat(command.votes()).isEqualTo(run.cast.get(command.id()));
            }
        });
    }

    private void inEveryRun(Consumer<MulticastRun> property) {
        Seeds.forEach(30, random -> {
            MulticastRun run = new MulticastRun(ordering, random, true);
            assertThat(run.decisions).isNotEmpty();
            property.accept(run);
        });
    }

    private static List<Long> commandsAt(MulticastRun run, int partition) {
        return run.decisionsAt(partition).stream()
                .flatMap(decision -> decision.commands().stream())
                .toList();
    }

    private static Map<Long, SortedSet<Long>> rounds(MulticastRun run) {
        Map<Long, SortedSet<Long>> rounds = new HashMap<>();
        run.decisions.forEach(decision -> decision.commands()
                .forEach(command -> rounds.computeIfAbsent(command, unused -> new TreeSet<>())
                        .add(decision.round())));
        return rounds;
    }
}
