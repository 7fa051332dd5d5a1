package dev.rookery.internal.cli;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.PrintWriter;
import java.io.StringWriter;
import java.util.Arrays;
import java.util.List;

/** One finished call of the command, made in this JVM. */
public record CliCall(int status, String out, String err) {
    public static CliCall rookery(Object... args) {
        return withInput("", args);
    }

    static CliCall withInput(String input, Object... args) {
        StringWriter out = new StringWriter();
        StringWriter err = new StringWriter();
        int status = Main.run(
                new ByteArrayInputStream(input.getBytes(UTF_8)),
                new PrintWriter(out, true),
                new PrintWriter(err, true),
                Arrays.stream(args).map(Object::toString).toArray(String[]::new));
        return new CliCall(status, out.toString(), err.toString());
    }

    static JsonNode parse(String json) {
        try {
            return Json.read(json);
        } catch (IOException e) {
            throw new AssertionError("Not JSON: " + json, e);
        }
    }

    /** Fails unless standard output is one JSON value and nothing else. */
    JsonNode json() {
        return parse(out);
    }

    /** The lines of standard output, of a call that must have succeeded. */
    public List<String> lines() {
        assertThat(status).as(err).isZero();
        return out.lines().toList();
    }

    /** Asserts the status, and that standard error is one line with these words. */
    public void assertFailed(int expectedStatus, String... words) {
        assertThat(err).hasLineCount(1).contains(words);
        assertThat(status).as(err).isEqualTo(expectedStatus);
    }
}
