package dev.rookery.internal.multipartition.borrow;

import static java.util.Objects.requireNonNull;

import dev.rookery.PRObject;
import dev.rookery.internal.bytes.ByteSlice;
import dev.rookery.internal.bytes.Decoder;
import dev.rookery.internal.dispatch.TaskContext;
import dev.rookery.internal.execution.CommandExecutor;
import dev.rookery.internal.execution.Event;
import dev.rookery.internal.execution.LocalView;
import dev.rookery.internal.execution.TransactionView;
import dev.rookery.internal.multipartition.execution.Inbox;
import dev.rookery.internal.multipartition.execution.ObjectId;
import dev.rookery.internal.multipartition.execution.RemoteReads;
import dev.rookery.internal.multipartition.message.PartitionMessage;
import dev.rookery.internal.placement.Placement;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.SortedMap;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/**
 * The view of one run at a borrower. Local objects are changed in place. The lenders' objects are copies, and their
 * changes are sent back at the end.
 */
final class BorrowView implements TransactionView {
    /** Sends a request to a lender, and returns the answer, or null if it has not arrived. */
    interface Lenders {
        @Nullable
        ByteSlice ask(Inbox.Key answer, ByteSlice request);
    }

    private final int self;
    private final CommandExecutor executor;
    private final Placement placement;
    private final LocalView local;
    private final Map<ObjectId, ByteSlice> prefetched;
    private final Lenders lenders;
    private final RemoteReads remoteReads;

    /** How many requests this run has made to each lender. */
    private final Map<Integer, Integer> requests = new TreeMap<>();

    /** The lenders' objects that this run has accessed. A value is empty where there is no object. */
    private final Map<ObjectId, Optional<PRObject>> borrowed = new HashMap<>();

    /** The writes and events that the lenders must be sent, including those on keys that are placed everywhere. */
    private final Set<ObjectId> written = new LinkedHashSet<>();

    private final List<Event> events = new ArrayList<>();
    private @Nullable Map<Integer, ByteSlice> completions;

    BorrowView(
            TaskContext context,
            Placement placement,
            LocalView local,
            Map<ObjectId, ByteSlice> prefetched,
            int[] others,
            Lenders lenders) {
        this.self = context.self().partition();
        this.executor = context.executor();
        this.placement = placement;
        this.local = local;
        this.prefetched = prefetched;
        this.lenders = lenders;
        this.remoteReads = new RemoteReads(context.executor());
        for (int lender : others) {
            requests.put(lender, 0);
        }
    }

    /** The value that this run needed and that has not arrived, or null. */
    Inbox.@Nullable Key missing() {
        return remoteReads.missing();
    }

    /** Returns a completion for each lender, even if nothing was written there. */
    Map<Integer, ByteSlice> completions() {
        if (completions == null) {
            Map<Integer, BorrowProtocol> builders = new TreeMap<>();
            requests.forEach((lender, count) -> builders.put(lender, new BorrowProtocol(count)));
            for (ObjectId objectId : written) {
                PRObject object = get(objectId.key(), objectId.name());
                ByteSlice encoded = object == null ? ByteSlice.EMPTY : executor.encode(object);
                holders(objectId.key(), builders).forEach(builder -> builder.write(objectId, encoded));
            }
            events.forEach(event -> holders(event.key(), builders).forEach(builder -> builder.emit(event)));
            Map<Integer, ByteSlice> made = new TreeMap<>();
            builders.forEach((lender, builder) -> made.put(lender, builder.completion()));
            completions = made;
        }
        return completions;
    }

    @Override
    public @Nullable PRObject get(String key, String name) {
        if (placement.holds(self, key)) {
            return local.get(key, name);
        }
        ObjectId objectId = new ObjectId(key, name);
        Optional<PRObject> known = borrowed.get(objectId);
        if (known != null) {
            return known.orElse(null);
        }
        ByteSlice encoded = prefetched.get(objectId);
        return borrow(
                objectId,
                encoded == null
                        ? request(key, BorrowProtocol.requestGet(key, name)).rest()
                        : encoded);
    }

    @Override
    public void beforeChange(String key, String name, PRObject object) {
        noteWritten(key, name);
        if (placement.holds(self, key)) {
            local.beforeChange(key, name, object);
        }
    }

    @Override
    public void set(String key, String name, @Nullable PRObject object) {
        noteWritten(key, name);
        if (placement.holds(self, key)) {
            local.set(key, name, object);
        } else {
            borrowed.put(new ObjectId(key, name), Optional.ofNullable(object));
        }
    }

    /**
     * Scans a range. A lender's answer lacks this run's changes, so the request asks for one extra object for each
     * changed object, which may have been deleted.
     */
    @Override
    public SortedMap<String, PRObject> scan(String key, String from, String to, int limit) {
        if (placement.holds(self, key)) {
            return local.scan(key, from, to, limit);
        }
        List<String> changed = written.stream()
                .filter(objectId -> objectId.key().equals(key))
                .map(ObjectId::name)
                .filter(name -> !name.isEmpty() && name.compareTo(from) >= 0 && name.compareTo(to) < 0)
                .toList();
        Decoder in = request(key, BorrowProtocol.requestScan(key, from, to, (int)
                Math.min(Integer.MAX_VALUE, (long) limit + changed.size())));
        TreeMap<String, PRObject> found = new TreeMap<>();
        while (in.hasMore()) {
            String name = in.text();
            found.compute(name, (unused, none) -> borrow(new ObjectId(key, name), in.bytes()));
        }
        changed.forEach(name -> found.compute(name, (unused, before) -> get(key, name)));
        while (found.size() > limit) {
            found.pollLastEntry();
        }
        return found;
    }

    @Override
    public void emit(Event event) {
        if (placement.holds(self, event.key())) {
            local.emit(event);
        }
        if (placement.owner(event.key()) != self) {
            events.add(event);
        }
    }

    /**
     * Builds the completions now, so that a write that cannot be sent fails the command while it can still be undone.
     */
    @Override
    public void finish() {
        completions()
                .values()
                .forEach(
                        completion -> executor.withinLimit(completion, "What the command writes at another partition"));
    }

    @Override
    public void undo() {
        completions = null;
        borrowed.clear();
        written.clear();
        events.clear();
        local.undo();
    }

    private void noteWritten(String key, String name) {
        if (placement.owner(key) != self) {
            completions = null;
            written.add(new ObjectId(key, name));
        }
    }

    private Collection<BorrowProtocol> holders(String key, Map<Integer, BorrowProtocol> builders) {
        return placement.isEverywhere(key)
                ? builders.values()
                : List.of(requireNonNull(builders.get(placement.owner(key))));
    }

    private @Nullable PRObject borrow(ObjectId objectId, ByteSlice encoded) {
        return borrowed.computeIfAbsent(
                        objectId,
                        unused -> encoded.length() == 0 ? Optional.empty() : Optional.of(executor.decode(encoded)))
                .orElse(null);
    }

    private Decoder request(String key, ByteSlice request) {
        int lender = placement.owner(key);
        executor.withinLimit(request, "The name of an object");
        remoteReads.next();
        Inbox.Key answer =
                new Inbox.Key(lender, PartitionMessage.MessageId.SHARE + requests.merge(lender, 1, Integer::sum));
        return remoteReads.open(key, answer, lenders.ask(answer, request));
    }
}
