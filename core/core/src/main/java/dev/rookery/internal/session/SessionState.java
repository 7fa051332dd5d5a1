package dev.rookery.internal.session;

import dev.rookery.internal.bytes.ByteSlice;
import dev.rookery.internal.bytes.Decoder;
import dev.rookery.internal.bytes.Encoder;
import dev.rookery.internal.bytes.MalformedException;
import dev.rookery.internal.config.SizeLimits;
import dev.rookery.internal.protocol.Outcome;
import dev.rookery.internal.protocol.SessionOrdering;
import dev.rookery.internal.transport.PeerIdentity;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * One client's session at a partition. It deduplicates retries (see {@link #accept}), and keeps outcomes until the
 * client acknowledges them.
 *
 * <p>A connection carries a client's open commands in ascending order of their numbers, and a leader logs a prefix of
 * what a connection carried. So a command whose number is at or below the highest logged number is a retry, or was
 * given up by the client.
 */
public final class SessionState {
    /** The connection on which the client is attached. It is not part of the replicated state. */
    public interface Recipient {
        void reply(long number, Outcome outcome);

        /**
         * Sends an event. An empty event means that the event with this id is no longer kept, so a client that lacks it
         * has lost it.
         */
        void event(long subscription, long id, ByteSlice event);

        /** The session has ended. */
        void expired();

        /** The client has reconnected on another connection. */
        void replaced();
    }

    /** A session in a snapshot. The slots' outcomes are complete when the snapshot is. */
    public record Saved(long id, ByteSlice head, List<ReplySlot> slots) {}

    final Map<Long, Subscriptions.Entry> subscriptions = new LinkedHashMap<>();
    long touchedMillis;

    private final long id;
    private final PeerIdentity owner;
    private final Subscriptions subscriptionTable;
    private final ByteBudget budget;
    private final ReplySlots slots = new ReplySlots();
    private final Consumer<ReplySlot> sendToClient = this::sendToClient;
    private long highestNumber;
    /** The number of the client's latest command that got its sequence number as soon as it was logged. */
    private long lastSequencedNumber;

    private @Nullable Recipient recipient;
    private @Nullable ReplySlot unacknowledgedAtLastCheck;

    SessionState(long id, PeerIdentity owner, Subscriptions all, ByteBudget budget) {
        this.owner = owner;
        this.budget = budget;
        this.id = id;
        this.subscriptionTable = all;
    }

    static SessionState read(Decoder in, Subscriptions all, ByteBudget budget) {
        SessionState session = new SessionState(in.number(), PeerIdentity.read(in), all, budget);
        session.highestNumber = in.number();
        session.lastSequencedNumber = in.number();
        session.touchedMillis = in.number();
        while (in.hasMore()) {
            all.add(session, in.number(), in.text(), in.number());
        }
        return session;
    }

    public long id() {
        return id;
    }

    public long highestNumber() {
        return highestNumber;
    }

    /** Who opened the session. Nobody else can use it. */
    public PeerIdentity owner() {
        return owner;
    }

    /**
     * Deduplicates a logged command by its number. Returns a reply slot for a new command, or null for a retry, which
     * must not run again. The client gets a retry's outcome from the first attempt's slot (see {@link #attach}).
     *
     * @throws MalformedException if the client has more commands open than any client may
     */
    public @Nullable ReplySlot accept(long number, SessionOrdering ordering) {
        if (number <= highestNumber) {
            return null;
        }
        if (slots.size() >= SizeLimits.MAX_OPEN_CALLS) {
            throw new MalformedException("too many open commands");
        }
        highestNumber = number;
        return addSlot(number, ordering);
    }

    /**
     * Gives a command a new reply slot for another run. The former run's outcome is never sent, also if this replica
     * has yet to compute it. Returns null unless the command is open, and its latest run has that sequence number.
     */
    public @Nullable ReplySlot reopen(long number, long sequenceNumber, SessionOrdering ordering) {
        int index = slots.indexOfNumber(number);
        if (index < 0 || slots.get(index).sequenceNumber() != sequenceNumber) {
            return null;
        }
        ReplySlot next = new ReplySlot(id, number, ordering, budget, sendToClient);
        slots.set(index, next).supersede(next);
        return next;
    }

