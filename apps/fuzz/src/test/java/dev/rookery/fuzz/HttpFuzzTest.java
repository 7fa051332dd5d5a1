package dev.rookery.fuzz;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.rookery.Command;
import dev.rookery.StateMachine;
import dev.rookery.internal.codec.CodecException;
import dev.rookery.internal.codec.WireType;
import dev.rookery.internal.gateway.HttpFormats;
import dev.rookery.internal.json.JsonCommand;
import dev.rookery.internal.json.JsonService;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.time.Duration;
import java.time.Instant;
import java.time.LocalDate;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.UUID;
import java.util.stream.Stream;

/** The gateway's requests, the JSON of commands, and the encodings that {@code inspect} shows. */
class HttpFuzzTest extends FuzzTarget {
    private static final int MAX_COMMAND_BYTES = 1 << 20;

    private static final String JSON = """
            {"count":1,"wide":"9007199254740993","huge":"-12","price":"1.50","ratio":0.5,"bytes":"AQI=",\
            "at":"2030-01-31T12:00:00Z","span":"PT1S","day":"2030-01-31","id":"123e4567-e89b-12d3-a456-426614174000",\
            "maybe":"\\u00e9","byText":{"a":true},"byNumber":{"1":"ON"},"byNode":[{"key":{"Leaf":{"weight":1}},"value":2}],\
            "nodes":[{"Branch":{"children":[{"Leaf":{"weight":2}},null]}}]}""";

    enum Switch {
        ON,
        OFF
    }

    sealed interface Tree {}

    record Leaf(short weight) implements Tree {}

    record Branch(List<Tree> children) implements Tree {}

    /** Its result has its own type, so that a command can be written as JSON again. */
    @SuppressWarnings("ArrayRecordComponent") // Never compared.
    record Echo(
            int count,
            long wide,
            BigInteger huge,
            BigDecimal price,
            double ratio,
            byte[] bytes,
            Instant at,
            Duration span,
            LocalDate day,
            UUID id,
            Optional<String> maybe,
            Map<String, Boolean> byText,
            Map<Long, Switch> byNumber,
            Map<Tree, Integer> byNode,
            Set<Tree> nodes)
            implements Command<Echo> {}

    static final class EchoService extends StateMachine {
        EchoService() {
            on(Echo.class, echo -> echo);
        }
    }

    @Override
    List<FuzzedParser<?>> parsers() {
        JsonService service = new JsonService(new EchoService());
        JsonCommand echo = service.command("Echo");
        String post = "POST /v1/commands/Echo HTTP/1.1\r\nHost: localhost\r\nContent-Type: application/json\r\n";
        return List.of(
                HttpFormats.streams(
                        service,
                        Inputs.texts(
                                post + "Content-Length: " + JSON.length() + "\r\n\r\n" + JSON
                                        + "GET /openapi.json HTTP/1.0\r\n\r\n",
                                post
                                        + "Expect: 100-continue\r\nTransfer-Encoding: chunked\r\n\r\n2\r\n{}\r\n0\r\n\r\n")),
                new FuzzedParser<>(
                        "json",
                        List.of(IllegalArgumentException.class),
                        input -> echo.parse(new String(input.toArray(), UTF_8), MAX_COMMAND_BYTES),
                        command -> {
                            String json = echo.resultToJson(command);
                            assertThat(echo.resultToJson(echo.parse(json, MAX_COMMAND_BYTES)))
                                    .isEqualTo(json);
                        },
                        Inputs.texts(JSON).toList()),
                shown(echo, echo.result()),
                shown(echo, WireType.UNKNOWN));
    }

    private static FuzzedParser<?> shown(JsonCommand echo, WireType type) {
        return new FuzzedParser<>(
                "encoding of " + type,
                List.of(CodecException.class),
                input -> echo.mapping().toJson(type, input),
                json -> assertThat(json.chars().allMatch(next -> next >= ' ' && next < 0x80))
                        .isTrue(),
                Stream.of(echo.resultCodec().encode(echo.parse(JSON, MAX_COMMAND_BYTES)))
                        .toList());
    }
}
