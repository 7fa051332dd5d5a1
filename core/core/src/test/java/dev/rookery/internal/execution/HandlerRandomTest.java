package dev.rookery.internal.execution;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import java.util.function.Function;
import java.util.random.RandomGenerator;
import org.junit.jupiter.api.Test;

class HandlerRandomTest {
    private static final class Counter implements LookaheadControl {
        int calls;

        @Override
        public void countCall() {
            calls++;
        }

        @Override
        public void forbidGuesses() {}

        @Override
        public void handlerReturned() {}
    }

    @Test
    void everyKindOfDrawIsCountedAndGivesWhatAPlainRunGets() {
        List<Function<RandomGenerator, Object>> draws = List.of(
                RandomGenerator::nextBoolean,
                RandomGenerator::nextFloat,
                RandomGenerator::nextDouble,
                RandomGenerator::nextGaussian,
                RandomGenerator::nextExponential,
                random -> random.nextInt(7),
                random -> random.nextLong(3, 1000),
                random -> random.ints(5, 0, 100).boxed().toList(),
                random -> random.doubles().limit(5).boxed().toList());

        for (Function<RandomGenerator, Object> draw : draws) {
            Counter counter = new Counter();
            assertThat(draw.apply(HandlerRandom.of(42, counter))).isEqualTo(draw.apply(HandlerRandom.of(42, null)));
            assertThat(counter.calls).isPositive();
        }
    }
}
