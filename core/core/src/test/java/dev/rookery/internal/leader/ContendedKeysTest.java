package dev.rookery.internal.leader;

import static org.assertj.core.api.Assertions.assertThat;

import dev.rookery.internal.bytes.ByteSlice;
import dev.rookery.internal.protocol.Envelope;
import dev.rookery.scheduling.Footprint;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class ContendedKeysTest {
    private long nowMillis;
    private final ContendedKeys contended = new ContendedKeys(() -> nowMillis);

    @Test
    void aRepeatedMissPaysForAFixedNumberOfCommandsOfItsTypeOnOneOfItsKeys() {
        contended.addCredit(command("Take", "book", "buyer"));

        assertThat(exclusiveRuns(command("Take", "other"))).isZero();
        assertThat(exclusiveRuns(command("Peek", "book"))).isZero();
        assertThat(exclusiveRuns(command("Take", "another buyer", "book"))).isEqualTo(ContendedKeys.CREDIT_PER_MISS);
    }

    @Test
    void theCreditAndTheKeysAreBounded() {
        for (int i = 0; i <= ContendedKeys.MAX_KEYS; i++) {
            contended.addCredit(command("Take", "book", "buyer" + i));
        }

        assertThat(exclusiveRuns(command("Take", "buyer0"))).isZero();
        assertThat(exclusiveRuns(command("Take", "book"))).isEqualTo(ContendedKeys.MAX_CREDIT);
    }

    @Test
    void allIsForgottenSomeTimeAfterTheLastMiss() {
        contended.addCredit(command("Take", "book"));
        nowMillis += ContendedKeys.FORGET_MILLIS;
        assertThat(contended.hasAnyOf(List.of("Peek", "Take"))).isTrue();

        nowMillis++;

        assertThat(contended.hasAnyOf(List.of("Take"))).isFalse();
        assertThat(exclusiveRuns(command("Take", "book"))).isZero();
    }

    private long exclusiveRuns(Envelope command) {
        return Stream.generate(() -> command)
                .takeWhile(contended::tryMakeExclusive)
                .count();
    }

    private static Envelope command(String type, String... keys) {
        return new Envelope(type, Footprint.writes(keys), ByteSlice.EMPTY);
    }
}
