package dev.rookery.internal.metrics;

import dev.rookery.internal.util.MessageText;
import dev.rookery.scheduling.Footprint;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** The keys that most commands name, by the summary of Misra and Gries. Old commands fade. For one thread. */
final class HotKeys {
    /** Its share of the commands is low by at most one part in {@link #COUNTERS} of the keys that they named. */
    record Hot(String key, double share) {}

    private static final int COUNTERS = 512;
    private static final int SHOWN = 10;

    /** Below these a key is not hot, so an even load makes no new time series. */
    private static final double MIN_SHARE = 0.01;

    private static final int MIN_COUNT = 5;

    private final Map<String, Double> counts = new HashMap<>();
    private double commands;

    void add(Footprint footprint) {
        commands++;
        for (int i = 0; i < Math.min(footprint.keyCount(), COUNTERS); i++) {
            counts.merge(MessageText.cut(footprint.key(i), 120), 1.0, Double::sum);
            if (counts.size() > COUNTERS) {
                counts.replaceAll((key, count) -> count - 1);
                counts.values().removeIf(count -> count <= 0);
            }
        }
    }

    /** Keeps that share of what it has seen. */
    void fade(double kept) {
        commands *= kept;
        counts.replaceAll((key, count) -> count * kept);
    }

    /** The hottest comes first. */
    List<Hot> hottest() {
        return counts.entrySet().stream()
                .filter(key -> key.getValue() >= Math.max(MIN_COUNT, MIN_SHARE * commands))
                .map(key -> new Hot(key.getKey(), key.getValue() / commands))
                .sorted(Comparator.comparingDouble(Hot::share).reversed())
                .limit(SHOWN)
                .toList();
    }
}
