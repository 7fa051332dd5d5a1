package dev.rookery.internal.multipartition.exchange;

import static java.util.Objects.requireNonNull;

import dev.rookery.Caching;
import dev.rookery.internal.bytes.ByteSlice;
import dev.rookery.internal.bytes.Hashes;
import dev.rookery.internal.codehash.BuildId;
import dev.rookery.internal.dispatch.TaskContext;
import dev.rookery.internal.execution.LocalView;
import dev.rookery.internal.multipartition.execution.Inbox;
import dev.rookery.internal.multipartition.execution.PrefetchedObjects;
import dev.rookery.internal.multipartition.execution.RemoteObjectCache;
import dev.rookery.internal.multipartition.lookahead.LookaheadAnswer;
import dev.rookery.internal.multipartition.lookahead.LookaheadPolicy;
import dev.rookery.internal.multipartition.lookahead.LookaheadReads;
import dev.rookery.internal.multipartition.lookahead.LookaheadTask;
import dev.rookery.internal.multipartition.message.MultiPartitionCommand;
import dev.rookery.internal.multipartition.message.PartitionMessage;
import dev.rookery.internal.placement.Placement;
import dev.rookery.internal.protocol.Outcome;
import dev.rookery.internal.session.ReplySlot;
import dev.rookery.internal.store.ObjectId;
import java.util.Arrays;
import java.util.BitSet;
import java.util.Map;
import java.util.OptionalInt;
import java.util.concurrent.CompletableFuture;
import java.util.function.IntFunction;
import org.jspecify.annotations.Nullable;

/**
 * Runs a multi-partition command by exchanging objects: Algorithm 1 of Bezerra, Pedone and van Renesse, "Scalable
 * State-Machine Replication" (S-SMR). Each destination runs the entire command, and sends its own objects to the
 * others. A run that lacks an object is undone, and repeated when the object has arrived.
 */
public final class SsmrExchangeTask extends LookaheadTask<ExchangeView> {
    /**
     * A run on cached copies. Its writes stay in its view until the owners' values arrive.
     */
    private record Speculation(Map<ObjectId, ByteSlice> assumed, ExchangeView view, Outcome outcome) {}

    private final Map<RemoteObjectCache.Line, RemoteObjectCache.Use> uses;
    private final ExchangeAnswers answers;
    private final BitSet awaitedOwners = new BitSet();
    private @Nullable PrefetchedObjects prefetched;
    private boolean sent;
    private boolean maySpeculate;
    private @Nullable Speculation speculation;

    private OptionalInt wholeRunDigest = OptionalInt.empty();

    public SsmrExchangeTask(
            TaskContext context,
            Placement placement,
            MultiPartitionCommand command,
            @Nullable ReplySlot slot,
            Inbox inbox,
            Port port,
            Map<RemoteObjectCache.Line, RemoteObjectCache.Use> uses) {
        super(context, placement, command, slot, inbox, port, LookaheadPolicy.Mode.EXCHANGE);
        this.uses = uses;
        this.answers = new ExchangeAnswers(inbox, this::sendAnswer, !isOfFirstRelease(command));
        // A standby replays the last run of another replica, and has nothing to gain from an earlier one.
        this.maySpeculate = context.config().caching().mode() == Caching.Mode.SPECULATIVE
                && (!ownVote().hasBuild()
                        || BuildId.includes(
                                ownVote().build(), context.executor().build()));
        for (int other : others) {
            awaitedOwners.set(other);
        }
    }

    @Override
    public boolean sendsObjectsTo(int partition) {
        return context.config().caching().mode() == Caching.Mode.OFF
                && command.destinations().get(partition);
    }

    @Override
    protected Status attempt(Resumer resumer) {
        if (prefetched == null) {
            prefetched = new PrefetchedObjects(context, this, command.envelope().footprint(), uses);
            inbox.resumeOnArrival(resumer);
        }
        if (!exchange(prefetched, resumer)) {
            if (sent && maySpeculate && !isAborted()) {
                speculate(prefetched);
            }
            return Status.PARKED;
        }
        if (!mayExecute()) {
            return Status.PARKED;
        }
        Speculation speculated = speculation;
        speculation = null;
        if (speculated != null && !isAborted() && speculated.assumed().equals(prefetched.values)) {
            return commit(prefetched, speculated.view(), speculated.outcome());
        }
        if (speculated != null) {
            speculated.view().undo();
        }
        Run<ExchangeView> run = runToEnd();
        return run == null ? Status.PARKED : commit(prefetched, run.view(), run.outcome());
    }

