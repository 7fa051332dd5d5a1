package dev.rookery.internal.gateway;

import static java.nio.charset.StandardCharsets.US_ASCII;
import static java.util.Objects.requireNonNull;

import dev.rookery.internal.bytes.ByteSlice;
import dev.rookery.internal.bytes.Encoder;
import dev.rookery.internal.json.CallOutcome;
import io.netty.buffer.ByteBufUtil;
import io.netty.buffer.Unpooled;
import io.netty.channel.Channel;
import io.netty.channel.ChannelHandlerContext;
import io.netty.channel.SimpleChannelInboundHandler;
import io.netty.handler.codec.http.HttpContent;
import io.netty.handler.codec.http.HttpHeaderNames;
import io.netty.handler.codec.http.HttpMethod;
import io.netty.handler.codec.http.HttpObject;
import io.netty.handler.codec.http.HttpRequest;
import io.netty.handler.codec.http.HttpResponseStatus;
import io.netty.handler.codec.http.HttpServerCodec;
import io.netty.handler.codec.http.HttpUtil;
import io.netty.handler.codec.http.LastHttpContent;
import io.netty.handler.codec.http.TooLongHttpHeaderException;
import io.netty.handler.codec.http.TooLongHttpLineException;
import io.netty.handler.ssl.SslHandler;
import java.security.cert.X509Certificate;
import java.util.ArrayDeque;
import java.util.List;
import java.util.Queue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Future;
import java.util.concurrent.TimeUnit;
import java.util.function.Function;
import javax.net.ssl.SSLPeerUnverifiedException;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * One client's connection. It gathers requests within the limits, and answers them one at a time and in order. For the
 * gateway's event loop only.
 */
@SuppressWarnings("FutureReturnValueIgnored") // A failed write closes the connection.
final class HttpConnection extends SimpleChannelInboundHandler<HttpObject> {
    /** How long a client may take to send its next request whole, or to take a reply. */
    static final long PATIENCE_SECONDS = 60;

    private static final Logger LOG = LoggerFactory.getLogger(HttpConnection.class);
    private static final int MAX_LINE_BYTES = 4 << 10;
    private static final int MAX_HEADER_BYTES = 16 << 10;
    private static final int MAX_CHUNK_BYTES = 64 << 10;
    private static final int MAX_PIPELINED = 32;

    /** A reply up to this size is sent whatever the budget holds. A connection has one reply at a time. */
    private static final int SMALL_REPLY_BYTES = 4 << 10;

    /** Closing while the client still sends would reset the connection, and could lose the refusal. */
    private static final long LINGER_SECONDS = 2;

    private final Channel channel;
    private final int maxBodyBytes;
    private final BufferBudget budget;
    private final Function<HttpCall, CompletableFuture<HttpReply>> routes;
    private final Queue<HttpCall> waiting = new ArrayDeque<>();
    private @Nullable HttpRequest head;
    private Encoder body = new Encoder();

    /** Follows the replies to the waiting requests, and ends the connection. */
    private @Nullable HttpReply refusal;

    private @Nullable Future<?> deadline;
    private boolean isAnswering;
    private boolean ignoresInput;

    private HttpConnection(
            Channel channel,
            int maxBodyBytes,
            BufferBudget budget,
            Function<HttpCall, CompletableFuture<HttpReply>> routes) {
        this.channel = channel;
        this.maxBodyBytes = maxBodyBytes;
        this.budget = budget;
        this.routes = routes;
    }

    /** @param routes must not block, and its futures must not fail */
    static void serve(
            Channel channel,
            int maxBodyBytes,
            BufferBudget budget,
            Function<HttpCall, CompletableFuture<HttpReply>> routes) {
        HttpConnection connection = new HttpConnection(channel, maxBodyBytes, budget, routes);
        channel.pipeline().addLast(new HttpServerCodec(MAX_LINE_BYTES, MAX_HEADER_BYTES, MAX_CHUNK_BYTES), connection);
        connection.closeAfter(PATIENCE_SECONDS);
        channel.closeFuture().addListener(closed -> connection.release());
    }

    @Override
    protected void channelRead0(ChannelHandlerContext context, HttpObject part) {
        if (!ignoresInput && part.decoderResult().isFailure()) {
            refuse(malformed(part.decoderResult().cause()));
        }
        if (!ignoresInput && part instanceof HttpRequest request) {
            begin(request);
        }
        if (!ignoresInput && part instanceof HttpContent content) {
            append(content);
        }
        answerNext();
    }

    @Override
    public void exceptionCaught(ChannelHandlerContext context, Throwable cause) {
        LOG.debug("Closed the connection with {}: {}", channel.remoteAddress(), cause.toString());
        channel.close();
    }

    private void begin(HttpRequest request) {
        List<String> encodings = request.headers().getAll(HttpHeaderNames.TRANSFER_ENCODING);
        if (waiting.size() >= MAX_PIPELINED) {
            refuse(HttpReply.notRun(
                    HttpResponseStatus.SERVICE_UNAVAILABLE,
                    "Over " + MAX_PIPELINED + " requests wait on this connection; wait for their replies."));
        } else if (encodings.size() > 1 || !encodings.stream().allMatch("chunked"::equalsIgnoreCase)) {
            refuse(HttpReply.notRun(HttpResponseStatus.BAD_REQUEST, "The only transfer encoding is chunked."));
        } else if (HttpUtil.getContentLength(request, 0L) > maxBodyBytes) {
            refuse(tooLarge());
        } else {
            head = request;
            if (HttpUtil.is100ContinueExpected(request) && !isAnswering) {
                // Written as bytes, since some versions of the codec would take it for the reply to this request.
                channel.pipeline()
                        .context(HttpServerCodec.class)
                        .writeAndFlush(Unpooled.copiedBuffer("HTTP/1.1 100 Continue\r\n\r\n", US_ASCII));
            }
        }
    }

