package dev.rookery.internal.metrics;

import dev.rookery.internal.util.MessageText;
import dev.rookery.scheduling.Footprint;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** The keys that most commands name, estimated with the Misra-Gries summary. Old counts decay. For one thread. */
final class HotKeys {
    /**
     * The share is an underestimate: the count is too low by at most the number of keys seen, divided by {@link
     * #COUNTERS}.
     */
    record Hot(String key, double share) {}

    private static final int COUNTERS = 512;
    private static final int SHOWN = 10;

    /** Below this share, or this count, a key is not hot, so an even load makes no new time series. */
    private static final double MIN_SHARE = 0.01;

    private static final int MIN_COUNT = 5;

    private final Map<String, Double> counts = new HashMap<>();
    private double commands;

    void add(Footprint footprint) {
        commands++;
        for (int i = 0; i < Math.min(footprint.keyCount(), COUNTERS); i++) {
            counts.merge(MessageText.truncate(footprint.key(i), 120), 1.0, Double::sum);
            if (counts.size() > COUNTERS) {
                counts.replaceAll((key, count) -> count - 1);
                counts.values().removeIf(count -> count <= 0);
            }
        }
    }

    /** Multiplies all counts by that factor. */
    void decay(double kept) {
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
