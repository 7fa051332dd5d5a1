package dev.rookery.internal.scheduling.early;

import java.util.Arrays;
import java.util.BitSet;
import java.util.List;
import java.util.stream.IntStream;

/** Request classes, numbered from 0, and which of them conflict: section 4.1 of Burgos et al. */
public final class ClassConflicts {
    private final List<String> names;
    private final BitSet[] conflicts;

    /** The names are for error messages. */
    public ClassConflicts(List<String> names) {
        this.names = List.copyOf(names);
        this.conflicts = new BitSet[names.size()];
        Arrays.setAll(conflicts, id -> new BitSet());
    }

    /** Notes that some request of one class conflicts with some request of the other, which may be the same class. */
    public void add(int one, int other) {
        conflicts[one].set(other);
        conflicts[other].set(one);
    }

    int size() {
        return names.size();
    }

    String name(int id) {
        return names.get(id);
    }

    boolean between(int one, int other) {
        return conflicts[one].get(other);
    }

    /** The other classes that this one conflicts with. */
    IntStream conflictsOf(int id) {
        return conflicts[id].stream().filter(other -> other != id);
    }
}
