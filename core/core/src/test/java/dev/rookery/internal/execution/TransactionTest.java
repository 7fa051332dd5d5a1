package dev.rookery.internal.execution;

import static dev.rookery.scheduling.Footprint.everything;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalStateException;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.catchThrowable;

import dev.rookery.BrokenRuleException;
import dev.rookery.CommandFailedException;
import dev.rookery.PRObject;
import dev.rookery.internal.execution.ExecutorFixture.AppendOnlyLog;
import dev.rookery.internal.execution.ExecutorFixture.Log;
import dev.rookery.internal.store.NameRange;
import dev.rookery.internal.testsupport.Seeds;
import dev.rookery.scheduling.Footprint;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.Supplier;
import org.junit.jupiter.api.Test;

class TransactionTest {
    private final ExecutorFixture bench = new ExecutorFixture();

    @Test
    void aCommandThatThrowsLeavesEveryObjectAsItWas() {
        Seeds.forEach(100, random -> {
            ExecutorFixture own = new ExecutorFixture();
            for (int round = 0; round < 10; round++) {
                own.run(everything(), () -> own.scramble("a", random));
                Map<String, String> before = own.contents();

                assertThatThrownBy(() -> own.run(everything(), () -> {
                            own.scramble("a", random);
                            own.scramble("b", random);
                            throw new ArithmeticException("on purpose");
                        }))
                        .hasMessageContaining("on purpose");

                assertThat(own.contents()).isEqualTo(before);
            }
        });
    }

    @Test
    void anObjectsOwnUndoIsUsedOnceInPlaceOfACopy() {
        bench.run(everything(), () -> bench.putting("a", "", new AppendOnlyLog()));

        assertFails(everything(), "on purpose", () -> {
            bench.writing("a", "").lines.add(1);
            bench.writing("a", "").lines.add(2);
            throw new ArithmeticException("on purpose");
        });

        bench.run(
                everything(),
                () -> assertThat(((AppendOnlyLog) bench.reading("a", "")).undone)
                        .isEqualTo(1));
    }

    @Test
    void eachAccessOutsideTheFootprintFailsAndNamesItsPlace() {
        assertFails(Footprint.writes("a"), "read the key \"b\"", () -> bench.reading("b", ""));
        assertFails(Footprint.reads("a"), "wrote the key \"a\"", () -> bench.writing("a", ""));
        assertFails(Footprint.readsEverything(), "wrote the key \"a\"", () -> bench.putting("a", "", new Log()));
        assertFails(Footprint.writesObject("a", "x"), "under the name \"y\"", () -> bench.reading("a", "y"));
        assertFails(Footprint.writesObject("a", "x"), "scanned the key \"a\"", () -> bench.scanning("a", "", null, 1));
    }

    @Test
    void aHandlerCannotGoOnByCatchingItsTrespass() {
        assertFails(Footprint.writes("a"), "\"b\"", () -> {
            bench.writing("a", "").lines.add(1);
            assertThatIllegalStateException().isThrownBy(() -> bench.reading("b", ""));
        });
    }

    @Test
    void aFailureThatTheHandlerWrapsInAnErrorStaysThatFailure() {
        assertFails(Footprint.writes("a"), "\"b\"", () -> {
            throw new AssertionError(catchThrowable(() -> bench.reading("b", "")));
        });
    }

    @Test
    void anObjectCannotHaveTwoPlaces() {
        bench.run(everything(), () -> bench.writing("a", ""));

        assertFails(everything(), "put a new object", () -> bench.putting("b", "", bench.reading("a", "")));
    }

    @Test
    void anUndeclaredClassIsRefusedWithTheCure() {
        class Stranger extends PRObject {}

        assertFails(everything(), "stores(Stranger.class)", () -> bench.putting("a", "", new Stranger()));
    }

    @Test
    void anErrorIsNoOutcome() {
        Error error = new StackOverflowError();

        assertThatThrownBy(() -> bench.run(everything(), () -> {
                    throw error;
                }))
                .isSameAs(error);
    }

    @Test
    void stateCannotBeReachedOutsideAHandler() {
        bench.run(everything(), () -> bench.writing("a", ""));

        assertThatIllegalStateException()
                .isThrownBy(() -> bench.reading("a", ""))
                .withMessageContaining("only from a handler");
    }

    @Test
    void aScanGivesNamedObjectsInOrderWithinItsRangeAndLimit() {
        bench.run(everything(), () -> {
            List.of("d", "", "b", "a", "c").forEach(name -> bench.writing("key", name));
            bench.writing("other", "bb");

            assertThat(bench.scanning("key", "", null, 9).keySet()).containsExactly("a", "b", "c", "d");
            assertThat(bench.scanning("key", "b", "d", 9).keySet()).containsExactly("b", "c");
            assertThat(bench.scanning("key", "b", null, 1).keySet()).containsExactly("b");
            assertThat(bench.scanning("key", "d", "b", 9)).isEmpty();
            assertThat(bench.scanning("none", "", null, 9)).isEmpty();
        });
    }

