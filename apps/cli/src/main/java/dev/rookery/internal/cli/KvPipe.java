package dev.rookery.internal.cli;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.NullNode;
import dev.rookery.Command;
import dev.rookery.internal.util.MessageText;
import java.io.IOException;
import java.io.InputStream;
import java.io.PrintWriter;
import java.nio.charset.CharacterCodingException;
import java.util.Objects;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Semaphore;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.BiFunction;
import org.jspecify.annotations.Nullable;

/**
 * {@code kv pipe}: sends each request as it is read, and writes each answer as it comes. Every line that is not blank
 * gets one answer, and a bad line does not affect the others.
 */
final class KvPipe {
    /** A request is open until its answer is written, so a slow reader of the answers holds back the input. */
    static final int MAX_OPEN_REQUESTS = 4096;
    /** JSON may spell one byte of a command as six. */
    private static final int LINE_BYTES_PER_COMMAND_BYTE = 6;

    private final BiFunction<Command<?>, Executor, CompletableFuture<?>> cluster;
    private final int maxLineBytes;
    private final PrintWriter out;
    private final Semaphore permits = new Semaphore(MAX_OPEN_REQUESTS);
    private final ExecutorService writer = Executors.newSingleThreadExecutor(this::newWriterThread);
    private final AtomicLong failedRequests = new AtomicLong();
    private volatile boolean outputClosed;
    private volatile @Nullable Thread writerThread;
    /** For the writer's thread only. */
    private boolean flushQueued;

    private long badLines;
    private String firstBadLine = "";

    /**
     * @param cluster completes each future on the executor, and waits while too many bytes of results are queued there
     */
    KvPipe(BiFunction<Command<?>, Executor, CompletableFuture<?>> cluster, int maxCommandBytes, PrintWriter out) {
        this.cluster = cluster;
        this.maxLineBytes = LINE_BYTES_PER_COMMAND_BYTE * maxCommandBytes;
        // Flushed when there is nothing more to write, and not after each line.
        this.out = new PrintWriter(out, false);
    }

    /**
     * Returns when every request is answered. Throws if a line was invalid, a request failed, or the output was closed.
     */
    void run(InputStream in) {
        BoundedLineReader lines = new BoundedLineReader(in, maxLineBytes);
        try {
            for (BoundedLineReader.Line line = lines.next(); line != null && !outputClosed; line = lines.next()) {
                take(line);
            }
        } catch (IOException e) {
            throw new CliException("Cannot read standard input (" + e.getMessage() + "); give it a file or a pipe.");
        } finally {
            permits.acquireUninterruptibly(MAX_OPEN_REQUESTS);
            writer.shutdown();
        }
        if (out.checkError()) {
            throw new CliException(
                    "Standard output was closed, so answers were lost and the rest of the input was not sent.");
        }
        if (badLines > 0) {
            throw new UsageException(badLines + " of the lines could not be sent, first " + firstBadLine);
        }
        if (failedRequests.get() > 0) {
            throw new CliException(
                    failedRequests + " of the requests failed; their answers say why, and whether they may have run.");
        }
    }

    @SuppressWarnings("FutureReturnValueIgnored") // The callback takes both outcomes.
    private void take(BoundedLineReader.Line line) {
        JsonNode id = NullNode.getInstance();
        Command<?> command;
        try {
            JsonNode request = parse(line);
            if (request.isMissingNode()) {
                return;
            }
            id = Objects.requireNonNullElse(request.get("id"), id);
            command = KvRequest.toCommand(request);
        } catch (IllegalArgumentException e) {
            String error = "line " + line.number() + ": " + e.getMessage();
            firstBadLine = badLines++ == 0 ? error : firstBadLine;
            permits.acquireUninterruptibly();
            write(KvResponse.refused(
                    line.truncated() ? Json.fieldAtStart(line.bytes().array(), "id") : id, error));
            return;
        }
        JsonNode known = id;
        permits.acquireUninterruptibly();
        submit(command).whenComplete((value, failure) -> {
            if (failure != null) {
                failedRequests.incrementAndGet();
            }
            write(failure == null ? KvResponse.done(known, value) : KvResponse.failed(known, failure));
        });
    }

    /** Never throws, or the request's permit would never be released. */
    private CompletableFuture<?> submit(Command<?> command) {
        try {
            return cluster.apply(command, writer);
        } catch (RuntimeException e) {
            return CompletableFuture.failedFuture(e);
        }
    }

    /** A blank line gives the missing node. */
    private JsonNode parse(BoundedLineReader.Line line) {
        if (line.truncated()) {
            throw new IllegalArgumentException("The line is over " + maxLineBytes
                    + " bytes; split the request, or raise the cluster's max-command-size.");
        }
        try {
            String text = UTF_8.newDecoder().decode(line.bytes()).toString();
            return Json.read(text.startsWith("\uFEFF") ? text.substring(1) : text);
        } catch (CharacterCodingException e) {
            throw new IllegalArgumentException("The line is not in UTF-8.", e);
        } catch (JsonProcessingException e) {
            // What follows in the parser's message is about its own classes and switches.
            String cause = e.getOriginalMessage().split(": | \\((of type|\\d+\\) exceeds)", 2)[0];
            throw new IllegalArgumentException(
                    "The line is not one JSON value (" + MessageText.truncate(cause, 100)
                            + "); write each request as one JSON object, and end it with a line feed.",
                    e);
        }
    }

    /** A result is written by the task that decoded it, so that only one decoded result is in memory at a time. */
    private void write(KvResponse response) {
        if (!Thread.currentThread().equals(writerThread)) {
            writer.execute(() -> write(response));
            return;
        }
        try {
            out.println(Json.write(response));
            if (!flushQueued) {
                flushQueued = true;
                writer.execute(this::flush);
            }
        } finally {
            permits.release();
        }
    }

    private void flush() {
        flushQueued = false;
        // checkError() also flushes.
        outputClosed = out.checkError();
    }

    private Thread newWriterThread(Runnable task) {
        Thread thread = new Thread(task, "rookery-pipe");
        writerThread = thread;
        return thread;
    }
}
