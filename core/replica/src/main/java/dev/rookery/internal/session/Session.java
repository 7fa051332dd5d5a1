package dev.rookery.internal.session;

import dev.rookery.internal.wire.Decoder;
import dev.rookery.internal.wire.Encoder;
import dev.rookery.internal.wire.Limits;
import dev.rookery.internal.wire.MalformedException;
import dev.rookery.internal.wire.Outcome;
import java.util.ArrayDeque;
import java.util.Collections;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * One client, as a partition remembers it. A connection carries a client's open commands in rising order, and a leader
 * logs a prefix of what a connection carried. So a number at or below the highest one logged is a repeat, or was given up.
 */
public final class Session {
    /** The connection on which the client is attached. It is no part of the replicated state. */
    public interface Recipient {
        void reply(long number, Outcome outcome);

        /** The session is over. */
        void expired();

        /** The client has come back on another connection. */
        void replaced();
    }

    /** A session at a cut. The slots' outcomes are complete when the cut is. */
    public record Saved(long id, long highestNumber, long touchedMillis, List<Slot> slots) {
        public void write(Encoder out) {
            out.number(id).number(highestNumber).number(touchedMillis);
        }
    }

    private final long id;
    private final ArrayDeque<Slot> slots = new ArrayDeque<>();
    private long highestNumber;
    long touchedMillis;
    private @Nullable Recipient recipient;

    Session(long id) {
        this.id = id;
    }

    static Session read(Decoder in) {
        Session session = new Session(in.number());
        session.highestNumber = in.number();
        session.touchedMillis = in.number();
        return session;
    }

    public long id() {
        return id;
    }

    /**
     * The slot for a new command, or null for a repeat.
     *
     * @throws MalformedException if the client has more commands open than any client may
     */
    public @Nullable Slot accept(long number) {
        if (number <= highestNumber) {
            return null;
        }
        if (slots.size() >= Limits.MAX_OPEN_CALLS) {
            throw new MalformedException("too many open commands");
        }
        highestNumber = number;
        return addSlot(number);
    }

    /** Forgets the outcomes up to {@code highest}, but for those in {@code stillOpen}, which rises. */
    public void acknowledge(long highest, List<Long> stillOpen) {
        ArrayDeque<Slot> kept = new ArrayDeque<>(stillOpen.size());
        while (!slots.isEmpty() && slots.getFirst().number() <= highest) {
            Slot slot = slots.removeFirst();
            if (!stillOpen.isEmpty() && Collections.binarySearch(stillOpen, slot.number()) >= 0) {
                kept.addFirst(slot);
            }
        }
        kept.forEach(slots::addFirst);
    }

    /** Sends the outcomes that it holds, and all that come, to this connection. */
    public void attach(Recipient next) {
        if (recipient != null) {
            recipient.replaced();
        }
        recipient = next;
        slots.forEach(this::tell);
    }

    public void detach(Recipient gone) {
        if (gone.equals(recipient)) {
            recipient = null;
        }
    }

    Slot addSlot(long number) {
        Slot slot = new Slot(this, number);
        slots.add(slot);
        return slot;
    }

    @Nullable
    Slot find(long number) {
        return slots.stream()
                .filter(slot -> slot.number() == number)
                .findFirst()
                .orElse(null);
    }

    void tell(Slot slot) {
        Outcome outcome = slot.outcome();
        if (recipient != null && outcome != null) {
            recipient.reply(slot.number(), outcome);
        }
    }

    void end() {
        slots.clear();
        if (recipient != null) {
            recipient.expired();
        }
    }

    Saved save() {
        return new Saved(
                id,
                highestNumber,
                touchedMillis,
                slots.stream().map(Slot::atCut).toList());
    }
}