    @Test
    void aBrokenRuleIsToldFromAHandlersOwnException() {
        assertThatThrownBy(() -> bench.run(Footprint.reads("a"), () -> bench.writing("a", "")))
                .isExactlyInstanceOf(BrokenRuleException.class);
        assertThatThrownBy(() -> bench.run(everything(), () -> {
                    throw new IllegalStateException("on purpose");
                }))
                .isExactlyInstanceOf(CommandFailedException.class);
    }

    @Test
    void anObjectThatMustExistIsNotCreated() {
        assertFails(everything(), "There is no Log at the key \"a\"", () -> bench.changing("a"));
        bench.run(everything(), () -> bench.writing("a", ""));
        assertFails(Footprint.reads("a"), "wrote the key", () -> bench.changing("a"));
        assertFails(everything(), "on purpose", () -> {
            bench.changing("a").lines.add(1);
            throw new ArithmeticException("on purpose");
        });
        bench.run(everything(), () -> bench.changing("a").lines.add(2));
        assertThat(bench.contents()).containsEntry("a/", "Log[2]");
    }

    @Test
    void aTimerBeyondAllClocksIsRefusedWithTheCure() {
        assertFails(everything(), "for never, cancel it", () -> bench.setting("a", Instant.MAX));
    }

    @Test
    void whatCalledTheHandlerIsNotBlamed() {
        Throwable failure = catchThrowable(() -> bench.run(Footprint.reads("a"), () -> bench.writing("a", "")));

        assertThat(failure.getStackTrace()[0].getClassName()).startsWith("dev.rookery.internal.");
    }

    @Test
    void changingAnObjectThatWasOnlyReadFailsTheCommand() {
        bench.run(everything(), () -> bench.writing("a", "x"));

        assertFails(
                everything(),
                "which it had only read",
                () -> bench.reading("a", "x").lines.add(1));
        assertFails(
                everything(),
                "which it had only read",
                () -> bench.scanning("a", "", null, 1).get("x").lines.add(1));
    }

    @Test
    void anInstanceThatAHandlerKeepsIsNoLongerPartOfTheState() {
        Log kept = new Log();
        bench.run(everything(), () -> bench.putting("a", "", kept));

        kept.lines.add(1);
        bench.run(everything(), () -> bench.putting("b", "", kept));

        assertThat(bench.contents()).isEqualTo(Map.of("a/", "Log[]", "b/", "Log[1]"));
    }

    @Test
    void scansInBothDirectionsSeeTheCommandsOwnChanges() {
        Seeds.forEach(200, random -> {
            ExecutorFixture own = new ExecutorFixture();
            TreeMap<String, List<Integer>> model = new TreeMap<>();
            Supplier<String> names = () -> String.valueOf((char) ('a' + random.nextInt(12)));
            for (int command = 0; command < 4; command++) {
                own.run(everything(), () -> {
                    for (int step = 0; step < 40; step++) {
                        String name = names.get();
                        if (random.nextBoolean()) {
                            own.writing("k", name).lines.add(step);
                            model.computeIfAbsent(name, unused -> new ArrayList<>())
                                    .add(step);
                        }
                        NameRange range = new NameRange(
                                random.nextBoolean() ? "" : names.get(),
                                random.nextBoolean() ? "z" : names.get(),
                                random.nextInt(4),
                                random.nextInt(4) == 0);
                        Map<String, List<Integer>> expected = new TreeMap<>();
                        (range.descending() ? model.descendingMap() : model)
                                .keySet().stream()
                                        .filter(range::contains)
                                        .limit(range.limit())
                                        .forEach(found -> expected.put(found, model.get(found)));
                        Map<String, List<Integer>> scanned = new TreeMap<>();
                        own.scanning("k", range).forEach((found, log) -> scanned.put(found, log.lines));
                        assertThat(scanned).isEqualTo(expected);
                        if (!expected.isEmpty() && random.nextInt(3) == 0) {
                            expected.keySet().forEach(found -> own.deleting("k", found));
                            model.keySet().removeAll(expected.keySet());
                        }
                    }
                });
            }
        });
    }

    private void assertFails(Footprint footprint, String message, Runnable handler) {
        Map<String, String> before = bench.contents();
        assertThatThrownBy(() -> bench.run(footprint, handler))
                .isInstanceOf(CommandFailedException.class)
                .hasMessageContaining(message);
        assertThat(bench.contents()).isEqualTo(before);
    }
}
