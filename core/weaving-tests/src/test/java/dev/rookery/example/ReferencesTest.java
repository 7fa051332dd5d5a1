package dev.rookery.example;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import dev.rookery.Caching;
import dev.rookery.Client;
import dev.rookery.CommandFailedException;
import dev.rookery.LocalCluster;
import dev.rookery.example.Boxes.Act;
import dev.rookery.example.Boxes.Reach;
import java.time.Duration;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestInfo;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** Each test starts from a box on one partition that refers to box 7 and to a note on the other. */
class ReferencesTest {
    private static final Duration TIMEOUT = Duration.ofSeconds(90);
    private static final String UNCHANGED = "box 7 with 0 labels";

    private static LocalCluster cluster;
    private static Client client;
    private String id;

    @BeforeAll
    static void start() {
        cluster = LocalCluster.of(Boxes::new)
                .partitions(2)
                .configure(settings -> settings.workers(2).caching(Caching.of(Caching.Mode.SPECULATIVE)))
                .start();
        client = cluster.clientBuilder().timeout(TIMEOUT).connect();
    }

    @AfterAll
    static void stop() {
        try (LocalCluster closedCluster = cluster;
                Client closedClient = client) {
            awaitAgreement();
        }
    }

    @BeforeEach
    void setUp(TestInfo test) {
        id = test.getTestMethod().orElseThrow().getName() + test.getDisplayName();
        write(Act.SET_UP);
    }

    @ParameterizedTest
    @EnumSource(names = {"READ_BOTH", "EVERYTHING"})
    void everyWayToAnObjectGivesTheSameInstance(Reach reach) {
        assertThat(call(Act.COMPARE, reach)).isEqualTo("5 true true false");
    }

    @Test
    void aRestoredReplicaFollowsReferencesLikeItsPeers() {
        String leader = cluster.leader(1);
        cluster.restart(leader.equals("p1r0") ? "p1r1" : "p1r0");

        assertThat(write(Act.COMPARE)).isEqualTo("5 true true false");
        write(Act.ASSIGN);
        write(Act.SHOUT_NOTE);

        assertThat(read(Act.SHOW)).isEqualTo("box 8 with 0 labels");
        awaitAgreement();
    }

    @Test
    void aCommandThatThrowsChangesNothingOnEitherPartition() {
        assertFails(Act.ASSIGN_THEN_THROW, Reach.WRITE_BOTH, "No.");

        assertThat(read(Act.SHOW)).isEqualTo(UNCHANGED);
        assertThat(read(Act.SHOW_CONTENT)).isEqualTo("old:text");
    }

    @Test
    void aReferenceCannotLeadOutOfTheFootprint() {
        assertFails(Act.SHOW, Reach.NEAR, "read the key \"1/");
    }

    @ParameterizedTest
    @EnumSource(names = {"ASSIGN", "ASSIGN_AND_CATCH", "CHEAT", "CHANGE_LEAKED_LIST", "OVERWRITE_NOTE"})
    void anObjectThatIsOnlyReadCannotBeChanged(Act act) {
        assertFails(act, Reach.READ_BOTH, "which its footprint does not write");

        assertThat(read(Act.SHOW)).isEqualTo(UNCHANGED);
    }

    @Test
    void anUnmarkedMethodNeedsTheRightToWrite() {
        assertFails(Act.CALL_UNMARKED, Reach.READ_BOTH, "mark the method @ReadOnly");
        assertThat(write(Act.CALL_UNMARKED)).isEqualTo("got 7");
    }

    @Test
    void aChangeWithinACollectionIsKept() {
        write(Act.CHANGE_LEAKED_LIST);

        assertThat(read(Act.SHOW)).isEqualTo("box 7 with 1 labels");
    }

    @Test
    void aReferenceLeadsToWhatItsKeyHoldsNow() {
        write(Act.REPLACE);
        assertThat(read(Act.SHOW)).isEqualTo("box 9 with 0 labels");

        write(Act.DELETE);
        assertFails(Act.SHOW, Reach.READ_BOTH, "which has been deleted");
        assertFails(Act.ASSIGN, Reach.WRITE_BOTH, "which has been deleted");

        write(Act.REPLACE_BY_OTHER_CLASS);
        assertFails(Act.SHOW, Reach.READ_BOTH, "replaced by an object of another class");
    }

    @ParameterizedTest
    @EnumSource(names = {"DELETE_THEN_USE", "REPLACE_THEN_USE"})
    void anObjectCannotBeUsedOnceItIsGone(Act act) {
        assertFails(act, Reach.WRITE_BOTH, "after it deleted or replaced that object");

        assertThat(read(Act.SHOW)).isEqualTo(UNCHANGED);
    }

    @Test
    void aReferenceToAnObjectWithoutAKeyFailsTheCommand() {
        assertFails(Act.REFER_TO_UNSTORED, Reach.NEAR, "put(...) it in the same command");

        assertThat(read(Act.SHOW)).isEqualTo(UNCHANGED);
    }

    @ParameterizedTest
    @EnumSource(names = {"HASH_THROUGH_REFERENCE", "USE_ON_OTHER_THREAD"})
    void onlyTheHandlerCanFollowAReference(Act act) {
        assertFails(act, Reach.WRITE_BOTH, "was followed outside its handler");

        assertThat(read(Act.SHOW)).isEqualTo(UNCHANGED);
    }

    @Test
    void aScanGivesTheInstancesThatTheCommandAlreadyHas() {
        assertThat(write(Act.SCAN)).isEqualTo("true");
    }

    @Test
    void aLocalMethodThatAssignsEveryFieldNeedsNoOldValue() {
        write(Act.DELETE_NOTE);
        assertFails(Act.RETITLE_NOTE, Reach.WRITE_BOTH, "which has been deleted");

        write(Act.OVERWRITE_NOTE);

        assertThat(read(Act.SHOW_CONTENT)).isEqualTo("new:words");
    }

    @Test
    void aLocalMethodThatNeedsTheOldValueStillGetsIt() {
        write(Act.RETITLE_NOTE);
        assertThat(read(Act.SHOW_CONTENT)).isEqualTo("new:text");

        write(Act.SHOUT_NOTE);
        assertThat(read(Act.SHOW_CONTENT)).isEqualTo("!:text!");
    }

    @Test
    void aTargetMayHaveItsOwnCodec() {
        write(Act.STORE_TALLY);

        assertThat(read(Act.SHOW_CONTENT)).isEqualTo("tally 3");
    }

    private static void awaitAgreement() {
        await().atMost(TIMEOUT).until(() -> cluster.status().replicasAgree());
    }

    private void assertFails(Act act, Reach reach, String reason) {
        assertThatThrownBy(() -> call(act, reach))
                .isInstanceOf(CommandFailedException.class)
                .hasMessageContaining(reason);
    }

    private String read(Act act) {
        return call(act, Reach.READ_BOTH);
    }

    private String write(Act act) {
        return call(act, Reach.WRITE_BOTH);
    }

    private String call(Act act, Reach reach) {
        return client.call(new Boxes.Try(act, reach, id));
    }
}
