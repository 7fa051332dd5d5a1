package dev.rookery.internal.bftsmart.byzantine;

import java.util.ArrayList;
import java.util.List;
import java.util.NavigableMap;
import java.util.TreeMap;

/** Messages by position. A message may be added while the buffer is not full, so the last may exceed the capacity. */
final class FutureMessageBuffer {
    private final long capacityBytes;
    private final NavigableMap<Long, List<ByzantineMessage>> messages = new TreeMap<>();
    private long bytes;

    FutureMessageBuffer(long capacityBytes) {
        this.capacityBytes = capacityBytes;
    }

    boolean isFull() {
        return bytes >= capacityBytes;
    }

    void add(ByzantineMessage message) {
        messages.computeIfAbsent(message.position(), unused -> new ArrayList<>(1))
                .add(message);
        bytes += message.weight();
    }

    List<ByzantineMessage> at(long position) {
        return messages.getOrDefault(position, List.of());
    }

    long firstOr(long otherwise) {
        return messages.isEmpty() ? otherwise : messages.firstKey();
    }

    void dropUpTo(long position) {
        while (!messages.isEmpty() && messages.firstKey() <= position) {
            bytes -= messages.pollFirstEntry().getValue().stream()
                    .mapToLong(ByzantineMessage::weight)
                    .sum();
        }
    }
}
