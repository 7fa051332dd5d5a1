package dev.rookery.partitioning;

import dev.rookery.partitioning.Registers.Op;
import dev.rookery.partitioning.Registers.Raise;
import dev.rookery.partitioning.Registers.RaiseEach;
import dev.rookery.partitioning.Registers.Read;
import dev.rookery.partitioning.Registers.Rotate;
import dev.rookery.partitioning.Registers.Shelve;
import dev.rookery.partitioning.Registers.Survey;
import dev.rookery.partitioning.Registers.Swap;
import dev.rookery.partitioning.Registers.Total;
import dev.rookery.partitioning.Registers.Unshelve;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.SortedMap;
import java.util.TreeMap;

/** What {@link Registers} means, on one plain map. It shares no code with the service or the library. */
final class RegisterModel {
    /** Stands for the exception of a {@link Registers.Spoil}. */
    static final List<Long> THROWN = List.of(Long.MIN_VALUE);

    record Step(Map<String, Long> state, List<Long> result) {}

    private RegisterModel() {}

    static Step apply(Map<String, Long> before, Op op) {
        TreeMap<String, Long> state = new TreeMap<>(before);
        return new Step(state, run(state, op));
    }

    private static List<Long> run(NavigableMap<String, Long> state, Op op) {
        if (op instanceof Read read) {
            return get(state, read.keys());
        } else if (op instanceof Survey survey) {
            return get(state, survey.keys());
        } else if (op instanceof Swap swap) {
            return set(state, swap.keys(), Collections.nCopies(swap.keys().size(), swap.value()));
        } else if (op instanceof Raise raise) {
            return set(
                    state,
                    raise.keys(),
                    get(state, raise.keys()).stream().map(value -> value + 1).toList());
        } else if (op instanceof RaiseEach each) {
            return run(state, new Raise(each.keys()));
        } else if (op instanceof Total) {
            return List.of(state.keySet().stream()
                    .filter(key -> !key.contains("/"))
                    .mapToLong(state::get)
                    .sum());
        } else if (op instanceof Rotate rotate) {
            List<Long> rotated = new ArrayList<>(get(state, rotate.keys()));
            Collections.rotate(rotated, -1);
            return set(state, rotate.keys(), rotated);
        } else if (op instanceof Shelve shelve) {
            String place = shelve.shelf() + "/" + shelve.name();
            List<Long> found = get(state, List.of(place, shelve.key()));
            state.put(place, found.get(1));
            return found;
        } else if (op instanceof Unshelve unshelve) {
            SortedMap<String, Long> shelf = state.subMap(unshelve.shelf() + "/", unshelve.shelf() + "/~");
            List<Long> found = List.copyOf(shelf.values());
            if (!found.isEmpty()) {
                state.put(unshelve.key(), shelf.remove(shelf.firstKey()));
            }
            return found;
        }
        return THROWN;
    }

    private static List<Long> get(Map<String, Long> state, List<String> keys) {
        return keys.stream().map(key -> state.getOrDefault(key, 0L)).toList();
    }

    private static List<Long> set(Map<String, Long> state, List<String> keys, List<Long> values) {
        List<Long> before = get(state, keys);
        for (int i = 0; i < keys.size(); i++) {
            state.put(keys.get(i), values.get(i));
        }
        return before;
    }
}
