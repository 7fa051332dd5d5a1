package dev.rookery.internal.divergence;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.rookery.internal.bytes.ByteSlice;
import dev.rookery.internal.bytes.Encoder;
import dev.rookery.internal.bytes.MalformedException;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Test;

class DigestTableTest {
    private static final int COMMANDS = 200;

    private final List<String> differences = new ArrayList<>();
    private final DigestTable leader = opened();
    private final DigestTable follower = opened();

    @Test
    void aDifferenceIsFoundWhicheverDigestComesFirst() {
        follower.ran(3, 0, false);
        runAllBut(leader, -1);
        follower.logged(unlogged(leader));
        assertThat(differences).containsExactly("type 3");
        assertThat(follower.countAwaitingRun(COMMANDS)).isEqualTo(COMMANDS - 1);

        follower.ran(130, 0, false);
        follower.ran(131, 131, false);
        follower.ran(132, 0, true);

        assertThat(differences).containsExactly("type 3", "type 130");
    }

    @Test
    void aCommandThatDoesNotEndHoldsUpNoOther() {
        runAllBut(leader, 70);
        runAllBut(follower, 70);

        follower.logged(unlogged(leader));

        assertThat(follower.countOpen(70)).isZero();
        assertThat(follower.countOpen(COMMANDS)).isEqualTo(1);
        assertThat(differences).isEmpty();
    }

    @Test
    void onlyTheFirstLoggedDigestCounts() {
        DigestTable successor = opened();
        leader.ran(5, 1, false);
        successor.ran(5, 2, false);

        follower.logged(unlogged(leader));
        follower.logged(unlogged(successor));
        follower.ran(5, 1, false);
        follower.logged(unlogged(successor));

        assertThat(differences).isEmpty();
    }

    @Test
    void aSnapshotCarriesTheDigestsThatAreNotLoggedYet() {
        runAllBut(follower, 99);
        follower.ran(99, 0, false);
        DigestTable restored = new DigestTable((type, ofOtherBuild) -> differences.add(type));
        restored.load(100, follower.unlogged(100));
        assertThat(restored.countOpen(COMMANDS)).isEqualTo(100);
        runAllBut(leader, -1);

        restored.logged(leader.unlogged(100));

        assertThat(differences).hasSize(1);
        assertThat(restored.countOpen(COMMANDS)).isZero();
    }

    @Test
    void aCommandOfAnotherBuildIsUnconfirmedUntilBothDigestsHaveCome() {
        follower.markOfOtherBuild(9);
        follower.ran(9, 9, false);
        assertThat(follower.ofOtherBuild()).isEqualTo(1);
        assertThat(follower.countOfOtherBuild(9)).isZero();

        leader.ran(9, 9, false);
        follower.logged(unlogged(leader));

        assertThat(follower.ofOtherBuild()).isZero();
    }

    @Test
    void aDigestOfACommandThatThisReplicaLacksIsADifference() {
        leader.ran(leader.open(null), 1, false);

        follower.logged(unlogged(leader));

        assertThat(differences).hasSize(1);
    }

    @Test
    void aPageWithTooFewDigestsIsRefused() {
        ByteSlice page = new Encoder()
                .number(0)
                .number(3)
                .bytes(ByteSlice.of(new byte[Integer.BYTES]))
                .done();

        assertThatThrownBy(() -> follower.logged(page)).isInstanceOf(MalformedException.class);
    }

    private DigestTable opened() {
        DigestTable table = new DigestTable((type, ofOtherBuild) -> differences.add(type));
        for (int i = 0; i < COMMANDS; i++) {
            table.open("type " + i);
        }
        return table;
    }

    /** Each command's digest is its index. */
    private static void runAllBut(DigestTable table, int stuck) {
        for (int i = 0; i < COMMANDS; i++) {
            if (i != stuck) {
                table.ran(i, i, false);
            }
        }
    }

    private static ByteSlice unlogged(DigestTable table) {
        return table.unlogged(table.nextIndex());
    }
}
