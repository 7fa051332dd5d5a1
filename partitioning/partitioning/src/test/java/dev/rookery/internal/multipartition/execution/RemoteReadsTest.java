package dev.rookery.internal.multipartition.execution;

import static org.assertj.core.api.Assertions.assertThat;

import dev.rookery.internal.bytes.ByteSlice;
import dev.rookery.internal.config.SizeLimits;
import dev.rookery.internal.execution.CommandExecutor;
import dev.rookery.internal.execution.LocalView;
import dev.rookery.internal.oracle.DynaStarOracle;
import dev.rookery.internal.store.NameRange;
import dev.rookery.internal.store.ObjectStore;
import dev.rookery.internal.table.RowNames;
import java.util.NavigableMap;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class RemoteReadsTest {
    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void rowsThatDoNotFitOneAnswerComeInSeveral(boolean descending) {
        CommandExecutor executor = new CommandExecutor(new DynaStarOracle(), new SizeLimits(1 << 20));
        LocalView owner = new LocalView(new ObjectStore());
        for (int row = 10; row < 20; row++) {
            owner.set("k", RowNames.MARKER + row, ByteSlice.of(new byte[executor.maxValueBytes() / 3]));
        }
        owner.commit();
        NameRange range = new NameRange(RowNames.MARKER, RowNames.MARKER + "z", 7, descending);
        RemoteReads reads = new RemoteReads(executor);

        NavigableMap<String, ByteSlice> found = RemoteReads.scan(
                range,
                part -> reads.open(
                        "k", new Inbox.Key(0, reads.next()), RemoteReads.answerScan(executor, owner, "k", part)));

        assertThat(found.keySet()).hasSize(7).isEqualTo(owner.scan("k", range).keySet());
        assertThat(reads.next()).isEqualTo(5);
    }
}
