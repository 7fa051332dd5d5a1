package dev.rookery.benchmarks.process;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.rookery.benchmarks.BenchmarkFailedException;
import java.io.BufferedReader;
import java.io.FileDescriptor;
import java.io.FileOutputStream;
import java.io.InputStreamReader;
import java.io.PrintStream;
import java.nio.file.Path;
import java.util.List;
import java.util.concurrent.Executor;
import java.util.concurrent.Executors;
import org.slf4j.LoggerFactory;

/** A {@link ChildJvm}'s end of the pipe to the JVM that started it. */
public final class ParentConnection {
    static final String ANSWER = "answer ";
    static final String FAILURE = "failure ";

    /** Answers one question at a time, in one line. */
    @FunctionalInterface
    public interface Responder {
        String answer(String question) throws Exception;
    }

    private ParentConnection() {}

    /**
     * Takes over standard input and output to answer questions in the background, and halts this JVM when the input
     * ends. The operating system closes the input however the parent dies, {@code kill -9} included.
     */
    public static void serve(Responder responder) {
        serve(responder, List.of());
    }

    /** The same, and first deletes these directories, since a parent that was killed cannot. */
    public static void serve(Responder responder, List<Path> scratch) {
        PrintStream answers = new PrintStream(new FileOutputStream(FileDescriptor.out), true, UTF_8);
        System.setOut(System.err);
        // Answers have a thread of their own, so that the end of the input is seen during a long one.
        Executor answering = Executors.newSingleThreadExecutor();
        Runnable listen = () -> {
            try {
                new BufferedReader(new InputStreamReader(System.in, UTF_8))
                        .lines()
                        .forEach(question -> answering.execute(() -> answers.println(answer(responder, question))));
            } finally {
                try {
                    scratch.forEach(ChildProcessGroup::delete);
                } finally {
                    Runtime.getRuntime().halt(0);
                }
            }
        };
        new Thread(listen, "parent").start();
    }

    private static String answer(Responder responder, String question) {
        try {
            return ANSWER + responder.answer(question);
        } catch (Exception | LinkageError e) {
            LoggerFactory.getLogger(ParentConnection.class).error("Could not answer {}", question, e);
            String reason = e instanceof BenchmarkFailedException ? String.valueOf(e.getMessage()) : e + ".";
            return FAILURE + reason.replaceAll("\\R", " ");
        }
    }
}
