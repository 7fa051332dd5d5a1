package dev.rookery.internal.plugins;

import static java.util.Objects.requireNonNull;

import dev.rookery.ClusterConfig;
import dev.rookery.Faults;
import dev.rookery.internal.config.EnumNames;
import dev.rookery.internal.consensus.EngineProvider;
import dev.rookery.internal.util.MessageText;
import java.util.List;
import java.util.ServiceLoader;
import java.util.SortedMap;
import java.util.TreeMap;

/** The engines on the class path. */
public final class Engines {
    private Engines() {}

    /** If no engine has that name, an {@link IllegalArgumentException} lists the choices. */
    public static EngineProvider named(String name) {
        SortedMap<String, EngineProvider> engines = new TreeMap<>();
        ServiceLoader.load(EngineProvider.class, Engines.class.getClassLoader())
                .forEach(engine -> engines.put(engine.name(), engine));
        if (engines.isEmpty()) {
            throw new IllegalArgumentException(
                    "There is no engine " + MessageText.quote(name) + "; put dev.rookery:rookery on the class path.");
        }
        return requireNonNull(engines.get(EnumNames.choose("engine", name, List.copyOf(engines.keySet()))));
    }

    /** What a cluster with these settings promises, in a sentence or two. */
    public static String guarantees(ClusterConfig config) {
        return config.faults() == Faults.BYZANTINE
                ? ByzantineProvider.load().guarantees()
                : named(config.engine()).guarantees();
    }

    public static boolean isDurable(String name) {
        return named(name) instanceof EngineProvider.Durable;
    }
}