    @Override
    protected ExchangeView newView(LocalView local, LookaheadReads reads) {
        return new ExchangeView(context, placement(), local, reads, requireNonNull(prefetched).values, answers);
    }

    @Override
    protected Outcome run(ExchangeView view) {
        return execute(view);
    }

    /** All destinations look ahead from the same read. Each answers its own lookahead, which saw its real objects. */
    @Override
    protected void fetch(int round, IntFunction<@Nullable ByteSlice> requests) {
        answers.flush();
        ByteSlice request = requests.apply(context.self().partition());
        ByteSlice answer = request == null
                ? ByteSlice.EMPTY
                : LookaheadAnswer.to(
                        request,
                        command.envelope().conflictFootprint(),
                        localView(),
                        context.executor().maxValueBytes());
        int index = FIRST_INDEX + round;
        learn(answer);
        sendAnswer(index, answer);
        Arrays.stream(others).forEach(other -> await(new Inbox.Key(other, index)));
    }

    @Override
    public OptionalInt wholeRunDigest() {
        return wholeRunDigest;
    }

    @Override
    public int[] otherExecutors() {
        return others;
    }

    /**
     * Sends this partition's objects and unpacks the others', as far as possible. Returns whether both are complete.
     */
    private boolean exchange(PrefetchedObjects objects, Resumer resumer) {
        if (!sent && isReady(objects, context.self().partition(), resumer)) {
            sent = true;
            objects.gather();
            if (uses.isEmpty()) {
                send(others, PartitionMessage.MessageId.SHARE, objects.pack(others[0]));
            } else {
                // The task keeps the full values in memory, even if only diffs are sent.
                objects.values.values().forEach(this::charge);
                Arrays.stream(others)
                        .forEach(other -> send(other, PartitionMessage.MessageId.SHARE, objects.pack(other)));
            }
        }
        for (int other : others) {
            ByteSlice packed =
                    awaitedOwners.get(other) ? inbox.get(new Inbox.Key(other, PartitionMessage.MessageId.SHARE)) : null;
            // A replica that cannot unpack the objects has diverged, and the task waits until a repair replaces it.
            if (packed != null && isReady(objects, other, resumer) && objects.unpack(other, packed)) {
                awaitedOwners.clear(other);
            }
        }
        return sent && awaitedOwners.isEmpty();
    }

    @SuppressWarnings("FutureReturnValueIgnored") // Resuming does not fail.
    private boolean isReady(PrefetchedObjects objects, int owner, Resumer resumer) {
        CompletableFuture<Void> copies = uses.isEmpty() ? null : objects.cachedCopiesOf(owner);
        if (copies == null || copies.isDone()) {
            return true;
        }
        copies.thenRun(resumer::resume);
        return false;
    }

    private void speculate(PrefetchedObjects objects) {
        maySpeculate = false;
        Map<ObjectId, ByteSlice> assumed = objects.withCachedCopies();
        if (assumed == null) {
            return;
        }
        LocalView local = localView();
        LookaheadReads reads = new LookaheadReads(
                new LookaheadPolicy(LookaheadPolicy.Mode.OFF), context.self().partition(), local);
        ExchangeView view = new ExchangeView(context, placement(), local, reads, assumed, null);
        try {
            Outcome outcome = execute(view);
            if (view.missing() == null) {
                speculation = new Speculation(assumed, view, outcome);
                return;
            }
        } catch (HandlerError onInconsistentValues) {
            // The cached values may be inconsistent. If the real values cause the error too, the log decides then.
        }
        view.undo();
    }

    private Status commit(PrefetchedObjects objects, ExchangeView view, Outcome outcome) {
        if (!isAborted()) {
            answers.flush();
        }
        long writes = 0;
        for (Map.Entry<ObjectId, ByteSlice> write : view.written().entrySet()) {
            writes += Hashes.of(write.getKey().key(), write.getKey().name(), write.getValue());
        }
        // Later commands may use the writes to other partitions' objects.
        addToDigest(writes, ByteSlice.EMPTY);
        if (!command.envelope().runsNoHandler()) {
            long result = Hashes.of(
                    outcome.kind().name().hashCode(), outcome.comparable().body());
            wholeRunDigest = OptionalInt.of((int) (result + writes));
        }
        if (uses.isEmpty()) {
            inbox.computed.publish(objects.remoteObjectsAfter(view.written()));
        } else {
            objects.updateCache(view.written());
        }
        return finish(outcome);
    }

    private void sendAnswer(int index, ByteSlice content) {
        addToDigest(index, content);
        send(others, index, content);
    }
}
