package dev.rookery.benchmarks.peers;

import dev.rookery.benchmarks.load.ArrivalProcess;
import dev.rookery.benchmarks.load.Latency;
import dev.rookery.benchmarks.load.PutLoad;
import dev.rookery.benchmarks.load.StoreSubject;
import dev.rookery.benchmarks.process.ChildJvm;
import dev.rookery.benchmarks.process.ChildProcessGroup;
import dev.rookery.benchmarks.process.ParentConnection;
import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Stream;

/** A JVM that holds one subject's replicas, its clients and the load generator; and the parent's handle on it. */
public final class SubjectJvm {
    static final int REPLICAS = 3;
    /** With fewer than two threads in the common pool, each asynchronous step of a future would start a thread. */
    static final List<String> HEAP = List.of(
            "-Xms2g",
            "-Xmx2g",
            "-XX:+UseParallelGC",
            "-Djava.util.concurrent.ForkJoinPool.common.parallelism="
                    + Math.max(2, Runtime.getRuntime().availableProcessors() - 1));

    private static final String CHECK = "check";
    private static final String RATE = "rate";
    private static final String LATENCY = "latency";

    private final ChildJvm child;

    private SubjectJvm(ChildJvm child) {
        this.child = child;
    }

    /** Waits until the subject is up, and has passed a {@link #check()}. */
    public static SubjectJvm start(ChildProcessGroup children, StoreSubject subject, int valueBytes)
            throws IOException, InterruptedException {
        List<String> options = new ArrayList<>(HEAP);
        options.addAll(subject.jvmOptions());
        List<String> arguments = new ArrayList<>(
                List.of(Integer.toString(valueBytes), subject.getClass().getName()));
        arguments.addAll(subject.arguments());
        SubjectJvm jvm = new SubjectJvm(children.start(
                subject.name() + "-" + valueBytes + "B",
                subject.jars(children.directory()),
                options,
                SubjectJvm.class,
                arguments));
        jvm.check();
        return jvm;
    }

    /** Fails unless the subject keeps what it is given. */
    public void check() throws InterruptedException {
        child.ask(CHECK);
    }

    /** See {@link PutLoad#run}. */
    public double writesPerSecond(int outstanding, Duration duration) throws InterruptedException {
        return Double.parseDouble(child.ask(RATE + " " + outstanding + " " + duration));
    }

    /** See {@link PutLoad#latency}. */
    public Latency latency(ArrivalProcess arrivals, double perSecond, Duration duration) throws InterruptedException {
        String[] micros = child.ask(LATENCY + " " + arrivals + " " + perSecond + " " + duration)
                .split(" ", -1);
        return new Latency(Double.parseDouble(micros[0]), Double.parseDouble(micros[1]), Double.parseDouble(micros[2]));
    }

    /** Takes the size of a value in bytes, the subject's class, and the arguments of its constructor. */
    public static void main(String[] arguments) throws ReflectiveOperationException {
        int valueBytes = Integer.parseInt(arguments[0]);
        Object[] values = List.of(arguments).subList(2, arguments.length).toArray();
        StoreSubject subject = Class.forName(arguments[1])
                .asSubclass(StoreSubject.class)
                .getConstructor(Stream.of(values).map(Object::getClass).toArray(Class<?>[]::new))
                .newInstance(values);
        CompletableFuture<PutLoad> load = new CompletableFuture<>();
        ParentConnection.serve(question -> {
            if (!load.isDone()) {
                load.complete(new PutLoad(subject.start(REPLICAS), valueBytes));
            }
            return answer(load.join(), question.split(" ", -1));
        });
    }

    private static String answer(PutLoad load, String[] words) throws InterruptedException {
        return switch (words[0]) {
            case RATE -> Double.toString(load.run(Integer.parseInt(words[1]), Duration.parse(words[2])));
            case LATENCY -> {
                Latency latency = load.latency(
                        ArrivalProcess.valueOf(words[1]), Double.parseDouble(words[2]), Duration.parse(words[3]));
                yield latency.medianMicros() + " " + latency.p99Micros() + " " + latency.p999Micros();
            }
            default -> {
                load.requireWritesToLast();
                yield "";
            }
        };
    }
}
