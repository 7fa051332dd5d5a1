package dev.rookery.testkit;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.rookery.Command;
import dev.rookery.PRObject;
import dev.rookery.StateMachine;
import dev.rookery.scheduling.Footprint;
import java.util.List;
import java.util.function.Supplier;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.DynamicTest;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestFactory;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** What the kit tells the author of a faulty service. */
class MistakesTest {
    static final class Box extends PRObject {
        long value;
    }

    record Fill(String key) implements Command<Long> {
        @Override
        public Footprint footprint() {
            return Footprint.writes(key);
        }
    }

    record Peek(String key) implements Command<Long> {
        @Override
        public Footprint footprint() {
            return Footprint.reads(key);
        }
    }

    static class Sound extends StateMachine {
        Sound() {
            stores(Box.class);
            on(Fill.class, fill -> fill(fill.key()));
            on(Peek.class, peek -> peek(read(Box.class, peek.key())));
        }

        long fill(String key) {
            return ++write(Box.class, key).value;
        }

        long peek(Box box) {
            return box == null ? 0 : box.value;
        }
    }

    static final class Trespasser extends Sound {
        @Override
        long fill(String key) {
            return ++write(Box.class, "other").value;
        }
    }

    private static final Workload LOAD = Workload.of(
            random -> random.nextBoolean() ? new Fill("k" + random.nextInt(3)) : new Peek("k" + random.nextInt(3)));

    @TestFactory
    Stream<DynamicTest> aSoundServicePasses() {
        return Simulation.of(Sound::new, LOAD).tests(10);
    }

    @ParameterizedTest
    @ValueSource(ints = {1, 3})
    void aHandlerThatStoresTheClockIsNamedThoughItsResultsAgree(int replicas) {
        assertFails(
                replicas,
                () -> new Sound() {
                    @Override
                    long fill(String key) {
                        write(Box.class, key).value = System.nanoTime();
                        return 0;
                    }
                },
                "The first command that differs is Fill",
                "left one state",
                "now()");
    }

    @Test
    void aHandlerThatKeepsStateInAFieldIsNamed() {
        assertFails(
                3,
                () -> new Sound() {
                    private long calls;

                    @Override
                    long peek(Box box) {
                        return calls++;
                    }
                },
                "The first command that differs is Peek",
                "gave one result");
    }

    @Test
    void changingAnObjectThatIsDeclaredAsReadIsNamed() {
        assertFails(
                3,
                () -> new Sound() {
                    @Override
                    long peek(Box box) {
                        return box == null ? 0 : box.value++;
                    }
                },
                "Peek",
                "changed the Box",
                "had only read");
    }

    @Test
    void aHandlerThatLeavesItsFootprintIsNamedWithItsLine() {
        assertFails(3, Trespasser::new, "Fill", "its footprint does not allow", "Trespasser.fill(MistakesTest.java:");
    }

    @Test
    void aNullPointerIsNamed() {
        assertFails(
                3,
                () -> new Sound() {
                    @Override
                    long peek(Box box) {
                        throw new NullPointerException("no box");
                    }
                },
                "Peek",
                "NullPointerException: no box");
    }

    @Test
    void aTimerThatBreaksARuleIsNamed() {
        record Ring() implements Command<Void> {}
        assertFails(
                3,
                () -> new Sound() {
                    {
                        onVoid(Ring.class, ring -> emit("k", ring));
                    }

                    @Override
                    long fill(String key) {
                        setTimer(key, "bell", now(), new Ring());
                        return 0;
                    }
                },
                "BrokenRuleException",
                "emits(Ring.class)");
    }

    @Test
    void aRefusalIsNoBug() {
        Simulation.Report report = Simulation.of(
                        () -> new Sound() {
                            @Override
                            long fill(String key) {
                                return writeExisting(Box.class, key).value;
                            }
                        },
                        LOAD)
                .withCommands(80)
                .run(1);

        assertThat(report.results()).isBetween(1, 79);
    }

    @Test
    void anErrorThatWouldStopTheReplicasIsReported() {
        assertFails(
                3,
                () -> new Sound() {
                    @Override
                    long fill(String key) {
                        throw new AssertionError("out of boxes");
                    }
                },
                "out of boxes");
    }

    @Test
    void aResultThatTheWorkloadRejectsFailsTheRun() {
        Workload picky = Workload.of(List.of(new Fill("k")), random -> new Peek("k"), service -> {
            throw new IllegalStateException("the box holds " + service.call(new Peek("k")));
        });

        assertThatThrownBy(() -> Simulation.of(Sound::new, picky).run(7))
                .isInstanceOfSatisfying(
                        SimulationFailure.class,
                        failure -> assertThat(failure.seed()).isEqualTo(7))
                .hasMessageContainingAll("Seed 7", "the box holds 1");
    }

    private static void assertFails(int replicas, Supplier<StateMachine> service, String... words) {
        Simulation simulation = Simulation.of(service, LOAD).withReplicas(replicas);

        assertThatThrownBy(() -> LongStream.rangeClosed(1, 10).forEach(simulation::run))
                .isInstanceOf(SimulationFailure.class)
                .hasMessageContainingAll(words);
    }
}
