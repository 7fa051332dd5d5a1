package dev.rookery.benchmarks.ycsb;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class MeasurementsTest {
    private static final String READS = "[READ], Return=OK, 10";
    private static final String VERIFIED = "[VERIFY], Return=OK, 10";

    @Test
    void aSoundRunGivesItsFigures() {
        Measurements measured = of(
                "[OVERALL], Throughput(ops/sec), 1.5E4",
                "[READ], 99thPercentileLatency(us), 2500",
                "[READ], MaxLatency(us), 7000",
                "[UPDATE], MaxLatency(us), 9000",
                READS,
                VERIFIED);

        measured.requireIntact();
        assertThat(measured.operationsPerSecond()).isEqualTo(15_000);
        assertThat(measured.p99Millis("READ")).isEqualTo(2.5);
        assertThat(measured.slowestMillis()).isEqualTo(9);
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "[UPDATE], Return=ERROR, 1",
                "[READ], Return=NOT_FOUND, 1",
                "[VERIFY], Return=UNEXPECTED_STATE, 1"
            })
    void oneFailedOperationFailsTheRun(String failure) {
        assertThatThrownBy(of(READS, VERIFIED, failure)::requireIntact).hasMessageContaining("YCSB counted 1 of");
    }

    @Test
    void aRunThatCheckedNothingFails() {
        assertThatThrownBy(of(READS)::requireIntact).hasMessage("YCSB verified 0 of 10 reads.");
        assertThatThrownBy(of()::requireIntact).hasMessage("YCSB verified 0 of 0 reads.");
    }

    @Test
    void aLoadThatStoppedEarlyFails() {
        assertThatThrownBy(() -> of("[INSERT], Return=OK, 9").requireLoaded(10))
                .hasMessage("YCSB inserted 9 of 10 records.");
    }

    @Test
    void aLineOfAnotherFormIsNotSkipped() {
        assertThatThrownBy(() -> of("[READ] Return=ERROR 1")).hasMessageContaining("unknown form");
    }

    private static Measurements of(String... lines) {
        return new Measurements(List.of(lines));
    }
}
