package dev.rookery.testkit;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.rookery.Command;
import dev.rookery.DataDependent;
import dev.rookery.Execution;
import dev.rookery.PRObject;
import dev.rookery.PartitioningOracle;
import dev.rookery.StateMachine;
import dev.rookery.scheduling.Footprint;
import dev.rookery.testkit.CostReport.Count;
import java.util.List;
import java.util.NoSuchElementException;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

class CostReportTest {
    private static final Count NEVER = new Count(0, 0);
    private static final Count ONCE = new Count(1, 1);
    private static final int CHAIN_LENGTH = 2000;

    static final class Cell extends PRObject {
        long value;
    }

    /** Without a footprint. */
    record Fill() implements Command<Void> {}

    record Add(String key, String other) implements Command<Void> {
        @Override
        public Footprint footprint() {
            return Footprint.writes(key, other);
        }
    }

    /** Reads three of many cells on partition 1. Each names the next, so none can be sent ahead. */
    record Follow() implements Command<Long> {
        @Override
        public Footprint footprint() {
            return Footprint.writes("0").and(Footprint.reads("1-chain"));
        }
    }

    /** Needs a key on the other partition. */
    record Reach() implements DataDependent<Void> {
        @Override
        public Footprint footprint() {
            return Footprint.writes("0");
        }
    }

    record Schedule(long timer) implements Command<Void> {
        @Override
        public Footprint footprint() {
            return Footprint.writes("0");
        }
    }

    record Refuse() implements Command<Void> {
        @Override
        public Footprint footprint() {
            return Footprint.writes("0");
        }
    }

    static final class Cells extends StateMachine {
        Cells() {
            stores(Cell.class);
            onVoid(Fill.class, fill -> {
                for (int index = 0; index < CHAIN_LENGTH; index++) {
                    write(Cell.class, "1-chain", "c" + index).value = (index + 777L) % CHAIN_LENGTH;
                }
            });
            onVoid(Add.class, add -> write(Cell.class, add.key()).value += ++write(Cell.class, add.other()).value);
            on(Follow.class, follow -> next(next(next(500))));
            onVoid(Reach.class, reach -> need(Footprint.writes("1")));
            onVoid(Schedule.class, schedule -> setTimer("0", "t" + schedule.timer(), now(), new Reach()));
            onVoid(Refuse.class, refuse -> {
                throw new IllegalStateException("Refused.");
            });
        }

        @Override
        public PartitioningOracle oracle() {
            return key -> key.charAt(0) - '0';
        }

        private long next(long index) {
            return readExisting(Cell.class, "1-chain", "c" + index).value;
        }
    }

    @Test
    void aCommandOnOnePartitionRunsOnceHoweverManyReplicasRunIt() {
        CostReport report = repeating(new Add("0", "0-b")).withReplicas(3).costs(1);

        assertThat(report.toString().lines().skip(1))
                .containsExactly(
                        "Command   Count  Failed  Across   Alone         Runs      Fetches      Resends",
                        "Add          10       0       0       0     1.00 (1)     0.00 (0)     0.00 (0)",
                        "Runs, fetches and resends are for one command: the mean, and in brackets the most.");
        assertThatThrownBy(() -> report.of(Fill.class))
                .isInstanceOf(NoSuchElementException.class)
                .hasMessage("The run had no Fill, only [Add].");
    }

    @ParameterizedTest
    @EnumSource
    void onlyObjectsThatAreNotSentAheadCostAFetchAndARun(Execution execution) {
        Workload both = Workload.of(
                List.of(new Fill()), random -> random.nextBoolean() ? new Add("0", "1") : new Follow(), service -> {});
        CostReport report = Simulation.of(Cells::new, both)
                .withPartitions(2)
                .withCommands(10)
                .withSettings(settings -> settings.execution(execution))
                .costs(1);

        CostReport.Kind ahead = report.of(Add.class);
        assertThat(ahead.crossPartition()).isEqualTo(ahead.commands());
        assertThat(List.of(ahead.runs(), ahead.fetches(), ahead.resends())).containsExactly(ONCE, NEVER, NEVER);
        CostReport.Kind fetching = report.of(Follow.class);
        assertThat(fetching.fetches().max()).isBetween(1, 3);
        assertThat(fetching.runs().max()).isGreaterThan(fetching.fetches().max());
        assertThat(report.kinds()).as("the set-up does not count").containsExactly(ahead, fetching);
    }

    @Test
    void aCommandThatNeedsMoreKeysIsResentWhetherAUserOrATimerSendsIt() {
        Simulation timers = Simulation.of(Cells::new, Workload.of(random -> new Schedule(random.nextLong())))
                .withPartitions(2)
                .withCommands(10);

        for (Simulation simulation : List.of(repeating(new Reach()), timers)) {
            CostReport.Kind kind = simulation.costs(1).of(Reach.class);

            assertThat(List.of(kind.commands(), kind.crossPartition(), kind.failed()))
                    .containsExactly(10, 10, 0);
            assertThat(List.of(kind.runs(), kind.resends())).containsExactly(new Count(2, 2), ONCE);
        }
    }

    @Test
    void commandsThatRunAloneOrFailAreCounted() {
        assertThat(repeating(new Fill()).withCommands(2).costs(1).of(Fill.class).alone())
                .isEqualTo(2);
        assertThat(repeating(new Refuse()).costs(1).of(Refuse.class).failed()).isEqualTo(10);
    }

    private static Simulation repeating(Command<?> command) {
        return Simulation.of(Cells::new, Workload.of(random -> command))
                .withPartitions(2)
                .withCommands(10);
    }
}
