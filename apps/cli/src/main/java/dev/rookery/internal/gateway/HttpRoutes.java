package dev.rookery.internal.gateway;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.rookery.Command;
import dev.rookery.RookeryException;
import dev.rookery.internal.json.CallOutcome;
import dev.rookery.internal.json.JsonCommand;
import dev.rookery.internal.json.JsonNodes;
import dev.rookery.internal.json.JsonService;
import io.netty.handler.codec.http.HttpHeaderNames;
import io.netty.handler.codec.http.HttpHeaders;
import io.netty.handler.codec.http.HttpMethod;
import io.netty.handler.codec.http.HttpResponseStatus;
import io.netty.handler.codec.http.QueryStringDecoder;
import java.nio.ByteBuffer;
import java.nio.charset.CharacterCodingException;
import java.security.cert.X509Certificate;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import java.util.concurrent.RejectedExecutionException;
import java.util.concurrent.Semaphore;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Checks a request, and answers it. Thread-safe. */
final class HttpRoutes {
    /** Sends commands to the service. */
    interface Sender {
        /**
         * Returns or throws as {@link dev.rookery.Client#call} does.
         *
         * @throws ForbiddenException if the certificate's holder may not call
         */
        @Nullable
        Object call(@Nullable X509Certificate caller, Command<?> command);
    }

    /** The client has a certificate that the port accepts, but that names no caller of the cluster. */
    static final class ForbiddenException extends RuntimeException {
        ForbiddenException(String message) {
            super(message);
        }
    }

    static final String COMMANDS = "/v1/commands/";

    private static final Logger LOG = LoggerFactory.getLogger(HttpRoutes.class);
    private static final String DESCRIPTION = "/openapi.json";
    private static final Pattern JSON = Pattern.compile("(?i)application/json *(; *charset=\"?utf-?8\"? *)?");

    /** No name server decides what these mean. */
    private static final Pattern LOCAL_HOST = Pattern.compile("(?i)(localhost|[0-9.]+|\\[[0-9a-f:.]+\\])(:[0-9]+)?");

    /** Parsing takes many times a body's size in heap, so only a few larger bodies are parsed at once. */
    private static final int SMALL_BODY_BYTES = 16 << 10;

    private static final int MAX_LARGE_PARSES = 2;

    private final Semaphore largeParses = new Semaphore(MAX_LARGE_PARSES, true);
    private final JsonService service;
    private final int maxCommandBytes;
    private final boolean takesOnlyLocalHosts;
    private final Executor threads;
    private final Sender sender;
    private final HttpReply description;

    /**
     * @param takesOnlyLocalHosts whether to refuse host names, which a web site could point at this machine
     * @param threads runs the service's code and waits for the cluster, or rejects the task
     */
    HttpRoutes(JsonService service, int maxCommandBytes, boolean takesOnlyLocalHosts, Executor threads, Sender sender) {
        this.service = service;
        this.maxCommandBytes = maxCommandBytes;
        this.takesOnlyLocalHosts = takesOnlyLocalHosts;
        this.threads = threads;
        this.sender = sender;
        this.description = HttpReply.ok(JsonNodes.write(OpenApi.describe(service)));
    }

    /** It does not block, and the future does not fail. */
    CompletableFuture<HttpReply> answer(HttpCall call) {
        HttpReply immediate = immediateReply(call);
        if (immediate != null) {
            return CompletableFuture.completedFuture(immediate);
        }
        try {
            return CompletableFuture.supplyAsync(() -> runCommand(call), threads)
                    .exceptionally(fault -> {
                        LOG.error("A call has failed in the gateway", fault);
                        return HttpReply.of(
                                HttpResponseStatus.INTERNAL_SERVER_ERROR,
                                CallOutcome.UNKNOWN.toJson("The call has failed in the gateway, whose log says why."));
                    });
        } catch (RejectedExecutionException | OutOfMemoryError noThread) {
            return CompletableFuture.completedFuture(HttpReply.notRun(
                    HttpResponseStatus.SERVICE_UNAVAILABLE,
                    "The gateway has too many open calls, or is stopping; try again."));
        }
    }

