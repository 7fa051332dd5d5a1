package dev.rookery.internal.divergence;

import static org.assertj.core.api.Assertions.assertThat;

import dev.rookery.Command;
import dev.rookery.Counters;
import dev.rookery.PRObject;
import dev.rookery.internal.log.LogRecord;
import dev.rookery.internal.protocol.AdminFrame;
import dev.rookery.internal.protocol.Frame;
import dev.rookery.internal.replica.ThreeReplicas;
import java.util.List;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

class DivergenceDetectorTest {
    /** Returns the replica's quirk, and stores nothing. */
    record Tell() implements Command<Integer> {}

    /** Stores the replica's quirk. */
    record Keep() implements Command<Void> {}

    /** Stays decoded, so the commands' digests leave it out. */
    static final class InPlace extends PRObject {
        long value;

        @Override
        protected Runnable prepareUndo() {
            long before = value;
            return () -> value = before;
        }
    }

    record Create() implements Command<Void> {}

    record KeepInPlace() implements Command<Void> {}

    /** Its quirk is in an object that no build covers. */
    private static final class Quirky extends Counters {
        Quirky(int value) {
            AtomicInteger quirk = new AtomicInteger(value);
            stores(InPlace.class);
            onVoid(Create.class, create -> put("kept", new InPlace()));
            onVoid(KeepInPlace.class, keep -> write(InPlace.class, "kept").value = quirk.get());
            on(Tell.class, tell -> quirk.get());
            onVoid(Keep.class, keep -> write(Counter.class, "kept").value = quirk.get());
        }
    }

    @Test
    void aMajorityThatDiffersFromTheLeaderTakesItsState() {
        ThreeReplicas trio = new ThreeReplicas(replica -> new Quirky(replica == 0 ? 7 : 8));
        trio.call(new Keep());
        Object acknowledged = kept(trio, 0);
        assertThat(kept(trio, 1)).isNotEqualTo(acknowledged);

        trio.pass(1);

        assertThat(List.of(kept(trio, 1), kept(trio, 2))).containsOnly(acknowledged);
        assertThat(trio.problems()).containsOnly("");
    }

    @Test
    void aReplicaDoesNotLeadDuringItsRepairAndRunsTheCommandsOfThatTimeOnce() {
        ThreeReplicas trio = new ThreeReplicas(replica -> new Quirky(replica / 2));
        trio.slowDown(2, 1);
        trio.call(new Tell());

        boolean hasLoaded = false;
        for (int i = 0; i < 500; i++) {
            trio.call(new Counters.Add("kept", 1));
            if (trio.replica(2).isRestoring()) {
                hasLoaded = true;
                assertThat(trio.isFitToLead(2)).isFalse();
            }
        }
        trio.pass(1);

        assertThat(hasLoaded).isTrue();
        assertThat(trio.isFitToLead(2)).isTrue();

        assertThat(kept(trio, 2)).isEqualTo(kept(trio, 0));
        assertThat(trio.problems()).containsOnly("");
    }

    @Test
    void anObjectThatWasChangedInPlaceIsComparedThroughTheLog() {
        ThreeReplicas trio = new ThreeReplicas(replica -> new Quirky(replica % 2 + 1));
        trio.call(new Create());
        trio.call(new KeepInPlace());
        trio.pass(1);
        assertThat(kept(trio, 1)).isNotEqualTo(kept(trio, 0));

        trio.pass(6);

        assertThat(kept(trio, 1)).isEqualTo(kept(trio, 0));
    }

    @Test
    void digestsTakeNoEntryOfTheirOwnUnderLoadAndStopWhenTheLeaderIsIdle() {
        ThreeReplicas trio = new ThreeReplicas(replica -> new Quirky(0));
        IntStream.range(0, 50).forEach(i -> trio.call(new Keep()));

        assertThat(trio.log())
                .anyMatch(batch -> batch.records().stream().anyMatch(LogRecord.Digests.class::isInstance))
                .noneMatch(batch -> batch.records().stream().allMatch(LogRecord.Digests.class::isInstance));

        trio.pass(7);
        int idle = trio.log().size();
        trio.pass(12);
        assertThat(trio.log().stream().skip(idle).flatMap(batch -> batch.records().stream()))
                .noneMatch(LogRecord.OfDigests.class::isInstance);
    }

    @Test
    void aNewLeaderLogsTheDigestsThatItsPredecessorDidNot() {
        ThreeReplicas trio = new ThreeReplicas(replica -> new Quirky(replica / 2));
        trio.call(new Keep());

        trio.changeLeader(1);
        trio.pass(1);

        assertThat(kept(trio, 2)).isEqualTo(kept(trio, 0));
    }

    @Test
    void withoutAGoodCopyReplicasServeNothingAndNameTheCure() {
        ThreeReplicas trio = withoutGoodCopy();

        assertThat(trio.replica(1).status().problem())
                .contains("Keep", "no peer that is up has a good copy", "rookery.accept-new-results");
        assertThat(trio.replica(1).status().ready()).isFalse();
        assertThat(trio.isFitToLead(1)).isFalse();
        assertThat(trio.ask(1, new Frame.Attach(Frame.Attach.NEW))).hasOnlyElementsOfType(Frame.Redirect.class);
        assertThat(trio.ask(1, new AdminFrame.AskSnapshot(0))).singleElement().isInstanceOf(Frame.Refused.class);
        assertThat(trio.ask(1, new AdminFrame.AskBackup(1))).singleElement().isInstanceOf(Frame.Refused.class);
    }

    @Test
    void allReplicasFollowTheOneThatHasTheOperatorsWord() {
        ThreeReplicas trio = withoutGoodCopy();
        Object accepted = kept(trio, 2);

        trio.giveOperatorsWord(2);
        trio.pass(1);
        assertThat(trio.isFitToLead(2)).isTrue();
        trio.changeLeader(2);
        trio.pass(10);

        assertThat(List.of(kept(trio, 0), kept(trio, 1), kept(trio, 2))).containsOnly(accepted);
        assertThat(List.of(0, 1, 2)).allMatch(replica -> trio.replica(replica).isConfirmed());
    }

    @Test
    void theOperatorsWordCountsForNothingWhileAPeerHasAGoodCopy() {
        ThreeReplicas trio = new ThreeReplicas(replica -> new Quirky(replica / 2));
        trio.giveOperatorsWord(2);
        trio.call(new Keep());
        Object acknowledged = kept(trio, 0);

        trio.pass(5);

        assertThat(List.of(kept(trio, 0), kept(trio, 2))).containsOnly(acknowledged);
    }

    /** Each replica has stored another value, the leader has logged its digest, and then replica 1 leads. */
    private static ThreeReplicas withoutGoodCopy() {
        ThreeReplicas trio = new ThreeReplicas(Quirky::new);
        trio.call(new Keep());
        trio.silence(0);
        trio.pass(2);
        trio.changeLeader(1);
        trio.pass(3);
        return trio;
    }

    private static Object kept(ThreeReplicas trio, int replica) {
        return List.of(trio.replica(replica).state().store().reader().get("kept", ""));
    }
}
