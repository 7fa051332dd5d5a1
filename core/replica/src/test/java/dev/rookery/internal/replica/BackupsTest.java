package dev.rookery.internal.replica;

import static org.assertj.core.api.Assertions.assertThat;

import dev.rookery.Counters;
import dev.rookery.internal.wire.BackupStep;
import dev.rookery.internal.wire.Frame;
import dev.rookery.internal.wire.Upkeep;
import java.util.List;
import org.junit.jupiter.api.Test;

class BackupsTest {
    private static final long TOKEN = 7;

    private final Trio trio = new Trio(replica -> new Counters());

    @Test
    void aReplicaThatTheMarkDoesNotReachInTenLeaderTimeoutsGivesUp() {
        List<Frame> answers = trio.ask(1, new Upkeep.AskBackup(TOKEN));
        trio.pass(9);
        assertThat(answers).containsExactly(new Upkeep.Done());

        trio.pass(1);

        assertThat(answers)
                .containsExactly(new Upkeep.Done(), new Frame.Refused("the backup's mark has not reached it"));
    }

    @Test
    void aBackupWhoseMarkHasComeMayTakeLonger() {
        trio.slowDown(1, 20);
        List<Frame> answers = trio.ask(1, new Upkeep.AskBackup(TOKEN));

        trio.call(BackupStep.MARK.envelope(TOKEN));
        trio.pass(50);

        assertThat(answers).hasExactlyElementsOfTypes(Upkeep.Done.class, Upkeep.Chunk.class);
    }
}
