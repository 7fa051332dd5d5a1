package dev.rookery.internal.cli;

import static java.util.Objects.requireNonNull;

import dev.rookery.internal.config.Names;
import dev.rookery.internal.engine.EngineProvider;
import java.util.List;
import java.util.ServiceLoader;
import java.util.SortedMap;
import java.util.TreeMap;

/** The engines that this release carries. */
final class Engines {
    private Engines() {}

    static EngineProvider named(String name) {
        SortedMap<String, EngineProvider> engines = new TreeMap<>();
        ServiceLoader.load(EngineProvider.class).forEach(engine -> engines.put(engine.name(), engine));
        return requireNonNull(
                engines.get(Input.checked(() -> Names.choose("engine", name, List.copyOf(engines.keySet())))));
    }
}
