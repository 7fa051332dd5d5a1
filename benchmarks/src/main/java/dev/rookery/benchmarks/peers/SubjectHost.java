package dev.rookery.benchmarks.peers;

import dev.rookery.benchmarks.BenchmarkFailedException;
import dev.rookery.benchmarks.load.ArrivalProcess;
import dev.rookery.benchmarks.load.Latency;
import dev.rookery.benchmarks.load.PutLoad;
import dev.rookery.benchmarks.load.ReplicaResources;
import dev.rookery.benchmarks.load.StoreCluster;
import dev.rookery.benchmarks.load.StoreSubject;
import dev.rookery.benchmarks.process.ParentConnection;
import java.lang.management.ManagementFactory;
import java.nio.file.Path;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** The main class of a {@link SubjectJvm}. It runs the subject and the load, and answers the parent's questions. */
final class SubjectHost {
    static final String COMPILER_MILLIS = "compiler-millis";

    private static final long POLL_MILLIS = 100;
    private static final Duration AGREEMENT_TIMEOUT = Duration.ofMinutes(1);
    private static final Duration IDLE_TIMEOUT = Duration.ofSeconds(10);

    /** One tick of the system's accounting. A JVM that uses no more between two polls counts as idle. */
    private static final long IDLE_CPU_NANOS = Duration.ofMillis(10).toNanos();

    private static final long MIN_FREE_DISK_BYTES = 2L << 30;
    private static final Path TEMPORARY = Path.of(System.getProperty("java.io.tmpdir"));

    /** The first word of a question. The others are the arguments of the method of {@link SubjectJvm} that asks it. */
    enum Question {
        CHECK,
        RATE,
        TURN,
        LATENCY,
        FILL,
        MODE,
        DELAY,
        AWAIT_IDLE,
        COUNTERS
    }

    @FunctionalInterface
    private interface Load<T> {
        T run() throws InterruptedException;
    }

    private final ReplicaResources site;
    private final StoreCluster cluster;
    private final int keys;
    private PutLoad load;
    private String mode;

    private SubjectHost(StoreSubject subject, ReplicaResources site, int keys, int valueBytes) throws Exception {
        this.site = site;
        this.cluster = subject.start(site);
        this.keys = keys;
        this.load = new PutLoad(cluster.clients(), keys, valueBytes);
        this.mode = subject.modes().get(0);
    }

    /**
     * Takes the number of keys, the size of a value, whether links are proxied, the directory for shared memory, the
     * subject's class, and the arguments of its constructor.
     */
    public static void main(String[] arguments) throws ReflectiveOperationException {
        int keys = Integer.parseInt(arguments[0]);
        int valueBytes = Integer.parseInt(arguments[1]);
        ReplicaResources site = new ReplicaResources(Path.of(arguments[3]), Boolean.parseBoolean(arguments[2]));
        Object[] values = List.of(arguments).subList(5, arguments.length).toArray();
        StoreSubject subject = Class.forName(arguments[4])
                .asSubclass(StoreSubject.class)
                .getConstructor(Stream.of(values).map(Object::getClass).toArray(Class<?>[]::new))
                .newInstance(values);
        // The subject starts at the first question, so that a failure becomes its answer.
        CompletableFuture<SubjectHost> host = new CompletableFuture<>();
        ParentConnection.serve(
                question -> {
                    if (!host.isDone()) {
                        host.complete(new SubjectHost(subject, site, keys, valueBytes));
                    }
                    return host.join().answer(question.split(" ", -1));
                },
                List.of(site.memoryDirectory(), TEMPORARY));
    }

    private String answer(String[] words) throws InterruptedException {
        return switch (Question.valueOf(words[0])) {
            case CHECK -> resumed(this::check);
            case RATE -> Double.toString(rate(words));
            case TURN -> {
                long cpuNanos = cpuNanos();
                long writes = load.writes();
                double rate = rate(words);
                awaitIdle();
                yield rate + " " + (cpuNanos() - cpuNanos) / 1e3 / (load.writes() - writes);
            }
            case LATENCY -> {
                Latency latency = resumed(() -> load.latency(
                        ArrivalProcess.valueOf(words[1]), Double.parseDouble(words[2]), Duration.parse(words[3])));
                yield latency.medianMicros() + " " + latency.p99Micros() + " " + latency.p999Micros();
            }
            case FILL ->
                resumed(() -> {
                    load = new PutLoad(cluster.clients(), keys, Integer.parseInt(words[1]));
                    load.fill();
                    return "";
                });
            case MODE -> {
                mode = words[1];
                yield "";
            }
            case DELAY -> {
                site.delayLinks(Duration.parse(words[1]));
                yield "";
            }
            case AWAIT_IDLE -> {
                awaitIdle();
                yield "";
            }
            case COUNTERS -> {
                Map<String, Long> counters = new HashMap<>(cluster.counters());
                counters.put(
                        COMPILER_MILLIS,
                        ManagementFactory.getCompilationMXBean().getTotalCompilationTime());
                yield counters.entrySet().stream()
                        .map(counter -> counter.getKey() + "=" + counter.getValue())
                        .collect(Collectors.joining(" "));
            }
        };
    }

    private double rate(String[] words) throws InterruptedException {
        return resumed(() -> load.run(Integer.parseInt(words[1]), Duration.parse(words[2])));
    }

    private <T> T resumed(Load<T> work) throws InterruptedException {
        if (TEMPORARY.toFile().getUsableSpace() < MIN_FREE_DISK_BYTES) {
            throw new BenchmarkFailedException("Less than 2 GiB are free in the temporary directory.");
        }
        cluster.resume(mode);
        try {
            return work.run();
        } finally {
            cluster.pause();
        }
    }

    private String check() throws InterruptedException {
        load.requireWritesToLast();
        long startNanos = System.nanoTime();
        while (!cluster.replicasAgree()) {
            if (System.nanoTime() - startNanos > AGREEMENT_TIMEOUT.toNanos()) {
                throw new BenchmarkFailedException("The replicas differ.");
            }
            Thread.sleep(POLL_MILLIS);
        }
        return "";
    }

    /** Reports no timeout, since the parent reports what each JVM uses during the others' turns. */
    private static void awaitIdle() throws InterruptedException {
        long startNanos = System.nanoTime();
        long before;
        do {
            before = cpuNanos();
            Thread.sleep(POLL_MILLIS);
        } while (cpuNanos() - before > IDLE_CPU_NANOS && System.nanoTime() - startNanos < IDLE_TIMEOUT.toNanos());
    }

    private static long cpuNanos() {
        return ProcessHandle.current().info().totalCpuDuration().orElseThrow().toNanos();
    }
}
