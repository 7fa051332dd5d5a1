package dev.rookery.internal.replica;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.rookery.Command;
import dev.rookery.internal.codec.CommandType;
import dev.rookery.internal.consensus.LogPosition;
import dev.rookery.internal.dispatch.CommandTask;
import dev.rookery.internal.environment.FixedGroupStorage;
import dev.rookery.internal.execution.Invocation;
import dev.rookery.internal.log.LogRecord;
import dev.rookery.internal.protocol.Outcome;
import dev.rookery.internal.replica.Books.Notify;
import dev.rookery.internal.replica.Books.Sum;
import dev.rookery.internal.replica.Books.Take;
import dev.rookery.internal.replica.Books.TakeLater;
import dev.rookery.internal.replica.Books.TakeShared;
import dev.rookery.internal.replica.Books.Trespass;
import dev.rookery.internal.session.ByteBudget;
import dev.rookery.internal.session.ReplySlot;
import dev.rookery.internal.snapshot.SnapshotBlocks;
import dev.rookery.internal.state.ReplicatedState;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/** Commands that need more keys, on one partition. */
class RerunTest {
    private static final int TAKERS = 16;

    private ThreeReplicas trio = new ThreeReplicas(replica -> new Books());

    @Test
    void takersOfOneBookEachTakeEffectOnceAndTheClientSendsEachOnce() {
        assertThat(takeTogether("book")).containsExactlyInAnyOrderElementsOf(upTo(TAKERS));

        assertThat(submitted()).isEqualTo(TAKERS);
        assertThat(logged(LogRecord.Rerun.class).count()).isBetween((long) TAKERS, 2L * TAKERS);
        assertThat(trio.problems()).containsOnly("");
    }

    @Test
    void afterContentionTakersOfThatBookRunOnceAndOtherBooksDoNotRunAlone() {
        takeTogether("hot");
        long reruns = logged(LogRecord.Rerun.class).count();

        takeTogether("hot");
        assertThat(logged(LogRecord.Rerun.class).count()).isEqualTo(reruns);

        trio.tasks().clear();
        trio.call(new Take("cold"));
        trio.call(new Sum("hot", 1));
        assertThat(trio.tasks()).isNotEmpty().noneMatch(task -> task.footprint().coversEverything());
    }

    @Test
    void aCommandWhoseRerunIsLostWithItsLeaderIsSentAgainByTheClient() {
        trio.loseNextBatchWith(LogRecord.Rerun.class);
        List<Outcome> outcomes = submit(new Take("book"));
        assertThat(outcomes).isEmpty();

        trio.changeLeader(1);
        trio.pass(2);

        assertThat(resultOf(new Take("book"), outcomes)).isEqualTo(1);
        assertThat(logged(LogRecord.Rerun.class)).isEmpty();
        assertThat(call(new Sum("book", 2))).isEqualTo(2);
    }

    @Test
    void aNewLeaderAnswersWithTheOutcomeOfTheLoggedRerun() {
        trio.loseReplies(true);
        trio.holdBack(1);
        List<Outcome> outcomes = submit(new Take("book"));
        assertThat(logged(LogRecord.Rerun.class)).hasSize(1);

        trio.changeLeader(1);
        trio.catchUp();
        trio.loseReplies(false);
        trio.pass(2);

        assertThat(resultOf(new Take("book"), outcomes)).isEqualTo(1);
        assertThat(call(new Sum("book", 2))).isEqualTo(2);
    }

    @Test
    void pipelinedCommandsWhoseMissesExceedTheSessionsBudgetAllComplete() {
        Notify notify = new Notify("book".repeat(50), 50);
        int calls = 4 * ThreeReplicas.CAPACITY;
        List<List<Outcome>> outcomes = IntStream.range(0, calls)
                .mapToObj(i -> trio.start(CommandType.of(Notify.class).envelope(notify)))
                .toList();
        trio.pass(1);

        assertThat(outcomes).map(each -> resultOf(notify, each)).containsExactlyInAnyOrderElementsOf(upTo(calls));
    }

    @Test
    void takersThatOptOutNeverRunAloneAndNeitherDoTheirTimers() {
        assertThat(takeTogether(new TakeShared("book", 0))).containsExactlyInAnyOrderElementsOf(upTo(TAKERS));
        trio.call(new TakeShared("book", 6));
        trio.pass(1);

        assertThat(call(new TakeShared("book", 0))).isEqualTo(TAKERS + 8);
        assertThat(trio.tasks()).noneMatch(task -> task.footprint().coversEverything());
    }

