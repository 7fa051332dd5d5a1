package dev.rookery.internal.multipartition.borrow;

import static java.util.Objects.requireNonNull;

import dev.rookery.internal.bytes.ByteSlice;
import dev.rookery.internal.bytes.Decoder;
import dev.rookery.internal.dispatch.TaskContext;
import dev.rookery.internal.execution.CommandExecutor;
import dev.rookery.internal.execution.Event;
import dev.rookery.internal.execution.LocalView;
import dev.rookery.internal.execution.LookaheadControl;
import dev.rookery.internal.multipartition.execution.Inbox;
import dev.rookery.internal.multipartition.execution.RemoteReads;
import dev.rookery.internal.multipartition.lookahead.LookaheadReads;
import dev.rookery.internal.multipartition.lookahead.LookaheadTask;
import dev.rookery.internal.multipartition.message.PartitionMessage;
import dev.rookery.internal.placement.Placement;
import dev.rookery.internal.store.NameRange;
import dev.rookery.internal.store.ObjectId;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/**
 * The view of one run at a borrower. It fetches the lenders' objects, and collects the writes that go back to them.
 */
final class BorrowView implements LookaheadTask.View {
    /** What the task has asked of the lenders in all its runs. */
    interface Lenders {
        /** Sends a request to a lender, and returns the answer, or null if it has not arrived. */
        @Nullable
        ByteSlice ask(Inbox.Key answer, ByteSlice request);

        /** How many of the command's lookaheads the lender must answer. */
        int lookaheads(int lender);
    }

    private final int self;
    private final CommandExecutor executor;
    private final Placement placement;
    private final LocalView local;
    private final Map<ObjectId, ByteSlice> prefetched;
    private final Lenders lenders;
    private final RemoteReads remoteReads;
    private final LookaheadReads reads;

    /** How many requests this run has made to each lender. */
    private final Map<Integer, Integer> requests = new TreeMap<>();

    /** The lenders' objects that this run has fetched. An encoding is empty where there is no object. */
    private final Map<ObjectId, ByteSlice> borrowed = new HashMap<>();

    /** The writes and events that the lenders must be sent, including those on keys that are placed everywhere. */
    private final Map<ObjectId, ByteSlice> written = new LinkedHashMap<>();

    /** By lender, the written objects in the form that its release stores. */
    private final Map<Integer, Map<ObjectId, ByteSlice>> lendersForms = new HashMap<>();

    private final List<Event> events = new ArrayList<>();
    private @Nullable Map<Integer, ByteSlice> completions;

    BorrowView(
            TaskContext context,
            Placement placement,
            LocalView local,
            LookaheadReads reads,
            Map<ObjectId, ByteSlice> prefetched,
            int[] others,
            Lenders lenders) {
        this.self = context.self().partition();
        this.executor = context.executor();
        this.placement = placement;
        this.local = local;
        this.reads = reads;
        this.prefetched = prefetched;
        this.lenders = lenders;
        this.remoteReads = new RemoteReads(context.executor());
        for (int lender : others) {
            requests.put(lender, 0);
        }
    }

    @Override
    public LookaheadControl lookahead() {
        return reads;
    }

    @Override
    public Inbox.@Nullable Key missing() {
        return remoteReads.missing();
    }

    Map<ObjectId, ByteSlice> written() {
        return written;
    }

    /** Has the lender get a written object as these bytes. Call after the last write. */
    void sendAs(int lender, ObjectId objectId, ByteSlice encoded) {
        completions = null;
        lendersForms.computeIfAbsent(lender, unused -> new HashMap<>()).put(objectId, encoded);
    }

    int requestCount() {
        return remoteReads.count();
    }

    /** Returns a completion for each lender, even if nothing was written there. */
    Map<Integer, ByteSlice> completions() {
        if (completions == null) {
            Map<Integer, BorrowProtocol> builders = new TreeMap<>();
            requests.forEach(
                    (lender, count) -> builders.put(lender, new BorrowProtocol(count, lenders.lookaheads(lender))));
            written.forEach((objectId, encoded) -> holders(objectId.key())
                    .forEach(lender -> requireNonNull(builders.get(lender))
                            .write(
                                    objectId,
                                    lendersForms.getOrDefault(lender, Map.of()).getOrDefault(objectId, encoded))));
            events.forEach(event -> holders(event.key())
                    .forEach(lender -> requireNonNull(builders.get(lender)).emit(event)));
            Map<Integer, ByteSlice> made = new TreeMap<>();
            builders.forEach((lender, builder) -> made.put(lender, builder.completion()));
            completions = made;
        }
        return completions;
    }

    @Override
    public @Nullable ByteSlice get(String key, String name) {
        if (placement.holds(self, key)) {
            return local.get(key, name);
        }
        ObjectId objectId = new ObjectId(key, name);
        ByteSlice encoded = borrowed.getOrDefault(objectId, prefetched.get(objectId));
        if (encoded == null) {
            encoded = reads.get(
                    placement.owner(key),
                    key,
                    name,
                    () -> request(key, BorrowProtocol.requestGet(key, name)).rest());
            borrowed.put(objectId, encoded);
        }
        return encoded.length() == 0 ? null : encoded;
    }

    @Override
    public NavigableMap<String, ByteSlice> scan(String key, NameRange range) {
        if (placement.holds(self, key)) {
            return local.scan(key, range);
        }
        NavigableMap<String, ByteSlice> found = reads.scan(
                placement.owner(key),
                key,
                range,
                () -> RemoteReads.scan(range, part -> request(key, BorrowProtocol.requestScan(key, part))));
        found.forEach((name, encoded) -> borrowed.put(new ObjectId(key, name), encoded));
        return found;
    }

    @Override
    public void set(String key, String name, @Nullable ByteSlice encoded) {
        if (placement.owner(key) != self) {
            completions = null;
            written.put(new ObjectId(key, name), encoded == null ? ByteSlice.EMPTY : encoded);
        }
        if (placement.holds(self, key)) {
            local.set(key, name, encoded);
        }
    }

    @Override
    public void emit(Event event) {
        if (placement.holds(self, event.key())) {
            local.emit(event);
        }
        if (placement.owner(event.key()) != self) {
            completions = null;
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
        lendersForms.clear();
        events.clear();
        local.undo();
    }

    @Override
    public boolean isLocal(String key) {
        return placement.holds(self, key);
    }

    private Collection<Integer> holders(String key) {
        return placement.isEverywhere(key) ? requests.keySet() : List.of(placement.owner(key));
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
