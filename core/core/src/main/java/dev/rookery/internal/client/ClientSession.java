package dev.rookery.internal.client;

import dev.rookery.Node;
import dev.rookery.internal.bytes.ByteSlice;
import dev.rookery.internal.bytes.Decoder;
import dev.rookery.internal.bytes.MalformedException;
import dev.rookery.internal.config.SizeLimits;
import dev.rookery.internal.connection.AddressBook;
import dev.rookery.internal.connection.LeaderConnection;
import dev.rookery.internal.placement.KeyMovedEvent;
import dev.rookery.internal.protocol.Frame;
import dev.rookery.internal.protocol.Outcome;
import dev.rookery.internal.protocol.RequestBatch;
import dev.rookery.internal.transport.CoalescingTask;
import dev.rookery.internal.transport.EventLoop;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.List;
import java.util.OptionalInt;
import java.util.Queue;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * A client's session with one partition. A call gets its number when it is first sent, and is resent under that number
 * on every new connection until it has an outcome. The partition deduplicates these retries by their number. A call
 * without a number cannot have run.
 *
 * <p>Reads that skip the log need no deduplication: their session ends with its connection, and they are sent as new
 * calls on the next.
 */
final class ClientSession implements LeaderConnection.User {
    /** Is told how each call ends, and what happens to the session. */
    interface Owner {
        void connected(Frame.Accepted accepted);

        void answered(Call call, Outcome outcome);

        void gaveUp(Call call, boolean mayHaveRun, String why);

        /** The key of a subscription has left this partition. */
        void moved(String key, Subscriber subscriber, KeyMovedEvent move);

        /** As {@link LeaderConnection.User#unreachable}. */
        void unreachable(int partition);

        /** Called again and again while the session has calls, and has long had no leader. */
        void stalled(ClientSession session);
    }

    static final long TICK_MILLIS = 20;

    /** Calls that time out free their room in the client's window, but not in the connection's buffer. */
    private static final long MAX_EXCESS_BYTES = 4 << 20;

    private final EventLoop loop;
    private final int partition;
    private final long patienceMillis;
    private final Owner owner;
    private final Frame.@Nullable Reads reads;
    private final LeaderConnection link;
    private final SessionSubscriptions subscriptions;
    private final CoalescingTask flush;
    private final CoalescingTask tick;
    /** The client's limit on open calls bounds this queue and {@link #sent}. */
    private final Deque<Call> unsent = new ArrayDeque<>();

    private final SentCalls sent = new SentCalls();
    private final RequestPacker packer = new RequestPacker(this::submit);

    private SizeLimits limits;
    private long session = Frame.Attach.NEW;

    /** No open call's deadline is earlier. */
    private long firstDeadlineMillis;

    private long highestEnded;
    private boolean owesAcknowledgement;

    /** For how long calls have waited since a leader last accepted a connection. */
    private long stalledMillis;

    static ClientSession logged(EventLoop loop, AddressBook book, int partition, Owner owner) {
        return new ClientSession(loop, book, partition, 0, null, owner);
    }

    static ClientSession forReads(EventLoop loop, AddressBook book, int partition, OptionalInt follower, Owner owner) {
        return new ClientSession(
                loop, book, partition, follower.orElse(0), new Frame.Reads(follower.isPresent()), owner);
    }

    private ClientSession(
            EventLoop loop, AddressBook book, int partition, int first, Frame.@Nullable Reads reads, Owner owner) {
        this.reads = reads;
        this.loop = loop;
        this.partition = partition;
        this.patienceMillis = book.config().leaderTimeout().toMillis() / 4;
        this.owner = owner;
        this.limits = new SizeLimits(book.config().maxCommandBytes());
        this.flush = new CoalescingTask(loop, this::flush);
        this.tick = new CoalescingTask(loop, TICK_MILLIS, this::tick);
        this.link = new LeaderConnection(loop, book, partition, first, this);
        this.subscriptions = new SessionSubscriptions(link, owner);
    }

    void add(Call call) {
        if (unsent.isEmpty() && sent.isEmpty()) {
            firstDeadlineMillis = call.deadlineMillis;
        }
        noteDeadline(call);
        unsent.add(call);
        flush.request();
        tick.request();
    }

    void pauseReading(boolean paused) {
        link.pauseReading(paused);
    }

    void cancel(Subscriber subscriber) {
        subscriptions.cancel(subscriber);
    }

    void lose(String key, String why) {
        subscriptions.lose(key, why);
    }

    boolean isSubscribedTo(String key) {
        return subscriptions.has(key);
    }

    int partition() {
        return partition;
    }

    /** The calls that cannot have had an effect. */
    Stream<Call> withdrawable() {
        if (!link.isConnected()) {
            requeueReads();
        }
        return unsent.stream();
    }

    /** Removes and returns the matching calls that cannot have had an effect.  */
    List<Call> withdraw(Predicate<Call> which) {
        List<Call> calls = withdrawable().filter(which).toList();
        unsent.removeIf(which);
        return calls;
    }

    /** Whether a call has been sent, and has no outcome yet. */
    boolean hasSentCalls() {
        return !sent.isEmpty();
    }

    /** Reads that skip the log end with their connection, and are new calls on the next. */
    private void requeueReads() {
        if (reads != null) {
            new ArrayDeque<>(sent.removeAll()).descendingIterator().forEachRemaining(unsent::addFirst);
        }
    }

    boolean isConnected() {
        return link.isConnected();
    }

