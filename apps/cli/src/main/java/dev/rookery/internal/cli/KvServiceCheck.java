package dev.rookery.internal.cli;

import dev.rookery.ClusterConfig;
import dev.rookery.Command;
import dev.rookery.apps.App;
import dev.rookery.apps.kv.KeyValueStore;
import dev.rookery.internal.admin.SchemaProbe;
import dev.rookery.internal.codec.TypeDefinition;
import dev.rookery.internal.codec.WireType;
import dev.rookery.internal.schema.ServiceSchema;
import java.lang.reflect.RecordComponent;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Optional;
import java.util.stream.Stream;

/** Keeps {@code rookery kv} from running another service's commands that only have the same names. */
final class KvServiceCheck {
    private KvServiceCheck() {}

    /** If no node answers, settings that name {@code kv} are believed. Otherwise this waits for a node, until the timeout. */
    static void require(ClusterConfig config, Path file, Duration timeout) {
        Optional<App> bundled = config.app().flatMap(App::named);
        if (bundled.isPresent() && bundled.get() != App.KV) {
            throw refusal(file, bundled.get().id());
        }
        ServiceSchema schema;
        try {
            schema = ArgumentChecks.checked(
                    () -> SchemaProbe.ask(config, bundled.isPresent() ? Duration.ZERO : timeout));
        } catch (IllegalStateException e) {
            if (bundled.isPresent()) {
                return;
            }
            throw CliException.of(e);
        }
        if (!Stream.of(KeyValueStore.class.getClasses())
                .filter(Command.class::isAssignableFrom)
                .allMatch(command -> declares(schema, command))) {
            throw refusal(
                    file, bundled.isPresent() ? "another service" : config.app().orElse("another service"));
        }
    }

    private static boolean declares(ServiceSchema schema, Class<?> command) {
        WireType type = schema.commandType(command.getSimpleName());
        TypeDefinition fields = type == null ? null : schema.types().definitionOf(type);
        return fields != null
                && Stream.of(command.getRecordComponents())
                        .map(RecordComponent::getName)
                        .allMatch(name -> fields.targetOf(name) != null);
    }

    private static UsageException refusal(Path file, String service) {
        return new UsageException("The cluster of " + file + " runs " + service
                + "; this command needs one that runs kv, and \"rookery call\" calls any service.");
    }
}
