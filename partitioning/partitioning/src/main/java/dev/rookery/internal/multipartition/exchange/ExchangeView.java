package dev.rookery.internal.multipartition.exchange;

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
import java.util.HashMap;
import java.util.Map;
import java.util.NavigableMap;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * One run's view of the objects of all destinations. Writes to the other partitions' objects are dropped, since their owners make them too.
 *
 * <p>Every destination runs the same handler on the same values, so all make the same {@link RemoteReads} in the same
 * order. For each such read, the owner sends the answer and the other destinations wait for it. {@link LookaheadReads}
 * says which reads a lookahead serves instead.
 */
final class ExchangeView implements LookaheadTask.View {

    private final int self;
    private final Placement placement;
    private final CommandExecutor executor;
    private final LocalView local;
    private final Map<ObjectId, ByteSlice> prefetched;

    /** Null for a speculative run, which must send nothing. */
    private final @Nullable ExchangeAnswers answers;
    /** The objects that this run has written, at any partition. An encoding is empty if the object was deleted. */
    private final Map<ObjectId, ByteSlice> written = new HashMap<>();

    private final RemoteReads remoteReads;
    private final LookaheadReads reads;

    ExchangeView(
            TaskContext context,
            Placement placement,
            LocalView local,
            LookaheadReads reads,
            Map<ObjectId, ByteSlice> prefetched,
            @Nullable ExchangeAnswers answers) {
        this.self = context.self().partition();
        this.placement = placement;
        this.remoteReads = new RemoteReads(context.executor());
        this.executor = context.executor();
        this.local = local;
        this.reads = reads;
        this.prefetched = prefetched;
        this.answers = answers;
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

    @Override
    public @Nullable ByteSlice get(String key, String name) {
        if (placement.isEverywhere(key)) {
            return local.get(key, name);
        }
        ByteSlice encoded = prefetched.get(new ObjectId(key, name));
        if (encoded == null) {
            encoded = reads.get(
                    placement.owner(key),
                    key,
                    name,
                    () -> remoteRead(key, () -> RemoteReads.answerGet(executor, local, key, name))
                            .rest());
        }
        return encoded.length() == 0 ? null : encoded;
    }

    @Override
    public NavigableMap<String, ByteSlice> scan(String key, NameRange range) {
        return placement.isEverywhere(key)
                ? local.scan(key, range)
                : reads.scan(
                        placement.owner(key),
                        key,
                        range,
                        () -> RemoteReads.scan(
                                range,
                                part -> remoteRead(key, () -> RemoteReads.answerScan(executor, local, key, part))));
    }

    @Override
    public void set(String key, String name, @Nullable ByteSlice encoded) {
        written.put(new ObjectId(key, name), encoded == null ? ByteSlice.EMPTY : encoded);
        if (isLocal(key)) {
            local.set(key, name, encoded);
        }
    }

    @Override
    public void emit(Event event) {
        if (isLocal(event.key())) {
            local.emit(event);
        }
    }

    @Override
    public void undo() {
        written.clear();
        local.undo();
    }

    @Override
    public boolean isLocal(String key) {
        return placement.holds(self, key);
    }

    /** Returns the owner's answer to the next remote read. If this partition is the owner, also sends the answer. */
    private Decoder remoteRead(String key, Supplier<ByteSlice> atOwner) {
        Inbox.Key expected = new Inbox.Key(placement.owner(key), PartitionMessage.MessageId.SHARE + remoteReads.next());
        if (answers == null || !isLocal(key)) {
            return remoteReads.open(key, expected, answers == null ? null : answers.get(expected));
        }
        ByteSlice answer = atOwner.get();
        answers.add(expected.index(), answer);
        return remoteReads.open(key, expected, answer);
    }
}
