package dev.rookery.internal.client;

import dev.rookery.internal.placement.KeyMovedEvent;
import dev.rookery.internal.protocol.Outcome;
import dev.rookery.scheduling.Footprint;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.OptionalInt;
import java.util.function.Consumer;

/**
 * Moves subscriptions to their keys' new partitions. Meanwhile it holds back the results of calls on such a key, since
 * they could reflect commands whose events have not been delivered.
 */
final class SubscriptionMigrator {
    static final String LOST = "The key moved, and the subscription could not follow it. ";
    static final String OVERTAKEN = "It has moved again.";
    /** The subscriptions of one key that are being moved. */
    private static final class PendingMove {
        int partition;
        int subscriptions;
        boolean overtaken;

        /** The client's limit on open calls bounds them. */
        final List<Runnable> results = new ArrayList<>();
    }

    private final Map<String, PendingMove> pendingMoves = new HashMap<>();
    private final Consumer<Subscriber> cancel;

    SubscriptionMigrator(Consumer<Subscriber> cancel) {
        this.cancel = cancel;
    }

    /** The call that continues the subscription at the key's new partition. */
    Call follow(String key, Subscriber subscriber, KeyMovedEvent move, long deadlineMillis) {
        PendingMove pending = pendingMoves.computeIfAbsent(key, unused -> new PendingMove());
        pending.partition = move.partition();
        pending.subscriptions++;
        Call call = new Call(move.subscription(key), false, deadlineMillis) {
            @Override
            protected Subscriber subscriber() {
                return subscriber;
            }

            @Override
            protected void answered(Outcome outcome) {
                KeyMovedEvent.Backlog backlog = KeyMovedEvent.Backlog.of(outcome);
                if (pending.overtaken) {
                    gaveUp(false, OVERTAKEN);
                } else if (backlog.complete()) {
                    backlog.events().forEach(event -> subscriber.event(event.copy()));
                    arrived(key, pending);
                } else {
                    gaveUp(false, "Its new partition no longer has the events since the move.");
                }
            }

            @Override
            protected void gaveUp(boolean mayHaveRun, String why) {
                subscriber.lost(LOST + why);
                cancel.accept(subscriber);
                arrived(key, pending);
            }
        };
        call.continuesSubscription = true;
        call.coordinator = move.partition();
        return call;
    }

    /** The partition that the key's subscriptions are moving to; empty if they are not moving. */
    OptionalInt destination(String key) {
        PendingMove pending = pendingMoves.get(key);
        return pending == null ? OptionalInt.empty() : OptionalInt.of(pending.partition);
    }

    void endUnlessBoundFor(String key, int partition) {
        PendingMove pending = pendingMoves.get(key);
        if (pending != null && pending.partition != partition) {
            pending.overtaken = true;
        }
    }

    /** Gives a call its outcome, now or when its key's subscriptions have caught up. */
    void answer(Call call, Outcome outcome) {
        Footprint footprint = call.footprint();
        PendingMove pending = pendingMoves.isEmpty() || call.continuesSubscription || footprint.keyCount() != 1
                ? null
                : pendingMoves.get(footprint.key(0));
        if (pending == null) {
            call.answered(outcome);
        } else {
            Outcome kept = new Outcome(outcome.kind(), outcome.body().copy());
            pending.results.add(() -> call.answered(kept));
        }
    }

    private void arrived(String key, PendingMove pending) {
        if (--pending.subscriptions == 0) {
            pendingMoves.remove(key);
            pending.results.forEach(Runnable::run);
        }
    }
}
