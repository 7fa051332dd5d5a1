package dev.rookery;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.ByteArrayOutputStream;
import java.io.PrintStream;
import java.util.SortedSet;
import java.util.TreeSet;
import org.junit.jupiter.api.Test;

class UnencodableObjectTest {
    record Spoil() implements Command<Void> {}

    record Mend() implements Command<Void> {}

    static final class Ranking extends PRObject {
        SortedSet<String> names = new TreeSet<>(String.CASE_INSENSITIVE_ORDER);
    }

    static final class Rankings extends StateMachine {
        Rankings() {
            stores(Ranking.class);
            onVoid(Spoil.class, spoil -> put("league", "spring", new Ranking()));
            onVoid(Mend.class, mend -> delete("league", "spring"));
        }
    }

    @Test
    void theLogNamesAnObjectThatPreventsDigestsUntilItIsDeleted() {
        PrintStream original = System.err;
        ByteArrayOutputStream log = new ByteArrayOutputStream();
        try (LocalCluster cluster = Clusters.of(Rankings::new).replicas(1).start();
                Client client = Clusters.patientClient(cluster)) {
            client.call(new Spoil());
            System.setErr(new PrintStream(log, true, UTF_8));

            Clusters.eventually(() ->
                    !cluster.status().replicasAgree() && log.toString(UTF_8).contains("league"));

            assertThat(log.toString(UTF_8))
                    .contains("WARN", "the key \"league\" under the name \"spring\"", "Ranking.names", "comparator");
            client.call(new Mend());
            Clusters.awaitAgreement(cluster);
        } finally {
            System.setErr(original);
        }
    }
}
