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
    private static final class Trail {
        int partition;
        int subscriptions;
        boolean overtaken;

        /** The client's limit on open calls bounds them. */
        final List<Runnable> results = new ArrayList<>();
    }

    private final Map<String, Trail> trails = new HashMap<>();
    private final Consumer<Subscriber> cancel;

    SubscriptionMigrator(Consumer<Subscriber> cancel) {
        this.cancel = cancel;
    }

    /** The call that continues the subscription at the key's new partition. */
    Call follow(String key, Subscriber subscriber, KeyMovedEvent farewell, long deadlineMillis) {
        Trail trail = trails.computeIfAbsent(key, unused -> new Trail());
        trail.partition = farewell.partition();
        trail.subscriptions++;
        Call call = new Call(farewell.subscription(key), false, deadlineMillis) {
            @Override
            protected Subscriber subscriber() {
                return subscriber;
            }

            @Override
            protected void answered(Outcome outcome) {
                KeyMovedEvent.Backlog backlog = KeyMovedEvent.Backlog.of(outcome);
                if (trail.overtaken) {
                    gaveUp(false, OVERTAKEN);
                } else if (backlog.whole()) {
                    backlog.events().forEach(event -> subscriber.event(event.copy()));
                    arrived(key, trail);
                } else {
                    gaveUp(false, "Its new partition no longer has the events since the move.");
                }
            }

            @Override
            protected void gaveUp(boolean mayHaveRun, String why) {
                subscriber.lost(LOST + why);
                cancel.accept(subscriber);
                arrived(key, trail);
            }
        };
        call.follows = true;
        call.coordinator = farewell.partition();
        return call;
    }

    /** The partition that the key's subscriptions are moving to; empty if they are not moving. */
    OptionalInt destination(String key) {
        Trail trail = trails.get(key);
        return trail == null ? OptionalInt.empty() : OptionalInt.of(trail.partition);
    }

    void endUnlessBoundFor(String key, int partition) {
        Trail trail = trails.get(key);
        if (trail != null && trail.partition != partition) {
            trail.overtaken = true;
        }
    }

    /** Gives a call its outcome, now or when its key's subscriptions have caught up. */
    void answer(Call call, Outcome outcome) {
        Footprint footprint = call.footprint();
        Trail trail =
                trails.isEmpty() || call.follows || footprint.keyCount() != 1 ? null : trails.get(footprint.key(0));
        if (trail == null) {
            call.answered(outcome);
        } else {
            Outcome kept = new Outcome(outcome.kind(), outcome.body().copy());
            trail.results.add(() -> call.answered(kept));
        }
    }

    private void arrived(String key, Trail trail) {
        if (--trail.subscriptions == 0) {
            trails.remove(key);
            trail.results.forEach(Runnable::run);
        }
    }
}
