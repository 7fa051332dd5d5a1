package dev.rookery.scheduling;

import dev.rookery.scheduling.contract.GraphSchedulerContract;
import dev.rookery.scheduling.contract.ParallelSchedulerContract;
import dev.rookery.scheduling.contract.SchedulerContract;
import dev.rookery.scheduling.contract.SchedulerContract.Settings;
import java.util.List;
import org.junit.jupiter.api.Nested;

/** Holds every scheduler to its contract. */
class ThreadedSchedulersTest {
    @Nested
    class Auto extends ParallelSchedulerContract {
        @Override
        protected Scheduler start(Settings settings) {
            return builder(settings).start(SchedulerKind.AUTO);
        }
    }

    @Nested
    class Sequential extends SchedulerContract {
        @Override
        protected Scheduler start(Settings settings) {
            return builder(settings).start(SchedulerKind.SEQUENTIAL);
        }
    }

    @Nested
    class Early extends ParallelSchedulerContract {
        @Override
        protected Scheduler start(Settings settings) {
            return builder(settings).start(SchedulerKind.EARLY);
        }
    }

    @Nested
    class EarlyWithOwnClasses extends ParallelSchedulerContract {
        @Override
        protected Scheduler start(Settings settings) {
            RequestClasses<String> classes = RequestClasses.of(List.of("read", "write"))
                    .conflict("read", "write")
                    .conflict("write", "write");
            return builder(settings)
                    .startEarly(classes, task -> task.footprint().isReadOnly() ? "read" : "write");
        }
    }

    @Nested
    class Pairwise extends GraphSchedulerContract {
        @Override
        protected Scheduler start(Settings settings) {
            return builder(settings)
                    .startPairwise((one, other) -> one.footprint().conflictsWith(other.footprint()));
        }
    }

    @Nested
    class Late extends GraphSchedulerContract {
        @Override
        protected Scheduler start(Settings settings) {
            return builder(settings).start(SchedulerKind.LATE);
        }
    }

    @Nested
    class Hybrid extends GraphSchedulerContract {
        @Override
        protected Scheduler start(Settings settings) {
            return builder(settings).start(SchedulerKind.HYBRID);
        }
    }

    private static Schedulers.Builder builder(Settings settings) {
        return Schedulers.builder()
                .workers(settings.workers())
                .shards(settings.shards())
                .capacity(settings.capacity())
                .threadName(settings.threadName())
                .onFailure(settings.onFailure());
    }
}
