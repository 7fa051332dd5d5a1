package dev.rookery.internal.placement;

import static org.assertj.core.api.Assertions.assertThat;

import dev.rookery.ClusterConfig;
import dev.rookery.Node;
import dev.rookery.PartitioningOracle;
import dev.rookery.internal.bytes.ByteSlice;
import dev.rookery.internal.bytes.Decoder;
import java.util.Arrays;
import java.util.List;
import org.junit.jupiter.api.Test;

class SolePlacementTest {
    private static final PartitioningOracle KNOWS_NO_KEY = new PartitioningOracle() {
        @Override
        public int slot(String key) {
            throw new IllegalArgumentException(key);
        }

        @Override
        public boolean isEverywhere(String key) {
            throw new IllegalArgumentException(key);
        }
    };

    private final Placement sole = Placement.initial(
            KNOWS_NO_KEY,
            ClusterConfig.builder()
                    .engine("bft-smart")
                    .nodes(List.of(new Node(0, 0, "localhost", 1, 2)))
                    .build());

    @Test
    void aPageOfTheFirstReleaseIsSoleUnlessAPartitionHasJoined() {
        Placement grown = sole.after(new PlacementChange.Join(1, List.of(new Node(1, 0, "localhost", 3, 4))));

        assertThat(throughFirstRelease(sole).isSole()).isTrue();
        assertThat(throughFirstRelease(grown).isSole()).isFalse();
        assertThat(throughFirstRelease(grown.after(new PlacementChange.Retire(1)))
                        .isSole())
                .isFalse();
    }

    @Test
    void aBackupAndARecoveryAskNoOracle() {
        assertThat(sole.backupPartition("key")).isZero();
        assertThat(sole.holds(0, "key")).isTrue();
        assertThat(sole.holds(1, "key")).isFalse();
    }

    /** The first release's page lacks the last two bytes: the flag, and the number of orders. */
    private Placement throughFirstRelease(Placement placement) {
        byte[] page = placement.pages().get(0).toArray();
        return sole.withPage(new Decoder(ByteSlice.of(Arrays.copyOf(page, page.length - 2))));
    }
}
