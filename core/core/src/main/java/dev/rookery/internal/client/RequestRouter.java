package dev.rookery.internal.client;

import dev.rookery.ClusterConfig;
import dev.rookery.Execution;
import dev.rookery.PartitioningOracle;
import dev.rookery.internal.bytes.MalformedException;
import dev.rookery.internal.connection.AddressBook;
import dev.rookery.internal.placement.KeyMovedEvent;
import dev.rookery.internal.placement.Placement;
import dev.rookery.internal.placement.WrongPartitionReply;
import dev.rookery.internal.protocol.Frame;
import dev.rookery.internal.protocol.Outcome;
import dev.rookery.internal.protocol.SessionOrdering;
import dev.rookery.internal.transport.EventLoop;
import dev.rookery.scheduling.Footprint;
import java.util.OptionalInt;

/**
 * Sends each call to a partition that can answer it, and sends it again after an outcome that says that it has not run.
 * The router connects only to the partitions that it needs. The {@link SendQueue} decides when a call goes. The router
 * and its parts are for the event loop only.
 */
public final class RequestRouter implements ClientSession.Owner {
    private static final int MAX_REDIRECTS = 8;

    private final EventLoop loop;
    private final ClusterConfig config;
    private final LocationCache locations;
    private final CoordinatorChoice coordinators;
    private final SessionPool sessions;
    private final SubscriptionRouter subscriptions;
    private final SendQueue queue;
    private final OutageHandler outages;
    private long lastSerial;
    private long firstSerial;

    /** @param follower present if reads may go to followers; an arbitrary number that picks the replica */
    public RequestRouter(
            EventLoop loop, AddressBook book, PartitioningOracle oracle, boolean ordered, OptionalInt follower) {
        this.loop = loop;
        this.config = book.config();
        this.locations = new LocationCache(Placement.initial(oracle, config), book);
        this.coordinators = new CoordinatorChoice(config, locations);
        this.sessions = new SessionPool(loop, book, follower, this);
        this.subscriptions = new SubscriptionRouter(sessions);
        this.queue = new SendQueue(loop, book, locations, coordinators, sessions, subscriptions, ordered);
        this.outages = new OutageHandler(loop, book, locations, coordinators, sessions, queue, this, ordered);
    }

    public void start(Call call) {
        call.serial = ++lastSerial;
        subscriptions.started(call);
        if (call.pinned || coordinators.route(call)) {
            queue.add(call);
        }
    }

    public void cancel(Subscriber subscriber) {
        sessions.cancel(subscriber);
    }

    /** While paused, the client reads no results from its connections. Calls still time out. */
    public void pauseReading(boolean paused) {
        sessions.pauseReading(paused);
    }

    /** Gives up every open call, and ends the sessions. */
    public void close(String why) {
        sessions.close(why);
        outages.close();
        queue.close(why);
    }

    @Override
    public void connected(Frame.Accepted accepted) {
        queue.setReadsSkipLog(accepted.readsSkipLog());
    }

    @Override
    public void answered(Call call, Outcome outcome) {
        queue.returned(call);
        CallSeries series = queue.window().series();
        if (series != null && series.tryConsume(call, outcome)) {
            return;
        }
        if (call.skipsLog
                && (subscriptions.hasSubscribed()
                        || outcome.kind() == Outcome.Kind.BUSY
                        || outcome.kind() == Outcome.Kind.REFUSED)) {
            queue.sendThroughLog(call, outcome.kind() == Outcome.Kind.REFUSED);
            return;
        }
        try {
            switch (outcome.kind()) {
                case BUSY -> queue.backOff(call);
                case MISROUTED -> reroute(call, WrongPartitionReply.of(outcome));
                case NEEDS -> widen(call, outcome.needed());
                default -> {
                    queue.window().grow();
                    subscriptions.answer(call, outcome);
                }
            }
        } catch (MalformedException e) {
            call.gaveUp(false, "The partition's refusal cannot be read: " + e.getMessage());
        }
    }

    @Override
    public void gaveUp(Call call, boolean mayHaveRun, String why) {
        queue.returned(call);
        CallSeries series = queue.window().series();
        if (series != null) {
            series.gaveUp(call, mayHaveRun, why);
        }
        call.gaveUp(mayHaveRun && (series == null || series.mayHaveRun()), why);
    }

    @Override
    public void moved(String key, Subscriber subscriber, KeyMovedEvent move) {
        Call call = subscriptions.follow(
                key,
                subscriber,
                move,
                loop.monotonicMillis() + config.sessionLifetime().toMillis());
        // Queue it ahead of the calls that may be waiting for the subscription.
        call.serial = --firstSerial;
        queue.retry(call);
    }

    @Override
    public void unreachable(int partition) {
        outages.unreachable(partition);
    }

    @Override
    public void stalled(ClientSession session) {
        outages.stalled(session);
    }

    private void reroute(Call call, WrongPartitionReply redirect) {
        try {
            locations.learn(call.footprint(), redirect);
        } catch (MalformedException e) {
            throw e;
        } catch (RuntimeException e) {
            call.gaveUp(false, Placement.failure(e));
            return;
        }
        call.redirects = redirect.epoch() > call.epoch ? 0 : call.redirects;
        if (redirect.epoch() < call.epoch
                || subscriptions.partitionOf(call).orElse(redirect.coordinator()) != redirect.coordinator()) {
            // That partition, or the key's subscription, has not yet reached the latest placement change.
            if (coordinators.route(call)) {
                queue.backOff(call);
            }
        } else if (++call.redirects > MAX_REDIRECTS) {
            call.gaveUp(false, "No partition accepts the command; give every replica the same oracle.");
        } else {
            call.epoch = redirect.epoch();
            call.ordering = SessionOrdering.ANY;
            call.coordinator = redirect.coordinator();
            queue.retry(call);
        }
    }

    /**
     * A wider footprint keeps every destination that it had, so the coordinator can stay unless it would borrow more
     * than another.
     */
    private void widen(Call call, Footprint more) {
        call.envelope = call.envelope.afterMisses(++call.misses, more);
        call.bodyLength = call.envelope.bodyLength();
        call.redirects = 0;
        if (config.execution() == Execution.EXCHANGE || coordinators.route(call)) {
            queue.retry(call);
        }
    }
}
