package dev.rookery.internal.client;

import static java.util.Objects.requireNonNull;

import dev.rookery.internal.bytes.ByteSlice;
import dev.rookery.internal.bytes.Decoder;
import dev.rookery.internal.connection.LeaderConnection;
import dev.rookery.internal.placement.KeyMovedEvent;
import dev.rookery.internal.protocol.Frame;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;

/**
 * A session's subscriptions, as its client sees them. Events are resent on each new connection, and are deduplicated by
 * id.
 */
final class SessionSubscriptions {
    private static final class ActiveSubscription {
        final String key;
        final Subscriber subscriber;
        long lastId;

        ActiveSubscription(String key, Subscriber subscriber) {
            this.key = key;
            this.subscriber = subscriber;
        }
    }

    private final LeaderConnection link;
    /** By the number of the call that subscribed. The partition's limit bounds them. */
    private final Map<Long, ActiveSubscription> byNumber = new LinkedHashMap<>();

    private final Map<String, Integer> countByKey = new HashMap<>();
    private final ClientSession.Owner owner;

    SessionSubscriptions(LeaderConnection link, ClientSession.Owner owner) {
        this.link = link;
        this.owner = owner;
    }

    void add(long number, String key, Subscriber subscriber) {
        byNumber.put(number, new ActiveSubscription(key, subscriber));
        countByKey.merge(key, 1, Integer::sum);
    }

    boolean has(String key) {
        return countByKey.containsKey(key);
    }

    void received(Frame.Events events) {
        // A cancellation can be lost, and a call that was given up can have subscribed.
        Set<Long> unwanted = new TreeSet<>();
        for (Decoder in = new Decoder(events.events()); in.hasMore(); ) {
            long number = in.number();
            long id = in.number();
            ByteSlice event = in.bytes();
            ActiveSubscription subscription = byNumber.get(number);
            if (subscription == null) {
                unwanted.add(number);
            } else if (id > subscription.lastId && !deliver(subscription, id, event)) {
                forget(number);
                unwanted.add(number);
            }
        }
        unwanted.forEach(number -> link.send(new Frame.Cancel(number)));
    }

    void cancel(Subscriber subscriber) {
        List<Long> numbers = byNumber.entrySet().stream()
                .filter(subscription -> subscription.getValue().subscriber.equals(subscriber))
                .map(Map.Entry::getKey)
                .toList();
        for (long number : numbers) {
            link.send(new Frame.Cancel(number));
            forget(number);
        }
    }

    void lose(String key, String why) {
        if (has(key)) {
            for (ActiveSubscription subscription : List.copyOf(byNumber.values())) {
                if (subscription.key.equals(key)) {
                    cancel(subscription.subscriber);
                    subscription.subscriber.lost(why);
                }
            }
        }
    }

    void loseAll(String why) {
        List<ActiveSubscription> lost = List.copyOf(byNumber.values());
        byNumber.clear();
        countByKey.clear();
        lost.forEach(subscription -> subscription.subscriber.lost(why));
    }

    /** Delivers an event, and returns whether the subscription continues at this partition. */
    private boolean deliver(ActiveSubscription subscription, long id, ByteSlice event) {
        if (event.length() == 0) {
            subscription.subscriber.lost("The client was away for longer than its partition keeps events.");
            return false;
        }
        KeyMovedEvent move = KeyMovedEvent.of(event);
        if (move != null) {
            owner.moved(subscription.key, subscription.subscriber, move);
            return false;
        }
        subscription.lastId = id;
        subscription.subscriber.event(event.copy());
        return true;
    }

    private void forget(long number) {
        countByKey.computeIfPresent(
                requireNonNull(byNumber.remove(number)).key, (key, count) -> count == 1 ? null : count - 1);
    }
}