    @Test
    void timersThatContendAllRunOnce() {
        trio.call(new TakeLater("book", 40));
        trio.pass(1);

        assertThat(call(new Sum("book", 50))).isEqualTo(80);
    }

    @Test
    void aReadThatSkipsTheLogRunsAgainWithoutTheLog() {
        trio = new ThreeReplicas(
                replica -> new Books(), new FixedGroupStorage(() -> trio.log().size()) {
                    @Override
                    public Stored openSnapshot(long minPosition) {
                        return null;
                    }

                    @Override
                    public void keep(SnapshotBlocks snapshot, LogPosition at) {
                        throw new AssertionError("The log is too short for a snapshot.");
                    }
                });
        trio.call(new Take("book"));
        trio.tasks().clear();

        assertThat(call(new Sum("book", 20))).isEqualTo(2);

        assertThat(submitted()).isOne();
        assertThat(trio.tasks())
                .hasSize(3)
                .extracting(task -> ((CommandTask) task).slot().number())
                .containsOnly(1L);
    }

    @Test
    void aHandlerThatNamesKeysWithoutEndFails() {
        assertThatThrownBy(() -> call(new Sum("book".repeat(200), Integer.MAX_VALUE)))
                .hasMessageContaining("Sum needs too many keys");
    }

    @Test
    void aCommandThatRunsAloneIsHeldToTheKeysThatItHasNamed() {
        assertThatThrownBy(() -> call(new Trespass()))
                .hasMessageContaining("wrote the key \"book/2\", which its footprint does not allow");
    }

    @Test
    void whileACommandWaitsLongTakersDoNotRunAloneBehindIt() {
        takeTogether("book");
        List<CommandTask> held = IntStream.range(0, 3)
                .mapToObj(replica -> dispatchHeld(trio.replica(replica).state()))
                .toList();
        trio.pass(2);
        trio.tasks().clear();

        assertThat(takeTogether("book")).hasSize(TAKERS).contains(2L * TAKERS);
        trio.call(new TakeLater("book", 12));
        trio.pass(1);
        assertThat(trio.tasks()).noneMatch(task -> task.footprint().coversEverything());

        held.forEach(CommandTask::release);
        trio.pass(3);
        assertThat(call(new Take("book"))).isEqualTo(2L * TAKERS + 13);
    }

    /** The task stands for one that awaits the signal of a partition that is down. */
    private static CommandTask dispatchHeld(ReplicatedState state) {
        CommandTask task = CommandTask.local(
                state.dispatcher().taskContext(),
                state.placement(),
                new Invocation(CommandType.of(Sum.class).envelope(new Sum("other", 0)), 0, 7, Invocation.NO_CALLER),
                ReplySlot.withoutSession(outcome -> {}));
        task.hold(new ByteBudget(1 << 20));
        state.dispatcher().dispatch(task);
        return task;
    }

    private List<Long> takeTogether(String book) {
        return takeTogether(new Take(book));
    }

    private List<Long> takeTogether(Command<Long> take) {
        List<List<Outcome>> outcomes = IntStream.range(0, TAKERS)
                .mapToObj(i -> trio.start(CommandType.of(take.getClass()).envelope(take)))
                .toList();
        trio.pass(1);
        return outcomes.stream().map(each -> resultOf(take, each)).toList();
    }

    private List<Outcome> submit(Command<?> command) {
        return trio.submit(CommandType.of(command.getClass()).envelope(command));
    }

    private Long call(Command<?> command) {
        return resultOf(command, submit(command));
    }

    private static Long resultOf(Command<?> command, List<Outcome> outcomes) {
        assertThat(outcomes).hasSize(1);
        return (Long) CommandType.of(command.getClass()).resultOf(command, outcomes.get(0));
    }

    private int submitted() {
        return logged(LogRecord.Submit.class)
                .mapToInt(submit -> submit.requests().count())
                .sum();
    }

    private <T> Stream<T> logged(Class<T> type) {
        return trio.log().stream()
                .flatMap(batch -> batch.records().stream())
                .filter(type::isInstance)
                .map(type::cast);
    }

    private static List<Long> upTo(int last) {
        return LongStream.rangeClosed(1, last).boxed().toList();
    }
}
