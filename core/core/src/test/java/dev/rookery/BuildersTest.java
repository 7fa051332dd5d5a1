package dev.rookery;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;
import static org.assertj.core.api.Assertions.assertThatNullPointerException;

import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import org.junit.jupiter.api.Test;

class BuildersTest {
    private final ClusterConfig.Builder builder =
            ClusterConfig.builder().name("shop").nodes(List.of(new Node(0, 0, "127.0.0.1", 1, 2)));

    @Test
    void aCopyOfALocalClustersSettingsThatIsGivenADataDirectoryBecomesDurable() {
        ClusterConfig inMemory = builder.inMemoryByDefault().build();
        assertThat(inMemory.toBuilder().build().engine()).isEqualTo("bft-smart");
        assertThat(inMemory.toBuilder().dataDirectory(Path.of("data")).build().engine())
                .isEqualTo("raft");
    }

    @Test
    void aCopyKeepsAnEngineThatWasChosen() {
        ClusterConfig chosen = builder.engine("bft-smart").build();
        assertThat(chosen.toBuilder().dataDirectory(Path.of("data")).build().engine())
                .isEqualTo("bft-smart");
    }

    @Test
    void nullIsRefusedWhereItIsPassed() {
        assertThatNullPointerException().isThrownBy(() -> builder.scheduler(null));
        assertThatNullPointerException().isThrownBy(() -> builder.app(null));
        assertThatNullPointerException().isThrownBy(() -> Client.builder(null));
        assertThatNullPointerException()
                .isThrownBy(() -> Client.builder(builder.build()).oracle(null));
        assertThatNullPointerException().isThrownBy(() -> LocalCluster.of(null));
    }

    @Test
    void whatCouldMeanNothingIsRefused() {
        assertThatIllegalArgumentException().isThrownBy(() -> Ordering.rounds(Duration.ofMillis(5), 0));
        assertThatIllegalArgumentException().isThrownBy(() -> new ClusterStatus(List.of()));
    }
}
