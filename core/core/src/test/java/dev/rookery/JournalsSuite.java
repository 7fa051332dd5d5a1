package dev.rookery;

import dev.rookery.Journals.Alarm;
import dev.rookery.Journals.Lines;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.stream.LongStream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.TestInstance;

/** Tests of {@link Journals} that hold on any number of partitions. They share a cluster, and each has keys of its own. */
@TestInstance(TestInstance.Lifecycle.PER_CLASS)
public abstract class JournalsSuite {
    final List<List<Alarm>> plans = new CopyOnWriteArrayList<>();
    protected ProxiedCluster cluster;
    protected Client client;
    private final int partitions;

    protected JournalsSuite(int partitions) {
        this.partitions = partitions;
    }

    @BeforeAll
    void startCluster() {
        // Sessions that live this long put nothing in the log while a test waits.
        cluster = ProxiedCluster.start(
                partitions, node -> new Journals(plans), settings -> settings.sessionLifetime(Duration.ofDays(1)));
    }

    @BeforeEach
    void connect() {
        client = cluster.directClient().connect();
    }

    @AfterEach
    void disconnect() {
        client.close();
        cluster.heal();
    }

    @AfterAll
    void replicasAgreeInTheEnd() {
        try (ProxiedCluster closing = cluster) {
            closing.awaitAgreement();
        }
    }

    protected final List<Long> lines(String key) {
        return client.call(new Lines(key));
    }

    /** Keeps the partition going on its other replicas until the step is done. */
    protected final void withoutItsLeader(int partition, Runnable step) {
        String leader = cluster.leader(partition);
        cluster.crash(leader);
        try {
            step.run();
        } finally {
            cluster.restart(leader);
        }
    }

    protected static List<Long> upTo(long end) {
        return LongStream.range(0, end).boxed().toList();
    }
}
