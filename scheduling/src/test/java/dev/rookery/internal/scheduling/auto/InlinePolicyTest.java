package dev.rookery.internal.scheduling.auto;

import static org.assertj.core.api.Assertions.assertThat;

import dev.rookery.scheduling.Footprint;
import dev.rookery.scheduling.Task;
import org.junit.jupiter.api.Test;

class InlinePolicyTest {
    private static final long MICRO = 1_000;
    private static final long MILLI = 1_000_000;
    private static final Task READ = new Typed("read", Footprint.reads("a"));
    private static final Task WRITE = new Typed("write", Footprint.writes("a"));

    private record Typed(Object kind, Footprint footprint) implements Task {
        @Override
        public Status run(Resumer resumer) {
            throw new AssertionError("a policy runs nothing");
        }
    }

    private InlinePolicy policy = new InlinePolicy(InlinePolicy.Limits.REAL, 0);
    private final TaskKinds kinds = new TaskKinds(InlinePolicy.Limits.REAL);
    private long now;

    @Test
    void aKindIsKnownToBeShortOnlyAfterThirtyTwoShortRunsOfItsOwn() {
        run(READ, 31, MICRO);
        assertThat(kinds.of(READ).isKnownToBeShort()).isFalse();
        run(READ, 1, MICRO);
        assertThat(kinds.of(READ).isKnownToBeShort()).isTrue();
        assertThat(kinds.of(WRITE).isKnownToBeShort()).isFalse();
    }

    @Test
    void oneSlowRunPutsItsKindOnTrialForLongerTheSlowerItWas() {
        run(READ, 32, MICRO);
        run(WRITE, 32, MICRO);
        run(READ, 1, MILLI);
        assertThat(kinds.of(READ).isKnownToBeShort()).isFalse();
        assertThat(kinds.of(WRITE).isKnownToBeShort()).isTrue();

        run(WRITE, 1, 1_000 * MILLI);
        run(READ, 100, MICRO);
        run(WRITE, 100, MICRO);
        assertThat(kinds.of(READ).isKnownToBeShort()).isTrue();
        assertThat(kinds.of(WRITE).isKnownToBeShort()).isFalse();
    }

    @Test
    void aRareSlowRunIsPutDownToAPauseUnlessItIsLongOrSoonRepeated() {
        run(READ, 64, MICRO);
        for (int pause = 0; pause < 10; pause++) {
            run(READ, 1, 20 * MILLI);
            assertThat(kinds.of(READ).isKnownToBeShort()).isTrue();
            run(READ, 32, MICRO);
        }
        run(READ, 1, MILLI);
        run(READ, 31, MICRO);
        run(READ, 1, MILLI);
        assertThat(kinds.of(READ).isKnownToBeShort()).isFalse();

        run(WRITE, 1_000, MICRO);
        run(WRITE, 1, 51 * MILLI);
        assertThat(kinds.of(WRITE).isKnownToBeShort()).isFalse();
    }

    @Test
    void tasksThatCostLessThanTheSubmittersOwnHandOffAreNeverTriedOnWorkers() {
        assertThat(play(1_000, MICRO, MICRO, MICRO / 2)).isGreaterThan(0.5);
        policy = new InlinePolicy(InlinePolicy.Limits.REAL.plusHandOff(MICRO), now);
        assertThat(play(1_000, MICRO, MICRO, MICRO / 2)).isZero();
    }

    @Test
    void aTaskOfNoKindIsNeverKnownToBeShort() {
        Task unknown = new Typed(null, Footprint.of());
        run(unknown, 1, MILLI);
        run(unknown, 100_000, MICRO);
        assertThat(kinds.of(unknown).isKnownToBeShort()).isFalse();
    }

    @Test
    void tooManyKindsMakeItForgetThemAll() {
        run(READ, 32, MICRO);
        for (int kind = 0; kind < TaskKinds.MAX_KINDS; kind++) {
            run(new Typed(kind, Footprint.of()), 1, MICRO);
        }
        assertThat(kinds.of(READ).isKnownToBeShort()).isFalse();
    }

    @Test
    void costlyTasksGoToWorkersWhileTheyWouldTakeMostOfTheSubmittersTime() {
        play(100, 20 * MICRO, 50 * MICRO, 50 * MICRO);
        assertThat(policy.favoursInLine()).isTrue();
        play(100, 20 * MICRO, 30 * MICRO, 30 * MICRO);
        assertThat(policy.favoursInLine()).isFalse();
        play(100, 20 * MICRO, 50 * MICRO, 50 * MICRO);
        assertThat(policy.favoursInLine()).isTrue();
    }

    @Test
    void tasksThatCostLessThanAHandOffStayInLineUnderFullLoad() {
        assertThat(play(500, 100, 100, 50)).isZero();
    }

    @Test
    void shortTasksThatLeaveTheSubmitterHalfOfItsTimeNeverGoToWorkers() {
        assertThat(play(2_000, MICRO, 2_100, 500)).isZero();
    }

    @Test
    void shortTasksRunWhereMoreOfThemGetDoneAlsoAfterThatHasChanged() {
        for (int change = 0; change < 2; change++) {
            play(1_500, MICRO, MICRO, 600);
            assertThat(play(2_000, MICRO, MICRO, 600)).isGreaterThan(0.95);
            play(1_500, MICRO, MICRO, 1_200);
            assertThat(play(2_000, MICRO, MICRO, 1_200)).isLessThan(0.05);
        }
    }

    @Test
    void workersThatGainNothingAreNotUsed() {
        play(1_000, MICRO, MICRO, MICRO);
        assertThat(play(2_000, MICRO, MICRO, MICRO)).isLessThan(0.05);
    }

    @Test
    void aChangeOfCostBringsATrialAtOnce() {
        play(3_000, 300, 300, 400);
        assertThat(play(200, 3 * MICRO, 3 * MICRO, 1_600)).isGreaterThan(0.5);
    }

    private void run(Task task, int times, long nanos) {
        for (int i = 0; i < times; i++) {
            kinds.of(task).ran(nanos, true);
        }
    }

    /**
     * Runs tasks where the policy wants them, with the given times from one task's end to the next. Returns the share
     * of the time in which they ran on workers.
     */
    private double play(long millis, long costNanos, long inLineNanos, long onWorkersNanos) {
        int runs = 10;
        long workersNanos = 0;
        for (long end = now + millis * MILLI; now < end; ) {
            boolean inLine = policy.favoursInLine();
            long nanos = runs * (inLine ? inLineNanos : onWorkersNanos);
            now += nanos;
            workersNanos += inLine ? 0 : nanos;
            policy.ran(runs, runs * costNanos, inLine, now);
        }
        return (double) workersNanos / (millis * MILLI);
    }
}