    /**
     * Records that the command got its sequence number as soon as it was logged, so a later command cannot overtake it.
     */
    public void markSequenced(long number) {
        lastSequencedNumber = number;
    }

    public boolean isNextInOrder(long number) {
        return lastSequencedNumber == number - 1;
    }

    /** Whether the session's commands wait to start until the client acknowledges results. */
    public boolean isOverBudget() {
        return budget.isExceeded();
    }

    /** Drops the outcomes up to {@code highest}, except those in {@code stillOpen}, which is in ascending order. */
    public void acknowledge(long highest, List<Long> stillOpen) {
        ArrayDeque<ReplySlot> kept = new ArrayDeque<>(stillOpen.size());
        int next = 0;
        while (!slots.isEmpty() && slots.get(0).number() <= highest) {
            ReplySlot slot = slots.takeFirst();
            while (next < stillOpen.size() && stillOpen.get(next) < slot.number()) {
                next++;
            }
            if (next < stillOpen.size() && stillOpen.get(next) == slot.number()) {
                kept.addFirst(slot);
            } else {
                slot.forget();
            }
        }
        kept.forEach(slots::prepend);
    }

    /**
     * Makes this connection the session's recipient, and resends the kept outcomes and events in the partition's order.
     */
    public void attach(Recipient next) {
        if (recipient != null) {
            recipient.replaced();
        }
        recipient = next;
        record Sent(long sequenceNumber, Runnable send) {}
        List<Sent> past = new ArrayList<>();
        subscriptionTable
                .keptFor(this)
                .forEach(event -> past.add(new Sent(event.sequenceNumber(), () -> sendToClient(event))));
        slots.forEach(slot -> past.add(new Sent(slot.sequenceNumber(), () -> sendToClient(slot))));
        subscriptions.values().stream()
                .filter(entry -> entry.lostId > 0)
                .forEach(entry -> past.add(
                        new Sent(entry.sequenceNumber, () -> next.event(entry.number, entry.lostId, ByteSlice.EMPTY))));
        past.stream()
                .sorted(Comparator.comparingLong(Sent::sequenceNumber))
                .forEach(sent -> sent.send().run());
    }

    public void detach(Recipient gone) {
        if (gone.equals(recipient)) {
            recipient = null;
        }
    }

    /**
     * Whether commands are waiting for the client to acknowledge a result that was already there at the previous call.
     */
    boolean isStuck() {
        ReplySlot before = unacknowledgedAtLastCheck;
        unacknowledgedAtLastCheck = budget.hasWaiters()
                ? slots.stream()
                        .filter(slot -> slot.outcome() != null)
                        .findFirst()
                        .orElse(null)
                : null;
        return before != null && before.equals(unacknowledgedAtLastCheck);
    }

    ReplySlot addSlot(long number, SessionOrdering ordering) {
        ReplySlot slot = new ReplySlot(id, number, ordering, budget, sendToClient);
        slots.append(slot);
        return slot;
    }

    @Nullable
    ReplySlot find(long number) {
        int index = slots.indexOfNumber(number);
        return index < 0 ? null : slots.get(index);
    }

    void sendToClient(Subscriptions.RetainedEvent event) {
        if (recipient != null) {
            recipient.event(event.entry().number, event.id(), event.event());
        }
    }

    void end() {
        slots.forEach(ReplySlot::forget);
        slots.clear();
        List.copyOf(subscriptions.keySet()).forEach(number -> subscriptionTable.cancel(this, number));
        if (recipient != null) {
            recipient.expired();
        }
    }

    Saved save() {
        Encoder head = new Encoder().number(id);
        owner.write(head);
        head.number(highestNumber).number(lastSequencedNumber).number(touchedMillis);
        subscriptions
                .values()
                .forEach(entry -> head.number(entry.number).text(entry.key).number(entry.sequenceNumber));
        return new Saved(
                id, head.done(), slots.stream().map(ReplySlot::forSnapshot).toList());
    }

    private void sendToClient(ReplySlot slot) {
        Outcome outcome = slot.outcome();
        if (recipient != null && outcome != null) {
            recipient.reply(slot.number(), outcome);
        }
    }
}
