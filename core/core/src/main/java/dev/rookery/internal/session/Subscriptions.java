package dev.rookery.internal.session;

import dev.rookery.internal.bytes.ByteSlice;
import dev.rookery.internal.bytes.Decoder;
import dev.rookery.internal.bytes.Encoder;
import dev.rookery.internal.config.SizeLimits;
import dev.rookery.internal.execution.Event;
import dev.rookery.internal.placement.KeySlot;
import dev.rookery.scheduling.Footprint;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Queue;
import java.util.Set;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Which sessions subscribe to which keys. Only the log changes that. An event's id derives from its command's sequence
 * number, so it is the same on every replica, and increases for each key. The latest events are kept for clients that
 * reconnect; a client uses the ids to deduplicate events and to detect losses.
 */
public final class Subscriptions {
    static final int MAX_SUBSCRIPTIONS = 262_144;
    static final int MAX_KEY_CHARS = 1024;

    private static final long MAX_KEPT_BYTES = 16 << 20;
    private static final int BYTES_PER_EVENT = 64;

    /**
     * One subscription. It is identified by the number of the command that made it, and gets the events of commands
     * with higher sequence numbers.
     */
    static final class Entry {
        final SessionState session;
        final long number;
        final String key;
        final long sequenceNumber;
        /** The id of the latest of its events that is no longer kept, or 0. */
        long lostId;

        Entry(SessionState session, long number, String key, long sequenceNumber) {
            this.session = session;
            this.number = number;
            this.key = key;
            this.sequenceNumber = sequenceNumber;
        }
    }

    record RetainedEvent(Entry entry, long id, ByteSlice event) {
        long sequenceNumber() {
            return id / SizeLimits.MAX_EVENTS_PER_COMMAND;
        }
    }

    private final Map<String, Set<Entry>> byKey = new HashMap<>();
    private final Map<String, KeySlot> slots = new LinkedHashMap<>();
    private final Queue<RetainedEvent> kept = new ArrayDeque<>();
    private int size;
    private long keptBytes;

    /** Why a subscription with this footprint cannot be made, or null. */
    public @Nullable String refusal(Footprint footprint) {
        if (footprint.keyCount() != 1
                || !footprint.isReadOnly()
                || footprint.key(0).length() > MAX_KEY_CHARS) {
            return "A subscription is to one key of at most " + MAX_KEY_CHARS + " characters.";
        }
        return size < MAX_SUBSCRIPTIONS
                ? null
                : "The partition has " + MAX_SUBSCRIPTIONS + " subscriptions; close those that are done.";
    }

    public void add(SessionState session, long number, String key, long sequenceNumber) {
        Entry entry = new Entry(session, number, key, sequenceNumber);
        session.subscriptions.put(number, entry);
        byKey.computeIfAbsent(key, unused -> new LinkedHashSet<>()).add(entry);
        size++;
    }

    /** The keys that have a subscriber. */
    public Set<String> keys() {
        return Collections.unmodifiableSet(byKey.keySet());
    }

    /** Records the slot that the log gives a subscribed key. It is kept until the key has no subscriber. */
    public void setSlot(String key, KeySlot slot) {
        if (byKey.containsKey(key)) {
            slots.put(key, slot);
        }
    }

    /**
     * The logged slots of the subscribed keys, where keys can move. A subscription writes nothing, so it may outlast
     * the build whose oracle knows its key. Those from a snapshot of the first release have no slots.
     */
    public Map<String, KeySlot> slots() {
        return Collections.unmodifiableMap(slots);
    }

    public void cancel(SessionState session, long number) {
        Entry entry = session.subscriptions.remove(number);
        if (entry != null) {
            byKey.computeIfPresent(
                    entry.key, (key, entries) -> entries.remove(entry) && entries.isEmpty() ? null : entries);
            if (!byKey.containsKey(entry.key)) {
                slots.remove(entry.key);
            }
            size--;
        }
    }

    /** Sends the events of the command with this sequence number, which has settled. */
    public void publish(long sequenceNumber, List<Event> events) {
        // An independent command's steps have a limit each, so ids count within a key.
        Map<String, Integer> counts = new HashMap<>();
        for (Event event : events) {
            long id =
                    sequenceNumber * SizeLimits.MAX_EVENTS_PER_COMMAND + counts.merge(event.key(), 1, Integer::sum) - 1;
            for (Entry entry : byKey.getOrDefault(event.key(), Set.of())) {
                if (entry.sequenceNumber < sequenceNumber) {
                    entry.session.sendToClient(keep(new RetainedEvent(entry, id, event.encoded())));
                }
            }
        }
    }

    Stream<RetainedEvent> keptFor(SessionState session) {
        return session.subscriptions.isEmpty()
                ? Stream.empty()
                : kept.stream().filter(event -> event.entry().session == session);
    }

    /**
     * Encodes the kept events of the commands before this sequence number, and the ids of lost events. No digest covers
     * them, since they depend on the workers' timing.
     */
    List<ByteSlice> saveEvents(long beforeSequenceNumber) {
        List<ByteSlice> records = new ArrayList<>();
        byKey.values().stream()
                .flatMap(Set::stream)
                .filter(entry -> entry.lostId > 0)
                .forEach(entry -> records.add(record(new RetainedEvent(entry, entry.lostId, ByteSlice.EMPTY))));
        kept.stream()
                .filter(event -> event.sequenceNumber() < beforeSequenceNumber)
                .forEach(event -> records.add(record(event)));
        return records;
    }

    void loadEvent(@Nullable SessionState session, Decoder in) {
        Entry entry = session == null ? null : session.subscriptions.get(in.number());
        if (entry != null) {
            long id = in.number();
            if (in.hasMore()) {
                keep(new RetainedEvent(entry, id, in.rest().copy()));
            } else {
                entry.lostId = id;
            }
        }
    }

    private static ByteSlice record(RetainedEvent event) {
        return new Encoder()
                .number(event.entry().session.id())
                .number(event.entry().number)
                .number(event.id())
                .raw(event.event())
                .done();
    }

    private RetainedEvent keep(RetainedEvent event) {
        kept.add(event);
        keptBytes += BYTES_PER_EVENT + event.event().length();
        while (keptBytes > MAX_KEPT_BYTES) {
            RetainedEvent oldest = kept.remove();
            keptBytes -= BYTES_PER_EVENT + oldest.event().length();
            oldest.entry().lostId = Math.max(oldest.entry().lostId, oldest.id());
        }
        return event;
    }
}
