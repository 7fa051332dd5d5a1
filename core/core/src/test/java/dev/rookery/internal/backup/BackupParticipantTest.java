package dev.rookery.internal.backup;

import static org.assertj.core.api.Assertions.assertThat;

import dev.rookery.Counters;
import dev.rookery.internal.protocol.AdminFrame;
import dev.rookery.internal.protocol.BackupCommandType;
import dev.rookery.internal.protocol.Frame;
import dev.rookery.internal.replica.ThreeReplicas;
import java.util.List;
import org.junit.jupiter.api.Test;

class BackupParticipantTest {
    private static final long TOKEN = 7;

    private final ThreeReplicas trio = new ThreeReplicas(replica -> new Counters());

    @Test
    void aReplicaThatTheMarkDoesNotReachInTenLeaderTimeoutsGivesUp() {
        List<Frame> answers = trio.ask(1, new AdminFrame.AskBackup(TOKEN));
        trio.pass(9);
        assertThat(answers).containsExactly(new AdminFrame.Done());

        trio.pass(1);

        assertThat(answers)
                .containsExactly(new AdminFrame.Done(), new Frame.Refused("the backup's mark has not reached it"));
    }

    @Test
    void aBackupWhoseMarkHasComeMayTakeLonger() {
        trio.slowDown(1, 20);
        List<Frame> answers = trio.ask(1, new AdminFrame.AskBackup(TOKEN));

        trio.call(BackupCommandType.MARK.envelope(TOKEN));
        trio.pass(50);

        assertThat(answers).hasExactlyElementsOfTypes(AdminFrame.Done.class, AdminFrame.Chunk.class);
    }
}
