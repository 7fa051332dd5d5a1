package dev.rookery.internal.client;

import dev.rookery.internal.placement.KeyMovedEvent;
import dev.rookery.internal.protocol.Outcome;
import dev.rookery.scheduling.Footprint;
import java.util.HashSet;
import java.util.Map;
import java.util.OptionalInt;
import java.util.Set;

/** Keeps a client's calls on a key behind that key's events, by sending them to where its subscriptions are. */
final class SubscriptionRouter {
    private final SessionPool sessions;
    private final SubscriptionMigrator migrator;

    /** A key's subscriptions are made one at a time, so that a move cannot leave them at different partitions. */
    private final Set<String> subscribing = new HashSet<>();

    private boolean subscribed;

    SubscriptionRouter(SessionPool sessions) {
        this.sessions = sessions;
        this.migrator = new SubscriptionMigrator(sessions::cancel);
    }

    void started(Call call) {
        subscribed |= call.subscriber() != null;
    }

    /** Whether the client has ever subscribed. */
    boolean hasSubscribed() {
        return subscribed;
    }

    /** Whether the call subscribes to a key for which another such call is in flight. */
    boolean mustWait(Call call) {
        return call.subscribes() && subscribing.contains(call.footprint().key(0));
    }

    /** Notes a call that is about to be sent, and redirects it to its key's subscriptions, if there are any. */
    void sending(Call call) {
        if (call.subscribes()) {
            subscribing.add(call.footprint().key(0));
        }
        OptionalInt partition = partitionOf(call);
        call.behindEvents = partition.isPresent();
        call.coordinator = partition.orElse(call.coordinator);
    }

    void returned(Call call) {
        if (call.subscribes()) {
            subscribing.remove(call.footprint().key(0));
        }
    }

    /** Gives a call its final outcome. */
    void answer(Call call, Outcome outcome) {
        if (call.behindEvents) {
            endOvertaken(call.footprint().key(0), call.coordinator);
        }
        migrator.answer(call, outcome);
    }

    /** Returns the call that continues a subscription at its key's new partition. */
    Call follow(String key, Subscriber subscriber, KeyMovedEvent move, long deadlineMillis) {
        return migrator.follow(key, subscriber, move, deadlineMillis);
    }

    /**
     * The partition that a single-key call must go to so as not to overtake that key's events; empty if there is no
     * such constraint.
     */
    OptionalInt partitionOf(Call call) {
        Footprint footprint = call.footprint();
        if (!subscribed || call.continuesSubscription || footprint.keyCount() != 1) {
            return OptionalInt.empty();
        }
        String key = footprint.key(0);
        OptionalInt destination = migrator.destination(key);
        return destination.isPresent()
                ? destination
                : sessions.logged().entrySet().stream()
                        .filter(session -> session.getValue().isSubscribedTo(key))
                        .mapToInt(Map.Entry::getKey)
                        .findFirst();
    }

    /**
     * Ends the key's subscriptions at other partitions than the one that answered. A key can move away and back while a
     * call is in flight, and the result then reflects commands whose events those subscriptions have not received.
     */
    private void endOvertaken(String key, int answeredBy) {
        migrator.endUnlessBoundFor(key, answeredBy);
        sessions.logged().forEach((partition, session) -> {
            if (partition != answeredBy) {
                session.lose(key, SubscriptionMigrator.LOST + SubscriptionMigrator.OVERTAKEN);
            }
        });
    }
}