    private void append(HttpContent content) {
        int bytes = content.content().readableBytes();
        if (bytes > maxBodyBytes - body.size()) {
            refuse(tooLarge());
            return;
        }
        body.raw(ByteSlice.of(ByteBufUtil.getBytes(content.content())));
        budget.add(bytes);
        if (budget.isExceeded()) {
            refuse(shortOfMemory());
        } else if (content instanceof LastHttpContent) {
            HttpRequest request = requireNonNull(head);
            waiting.add(new HttpCall(request, body.done(), certificate()));
            ignoresInput = !HttpUtil.isKeepAlive(request);
            body = new Encoder();
        }
    }

    private void refuse(HttpReply reply) {
        refusal = reply;
        dropInput();
    }

    private void dropInput() {
        ignoresInput = true;
        budget.add(-body.size());
        body = new Encoder();
    }

    private void answerNext() {
        if (isAnswering || !channel.isOpen()) {
            return;
        }
        HttpCall call = waiting.poll();
        HttpReply last = refusal;
        isAnswering = call != null || last != null;
        channel.config().setAutoRead(call == null);
        if (call != null) {
            cancelDeadline();
            // A reply is counted only once it exists, so none is asked for while others fill the budget.
            (budget.isExceeded() ? CompletableFuture.completedFuture(shortOfMemory()) : routes.apply(call))
                    .thenAcceptAsync(reply -> send(call, reply), channel.eventLoop());
        } else if (last != null) {
            channel.writeAndFlush(last.toResponse(false));
            closeAfter(LINGER_SECONDS);
        }
    }

    private void send(HttpCall call, HttpReply answer) {
        boolean keepAlive = HttpUtil.isKeepAlive(call.head());
        budget.add(-call.body().length());
        // The calls that started while the budget had room may all end after it is full.
        HttpReply reply =
                budget.isExceeded() && answer.body().length() > SMALL_REPLY_BYTES ? dropped(call, answer) : answer;
        budget.add(reply.body().length());
        closeAfter(PATIENCE_SECONDS);
        channel.writeAndFlush(reply.toResponse(keepAlive)).addListener(written -> {
            budget.add(-reply.body().length());
            if (written.isSuccess() && keepAlive) {
                isAnswering = false;
                closeAfter(PATIENCE_SECONDS);
                answerNext();
            } else {
                channel.close();
            }
        });
    }

    private void release() {
        cancelDeadline();
        dropInput();
        waiting.forEach(call -> budget.add(-call.body().length()));
        waiting.clear();
    }

    private void closeAfter(long seconds) {
        cancelDeadline();
        if (channel.isOpen()) {
            deadline = channel.eventLoop().schedule(() -> channel.close(), seconds, TimeUnit.SECONDS);
        }
    }

    private void cancelDeadline() {
        if (deadline != null) {
            deadline.cancel(false);
        }
    }

    private @Nullable X509Certificate certificate() {
        SslHandler tls = channel.pipeline().get(SslHandler.class);
        try {
            return tls == null || !tls.engine().getNeedClientAuth()
                    ? null
                    : (X509Certificate) tls.engine().getSession().getPeerCertificates()[0];
        } catch (SSLPeerUnverifiedException e) {
            return null;
        }
    }

    private HttpReply tooLarge() {
        return HttpReply.notRun(
                HttpResponseStatus.REQUEST_ENTITY_TOO_LARGE,
                "A body can have " + maxBodyBytes + " bytes; split the command, or raise max-command-size.");
    }

    private static HttpReply shortOfMemory() {
        return HttpReply.notRun(
                HttpResponseStatus.SERVICE_UNAVAILABLE,
                "The gateway holds too many bytes of requests and replies; try again.");
    }

    /** Replaces a large reply. A command must not get 503 here, which would tell its client to send it again. */
    private static HttpReply dropped(HttpCall call, HttpReply reply) {
        if (!call.head().method().equals(HttpMethod.POST)) {
            return shortOfMemory();
        }
        String loss = reply.status().equals(HttpResponseStatus.OK)
                ? "The command has run, but its result was dropped"
                : "The command's error, of status " + reply.status().code() + ", was dropped";
        return HttpReply.of(
                HttpResponseStatus.INTERNAL_SERVER_ERROR,
                CallOutcome.UNKNOWN.toJson(loss + ", since the gateway holds too many bytes of requests and replies."));
    }

    private static HttpReply malformed(Throwable cause) {
        if (cause instanceof TooLongHttpLineException) {
            return HttpReply.notRun(
                    HttpResponseStatus.REQUEST_URI_TOO_LONG, "A line can have " + MAX_LINE_BYTES + " bytes.");
        } else if (cause instanceof TooLongHttpHeaderException) {
            return HttpReply.notRun(
                    HttpResponseStatus.REQUEST_HEADER_FIELDS_TOO_LARGE,
                    "The headers can have " + MAX_HEADER_BYTES + " bytes.");
        }
        return HttpReply.notRun(HttpResponseStatus.BAD_REQUEST, "The request is not valid HTTP/1.1.");
    }
}
