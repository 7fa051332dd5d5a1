package dev.rookery.internal.release;

import static dev.rookery.internal.release.RollingCluster.TIMEOUT_MILLIS;
import static org.assertj.core.api.Assertions.assertThat;

import dev.rookery.Command;
import dev.rookery.internal.log.LogRecord;
import dev.rookery.internal.protocol.Outcome;
import dev.rookery.internal.release.Ledger.Deposit;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** The last replica of the active build meets an error, in a command that both standbys run with their own code. */
class AbortAmongStandbysTest {
    private static final int ALWAYS = Integer.MAX_VALUE;

    record Risk() implements Command<Void> {}

    static final class Fragile extends Ledger {
        private transient int errorsLeft;

        Fragile(int fee, int errors) {
            super(fee);
            errorsLeft = errors;
            onVoid(Risk.class, risk -> {
                write(Account.class, "a").cents += 1000;
                if (errorsLeft-- > 0) {
                    throw new AssertionError("a bug");
                }
            });
        }
    }

    @ParameterizedTest
    @CsvSource({"true,true", "true,false", "false,true", "false,false"})
    void theCommandIsAbortedWhateverTheStandbysMadeOfIt(boolean standbysThrow, boolean standbyLeads) {
        RollingCluster cluster = new RollingCluster(() -> new Fragile(0, ALWAYS));
        cluster.call(new Deposit("a", 10));
        cluster.pass(100);
        cluster.crash(1);
        cluster.crash(2);
        cluster.pass(10);
        List<Outcome> outcomes = cluster.submit(new Risk());
        cluster.pass(2 * TIMEOUT_MILLIS);

        startStandbys(cluster, standbysThrow ? ALWAYS : 0, standbyLeads);

        assertThat(outcomes).map(Outcome::kind).containsExactly(Outcome.Kind.FAILED);
        assertThat(cluster.call(new Deposit("a", 10))).isEqualTo(20L);
        assertRepaired(cluster);
    }

    @Test
    void aReplicaThatWasOvertakenLeadsToRetryTheCommand() {
        RollingCluster cluster = new RollingCluster(() -> new Fragile(0, 0));
        cluster.restart(0, new Fragile(0, 1));
        cluster.call(new Deposit("a", 10));
        cluster.pass(100);
        cluster.drop(record -> record instanceof LogRecord.Retry || record instanceof LogRecord.Digests);
        cluster.submit(new Risk());
        cluster.pass(3 * TIMEOUT_MILLIS);
        assertThat(cluster.replica(0).status().problem()).contains("Another replica has made more progress");
        cluster.crash(1);
        cluster.crash(2);
        cluster.drop(record -> false);

        startStandbys(cluster, ALWAYS, true);

        assertThat(cluster.call(new Deposit("a", 10))).isEqualTo(1020L);
        assertRepaired(cluster);
    }

    private static void startStandbys(RollingCluster cluster, int errors, boolean oneLeads) {
        cluster.start(1, new Fragile(1, errors));
        cluster.start(2, new Fragile(2, errors));
        if (oneLeads) {
            cluster.transferLeadership(false);
            cluster.elect(1);
            cluster.pass(TIMEOUT_MILLIS);
            cluster.transferLeadership(true);
            cluster.elect(1);
        }
        cluster.pass(12 * TIMEOUT_MILLIS);
    }

    private static void assertRepaired(RollingCluster cluster) {
        assertThat(List.of(0, 1, 2))
                .allMatch(replica -> cluster.replica(replica).isConfirmed());
        assertThat(cluster.objects(0)).isEqualTo(cluster.objects(1)).isEqualTo(cluster.objects(2));
    }
}
