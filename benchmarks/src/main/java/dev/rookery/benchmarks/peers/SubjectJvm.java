package dev.rookery.benchmarks.peers;

import dev.rookery.benchmarks.load.PutLoad;
import dev.rookery.benchmarks.load.Subject;
import dev.rookery.benchmarks.process.Child;
import dev.rookery.benchmarks.process.Lab;
import dev.rookery.benchmarks.process.Parent;
import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;

/** A JVM that holds one subject's replicas, its clients and the load generator; and the parent's handle on it. */
public final class SubjectJvm {
    static final int REPLICAS = 3;
    static final List<String> HEAP = List.of("-Xms2g", "-Xmx2g", "-XX:+UseParallelGC");
    private static final String CHECK = "check";

    private final Child child;

    private SubjectJvm(Child child) {
        this.child = child;
    }

    static SubjectJvm start(Lab lab, Subject subject, int valueBytes) throws IOException {
        List<String> options = new ArrayList<>(HEAP);
        options.addAll(subject.jvmOptions());
        List<String> arguments = List.of(subject.getClass().getName(), Integer.toString(valueBytes));
        return new SubjectJvm(
                lab.start(subject.name(), subject.jars(lab.directory()), options, SubjectJvm.class, arguments));
    }

    /** Waits until the subject is up, and fails unless it keeps what it is given. */
    void check() throws InterruptedException {
        child.ask(CHECK);
    }

    double writesPerSecond(int outstanding, Duration duration) throws InterruptedException {
        return Double.parseDouble(child.ask(outstanding + " " + duration.toMillis()));
    }

    /** Takes the subject's class and the size of a value in bytes. */
    public static void main(String[] arguments) throws ReflectiveOperationException {
        Subject subject = Class.forName(arguments[0])
                .asSubclass(Subject.class)
                .getConstructor()
                .newInstance();
        int valueBytes = Integer.parseInt(arguments[1]);
        CompletableFuture<PutLoad> load = new CompletableFuture<>();
        Parent.serve(question -> {
            if (!load.isDone()) {
                load.complete(new PutLoad(subject.start(REPLICAS), valueBytes));
            }
            return answer(load.join(), question);
        });
    }

    private static String answer(PutLoad load, String question) throws InterruptedException {
        if (question.equals(CHECK)) {
            load.requireWritesToLast();
            return "";
        }
        String[] numbers = question.split(" ", 2);
        return Double.toString(load.run(Integer.parseInt(numbers[0]), Duration.ofMillis(Long.parseLong(numbers[1]))));
    }
}