    /** Null for a request that may go on as a command. */
    private @Nullable HttpReply immediateReply(HttpCall call) {
        HttpHeaders headers = call.head().headers();
        HttpMethod method = call.head().method();
        String path = call.head().uri();
        // A browser adds Origin to every POST. It says "none" where its user has typed the address.
        if (headers.contains(HttpHeaderNames.ORIGIN)
                || !headers.get("sec-fetch-site", "none").equals("none")) {
            return HttpReply.notRun(HttpResponseStatus.FORBIDDEN, "The gateway takes no requests from web pages.");
        } else if (takesOnlyLocalHosts
                && !headers.getAll(HttpHeaderNames.HOST).stream().allMatch(LOCAL_HOST.asMatchPredicate())) {
            return HttpReply.notRun(
                    HttpResponseStatus.FORBIDDEN, "The header Host must be localhost or an IP address.");
        } else if (path.equals(DESCRIPTION)) {
            return method.equals(HttpMethod.GET) ? description : HttpReply.wrongMethod(HttpMethod.GET);
        } else if (!path.startsWith(COMMANDS) || path.contains("?")) {
            return HttpReply.notRun(
                    HttpResponseStatus.NOT_FOUND,
                    "The paths are " + COMMANDS + "NAME and " + DESCRIPTION + ", with no query.");
        } else if (!method.equals(HttpMethod.POST)) {
            return HttpReply.wrongMethod(HttpMethod.POST);
        } else if (headers.contains("idempotency-key")) {
            return HttpReply.notRun(
                    HttpResponseStatus.BAD_REQUEST,
                    "The gateway does not support Idempotency-Key, so a repeated request would run again; leave that header out.");
        } else if (!JSON.matcher(headers.get(HttpHeaderNames.CONTENT_TYPE, "")).matches()) {
            // No form can send this type, and no script on another site without the gateway's consent.
            return HttpReply.notRun(
                    HttpResponseStatus.UNSUPPORTED_MEDIA_TYPE, "The Content-Type must be application/json, in UTF-8.");
        }
        return null;
    }

    private HttpReply runCommand(HttpCall call) {
        JsonCommand type;
        Command<?> command;
        try {
            type = service.command(new QueryStringDecoder(
                            "/" + call.head().uri().substring(COMMANDS.length()).replace("#", "%23"))
                    .path()
                    .substring(1));
        } catch (IllegalArgumentException e) {
            return HttpReply.notRun(HttpResponseStatus.NOT_FOUND, String.valueOf(e.getMessage()));
        }
        try {
            command = parse(type, call);
        } catch (CharacterCodingException e) {
            return HttpReply.notRun(HttpResponseStatus.BAD_REQUEST, "The body is not UTF-8.");
        } catch (IllegalArgumentException e) {
            return HttpReply.notRun(HttpResponseStatus.BAD_REQUEST, String.valueOf(e.getMessage()));
        }
        try {
            return HttpReply.ok("{\"result\":" + type.resultToJson(sender.call(call.certificate(), command)) + "}");
        } catch (ForbiddenException e) {
            return HttpReply.notRun(HttpResponseStatus.FORBIDDEN, String.valueOf(e.getMessage()));
        } catch (RookeryException e) {
            return HttpReply.of(HttpReply.statusOf(CallOutcome.of(e)), type.failureToJson(e));
        }
    }

    private Command<?> parse(JsonCommand type, HttpCall call) throws CharacterCodingException {
        if (call.body().length() <= SMALL_BODY_BYTES) {
            return type.parse(call.body().length() == 0 ? "{}" : textOf(call), maxCommandBytes);
        }
        largeParses.acquireUninterruptibly();
        try {
            return type.parse(textOf(call), maxCommandBytes);
        } finally {
            largeParses.release();
        }
    }

    private static String textOf(HttpCall call) throws CharacterCodingException {
        return UTF_8.newDecoder()
                .decode(ByteBuffer.wrap(
                        call.body().array(), call.body().offset(), call.body().length()))
                .toString();
    }
}
