package dev.rookery.internal.server;

import static org.assertj.core.api.Assertions.assertThat;

import dev.rookery.internal.consensus.LogRetention;
import dev.rookery.internal.monitor.FillMonitor;
import org.junit.jupiter.api.Test;

class DurableEngineRunnerTest {
    private static final long LEAST = 64 << 20;
    private static final long USED = 1 << 30;

    @Test
    void theLogThatIsKeptForAFollowerStaysOutOfTheDisksReserve() {
        long reserve = FillMonitor.diskReserveBytes(USED, LEAST, true);

        assertThat(retention(Long.MAX_VALUE)).isEqualTo(new LogRetention(LEAST, 2 * USED));
        assertThat(retention(reserve + USED)).isEqualTo(new LogRetention(LEAST, USED));
        assertThat(retention(reserve + 1)).isEqualTo(new LogRetention(LEAST, LEAST));
        assertThat(retention(0)).isEqualTo(new LogRetention(LEAST, LEAST));
    }

    private static LogRetention retention(long freeBytes) {
        return DurableEngineRunner.retention(LEAST, USED, freeBytes);
    }
}
