package dev.rookery;

import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.util.SortedSet;
import java.util.TreeSet;
import org.junit.jupiter.api.Test;

class UnencodableObjectTest {
    record Spoil() implements Command<Void> {}

    static final class Ranking extends PRObject {
        SortedSet<String> names = new TreeSet<>(String.CASE_INSENSITIVE_ORDER);
    }

    static final class Rankings extends StateMachine {
        Rankings() {
            stores(Ranking.class);
            onVoid(Spoil.class, spoil -> put("league", "spring", new Ranking()));
        }
    }

    @Test
    void theCommandThatStoresAnObjectWhichCannotBeEncodedFails() {
        try (LocalCluster cluster = Clusters.of(Rankings::new).replicas(1).start();
                Client client = Clusters.patientClient(cluster)) {
            assertThatThrownBy(() -> client.call(new Spoil()))
                    .isInstanceOf(BrokenRuleException.class)
                    .hasMessageContainingAll("Ranking.names", "comparator");

            Clusters.awaitAgreement(cluster);
        }
    }
}
