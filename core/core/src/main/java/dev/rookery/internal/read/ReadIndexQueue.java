package dev.rookery.internal.read;

import dev.rookery.internal.bytes.ByteSlice;
import dev.rookery.internal.bytes.MalformedException;
import dev.rookery.internal.config.SizeLimits;
import dev.rookery.internal.connection.Connection;
import dev.rookery.internal.consensus.EngineListener;
import dev.rookery.internal.environment.DurableStorage;
import dev.rookery.internal.environment.ReplicaContext;
import dev.rookery.internal.log.PartitionIdentity;
import dev.rookery.internal.log.ServingHistory;
import dev.rookery.internal.monitor.StallDetector;
import dev.rookery.internal.protocol.Envelope;
import dev.rookery.internal.protocol.Frame;
import dev.rookery.internal.protocol.Outcome;
import dev.rookery.internal.protocol.RequestBatch;
import dev.rookery.internal.sequencer.Sequencer;
import dev.rookery.internal.session.ByteBudget;
import dev.rookery.internal.session.ReplyBuffer;
import dev.rookery.internal.session.ReplySlot;
import dev.rookery.internal.transport.CoalescingTask;
import dev.rookery.internal.transport.Link;
import dev.rookery.internal.util.Invariant;
import java.io.IOException;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Queue;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.function.BooleanSupplier;
import java.util.function.LongSupplier;
import java.util.function.Predicate;

/**
 * Queues the reads that skip the log. Each read waits for a read index that was requested after the read arrived, then
 * for the replica to apply the log up to that index, and is then dispatched like any command. One read index request
 * serves all the reads that arrived during the previous request.
 *
 * <p>A read that cannot be served here promptly is answered as busy, and its client sends it through the log.
 */
public final class ReadIndexQueue {
    private static final long MAX_WAITING_BYTES = 16 << 20;
    /** A client with this many unread bytes is answered as busy, because no other flow control limits these results. */
    private static final long MAX_UNREAD_BYTES = 16 << 20;

    private static final long CATCH_UP_POLL_MILLIS = 2;

    private record Read(Reader from, long number, String type, ByteSlice body, int misses) {}

    private record Confirmed(long position, List<Read> reads) {}

    private final ReplicaContext context;
    private final PartitionIdentity identity;
    private final DurableStorage storage;
    private final Sequencer sequencer;
    private final LongSupplier position;
    private final BooleanSupplier mayServe;
    private final StallDetector stalls;
    private final ByteBudget results;
    private final CoalescingTask ask;
    private final CoalescingTask rerun;
    private final CoalescingTask lagCheck;
    private final Set<Reader> readers = new LinkedHashSet<>();
    private final Queue<Confirmed> confirmed = new ArrayDeque<>();
    private List<Read> gathering = new ArrayList<>();
    private long awaitedAtLastCheck;
    private int waiting;
    private long waitingBytes;
    private long serials;
    private boolean asking;

    /**
     * Creates an empty queue.
     *
     * @param mayServe whether the {@link ServingHistory} lets this replica expose its state now
     */
    public ReadIndexQueue(
            ReplicaContext context,
            PartitionIdentity identity,
            DurableStorage storage,
            Sequencer sequencer,
            LongSupplier position,
            BooleanSupplier mayServe,
            StallDetector stalls) {
        this.mayServe = mayServe;
        this.stalls = stalls;
        this.context = context;
        this.identity = identity;
        this.storage = storage;
        this.sequencer = sequencer;
        this.position = position;
        this.results = new ByteBudget((long) context.environment().capacity() * SizeLimits.RESULT_BYTES_PER_COMMAND);
        this.ask = new CoalescingTask(context.loop(), this::ask);
        this.rerun = new CoalescingTask(context.loop(), this::advance);
        this.lagCheck = new CoalescingTask(context.loop(), context.leaderTimeoutMillis() / 4, this::lagCheck);
    }

    public void serve(Connection connection, Frame.Reads purpose) {
        Reader reader = new Reader(connection, purpose);
        readers.add(reader);
        connection.onEnd(() -> readers.remove(reader));
        connection.listen(reader);
        connection.allowFrames(context.limits().maxFrameBytes());
        connection.send(
                new Frame.Accepted(reader.session, context.limits().maxCommandBytes(), true, identity.publishedId()));
    }

    public boolean hasCallers() {
        return !readers.isEmpty();
    }

    /** Redirects the matching callers to the leader, which may be {@link EngineListener#NO_LEADER}. */
    public void redirect(Predicate<Frame.Reads> which, int leader) {
        List.copyOf(readers).stream()
                .filter(reader -> which.test(reader.purpose))
                .forEach(reader -> reader.connection.finish(new Frame.Redirect(leader)));
    }

    /**
     * Completes when the replica has applied all that was committed before the call. It fails with an
     * {@link IOException} after a leader timeout.
     */
    @SuppressWarnings("FutureReturnValueIgnored") // The action only posts a task.
    public CompletableFuture<Void> catchUp() {
        CompletableFuture<Void> done = new CompletableFuture<>();
        context.loop()
                .schedule(
                        context.leaderTimeoutMillis(),
                        () -> done.completeExceptionally(new IOException("it has not caught up with its leader")));
        storage.readIndex()
                .whenComplete((index, failure) -> context.loop().execute(() -> {
                    if (failure == null) {
                        await(index, done);
                    } else {
                        done.completeExceptionally(new IOException("it cannot reach a majority of its partition"));
                    }
                }));
        return done;
    }

