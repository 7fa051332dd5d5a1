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

    private final InlinePolicy policy = new InlinePolicy(InlinePolicy.Limits.REAL, 0);
    private long now;

    @Test
    void aKindRunsInLineOnlyAfterThirtyTwoShortRunsOfItsOwn() {
        run(READ, 31, MICRO, MILLI);
        assertThat(policy.favoursInLine(READ)).isFalse();
        run(READ, 1, MICRO, MILLI);
        assertThat(policy.favoursInLine(READ)).isTrue();
        assertThat(policy.favoursInLine(WRITE)).isFalse();
    }

    @Test
    void oneSlowRunEndsTheTrustInItsKindForLongerTheSlowerItWas() {
        run(READ, 32, MICRO, MILLI);
        run(WRITE, 32, MICRO, MILLI);
        run(READ, 1, MILLI, MILLI);
        assertThat(policy.favoursInLine(READ)).isFalse();
        assertThat(policy.favoursInLine(WRITE)).isTrue();

        run(WRITE, 1, 1_000 * MILLI, MILLI);
        run(READ, 100, MICRO, MILLI);
        run(WRITE, 100, MICRO, MILLI);
        assertThat(policy.favoursInLine(READ)).isTrue();
        assertThat(policy.favoursInLine(WRITE)).isFalse();
    }

    @Test
    void tasksGoToWorkersWhileTheyWouldTakeMostOfTheSubmittersTime() {
        run(READ, 2_000, 20 * MICRO, 30 * MICRO);
        assertThat(policy.favoursInLine(READ)).isTrue();
        run(READ, 2_000, 20 * MICRO, 10 * MICRO);
        assertThat(policy.favoursInLine(READ)).isFalse();
        run(READ, 2_000, 20 * MICRO, 30 * MICRO);
        assertThat(policy.favoursInLine(READ)).isTrue();
    }

    @Test
    void tasksThatCostLessThanAHandOffStayInLineUnderFullLoad() {
        run(READ, 200_000, 100, 0);
        assertThat(policy.favoursInLine(READ)).isTrue();
    }

    @Test
    void conflictsMakeAHandOffDearer() {
        run(READ, 20_000, MICRO, 0);
        assertThat(policy.favoursInLine(READ)).isFalse();
        run(WRITE, 20_000, MICRO, 0);
        assertThat(policy.favoursInLine(WRITE)).isTrue();
    }

    @Test
    void aBatchHasFewerTasksTheMoreTheyCost() {
        run(READ, 20_000, MICRO, 0);
        assertThat(policy.batchTasks()).isEqualTo(50);
        run(READ, 200, 100 * MICRO, 0);
        assertThat(policy.batchTasks()).isOne();
    }

    @Test
    void aTaskOfNoKindNeverRunsInLine() {
        Task unknown = new Typed(null, Footprint.of());
        assertThat(policy.favoursInLine(unknown)).isFalse();
        run(unknown, 1, MILLI, MILLI);
        run(READ, 32, MICRO, MILLI);
        run(unknown, 100_000, MICRO, MILLI);
        assertThat(policy.favoursInLine(unknown)).isFalse();
        assertThat(policy.favoursInLine(READ)).isTrue();
    }

    @Test
    void tooManyKindsMakeItForgetThemAll() {
        run(READ, 32, MICRO, MILLI);
        for (int kind = 0; kind < InlinePolicy.MAX_KINDS; kind++) {
            run(new Typed(kind, Footprint.of()), 1, MICRO, MILLI);
        }
        assertThat(policy.favoursInLine(READ)).isFalse();
    }

    private void run(Task task, int times, long nanos, long gapNanos) {
        for (int i = 0; i < times; i++) {
            now += nanos + gapNanos;
            policy.arrived(task.footprint());
            policy.ran(policy.statsOf(task), 1, nanos, now);
        }
    }
}
