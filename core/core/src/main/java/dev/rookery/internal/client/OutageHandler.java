package dev.rookery.internal.client;

import dev.rookery.internal.connection.AddressBook;
import dev.rookery.internal.protocol.SessionOrdering;
import dev.rookery.internal.transport.EventLoop;
import java.util.List;
import java.util.Map;

/**
 * Finds other partitions for the calls of one that does not answer, which may have been retired or have lost their keys
 * to another.
 */
final class OutageHandler {
    private final AddressBook book;
    private final CoordinatorChoice coordinators;
    private final SessionPool sessions;
    private final SendQueue queue;
    private final ClientSession.Owner owner;
    private final boolean ordered;
    private final KeyLocator locator;
    private final PartitionDiscovery discovery;

    OutageHandler(
            EventLoop loop,
            AddressBook book,
            LocationCache locations,
            CoordinatorChoice coordinators,
            SessionPool sessions,
            SendQueue queue,
            ClientSession.Owner owner,
            boolean ordered) {
        this.book = book;
        this.coordinators = coordinators;
        this.sessions = sessions;
        this.queue = queue;
        this.owner = owner;
        this.ordered = ordered;
        this.locator = new KeyLocator(loop, book, locations, this::relocate);
        this.discovery = new PartitionDiscovery(loop, book);
    }

    /** The partition may have been retired and shut down, and then its calls must be rerouted. */
    void unreachable(int partition) {
        if (book.layout().isRetired(partition)) {
            leave(partition, sessions.logged());
            leave(partition, sessions.readers());
        } else {
            discovery.discover(partition);
        }
    }

    void stalled(ClientSession session) {
        // An ordered client's calls cannot pass one that may have run, and a series moves only as a whole.
        if (!ordered || (queue.window().series() == null && !session.hasSentCalls())) {
            locator.locate(session);
        }
    }

    void close() {
        locator.close();
    }

    /** Sends calls that the session has not numbered to other coordinators. In ordered mode, all its calls queue again. */
    private void relocate(ClientSession session, Map<Call, Integer> located) {
        if (ordered && (queue.window().series() != null || session.hasSentCalls())) {
            return;
        }
        for (Call call : session.withdraw(call -> ordered || located.containsKey(call))) {
            queue.returned(call);
            call.ordering = SessionOrdering.ANY;
            call.coordinator = located.getOrDefault(call, call.coordinator);
            queue.retry(call);
        }
    }

    private void leave(int partition, Map<Integer, ClientSession> byPartition) {
        CallSeries series = queue.window().series();
        if (series != null && byPartition.containsKey(partition)) {
            series.abandonIfStaging();
        }
        ClientSession target = byPartition.remove(partition);
        if (target == null) {
            return;
        }
        String why = "Partition " + partition + " has been retired.";
        List<Call> calls = target.withdraw(call -> true);
        target.close(why);
        for (Call call : calls) {
            if (call.pinned) {
                owner.gaveUp(call, false, why);
            } else {
                queue.returned(call);
                if (coordinators.route(call)) {
                    queue.backOff(call);
                }
            }
        }
    }
}
