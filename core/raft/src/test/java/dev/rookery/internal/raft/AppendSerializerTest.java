package dev.rookery.internal.raft;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIOException;

import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import org.apache.ratis.proto.RaftProtos.AppendEntriesRequestProto;
import org.apache.ratis.proto.RaftProtos.LogEntryProto;
import org.junit.jupiter.api.Test;

class AppendSerializerTest {
    private final List<Throwable> stuck = new ArrayList<>();
    private final AppendSerializer serializer = new AppendSerializer(Duration.ofMillis(10), 1000, stuck::add);

    @Test
    void entriesThatContinueAndHeartbeatsPassAtOnce() throws Exception {
        List<CompletableFuture<String>> replies =
                List.of(append(5, 10, 3), append(5, 13, 1), append(5, 0, 0), append(5, 14, 2));

        assertThat(replies).noneMatch(CompletableFuture::isDone);
    }

    @Test
    void allElseWaitsUntilEveryEntryUnderWayIsWritten() throws Exception {
        CompletableFuture<String> first = append(5, 10, 3);
        append(5, 13, 1).complete("refused");

        assertThatIOException().as("a longer repeat").isThrownBy(() -> append(5, 10, 6));
        assertThatIOException().as("entries that overtake").isThrownBy(() -> append(5, 20, 1));
        assertThatIOException().as("another leader's entries").isThrownBy(() -> append(6, 14, 1));
        assertThatIOException().as("another leader's heartbeat").isThrownBy(() -> append(6, 0, 0));
        assertThatIOException().as("a vote").isThrownBy(() -> serializer.runExclusively(() -> "granted"));

        first.complete("written");
        assertThat(serializer.runExclusively(() -> "granted")).isEqualTo("granted");
        assertThat(append(6, 10, 6)).isNotDone();
    }

    @Test
    void entriesWaitWhileTooManyBytesAreUnderWay() throws Exception {
        CompletableFuture<String> large = append(5, 10, 500);

        assertThatIOException().isThrownBy(() -> append(5, 510, 1));
        assertThat(append(5, 0, 0)).as("a heartbeat").isNotDone();

        large.complete("written");
        assertThat(List.of(append(5, 510, 1), append(5, 511, 1))).noneMatch(CompletableFuture::isDone);
    }

    @Test
    void aLogIsStuckOnceTwoAppendsFailForOneCause() throws Exception {
        Throwable cause = new IllegalStateException("a gap");
        append(5, 10, 1).completeExceptionally(new IllegalStateException("passing"));
        append(5, 10, 1).completeExceptionally(new CompletionException(cause));
        assertThat(stuck).isEmpty();

        append(5, 10, 1).completeExceptionally(new CompletionException(cause));
        assertThat(stuck).containsExactly(cause);
    }

    private CompletableFuture<String> append(long term, long first, int count) throws Exception {
        AppendEntriesRequestProto.Builder request =
                AppendEntriesRequestProto.newBuilder().setLeaderTerm(term);
        for (int i = 0; i < count; i++) {
            request.addEntries(LogEntryProto.newBuilder().setTerm(term).setIndex(first + i));
        }
        return serializer.append(request.build(), CompletableFuture::new);
    }
}