    private void await(long wanted, CompletableFuture<Void> done) {
        if (position.getAsLong() >= wanted) {
            done.complete(null);
        } else if (!done.isDone()) {
            context.loop().schedule(CATCH_UP_POLL_MILLIS, () -> await(wanted, done));
        }
    }

    /** Dispatches the reads whose read index has been applied. Call only between two log positions. */
    public void advance() {
        while (!confirmed.isEmpty() && confirmed.element().position() <= position.getAsLong()) {
            for (Read read : confirmed.remove().reads()) {
                leave(read);
                Reader from = read.from();
                if (!mayServe.getAsBoolean()) {
                    from.reply(read.number(), Outcome.BUSY);
                } else if (from.connection.isOpen()) {
                    ReplySlot slot = ReplySlot.ofRead(
                            from.session, read.number(), serials++, results, outcome -> ran(read, outcome));
                    sequencer.sequenceRead(slot, read.type(), read.body(), from.caller, stalls::blocks);
                }
            }
        }
    }

    /** A read that needs more keys runs again here if it may still skip the log. Its read index has been applied. */
    private void ran(Read read, Outcome outcome) {
        Envelope wider = outcome.kind() == Outcome.Kind.NEEDS
                ? Envelope.read(read.type(), read.body()).afterMisses(read.misses() + 1, outcome.needed())
                : null;
        // The client's timeout ends the runs of a read that never becomes exclusive.
        if (wider == null
                || (!wider.mayBeExclusive() && read.misses() > 0)
                || !sequencer.maySkipLog(wider.conflictFootprint())) {
            read.from().reply(read.number(), outcome);
            return;
        }
        Read again = new Read(read.from(), read.number(), read.type(), wider.body(), read.misses() + 1);
        if (tryEnter(again)) {
            confirmed.add(new Confirmed(position.getAsLong(), List.of(again)));
            rerun.request();
        }
    }

    private void add(Read read) {
        if (tryEnter(read)) {
            gathering.add(read);
            ask.request();
        }
    }

    /** Counts the read as waiting, or answers it as busy. */
    private boolean tryEnter(Read read) {
        if (waiting >= context.environment().capacity() || waitingBytes >= MAX_WAITING_BYTES) {
            read.from().reply(read.number(), Outcome.BUSY);
            return false;
        }
        waiting++;
        waitingBytes += read.body().length();
        return true;
    }

    private void leave(Read read) {
        waiting--;
        waitingBytes -= read.body().length();
        Invariant.check(waiting >= 0 && waitingBytes >= 0, "a read leaves the queue once");
    }

    @SuppressWarnings("FutureReturnValueIgnored") // The action only posts a task.
    private void ask() {
        if (asking || gathering.isEmpty()) {
            return;
        }
        asking = true;
        List<Read> reads = gathering;
        gathering = new ArrayList<>();
        storage.readIndex()
                .whenComplete((index, failure) -> context.loop().execute(() -> {
                    asking = false;
                    ask.request();
                    if (failure == null) {
                        confirmed.add(new Confirmed(index, reads));
                        lagCheck.request();
                        advance();
                    } else {
                        reject(reads);
                    }
                }));
    }

    /** Rejects the waiting reads if this replica has not reached their read index within one check interval. */
    private void lagCheck() {
        if (position.getAsLong() < awaitedAtLastCheck) {
            confirmed.forEach(late -> reject(late.reads()));
            confirmed.clear();
        }
        awaitedAtLastCheck =
                confirmed.stream().mapToLong(Confirmed::position).max().orElse(0);
        if (!confirmed.isEmpty()) {
            lagCheck.request();
        }
    }

    private void reject(List<Read> reads) {
        for (Read read : reads) {
            leave(read);
            read.from().reply(read.number(), Outcome.BUSY);
        }
    }

    private final class Reader implements Link.Listener {
        final Connection connection;
        final Frame.Reads purpose;
        final String caller;
        /** A made-up session id, which only gives each read a distinct random seed. */
        final long session = context.environment().nonce();

        private final ReplyBuffer replyBuffer;

        Reader(Connection connection, Frame.Reads purpose) {
            this.connection = connection;
            this.purpose = purpose;
            this.caller = connection.peer().name();
            this.replyBuffer = new ReplyBuffer(context.loop(), context.limits(), connection);
        }

        @Override
        public void received(Frame frame) {
            if (frame instanceof Frame.Submit submit) {
                RequestBatch requests = submit.requests();
                requests.forEach((index, number, type, ordering, body) ->
                        add(new Read(this, number, requests.types().get(type), body.copy(), 0)));
            } else if (frame instanceof Frame.Detach) {
                connection.close();
            } else {
                throw MalformedException.unexpected(frame);
            }
        }

        void reply(long number, Outcome outcome) {
            replyBuffer.reply(number, connection.excessBytes() > MAX_UNREAD_BYTES ? Outcome.BUSY : outcome);
        }
    }
}
