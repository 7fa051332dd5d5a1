package dev.rookery.internal.cli;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.rookery.Client;
import dev.rookery.ClusterConfig;
import dev.rookery.Command;
import dev.rookery.RookeryException;
import dev.rookery.StateMachine;
import dev.rookery.internal.json.JsonCommand;
import dev.rookery.internal.json.JsonNodes;
import dev.rookery.internal.json.JsonService;
import java.io.IOException;
import java.io.InputStream;
import java.io.PrintWriter;
import java.nio.ByteBuffer;
import java.nio.charset.CharacterCodingException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.concurrent.Callable;
import picocli.CommandLine;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;
import picocli.CommandLine.Spec;

@CommandLine.Command(
        name = "call",
        description = "Sends one of the service's commands, and prints its result as JSON.",
        sortOptions = false)
final class CallCommand implements Callable<Integer> {
    private final InputStream in;

    @Spec
    CommandSpec spec;

    @Option(names = "--config", required = true, paramLabel = "FILE", description = "The cluster's cluster.yaml.")
    Path file;

    @Parameters(index = "0", paramLabel = "NAME", description = "The command's wire name.")
    String name;

    @Parameters(
            index = "1",
            arity = "0..1",
            paramLabel = "JSON",
            description = "The command's fields, or - to read them from standard input. Default: {}.")
    String fields = "{}";

    @Option(
            names = "--timeout",
            paramLabel = "DURATION",
            description = "How long the command is retried. Default: 30s.")
    Duration timeout = Duration.ofSeconds(30);

    @Option(names = "--json", description = "Prints one JSON object, as the gateway would.")
    boolean json;

    @Mixin
    final ServiceFinder services = new ServiceFinder();

    CallCommand(InputStream in) {
        this.in = in;
    }

    @Override
    public Integer call() {
        ClusterConfig config = ArgumentChecks.config(file);
        StateMachine service = services.serviceOf(config, file);
        JsonCommand type = ArgumentChecks.checked(() -> new JsonService(service).command(name));
        String text = fields.equals("-") ? readInput(JsonCommand.maxJsonBytes(config.maxCommandBytes())) : argument();
        Command<?> command = ArgumentChecks.checked(() -> type.parse(text, config.maxCommandBytes()));
        PrintWriter out = spec.commandLine().getOut();
        try (Client client = ArgumentChecks.checked(() ->
                Client.builder(config).oracle(service.oracle()).timeout(timeout).connect())) {
            String result = type.resultToJson(client.call(command));
            out.println(json ? "{\"result\":" + result + "}" : result);
            return 0;
        } catch (RookeryException e) {
            if (json) {
                out.println(JsonNodes.write(type.failureToJson(e)));
            }
            throw new CliException(e.getMessage() + (e.mayHaveRun() ? " The command may have run." : ""));
        }
    }

    /** The JVM replaces bytes that it cannot decode with U+FFFD. Sending that would silently corrupt the value. */
    private String argument() {
        if (fields.indexOf('\uFFFD') >= 0) {
            throw new UsageException(
                    "The JSON is not text in this locale's encoding; give it on standard input, with -.");
        }
        return fields;
    }

    private String readInput(int maxBytes) {
        try {
            byte[] bytes = in.readNBytes(maxBytes + 1);
            if (bytes.length > maxBytes) {
                throw new UsageException("The JSON has over " + maxBytes + " bytes; split the command.");
            }
            return UTF_8.newDecoder().decode(ByteBuffer.wrap(bytes)).toString();
        } catch (CharacterCodingException e) {
            throw new UsageException("Standard input is not UTF-8.");
        } catch (IOException e) {
            throw new CliException("Cannot read standard input (" + e.getMessage() + ").");
        }
    }
}
