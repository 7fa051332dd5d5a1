package dev.rookery.internal.client;

import dev.rookery.ClusterConfig;
import dev.rookery.internal.config.SizeLimits;
import dev.rookery.internal.connection.AddressBook;
import dev.rookery.internal.placement.WrongPartitionReply;
import dev.rookery.internal.protocol.Outcome;
import dev.rookery.internal.protocol.SessionOrdering;
import java.util.List;
import java.util.NavigableSet;
import org.jspecify.annotations.Nullable;

/**
 * Decides which of an ordered client's calls may be in flight together. Another client never has a pipeline or a series.
 *
 * <p>Calls are pipelined only where none can overtake another: when all have the same partition as their only
 * destination. If that partition rejects one of them without running it, it also rejects all later ones, and they are
 * resent in order. Calls that keep changing partitions go together, as a {@link CallSeries}.
 */
final class OrderedWindow {
    private static final int NO_PIPELINE = -1;

    private final AddressBook book;
    private final LocationCache locations;
    private final SessionPool sessions;
    private final SubscriptionRouter subscriptions;
    private final SendQueue queue;
    private final ClusterConfig config;

    /**
     * How many calls may be in flight. It drops to 1 when a pipelined call is rejected, or each rejection would resend
     * all open calls.
     */
    private int maxInFlight = SizeLimits.MAX_OPEN_CALLS;

    /** The partition at which another call may be pipelined behind the calls in flight. */
    private int pipeline = NO_PIPELINE;

    /** The series that the calls in flight belong to. */
    private @Nullable CallSeries series;

    OrderedWindow(
            AddressBook book,
            LocationCache locations,
            SessionPool sessions,
            SubscriptionRouter subscriptions,
            SendQueue queue) {
        this.book = book;
        this.locations = locations;
        this.sessions = sessions;
        this.subscriptions = subscriptions;
        this.queue = queue;
        this.config = book.config();
    }

    /** Returns whether the call may follow those in flight. If so, the caller must send it. */
    boolean tryAdmit(Call call, int inFlight) {
        call.coordinator = subscriptions.partitionOf(call).orElse(call.coordinator);
        int pipelinePartition = pipelinePartitionOf(call);
        if (inFlight > 0
                && (pipelinePartition == NO_PIPELINE || pipelinePartition != pipeline || inFlight >= maxInFlight)) {
            return false;
        }
        pipeline = pipelinePartition;
        call.ordering = inFlight == 0 ? SessionOrdering.FIRST : SessionOrdering.NEXT;
        return true;
    }

    void grow() {
        maxInFlight = Math.min(SizeLimits.MAX_OPEN_CALLS, maxInFlight + 1);
    }

    void shrink() {
        maxInFlight = 1;
    }

    /** Makes the next call wait until none is in flight. */
    void endPipeline() {
        pipeline = NO_PIPELINE;
    }

    @Nullable
    CallSeries series() {
        return series;
    }

    /** Forgets the last series. Call while no call is in flight. */
    void endSeries() {
        series = null;
    }

    boolean isStagingSeries() {
        return series != null && series.isStaging();
    }

    void abandonSeriesIfLate(long nowMillis) {
        if (series != null) {
            series.abandonIfLate(nowMillis);
        }
    }

    /** Removes the first of the held calls and sends them as a series, if they suit. At least one must be held. */
    boolean tryStartSeries(NavigableSet<Call> held, long nowMillis) {
        Call first = held.first();
        SeriesPlan plan = null;
        if (!first.behindHead.isEmpty()) {
            held.remove(first);
            plan = SeriesPlan.ledBy(
                    first,
                    locations,
                    config,
                    partition -> sessions.logged().containsKey(partition)
                            && !sessions.logged().get(partition).isConnected());
            if (plan == null) {
                first.gaveUp(false, "The calls are not placed as a series needs them, or a partition is down.");
            }
        } else if (held.size() >= SeriesPlan.MIN_STRETCHES && book.layout().size() > 1) {
            plan = SeriesPlan.ofWaiting(held, maxInFlight, locations, config, this::mayJoinSeries);
            for (int i = 0; plan != null && i < plan.calls().size(); i++) {
                held.pollFirst();
            }
        }
        if (plan != null) {
            pipeline = NO_PIPELINE;
            series = new CallSeries(
                    plan, new SeriesRouter(), nowMillis + config.leaderTimeout().toMillis());
            series.start();
        }
        return plan != null;
    }

    /** A partition that may be down would hold up the calls before this one. */
    private boolean mayJoinSeries(Call call, int partition) {
        ClientSession session = sessions.logged().get(partition);
        return session != null
                && session.isConnected()
                && subscriptions.partitionOf(call).orElse(partition) == partition;
    }

    private int pipelinePartitionOf(Call call) {
        try {
            boolean alone = call.dataDependent
                    || locations.destinations(call.footprint()).cardinality() > 1;
            return alone ? NO_PIPELINE : call.coordinator;
        } catch (RuntimeException refusedByThePartition) {
            return NO_PIPELINE;
        }
    }

    private final class SeriesRouter implements CallSeries.Router {
        @Override
        public void send(Call call) {
            queue.send(call);
        }

        @Override
        public List<Call> takeBack(int partition) {
            ClientSession session = sessions.logged().get(partition);
            List<Call> calls = session == null ? List.of() : session.takeBack();
            calls.forEach(queue::returned);
            return calls;
        }

        @Override
        public void learn(Call call, Outcome misrouted) {
            try {
                locations.learn(call.footprint(), WrongPartitionReply.of(misrouted));
            } catch (RuntimeException unusable) {
                // The series is abandoned anyway, and the next one is routed as this one was.
            }
        }

        @Override
        public void sendSingly(List<Call> calls) {
            shrink();
            calls.forEach(queue::retry);
        }
    }
}
