package dev.rookery.internal.gateway;

import static java.nio.charset.StandardCharsets.US_ASCII;

import com.fasterxml.jackson.databind.JsonNode;
import dev.rookery.internal.bytes.ByteSlice;
import dev.rookery.internal.json.CallOutcome;
import dev.rookery.internal.json.JsonNodes;
import io.netty.buffer.Unpooled;
import io.netty.handler.codec.http.DefaultFullHttpResponse;
import io.netty.handler.codec.http.FullHttpResponse;
import io.netty.handler.codec.http.HttpHeaderNames;
import io.netty.handler.codec.http.HttpHeaderValues;
import io.netty.handler.codec.http.HttpMethod;
import io.netty.handler.codec.http.HttpResponseStatus;
import io.netty.handler.codec.http.HttpVersion;
import org.jspecify.annotations.Nullable;

/**
 * A status and a body of JSON.
 *
 * @param allowed the method that the path takes, if the request had another
 */
record HttpReply(
        HttpResponseStatus status, ByteSlice body, @Nullable HttpMethod allowed) {
    /** @param json in ASCII */
    static HttpReply ok(String json) {
        return of(HttpResponseStatus.OK, json);
    }

    static HttpReply of(HttpResponseStatus status, JsonNode json) {
        return of(status, JsonNodes.write(json));
    }

    /** Refuses a request that has not reached the cluster. */
    static HttpReply notRun(HttpResponseStatus status, String message) {
        return of(status, CallOutcome.NOT_RUN.toJson(message));
    }

    static HttpReply wrongMethod(HttpMethod allowed) {
        HttpReply refusal = notRun(HttpResponseStatus.METHOD_NOT_ALLOWED, "This path takes only " + allowed + ".");
        return new HttpReply(refusal.status, refusal.body, allowed);
    }

    static HttpResponseStatus statusOf(CallOutcome outcome) {
        return switch (outcome) {
            case FAILED -> HttpResponseStatus.UNPROCESSABLE_ENTITY;
            case NOT_RUN -> HttpResponseStatus.SERVICE_UNAVAILABLE;
            case UNKNOWN -> HttpResponseStatus.GATEWAY_TIMEOUT;
            case PARTIAL -> HttpResponseStatus.INTERNAL_SERVER_ERROR;
        };
    }

    FullHttpResponse toResponse(boolean keepAlive) {
        FullHttpResponse response = new DefaultFullHttpResponse(
                HttpVersion.HTTP_1_1, status, Unpooled.wrappedBuffer(body.array(), body.offset(), body.length()));
        response.headers()
                .set(HttpHeaderNames.CONTENT_TYPE, HttpHeaderValues.APPLICATION_JSON)
                .setInt(HttpHeaderNames.CONTENT_LENGTH, body.length())
                .set(HttpHeaderNames.CONNECTION, keepAlive ? HttpHeaderValues.KEEP_ALIVE : HttpHeaderValues.CLOSE)
                .set(HttpHeaderNames.CACHE_CONTROL, HttpHeaderValues.NO_STORE)
                .set("x-content-type-options", "nosniff");
        if (allowed != null) {
            response.headers().set(HttpHeaderNames.ALLOW, allowed);
        }
        return response;
    }

    private static HttpReply of(HttpResponseStatus status, String json) {
        return new HttpReply(status, ByteSlice.of((json + "\n").getBytes(US_ASCII)), null);
    }
}
