package dev.rookery.internal.raft;

import static org.assertj.core.api.Assertions.assertThat;

import dev.rookery.internal.consensus.LogRetention;
import java.util.Map;
import java.util.NavigableMap;
import java.util.TreeMap;
import org.junit.jupiter.api.Test;

class RetainedLogTest {
    private static final NavigableMap<Long, Long> SEGMENTS =
            new TreeMap<>(Map.of(0L, 100L, 10L, 100L, 20L, 100L, 30L, 100L, 40L, 100L, 50L, 20L));
    private static final LogRetention RETENTION = new LogRetention(100, 400);

    @Test
    void theEndOfTheLogIsKeptWhenNoFollowerLags() {
        assertThat(RetainedLog.firstIndex(SEGMENTS, Long.MAX_VALUE, RETENTION)).isEqualTo(40);
    }

    @Test
    void whatAFollowerLacksIsKeptUpToTheBound() {
        assertThat(RetainedLog.firstIndex(SEGMENTS, 29, RETENTION)).isEqualTo(20);
        assertThat(RetainedLog.firstIndex(SEGMENTS, -1, RETENTION)).isEqualTo(10);
    }
}