    /** Removes and returns all calls. The caller must know that those which have been sent will never run. */
    List<Call> takeBack() {
        sent.forEach((call, number) -> ended(number));
        List<Call> calls = sent.removeAll();
        calls.addAll(unsent);
        unsent.clear();
        tick.request();
        return calls;
    }

    void close(String why) {
        link.send(new Frame.Detach());
        link.close();
        giveUp(unsent, call -> true, why);
        subscriptions.loseAll(why);
        giveUpSent(call -> true, why);
    }

    @Override
    public Frame purpose() {
        return reads == null ? new Frame.Attach(session) : reads;
    }

    @Override
    public void connected(Frame.Accepted accepted) {
        session = accepted.session();
        limits = new SizeLimits(accepted.maxCommandBytes());
        owner.connected(accepted);
        stalledMillis = 0;
        requeueReads();
        sent.forEach(packer::add);
        packer.flush();
        flush();
    }

    @Override
    public void received(Frame frame) {
        if (frame instanceof Frame.Replies replies) {
            Decoder in = new Decoder(replies.outcomes());
            while (in.hasMore()) {
                answered(in.number(), Outcome.read(in));
            }
            if (!unsent.isEmpty()) {
                flush.request();
            }
            tick.request();
        } else if (frame instanceof Frame.Events events) {
            subscriptions.received(events);
        } else if (frame instanceof Frame.Expired) {
            subscriptions.loseAll("The client's session with partition " + partition + " expired.");
            session = Frame.Attach.NEW;
            giveUpSent(
                    call -> true,
                    "The client's session with partition " + partition + " expired before the answer came.");
            link.reconnect("the session expired");
        } else {
            throw MalformedException.unexpected(frame);
        }
    }

    @Override
    public void refused(String reason) {
        giveUp(unsent, call -> true, reason);
    }

    @Override
    public void unreachable() {
        owner.unreachable(partition);
    }

    private void answered(long number, Outcome outcome) {
        Call call = sent.remove(number);
        ended(number);
        if (call != null) {
            Subscriber subscriber = call.subscriber();
            if (subscriber != null && (outcome.kind() == Outcome.Kind.DONE || outcome.kind() == Outcome.Kind.REPORT)) {
                subscriptions.add(number, call.footprint().key(0), subscriber);
                if (!subscriber.isListening()) {
                    subscriptions.cancel(subscriber);
                }
            }
            owner.answered(call, outcome);
        }
    }

    private void ended(long number) {
        if (reads == null) {
            highestEnded = Math.max(highestEnded, number);
            owesAcknowledgement = true;
        }
    }

    private void flush() {
        if (!link.isConnected() || link.link().excessBytes() > MAX_EXCESS_BYTES) {
            return;
        }
        while (!unsent.isEmpty() && sent.size() < SizeLimits.MAX_OPEN_CALLS) {
            Call call = unsent.remove();
            String refusal = limits.refusal(call.bodyLength);
            if (refusal == null) {
                long number = sent.add(call);
                call.numbered(partition, session, number);
                packer.add(call, number);
            } else {
                owner.gaveUp(call, false, refusal);
            }
        }
        packer.flush();
    }

    private void tick() {
        long nowMillis = loop.monotonicMillis();
        if (firstDeadlineMillis - nowMillis <= 0) {
            giveUpLate(nowMillis);
        }
        flush();
        if (owesAcknowledgement) {
            submit(List.of(), 0, ByteSlice.EMPTY);
        }
        if (unsent.isEmpty() && sent.isEmpty()) {
            packer.release();
        } else {
            tick.request();
            if (!link.isConnected()) {
                stalledMillis += TICK_MILLIS;
                if (stalledMillis > patienceMillis) {
                    owner.stalled(this);
                }
            }
        }
    }

    private void giveUpLate(long nowMillis) {
        Predicate<Call> late = call -> call.deadlineMillis - nowMillis <= 0;
        String timeout = (partition == Node.ORACLE ? "The location oracle" : "Partition " + partition)
                + " did not answer in time" + (link.isConnected() ? "." : " (" + link.problem() + ").");
        giveUp(unsent, late, timeout);
        giveUpSent(late, timeout);
        firstDeadlineMillis = nowMillis + Long.MAX_VALUE / 2;
        unsent.forEach(this::noteDeadline);
        sent.forEach((call, number) -> noteDeadline(call));
    }

    private void noteDeadline(Call call) {
        if (call.deadlineMillis - firstDeadlineMillis < 0) {
            firstDeadlineMillis = call.deadlineMillis;
        }
    }

    private void giveUp(Queue<Call> calls, Predicate<Call> which, String why) {
        List<Call> chosen = calls.stream().filter(which).toList();
        calls.removeIf(which);
        chosen.forEach(call -> owner.gaveUp(call, false, why));
    }

    private void giveUpSent(Predicate<Call> which, String why) {
        for (long number : sent.numbersOf(which)) {
            // The owner may have taken the call back on hearing of an earlier one.
            Call call = sent.remove(number);
            if (call != null) {
                ended(number);
                owner.gaveUp(call, true, why);
            }
        }
    }

    private void submit(List<String> types, int count, ByteSlice commands) {
        // While the leader does not read, bare acknowledgements would only pile up. The next commands carry them.
        if (count > 0 || link.isWritable()) {
            List<Long> stillOpen = sent.numbersBelow(highestEnded);
            link.send(new Frame.Submit(new RequestBatch(highestEnded, stillOpen, types, count, commands)));
            owesAcknowledgement = false;
        }
    }
}
