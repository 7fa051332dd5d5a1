package dev.rookery.internal.cli;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.NullNode;
import dev.rookery.Command;
import dev.rookery.internal.wire.Text;
import java.io.IOException;
import java.io.InputStream;
import java.io.PrintWriter;
import java.nio.charset.CharacterCodingException;
import java.util.Objects;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Semaphore;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Function;

/**
 * {@code kv pipe}: sends each request as it is read, and writes each answer as it comes. Every line that is not blank
 * gets one answer, and a bad line harms no other.
 */
final class Pipe {
    /** A request is open until its answer is written, so a slow reader of the answers holds back the input. */
    static final int MAX_OPEN_REQUESTS = 4096;
    /** JSON may spell one byte of a command as six. */
    private static final int LINE_BYTES_PER_COMMAND_BYTE = 6;

    private final Function<Command<?>, CompletableFuture<?>> cluster;
    private final int maxLineBytes;
    private final PrintWriter out;
    private final Semaphore room = new Semaphore(MAX_OPEN_REQUESTS);
    private final ExecutorService writer = Executors.newSingleThreadExecutor(task -> new Thread(task, "rookery-pipe"));
    private final AtomicInteger unwritten = new AtomicInteger();
    private final AtomicLong failedRequests = new AtomicLong();
    private volatile boolean outputClosed;
    /** For the writer's thread only. */
    private long written;

    private long badLines;
    private String firstBadLine = "";

    Pipe(Function<Command<?>, CompletableFuture<?>> cluster, int maxCommandBytes, PrintWriter out) {
        this.cluster = cluster;
        this.maxLineBytes = LINE_BYTES_PER_COMMAND_BYTE * maxCommandBytes;
        // Flushed when there is nothing more to write, and not after each line.
        this.out = new PrintWriter(out, false);
    }

    /** Returns once all is answered, and throws unless all went well. */
    void run(InputStream in) {
        Lines lines = new Lines(in, maxLineBytes);
        try {
            for (Lines.Line line = lines.next(); line != null && !outputClosed; line = lines.next()) {
                take(line);
            }
        } catch (IOException e) {
            throw new Failure("Cannot read standard input (" + e.getMessage() + "); give it a file or a pipe.");
        } finally {
            room.acquireUninterruptibly(MAX_OPEN_REQUESTS);
            writer.shutdown();
        }
        if (outputClosed) {
            throw new Failure(
                    "Standard output was closed, so answers were lost and the rest of the input was not sent.");
        }
        if (badLines > 0) {
            throw new BadCall(badLines + " of the lines could not be sent, first " + firstBadLine);
        }
        if (failedRequests.get() > 0) {
            throw new Failure(
                    failedRequests + " of the requests failed; their answers say why, and whether they may have run.");
        }
    }

    @SuppressWarnings("FutureReturnValueIgnored") // The callback takes both outcomes.
    private void take(Lines.Line line) {
        JsonNode id = NullNode.getInstance();
        Command<?> command;
        try {
            JsonNode request = parse(line);
            if (request.isMissingNode()) {
                return;
            }
            id = Objects.requireNonNullElse(request.get("id"), id);
            command = Request.toCommand(request);
        } catch (IllegalArgumentException e) {
            String error = "line " + line.number() + ": " + e.getMessage();
            firstBadLine = badLines++ == 0 ? error : firstBadLine;
            room.acquireUninterruptibly();
            write(Answer.refused(line.cut() ? Json.fieldAtStart(line.bytes().array(), "id") : id, error));
            return;
        }
        JsonNode known = id;
        room.acquireUninterruptibly();
        submit(command).whenComplete((value, failure) -> {
            if (failure != null) {
                failedRequests.incrementAndGet();
            }
            write(failure == null ? Answer.done(known, value) : Answer.failed(known, failure));
        });
    }

    /** Never throws, or the request would keep its room for ever. */
    private CompletableFuture<?> submit(Command<?> command) {
        try {
            return cluster.apply(command);
        } catch (RuntimeException e) {
            return CompletableFuture.failedFuture(e);
        }
    }

    /** A blank line gives the missing node. */
    private JsonNode parse(Lines.Line line) {
        if (line.cut()) {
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
                    "The line is not one JSON value (" + Text.cut(cause, 100)
                            + "); write each request as one JSON object, and end it with a line feed.",
                    e);
        }
    }

    private void write(Answer answer) {
        unwritten.incrementAndGet();
        writer.execute(() -> {
            try {
                out.println(Json.write(answer));
                // Asking for errors flushes, so under a steady flow it is done once in a while.
                if ((unwritten.decrementAndGet() == 0 || ++written % MAX_OPEN_REQUESTS == 0) && out.checkError()) {
                    outputClosed = true;
                }
            } finally {
                room.release();
            }
        });
    }
}
