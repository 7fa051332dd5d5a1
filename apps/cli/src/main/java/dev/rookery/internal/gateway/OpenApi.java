package dev.rookery.internal.gateway;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.rookery.internal.codec.CommandType;
import dev.rookery.internal.config.EnumNames;
import dev.rookery.internal.json.CallOutcome;
import dev.rookery.internal.json.JsonCommand;
import dev.rookery.internal.json.JsonNodes;
import dev.rookery.internal.json.JsonSchemas;
import dev.rookery.internal.json.JsonService;
import java.net.URLEncoder;
import java.util.stream.Stream;

/** Makes the OpenAPI description of a service. It has version 3.0, which the most generators read. */
final class OpenApi {
    private final JsonSchemas schemas;
    private final ObjectNode outcome;
    private final ObjectNode error;

    private OpenApi(JsonService service) {
        schemas = new JsonSchemas(service.types(), "#/components/schemas/");
        // The service's types get their names first, and the gateway's own give way to them.
        for (JsonCommand command : service.commands()) {
            schemas.of(command.fields());
            schemas.of(command.result());
            command.exceptions().values().forEach(schemas::of);
        }
        ObjectNode words = JsonSchemas.typed("string");
        ArrayNode constants = words.putArray("enum");
        Stream.of(CallOutcome.values()).map(EnumNames::of).forEach(constants::add);
        outcome = schemas.define("CallOutcome", words);
        error = schemas.define("CallError", errorWith(JsonNodes.object()));
    }

    static ObjectNode describe(JsonService service) {
        OpenApi api = new OpenApi(service);
        ObjectNode document = JsonNodes.object().put("openapi", "3.0.3");
        document.putObject("info").put("title", service.name()).put("version", "1");
        ObjectNode paths = document.putObject("paths");
        for (JsonCommand command : service.commands()) {
            String segment = URLEncoder.encode(command.name(), UTF_8).replace("+", "%20");
            paths.putObject(HttpRoutes.COMMANDS + segment).set("post", api.operation(command));
        }
        document.putObject("components").set("schemas", api.schemas.definitions());
        return document;
    }

    private ObjectNode operation(JsonCommand command) {
        ObjectNode operation = JsonNodes.object().put("operationId", command.name());
        operation.putArray("tags").add("commands");
        withContent(operation.putObject("requestBody").put("required", true), schemas.of(command.fields()));

        ObjectNode answer = JsonSchemas.typed("object");
        answer.putArray("required").add("result");
        answer.putObject("properties").set("result", schemas.nullable(command.result()));
        ObjectNode responses = operation.putObject("responses");
        respond(responses, "200", "The command has run.", schemas.define(command.name() + "Response", answer));
        respond(responses, "400", "The request is invalid. The command did not run.", error);
        respond(
                responses,
                statusOf(CallOutcome.FAILED),
                "The command failed, and has changed nothing.",
                failure(command));
        if (command.type().executionKind() == CommandType.ExecutionKind.PER_KEY) {
            respond(
                    responses,
                    statusOf(CallOutcome.PARTIAL),
                    "Some steps have no result; the others took effect.",
                    error);
        }
        respond(responses, statusOf(CallOutcome.NOT_RUN), "The command did not run, and may be sent again.", error);
        respond(responses, statusOf(CallOutcome.UNKNOWN), "The command may have run, or may yet run.", error);
        respond(responses, "default", "Another error. Its outcome says whether the command may have run.", error);
        return operation;
    }

    private ObjectNode failure(JsonCommand command) {
        if (command.exceptions().isEmpty()) {
            return error;
        }
        ObjectNode cases = JsonNodes.object();
        command.exceptions().forEach((name, type) -> cases.set(name, schemas.of(type)));
        ObjectNode declared = JsonNodes.object();
        declared.set(
                "declared",
                schemas.define(
                        command.name() + "Exceptions",
                        JsonSchemas.closedObject(cases).put("maxProperties", 1)));
        return schemas.define(command.name() + "Error", errorWith(declared));
    }

    private ObjectNode errorWith(ObjectNode moreProperties) {
        ObjectNode schema = JsonSchemas.typed("object");
        schema.putArray("required").add("outcome").add("mayHaveRun").add("message");
        ObjectNode properties = schema.putObject("properties");
        properties.set("outcome", outcome);
        properties.set("mayHaveRun", JsonSchemas.typed("boolean"));
        properties.set("message", JsonSchemas.typed("string"));
        properties.set("exception", JsonSchemas.typed("string").put("description", "The class that a handler threw."));
        properties.set(
                "steps",
                JsonSchemas.typed("object")
                        .put("description", "For each key whose step has no result, the reason.")
                        .set("additionalProperties", JsonSchemas.typed("string")));
        properties.setAll(moreProperties);
        return schema;
    }

    private static String statusOf(CallOutcome outcome) {
        return Integer.toString(HttpReply.statusOf(outcome).code());
    }

    private static void respond(ObjectNode responses, String status, String description, ObjectNode schema) {
        withContent(responses.putObject(status).put("description", description), schema);
    }

    private static void withContent(ObjectNode message, ObjectNode schema) {
        message.putObject("content").putObject("application/json").set("schema", schema);
    }
}
