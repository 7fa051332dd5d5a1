package dev.rookery.benchmarks.jmh;

import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.api.Test;

class JmhSuiteTest {
    @Test
    void itFindsTheBenchmarksOfThisModuleByClassAndMethod() {
        assertThat(new JmhSuite().cases())
                .isNotEmpty()
                .doesNotHaveDuplicates()
                .allMatch(name -> name.matches("\\w+Benchmark\\.\\w+"));
    }
}
