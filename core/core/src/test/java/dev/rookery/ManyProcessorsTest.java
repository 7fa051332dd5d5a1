package dev.rookery;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.nio.file.Path;
import java.util.List;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** A replica on a machine with enough processors for I/O threads. */
class ManyProcessorsTest {
    private static final String IO_THREAD = "rookery-p0r0-io-";
    private static final Set<String> DECODING_THREADS = ConcurrentHashMap.newKeySet();
    private static final CompletableFuture<Void> UNSTUCK = new CompletableFuture<>();

    /** What its decoding does on an I/O thread. */
    enum Decoding {
        SUCCEEDS,
        FAILS,
        HANGS
    }

    record Probe(Decoding decoding) implements Command<Void> {
        Probe {
            DECODING_THREADS.add(Thread.currentThread().getName());
            if (Thread.currentThread().getName().startsWith(IO_THREAD)) {
                if (decoding == Decoding.FAILS) {
                    throw new IllegalArgumentException("on purpose");
                } else if (decoding == Decoding.HANGS) {
                    UNSTUCK.join();
                }
            }
        }
    }

    static final class Probes extends Counters {
        Probes() {
            onVoid(Probe.class, probe -> {});
        }
    }

    @Test
    void commandsAreCheckedOnIoThreadsWhichTheWatchdogWatches(@TempDir Path directory) throws Exception {
        ChildMain.assertSucceeds(
                ManyProcessorsTest.class,
                List.of("-XX:ActiveProcessorCount=8", "-XX:+UseSerialGC", "-XX:TieredStopAtLevel=1"),
                directory);
    }

    /** Runs in the process with many processors, which ends only if the replica has ended all its threads. */
    public static void main(String[] arguments) {
        try (LocalCluster cluster = Clusters.of(Probes::new).replicas(1).start();
                Client client = Clusters.patientClient(cluster)) {
            client.load(IntStream.range(0, 5000).mapToObj(i -> new Counters.Add("a", 1)));
            client.call(new Counters.Fill("large", "x".repeat(500_000), 1));
            assertThat(client.call(new Counters.Get("a"))).isEqualTo(5000);

            client.call(new Probe(Decoding.SUCCEEDS));
            assertThat(DECODING_THREADS).anyMatch(name -> name.startsWith(IO_THREAD));
            assertThatThrownBy(() -> client.call(new Probe(Decoding.FAILS))).isInstanceOf(NotRunException.class);

            CompletableFuture<Void> hanging = client.submit(new Probe(Decoding.HANGS));
            try {
                Clusters.eventually(
                        () -> String.valueOf(cluster.status().nodes().get(0).problem())
                                .contains("has not answered"));
            } finally {
                UNSTUCK.complete(null);
            }
            hanging.join();
        }
    }
}
