package dev.rookery;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.catchThrowable;
import static org.assertj.core.api.Assertions.catchThrowableOfType;

import dev.rookery.Journals.Append;
import dev.rookery.Journals.AppendToEach;
import dev.rookery.Journals.Census;
import dev.rookery.Journals.Deal;
import dev.rookery.Journals.Follow;
import dev.rookery.Journals.Measure;
import dev.rookery.Journals.Post;
import dev.rookery.Journals.Shout;
import dev.rookery.Journals.SizeOfEach;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.function.IntConsumer;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/** Independent and data-dependent commands, audits, keys that are everywhere, bulk loads and ordered clients. */
public abstract class CommandKindsSuite extends JournalsSuite {
    protected CommandKindsSuite(int partitions) {
        super(partitions);
    }

    @Test
    void anIndependentCommandCombinesAResultFromEachKey() {
        client.call(Append.to("2each", 0));

        assertThat(client.call(new AppendToEach(List.of("2each", "0each", "1each", "1each2"), 1)))
                .containsExactly(2, 1, 1, 1);
        assertThat(lines("2each")).containsExactly(0L, 1L);
        assertThat(client.call(new AppendToEach(List.of(), 1))).isEmpty();
    }

    @Test
    void stepsThatFailAreUndoneAloneAndNamed() {
        assertThatThrownBy(() -> client.call(new AppendToEach(List.of("0step", "0step!", "1step", "2step!"), 7)))
                .isInstanceOfSatisfying(StepFailedException.class, e -> {
                    assertThat(e.reasons()).containsOnlyKeys("0step!", "2step!");
                    assertThat(e.reasons().values()).allMatch(reason -> reason.contains("on purpose"));
                    assertThat(e.mayHaveRun()).isTrue();
                });

        assertThat(Stream.of("0step", "0step!", "1step", "2step!").map(this::lines))
                .containsExactly(List.of(7L), List.of(), List.of(7L), List.of());
    }

    @Test
    void aStepCannotReachAnotherStepsKeyEvenOnItsOwnPartition() {
        assertThatThrownBy(() -> client.call(new SizeOfEach(List.of("0own", "0peek", "1peek"), List.of("0own"))))
                .isInstanceOfSatisfying(
                        StepFailedException.class, e -> assertThat(e.reasons()).containsOnlyKeys("0peek", "1peek"));
    }

    @Test
    void resultsThatAreTooLargeTogetherAreDroppedThoughTheirStepsRan() {
        List<String> keys = List.of("0large", "1large", "2large");

        assertThatThrownBy(() -> client.call(new Shout(keys, 1_500_000)))
                .isInstanceOfSatisfying(
                        StepFailedException.class, e -> assertThat(e.reasons()).containsOnlyKeys("2large"))
                .hasMessageContaining("too large together");
        assertThat(keys.stream().map(this::lines)).containsOnly(List.of(1_500_000L));
    }

    @Test
    void anAuditThatWritesAtAnyPartitionFails() {
        client.call(Append.to("2fold", 0));

        assertThatThrownBy(() -> client.call(new Census("fold", true)))
                .isInstanceOf(CommandFailedException.class)
                .hasMessageContainingAll("\"2fold\"", "footprint");
        assertThat(lines("2fold")).containsExactly(0L);
    }

    @Test
    void anIndependentCommandCanReadAKeyThatIsEverywhereButNotWriteIt() {
        client.call(Append.to("*step", 0));

        assertThatThrownBy(() -> client.call(new AppendToEach(List.of("1beside", "*step"), 1)))
                .isInstanceOf(NotRunException.class)
                .hasMessageContainingAll("\"*step\"", "everywhere");
        assertThat(client.call(new SizeOfEach(List.of("*step", "1beside", "2beside"), List.of())))
                .containsExactly(1, 0, 0);
    }

    @Test
    void auditsAndIndependentReadsSeeAllOfACommandOrNone() {
        List<String> keys = List.of("0cut", "1cut", "2cut");
        client.call(new Append(keys, 0));

        try (BackgroundLoad load = new BackgroundLoad(4, thread -> switch (thread) {
            case 0 -> () -> client.call(new Append(keys, 0));
            case 1 -> () -> client.call(new AppendToEach(keys, 0));
            case 2 -> () -> assertThreeEqual(client.call(new SizeOfEach(keys, List.of())));
            default -> () -> assertThreeEqual(client.call(new Census("cut")));
        })) {
            load.awaitSteps(200);
        }
    }

