package dev.rookery.internal.config;

import dev.rookery.Caching;
import dev.rookery.ClusterConfig;
import dev.rookery.Ordering;
import java.util.List;
import java.util.function.BiConsumer;
import java.util.stream.Collectors;

/**
 * The settings that decide the results of commands. All replicas must agree on them, and a data directory refuses a
 * change to them.
 */
public final class SharedSettings {
    /**
     * @param name part of the identity file's format, as are {@code stored} and the order of the settings
     * @param described for messages and the handshake
     */
    private record Setting(String name, String stored, String described) {}

    private SharedSettings() {}

    /** The settings as a comma-separated list, which replicas compare and show in messages. */
    public static String describe(ClusterConfig config) {
        return of(config).stream().map(Setting::described).collect(Collectors.joining(", "));
    }

    /** Passes each setting's name and value as the identity file stores them. */
    public static void forEachStored(ClusterConfig config, BiConsumer<String, String> action) {
        of(config).forEach(setting -> action.accept(setting.name(), setting.stored()));
    }

    public static String describePartitions(ClusterConfig config) {
        return config.initialPartitions() + " initial partitions";
    }

    private static List<Setting> of(ClusterConfig config) {
        String execution = EnumNames.of(config.execution());
        int commandBytes = config.maxCommandBytes();
        long sessionMillis = config.sessionLifetime().toMillis();
        Ordering ordering = config.ordering();
        String rounds = ordering.roundsAhead() + " x " + ordering.roundLength().toMillis() + "ms";
        Caching caching = config.caching();
        String cacheSize = caching.objects() + " x " + caching.maxObjectBytes() + "B";
        return List.of(
                new Setting("partitions", Integer.toString(config.initialPartitions()), describePartitions(config)),
                new Setting("execution", execution, execution),
                new Setting("max-command-size", commandBytes + "B", "commands up to " + commandBytes + " bytes"),
                new Setting("session-lifetime", sessionMillis + "ms", "sessions of " + sessionMillis + " ms"),
                new Setting("ordering", ordering.roundsAhead() == 0 ? "timestamps" : rounds, ordering.toString()),
                new Setting("caching", caching.mode() == Caching.Mode.OFF ? "off" : cacheSize, caching.toString()));
    }
}
