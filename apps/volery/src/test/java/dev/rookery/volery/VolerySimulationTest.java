package dev.rookery.volery;

import dev.rookery.testkit.Simulation;
import java.util.stream.Stream;
import org.junit.jupiter.api.DynamicTest;
import org.junit.jupiter.api.TestFactory;

class VolerySimulationTest {
    @TestFactory
    Stream<DynamicTest> theTreeStaysWholeThroughFaults() {
        return Simulation.of(Volery::new, VoleryWorkload.create()).tests(6);
    }
}