    @Test
    void aDataDependentCommandWidensItsFootprintAndTakesEffectOnce() {
        client.call(new Follow("1author", List.of("0fan", "2fan")));
        client.call(new Follow("2fan", List.of("1fan")));

        assertThat(client.call(new Post("1author", 7))).isEqualTo(4);

        assertThat(Stream.of("1author", "0fan", "1fan", "2fan").map(this::lines))
                .containsOnly(List.of(7L));
    }

    @Test
    void commandsThatChangeEachOthersKeysAllTakeEffectOnceAndAnOrderedClientsInOrder() {
        Deal deal = new Deal("0deal");
        try (Client ordered = cluster.directClient().ordered(true).connect()) {
            List<CompletableFuture<Integer>> inOrder =
                    Stream.generate(() -> ordered.submit(deal)).limit(8).toList();
            List<CompletableFuture<Integer>> together =
                    Stream.generate(() -> client.submit(deal)).limit(32).toList();

            assertThat(inOrder.stream().map(CompletableFuture::join).toList()).isSorted();
            together.forEach(CompletableFuture::join);
        }

        assertThat(lines(deal.key())).hasSize(40);
        assertThat(client.call(new Census(deal.key()))).hasSize(41).containsOnly(1, 40);
    }

    @Test
    void aFootprintMayGrowManyTimesAndTheCommandTakesEffectOnce() {
        List<String> chain =
                IntStream.range(0, 20).mapToObj(i -> i % 10 + "chain" + i).toList();
        for (int i = 1; i < chain.size(); i++) {
            client.call(new Follow(chain.get(i - 1), List.of(chain.get(i))));
        }

        assertThat(client.call(new Post(chain.get(0), 7))).isEqualTo(20);

        assertThat(chain.stream().map(this::lines)).containsOnly(List.of(7L));
    }

    @Test
    void aKeyThatIsEverywhereIsWrittenAtEveryPartitionAndCountedOnce() {
        client.call(Append.to("*shared", 0));
        client.call(new Append(List.of("*shared", "1writer"), 1));

        for (String key : List.of("0reader", "1reader", "2reader")) {
            client.call(new Measure("*shared", key));
            assertThat(lines(key)).containsExactly(2L);
        }
        assertThat(client.call(new Census("shared"))).containsExactly(2);
    }

    @Test
    void aBulkLoadReportsItsProgressAndPagesListEachOfItsKeysOnceInOrder() {
        List<String> keys =
                IntStream.range(0, 5500).mapToObj(i -> i % 3 + "page" + i).toList();
        List<Long> progress = new ArrayList<>();

        assertThat(client.load(keys.stream().map(key -> Append.to(key, 0)), progress::add))
                .isEqualTo(5500);
        client.call(Append.to("*page", 0));

        assertThat(progress).containsExactly(1000L, 2000L, 3000L, 4000L, 5000L, 5500L);
        List<String> listed = new ArrayList<>();
        for (Optional<ListKeys> next = Optional.of(new ListKeys("", 700)); next.isPresent(); ) {
            List<String> page = client.call(next.get());
            assertThat(page).hasSizeLessThanOrEqualTo(700);
            listed.addAll(page);
            next = next.get().after(page);
        }
        assertThat(listed)
                .isSorted()
                .filteredOn(key -> key.contains("page"))
                .isEqualTo(Stream.concat(keys.stream(), Stream.of("*page"))
                        .sorted()
                        .toList());

        List<String> prefixed = new ArrayList<>();
        for (Optional<ListKeys.WithPrefix> next = Optional.of(new ListKeys("", 150).withPrefix("1page4"));
                next.isPresent(); ) {
            List<String> page = client.call(next.get());
            prefixed.addAll(page);
            next = next.get().after(page);
        }
        assertThat(prefixed)
                .hasSizeGreaterThan(150)
                .isEqualTo(
                        listed.stream().filter(key -> key.startsWith("1page4")).toList());
    }

