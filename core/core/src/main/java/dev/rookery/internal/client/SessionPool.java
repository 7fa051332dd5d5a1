package dev.rookery.internal.client;

import dev.rookery.internal.connection.AddressBook;
import dev.rookery.internal.transport.EventLoop;
import java.util.Map;
import java.util.OptionalInt;
import java.util.TreeMap;

/**
 * A client's sessions, each opened when a call first needs it. A partition has one for logged calls, and one for reads
 * that skip the log.
 */
final class SessionPool {
    private final EventLoop loop;
    private final AddressBook book;
    private final OptionalInt follower;
    private final ClientSession.Owner owner;
    private final Map<Integer, ClientSession> sessions = new TreeMap<>();
    private final Map<Integer, ClientSession> readers = new TreeMap<>();
    private boolean readingPaused;

    SessionPool(EventLoop loop, AddressBook book, OptionalInt follower, ClientSession.Owner owner) {
        this.loop = loop;
        this.book = book;
        this.follower = follower;
        this.owner = owner;
    }

    ClientSession sessionFor(Call call) {
        Map<Integer, ClientSession> byPartition = call.skipsLog ? readers : sessions;
        ClientSession session = byPartition.get(call.coordinator);
        if (session == null) {
            session = call.skipsLog
                    ? ClientSession.forReads(loop, book, call.coordinator, follower, owner)
                    : ClientSession.logged(loop, book, call.coordinator, owner);
            session.pauseReading(readingPaused);
            byPartition.put(call.coordinator, session);
        }
        return session;
    }

    /** The sessions for logged calls, by partition. Whoever removes one must close it. */
    Map<Integer, ClientSession> logged() {
        return sessions;
    }

    /** The sessions for reads that skip the log, by partition. Whoever removes one must close it. */
    Map<Integer, ClientSession> readers() {
        return readers;
    }

    void cancel(Subscriber subscriber) {
        sessions.values().forEach(session -> session.cancel(subscriber));
    }

    /** While paused, the client reads no results from its connections. Calls still time out. */
    void pauseReading(boolean paused) {
        readingPaused = paused;
        sessions.values().forEach(session -> session.pauseReading(paused));
        readers.values().forEach(reader -> reader.pauseReading(paused));
    }

    void close(String why) {
        sessions.values().forEach(session -> session.close(why));
        sessions.clear();
        readers.values().forEach(reader -> reader.close(why));
        readers.clear();
    }
}
