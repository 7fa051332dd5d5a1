package dev.rookery.internal.raft;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.Test;

class AppendSerializerTest {
    private final AppendSerializer serializer =
            new AppendSerializer(Runnable::run, Runnable::run, Duration.ofMinutes(1), 1000);

    /** The requests that have started, in order. The test completes them. */
    private final List<CompletableFuture<String>> started = new ArrayList<>();

    @Test
    void routineAppendsOverlap() {
        CompletableFuture<String> first = append(10, true);
        CompletableFuture<String> second = append(10, true);

        started.get(1).complete("written");

        assertThat(first).isNotDone();
        assertThat(second).isCompletedWithValue("written");
    }

    @Test
    void anyOtherRequestRunsAloneAndInItsTurn() {
        List<CompletableFuture<String>> replies = List.of(
                append(10, true), append(10, false), serializer.runExclusively(() -> "granted"), append(10, true));
        assertThat(started).hasSize(1);

        started.get(0).completeExceptionally(new IOException("refused"));
        assertThat(replies.get(0)).isCompletedExceptionally();
        assertThat(started).hasSize(2);
        assertThat(replies.get(2)).isNotDone();

        started.get(1).complete("written");
        assertThat(replies.get(2)).isCompletedWithValue("granted");
        assertThat(started).hasSize(3);
    }

    @Test
    void entriesWaitWhileTooManyBytesAreInFlightAndAreRefusedWhileTooManyWait() {
        List<CompletableFuture<String>> replies = List.of(append(1001, true), append(1001, true), append(1, true));
        assertThat(started).hasSize(1);
        assertThat(replies.get(2)).isCompletedExceptionally();

        started.get(0).complete("written");
        assertThat(started).hasSize(2);
    }

    private CompletableFuture<String> append(int bytes, boolean routine) {
        return serializer.append(bytes, () -> routine ? start() : null, this::start);
    }

    private CompletableFuture<String> start() {
        started.add(new CompletableFuture<>());
        return started.get(started.size() - 1);
    }
}
