package dev.rookery.benchmarks.process;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.rookery.benchmarks.BenchmarkFailedException;
import java.io.BufferedReader;
import java.io.PrintWriter;
import java.time.Duration;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.FutureTask;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import org.jspecify.annotations.Nullable;

/** A JVM that a {@link ChildProcessGroup} started. Its main class calls {@link ParentConnection#serve}. One thread at a time may ask it. */
public final class ChildJvm {
    /** Far more than any child needs to start or answer, even on a loaded machine. */
    public static final Duration TIMEOUT = Duration.ofMinutes(2);

    private final String name;
    private final Process process;
    private final PrintWriter questions;
    private final BufferedReader answers;

    ChildJvm(String name, Process process) {
        this.name = name;
        this.process = process;
        // PrintWriter hides a broken pipe, which shows as the child's death instead.
        questions = new PrintWriter(process.outputWriter(UTF_8), true);
        answers = process.inputReader(UTF_8);
    }

    /**
     * Sends a question to the child, and returns the answer.
     *
     * @throws BenchmarkFailedException if it dies, fails or stays silent
     */
    public String ask(String question) throws InterruptedException {
        FutureTask<@Nullable String> exchange = new FutureTask<>(() -> {
            tell(question);
            return answers.readLine();
        });
        // A read from a pipe has no timeout and ignores interrupts. It ends when the process group kills the child.
        new Thread(exchange, "ask-" + name).start();
        String line;
        try {
            line = exchange.get(TIMEOUT.toNanos(), TimeUnit.NANOSECONDS);
        } catch (ExecutionException e) {
            line = null;
        } catch (TimeoutException e) {
            throw new BenchmarkFailedException(name + " did not answer \"" + question + "\" in time.", e);
        }
        if (line == null) {
            throw died(awaitExit());
        }
        if (!line.startsWith(ParentConnection.ANSWER)) {
            throw new BenchmarkFailedException(name + ": " + line.replaceFirst("^" + ParentConnection.FAILURE, ""));
        }
        return line.substring(ParentConnection.ANSWER.length());
    }

    /** Sends a line and leaves the answer unread, so nothing may be asked afterwards. */
    public void tell(String line) {
        questions.println(line);
    }

    /** Fails the benchmark if it has ended. */
    public void requireAlive() {
        if (!process.isAlive()) {
            throw died(process.exitValue());
        }
    }

    /** The child's processor time so far, as the operating system reports it. */
    public Duration processorTime() {
        requireAlive();
        return process.info()
                .totalCpuDuration()
                .orElseThrow(
                        () -> new BenchmarkFailedException("This system does not tell a process's processor time."));
    }

    /** Waits for it to end by itself, and returns its exit status. */
    public int awaitExit() throws InterruptedException {
        if (!process.waitFor(TIMEOUT.toNanos(), TimeUnit.NANOSECONDS)) {
            throw new BenchmarkFailedException(name + " did not end in time.");
        }
        return process.exitValue();
    }

    /** Does as {@code kill -9}, and waits until the process is gone. */
    public void kill() {
        process.destroyForcibly().onExit().join();
    }

    private BenchmarkFailedException died(int status) {
        return new BenchmarkFailedException(name + " died with exit status " + status + ".");
    }
}
