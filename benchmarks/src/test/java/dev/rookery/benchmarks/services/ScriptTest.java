package dev.rookery.benchmarks.services;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.rookery.Command;
import dev.rookery.StateMachine;
import dev.rookery.apps.App;
import dev.rookery.apps.coin.CoinWorkload;
import dev.rookery.benchmarks.BenchmarkFailedException;
import dev.rookery.scheduling.SchedulerKind;
import dev.rookery.testkit.Workload;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.Test;

class ScriptTest {
    record Ask() implements Command<Integer> {}

    static final class Answering extends StateMachine {
        Answering(int answer) {
            on(Ask.class, ask -> answer);
        }
    }

    @Test
    void transfersThatWereSignedInAdvanceSucceedAgainOnANewReplica() throws Exception {
        Script script = new Script(App.COIN::newService, new CoinWorkload(2, 2, 50), 40);

        assertThat(script.replay(ServicesSuite.defaultScheduler())).isPositive();
    }

    @Test
    void aResultThatDiffersFromTheSequentialOneFailsThePerformance() {
        AtomicInteger answer = new AtomicInteger();
        Script script = new Script(() -> new Answering(answer.get()), Workload.of(random -> new Ask()), 1);
        answer.set(1);

        assertThatThrownBy(() -> script.replay(SchedulerKind.LATE))
                .isInstanceOf(BenchmarkFailedException.class)
                .hasMessageContaining("another result");
    }
}
