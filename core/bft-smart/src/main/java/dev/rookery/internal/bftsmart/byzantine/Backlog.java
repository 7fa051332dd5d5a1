package dev.rookery.internal.bftsmart.byzantine;

import java.util.ArrayList;
import java.util.List;
import java.util.NavigableMap;
import java.util.TreeMap;

/** Notes by position, within a bound that admits one more while it is not reached. */
final class Backlog {
    private final long capacityBytes;
    private final NavigableMap<Long, List<Note>> notes = new TreeMap<>();
    private long bytes;

    Backlog(long capacityBytes) {
        this.capacityBytes = capacityBytes;
    }

    boolean isFull() {
        return bytes >= capacityBytes;
    }

    void add(Note note) {
        notes.computeIfAbsent(note.position(), unused -> new ArrayList<>(1)).add(note);
        bytes += note.weight();
    }

    List<Note> at(long position) {
        return notes.getOrDefault(position, List.of());
    }

    long firstOr(long otherwise) {
        return notes.isEmpty() ? otherwise : notes.firstKey();
    }

    void dropUpTo(long position) {
        while (!notes.isEmpty() && notes.firstKey() <= position) {
            bytes -= notes.pollFirstEntry().getValue().stream()
                    .mapToLong(Note::weight)
                    .sum();
        }
    }
}
