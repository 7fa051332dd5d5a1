package dev.rookery.internal.client;

import dev.rookery.internal.net.LeaderLink;
import dev.rookery.internal.wire.Bytes;
import dev.rookery.internal.wire.Decoder;
import dev.rookery.internal.wire.Frame;
import java.util.Iterator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;

/** A session's subscriptions, as its client sees them. Events come again on each new connection, and count once. */
final class Feeds {
    private static final class Feed {
        final Subscriber subscriber;
        long lastId;

        Feed(Subscriber subscriber) {
            this.subscriber = subscriber;
        }
    }

    private final LeaderLink link;
    /** By the number of the call that subscribed. The partition's limit bounds them. */
    private final Map<Long, Feed> byNumber = new LinkedHashMap<>();

    Feeds(LeaderLink link) {
        this.link = link;
    }

    void add(long number, Subscriber subscriber) {
        byNumber.put(number, new Feed(subscriber));
    }

    void received(Frame.Events events) {
        // A cancellation can be lost, and a call that was given up can have subscribed.
        Set<Long> unwanted = new TreeSet<>();
        for (Decoder in = new Decoder(events.events()); in.hasMore(); ) {
            long number = in.number();
            long id = in.number();
            Bytes event = in.bytes();
            Feed feed = byNumber.get(number);
            if (feed == null) {
                unwanted.add(number);
            } else if (id > feed.lastId && event.length() == 0) {
                byNumber.remove(number);
                feed.subscriber.lost("The client was away for longer than its partition keeps events.");
                unwanted.add(number);
            } else if (id > feed.lastId) {
                feed.lastId = id;
                feed.subscriber.event(event.copy());
            }
        }
        unwanted.forEach(number -> link.send(new Frame.Cancel(number)));
    }

    void cancel(Subscriber subscriber) {
        for (Iterator<Map.Entry<Long, Feed>> feeds = byNumber.entrySet().iterator(); feeds.hasNext(); ) {
            Map.Entry<Long, Feed> next = feeds.next();
            if (next.getValue().subscriber.equals(subscriber)) {
                link.send(new Frame.Cancel(next.getKey()));
                feeds.remove();
            }
        }
    }

    void loseAll(String why) {
        List<Feed> lost = List.copyOf(byNumber.values());
        byNumber.clear();
        lost.forEach(feed -> feed.subscriber.lost(why));
    }
}
