package dev.rookery.benchmarks.peers;

import dev.rookery.benchmarks.StateOptions;
import dev.rookery.benchmarks.load.ArrivalProcess;
import dev.rookery.benchmarks.load.Latency;
import dev.rookery.benchmarks.load.PutLoad;
import dev.rookery.benchmarks.load.ReplicaResources;
import dev.rookery.benchmarks.load.StoreCluster;
import dev.rookery.benchmarks.load.StoreSubject;
import dev.rookery.benchmarks.process.ChildJvm;
import dev.rookery.benchmarks.process.ChildProcessGroup;
import java.io.IOException;
import java.lang.management.ManagementFactory;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * The parent's handle on a JVM that holds one subject's replicas, its clients and the load. See {@link SubjectHost}.
 */
public final class SubjectJvm {
    static final long DEFAULT_HEAP_BYTES = 2L << 30;

    private static final Path SHARED_MEMORY = Path.of("/dev/shm");
    private static final long SHARED_MEMORY_BYTES = 2L << 30;

    /** About what a key takes in a replica's heap, beyond its value. */
    private static final int KEY_OVERHEAD_BYTES = 150;

    /**
     * What is the same for all subjects of a case.
     *
     * @param valueBytes the size of values, until {@link #fill} changes it
     * @param proxied whether the links between replicas pass a proxy, which {@link #delayLinks} needs
     */
    record Setup(int keys, int valueBytes, long heapBytes, boolean proxied) {
        /** The heap is the user's, or else at least three times the state of all replicas with the largest values. */
        static Setup of(StateOptions state, int valueBytes, int largestValueBytes, boolean proxied) {
            int keys = state.keys().orElse(PutLoad.DEFAULT_KEYS);
            long stateBytes = (long) ReplicaResources.REPLICAS * keys * (largestValueBytes + KEY_OVERHEAD_BYTES);
            return new Setup(
                    keys, valueBytes, state.heapBytes().orElse(Math.max(DEFAULT_HEAP_BYTES, 3 * stateBytes)), proxied);
        }
    }

    /**
     * A turn's rate, and the JVM's processor time for a write, with the work that the turn left to background threads.
     */
    record Turn(double perSecond, double cpuMicros) {}

    private final StoreSubject subject;
    private final ChildJvm child;

    private SubjectJvm(StoreSubject subject, ChildJvm child) {
        this.subject = subject;
        this.child = child;
    }

    /**
     * With fewer than two threads in the common pool, each asynchronous step of a future would start a thread. Every
     * subject gets huge pages if this JVM has them.
     */
    static List<String> heapOptions(long heapBytes) {
        List<String> options = new ArrayList<>(List.of(
                "-Xms" + (heapBytes >> 20) + "m",
                "-Xmx" + (heapBytes >> 20) + "m",
                "-XX:+UseParallelGC",
                "-Djava.util.concurrent.ForkJoinPool.common.parallelism="
                        + Math.max(2, Runtime.getRuntime().availableProcessors() - 1)));
        ManagementFactory.getRuntimeMXBean().getInputArguments().stream()
                .filter(option -> option.endsWith("UseTransparentHugePages"))
                .forEach(options::add);
        return options;
    }

    /** Waits until the subject is up, and has passed a {@link #check()}. */
    public static SubjectJvm start(ChildProcessGroup children, StoreSubject subject, int valueBytes)
            throws IOException, InterruptedException {
        return start(children, subject, new Setup(PutLoad.DEFAULT_KEYS, valueBytes, DEFAULT_HEAP_BYTES, false));
    }

    static SubjectJvm start(ChildProcessGroup children, StoreSubject subject, Setup setup)
            throws IOException, InterruptedException {
        Path disk = children.scratchDirectory(children.directory());
        boolean hasSharedMemory =
                Files.isWritable(SHARED_MEMORY) && SHARED_MEMORY.toFile().getUsableSpace() > SHARED_MEMORY_BYTES;
        Path memory = children.scratchDirectory(hasSharedMemory ? SHARED_MEMORY : children.directory());
        List<String> options = new ArrayList<>(heapOptions(setup.heapBytes()));
        // Some libraries write below the user's home.
        options.addAll(List.of("-Djava.io.tmpdir=" + disk, "-Duser.home=" + disk));
        options.addAll(subject.jvmOptions());
        List<String> arguments = new ArrayList<>(List.of(
                Integer.toString(setup.keys()),
                Integer.toString(setup.valueBytes()),
                Boolean.toString(setup.proxied()),
                memory.toString(),
                subject.getClass().getName()));
        arguments.addAll(subject.arguments());
        SubjectJvm jvm = new SubjectJvm(
                subject,
                children.start(
                        subject.name() + "-" + setup.valueBytes() + "B",
                        subject.classPath(children.directory()),
                        options,
                        SubjectHost.class,
                        arguments));
        jvm.check();
        return jvm;
    }

    StoreSubject subject() {
        return subject;
    }

    /** Fails unless the subject keeps what it is given, and its replicas come to agree. */
    public void check() throws InterruptedException {
        ask(SubjectHost.Question.CHECK);
    }

    /** See {@link PutLoad#run}. */
    public double writesPerSecond(int outstanding, Duration duration) throws InterruptedException {
        return numbers(ask(SubjectHost.Question.RATE, outstanding, duration))[0];
    }

    /** See {@link PutLoad#latency}. */
    public Latency latency(ArrivalProcess arrivals, double perSecond, Duration duration) throws InterruptedException {
        double[] micros = numbers(ask(SubjectHost.Question.LATENCY, arrivals, perSecond, duration));
        return new Latency(micros[0], micros[1], micros[2]);
    }

    /** As {@link #writesPerSecond}, and then waits until the JVM is idle. */
    Turn turn(int outstanding, Duration duration) throws InterruptedException {
        double[] figures = numbers(ask(SubjectHost.Question.TURN, outstanding, duration));
        return new Turn(figures[0], figures[1]);
    }

    /** Waits until snapshots, compactions and the JIT compiler have ended. */
    void awaitIdle() throws InterruptedException {
        ask(SubjectHost.Question.AWAIT_IDLE);
    }

    /** Writes every key, with values of the size that later writes then have too. */
    void fill(int valueBytes) throws InterruptedException {
        ask(SubjectHost.Question.FILL, valueBytes);
    }

    /** Picks one of {@link StoreSubject#modes} for the next loads. */
    void use(String mode) throws InterruptedException {
        ask(SubjectHost.Question.MODE, mode);
    }

    void delayLinks(Duration eachWay) throws InterruptedException {
        ask(SubjectHost.Question.DELAY, eachWay);
    }

    /** The {@link StoreCluster#counters}, and {@link SubjectHost#COMPILER_MILLIS}. */
    Map<String, Long> counters() throws InterruptedException {
        return Stream.of(ask(SubjectHost.Question.COUNTERS).split(" ", -1))
                .map(pair -> pair.split("=", -1))
                .collect(Collectors.toMap(pair -> pair[0], pair -> Long.parseLong(pair[1])));
    }

    Duration processorTime() {
        return child.processorTime();
    }

    private String ask(SubjectHost.Question question, Object... arguments) throws InterruptedException {
        return child.ask(Stream.concat(Stream.of(question), Stream.of(arguments))
                .map(Object::toString)
                .collect(Collectors.joining(" ")));
    }

    private static double[] numbers(String answer) {
        return Stream.of(answer.split(" ", -1)).mapToDouble(Double::parseDouble).toArray();
    }
}