    @Test
    void anEndlessBulkLoadStopsAtItsFirstFailureWithAllBeforeItDone() {
        Stream<Append> endless =
                Stream.iterate(0, i -> i + 1).map(i -> Append.to(i % 3 + "bulk" + i + (i == 50 ? "!" : ""), 0));

        assertThatThrownBy(() -> client.load(endless))
                .isInstanceOfSatisfying(LoadFailedException.class, e -> {
                    assertThat(e.index()).isEqualTo(50);
                    assertThat(e.mayHaveRun()).isTrue();
                })
                .hasCauseInstanceOf(CommandFailedException.class);
        assertThat(client.call(new SizeOfEach(
                        IntStream.range(0, 50).mapToObj(i -> i % 3 + "bulk" + i).toList(), List.of())))
                .containsOnly(1);
    }

    @Test
    void aFailedBulkLoadTellsExactlyWhichCommandsHaveRun() {
        List<String> keys = IntStream.range(0, 6000)
                .mapToObj(i -> i % 3 + "told" + i + (i % 7 == 5 ? "!" : ""))
                .toList();

        LoadFailedException failure = catchThrowableOfType(
                LoadFailedException.class, () -> client.load(keys.stream().map(key -> Append.to(key, 0))));

        assertThat(failure.sent()).isBetween(6L, 6L + 4096);
        assertThat(failure.failures().values()).hasOnlyElementsOfType(CommandFailedException.class);
        assertThat(client.call(new ListKeys("", 10_000)).stream().filter(key -> key.contains("told")))
                .containsExactlyElementsOf(IntStream.range(0, (int) failure.sent())
                        .filter(i -> !failure.failures().containsKey((long) i))
                        .mapToObj(keys::get)
                        .sorted()
                        .toList());
    }

    @Test
    void aBulkLoadWhoseStreamThrowsStillTellsOfItsFailedCommands() {
        Stream<Append> broken = Stream.of("0", "x").map(text -> Append.to(Integer.parseInt(text) + "unread!", 0));

        Throwable thrown = catchThrowable(() -> client.load(broken));

        // The command's failure stops the load by itself if it comes before the next is read.
        assertThat(thrown instanceof NumberFormatException ? thrown.getSuppressed()[0] : thrown)
                .isInstanceOfSatisfying(
                        LoadFailedException.class, e -> assertThat(e.failures()).containsOnlyKeys(0L));
    }

    @Test
    void anOrderedClientsCallsTakeEffectInItsOrderThroughALeaderKill() {
        client.call(new Follow("0turn", List.of("1turn")));

        try (Client ordered = cluster.directClient().ordered(true).connect()) {
            List<CompletableFuture<?>> calls = new ArrayList<>();
            IntConsumer submit = line -> {
                Command<?> command = switch (line % 20) {
                    case 0 -> new Append(List.of("0turn", "2turn"), line);
                    case 7 -> new Post("0turn", line);
                    case 8 -> new AppendToEach(List.of("0turn", "1turn"), line);
                    default -> Append.to("0turn", line);
                };
                calls.add(ordered.submit(command));
            };
            IntStream.range(0, 200).forEach(submit);
            withoutItsLeader(0, () -> IntStream.range(200, 400).forEach(submit));
            calls.forEach(CompletableFuture::join);
        }

        assertThat(lines("0turn")).isEqualTo(upTo(400));
    }

    @Test
    void anOrderedClientWithTheWrongOracleKeepsItsOrder() {
        try (Client lost = cluster.directClient().oracle(key -> 0).ordered(true).connect()) {
            List<Command<?>> commands = new ArrayList<>();
            for (long line = 0; line < 40; line++) {
                commands.add(line % 3 == 0 ? new Append(List.of("0lost", "1lost"), line) : Append.to("1lost", line));
            }
            lost.load(commands.stream(), done -> {});
        }

        assertThat(lines("1lost")).isEqualTo(upTo(40));
    }

    private static void assertThreeEqual(List<Integer> sizes) {
        assertThat(sizes).hasSize(3).containsOnly(sizes.get(0));
    }
}
