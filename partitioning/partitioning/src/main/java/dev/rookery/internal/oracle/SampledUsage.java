package dev.rookery.internal.oracle;

import dev.rookery.PlacementPolicy;
import dev.rookery.Repartitioning;
import dev.rookery.internal.bytes.ByteSlice;
import dev.rookery.internal.placement.Placement;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.LongAdder;
import org.jspecify.annotations.Nullable;

/**
 * The hints that the oracle has kept, as a policy sees them. Keys that only another build's oracle knows are left out.
 */
final class SampledUsage implements PlacementPolicy.Usage {
    /** Bounds a plan's memory and time: older hints are left out once the commands have so many keys in all. */
    private static final int MAX_KEYS = 2_000_000;

    private final List<DynaStarOracle.Hint> hints;
    private final Placement placement;
    private final List<Integer> partitions;
    private final Repartitioning settings;
    private final boolean resized;
    private final boolean requested;
    private final Map<String, String> keys = new HashMap<>();
    private @Nullable List<PlacementPolicy.Use> uses;

    /** Creates the view. {@code resized} and {@code requested} say why a plan is being made. */
    SampledUsage(
            List<DynaStarOracle.Hint> hints,
            Placement placement,
            List<Integer> partitions,
            Repartitioning settings,
            boolean resized,
            boolean requested) {
        this.hints = hints;
        this.placement = placement;
        this.partitions = List.copyOf(partitions);
        this.settings = settings;
        this.resized = resized;
        this.requested = requested;
    }

    @Override
    public List<Integer> partitions() {
        return partitions;
    }

    @Override
    public int partitionOf(String key) {
        return placement.responsiblePartition(key);
    }

    @Override
    public List<PlacementPolicy.Use> uses() {
        if (uses == null) {
            List<PlacementPolicy.Use> all = new ArrayList<>();
            LongAdder size = new LongAdder();
            for (int i = 0; i < hints.size() && size.sum() < MAX_KEYS; i++) {
                double worth = StrictMath.pow(
                        0.5,
                        (double) (hints.get(0).millis - hints.get(i).millis)
                                / settings.halfLife().toMillis());
                WorkloadSample.read(
                        ByteSlice.of(hints.get(i).sample),
                        key -> keys.computeIfAbsent(key, same -> same),
                        (sampled, weight) -> {
                            List<String> use = sampled.stream().allMatch(placement::canPlace)
                                    ? sampled
                                    : sampled.stream()
                                            .filter(placement::canPlace)
                                            .toList();
                            if (!use.isEmpty()) {
                                all.add(new PlacementPolicy.Use(use, worth * weight));
                                size.add(use.size());
                            }
                        });
            }
            uses = Collections.unmodifiableList(all);
        }
        return uses;
    }

    @Override
    public Map<String, Integer> graphCut() {
        return GraphCutPolicy.plan(
                this,
                settings,
                resized
                        ? GraphCutPolicy.Trigger.RESIZED
                        : requested ? GraphCutPolicy.Trigger.REQUESTED : GraphCutPolicy.Trigger.ROUTINE);
    }

    boolean isMove(String key, int target) {
        return partitions.contains(target) && placement.mayOverride(key) && placement.owner(key) != target;
    }

    /**
     * If the table of key overrides is nearly full, returns some overridden keys that are no longer used, each with the
     * partition of its slot.
     */
    Map<String, Integer> evictions() {
        Map<String, Integer> homes = new LinkedHashMap<>();
        if (placement.overrideCount() > Placement.MAX_OVERRIDES / 4 * 3 && !uses().isEmpty()) {
            placement
                    .overrides()
                    .map(Map.Entry::getKey)
                    .filter(key -> !keys.containsKey(key) && placement.canPlace(key))
                    .limit(Placement.MAX_OVERRIDES / 16)
                    .forEach(key -> homes.put(key, placement.partitionOfSlot(placement.slotOf(key))));
        }
        return homes;
    }
}
