package dev.rookery.internal.client;

import dev.rookery.ClusterConfig;
import dev.rookery.Execution;
import dev.rookery.PartitioningOracle;
import dev.rookery.internal.bytes.MalformedException;
import dev.rookery.internal.config.SizeLimits;
import dev.rookery.internal.connection.AddressBook;
import dev.rookery.internal.placement.KeyMovedEvent;
import dev.rookery.internal.placement.Placement;
import dev.rookery.internal.placement.WrongPartitionReply;
import dev.rookery.internal.protocol.Frame;
import dev.rookery.internal.protocol.Outcome;
import dev.rookery.internal.protocol.SessionOrdering;
import dev.rookery.internal.transport.CoalescingTask;
import dev.rookery.internal.transport.EventLoop;
import dev.rookery.scheduling.Footprint;
import java.util.Comparator;
import java.util.HashSet;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.OptionalInt;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import org.jspecify.annotations.Nullable;

/**
 * Sends each call to a partition that can answer it, and sends it again after an outcome that says that it has not run.
 * The router connects only to the partitions that it needs.
 *
 * <p>In ordered mode, calls are pipelined only where none can overtake another: when all have the same partition as
 * their only destination. If that partition rejects one of them without running it, it also rejects all later ones, and
 * they are resent in order. Calls that keep changing partitions go together, as a {@link CallSeries}.
 *
 * <p>Reads skip the log where the engine allows, on a separate connection. They do not in ordered mode or once the
 * client has subscribed, since only the log orders them with the client's other calls and events.
 */
public final class RequestRouter implements ClientSession.Owner {
    private static final int MAX_REDIRECTS = 8;
    private static final int NO_PIPELINE = -1;
    private static final long MAX_BACK_OFF_MILLIS = 500;

    private final EventLoop loop;
    private final ClusterConfig config;

    private final boolean ordered;
    private final AddressBook book;
    private final LocationCache locations;
    private final BorrowerChoice borrowers = new BorrowerChoice();
    private final SubscriptionMigrator migrator = new SubscriptionMigrator(this::cancel);
    private final PartitionDiscovery discovery;
    private final KeyLocator locator;
    private final OptionalInt follower;
    private final Map<Integer, ClientSession> sessions = new TreeMap<>();
    private final Map<Integer, ClientSession> readers = new TreeMap<>();
    /** The calls that are waiting to be handed to a session. The client's limit on open calls bounds them. */
    private final TreeSet<Call> held = new TreeSet<>(Comparator.comparingLong(call -> call.serial));

    /**
     * The types of read commands that were refused when they skipped the log, for example because they ask for the
     * time.
     */
    private final Set<String> refusedReads = new HashSet<>();

    /** A key's subscriptions are made one at a time, so that a move cannot leave them at different partitions. */
    private final Set<String> subscribing = new HashSet<>();

    private final CoalescingTask tick;
    private final CoalescingTask release;
    private boolean readsSkipLog;
    private boolean subscribed;
    private boolean readingPaused;
    private long lastSerial;
    private long firstSerial;
    private int inFlight;

    /**
     * How many calls may be in flight in ordered mode. It drops to 1 when a pipelined call is rejected, or each
     * rejection would resend all open calls.
     */
    private int maxInFlight = SizeLimits.MAX_OPEN_CALLS;
    /** In ordered mode, the partition at which another call may be pipelined behind the calls in flight. */
    private int pipeline = NO_PIPELINE;

    /** In ordered mode, the series that the calls in flight belong to. */
    private @Nullable CallSeries series;

    /** @param follower present if reads may go to followers; an arbitrary number that picks the replica */
    public RequestRouter(
            EventLoop loop, AddressBook book, PartitioningOracle oracle, boolean ordered, OptionalInt follower) {
        this.book = book;
        this.follower = follower;
        this.loop = loop;
        this.config = book.config();
        this.locations = new LocationCache(Placement.initial(oracle, config), book);
        this.locator = new KeyLocator(loop, book, locations, this::relocate);
        this.discovery = new PartitionDiscovery(loop, book);
        this.ordered = ordered;
        this.tick = new CoalescingTask(loop, ClientSession.TICK_MILLIS, this::tick);
        this.release = new CoalescingTask(loop, this::release);
    }

    public void start(Call call) {
        call.serial = ++lastSerial;
        subscribed |= call.subscriber() != null;
        if (!call.pinned && !route(call)) {
            return;
        }
        if (ordered || call.subscribes()) {
            hold(call);
        } else {
            send(call);
        }
    }

    public void cancel(Subscriber subscriber) {
        sessions.values().forEach(session -> session.cancel(subscriber));
    }

    /** While paused, the client reads no results from its connections. Calls still time out. */
    public void pauseReading(boolean paused) {
        readingPaused = paused;
        sessions.values().forEach(session -> session.pauseReading(paused));
        readers.values().forEach(reader -> reader.pauseReading(paused));
    }

    /** Gives up every open call, and ends the sessions. */
    public void close(String why) {
        sessions.values().forEach(session -> session.close(why));
        sessions.clear();
        readers.values().forEach(reader -> reader.close(why));
        readers.clear();
        locator.close();
        held.forEach(call -> call.gaveUp(false, why));
        held.clear();
    }

    @Override
    public void connected(Frame.Accepted accepted) {
        readsSkipLog = accepted.readsSkipLog();
    }

    @Override
    public void answered(Call call, Outcome outcome) {
        returned(call);
        if (series != null && series.answered(call, outcome)) {
            return;
        }
        if (call.skipsLog
                && (subscribed || outcome.kind() == Outcome.Kind.BUSY || outcome.kind() == Outcome.Kind.REFUSED)) {
            if (outcome.kind() == Outcome.Kind.REFUSED) {
                refusedReads.add(call.envelope.type());
            }
            call.needsLog = true;
            send(call);
            return;
        }
        try {
            switch (outcome.kind()) {
                case BUSY -> backOff(call);
                case MISROUTED -> reroute(call, WrongPartitionReply.of(outcome));
                case NEEDS -> widen(call, outcome.needed());
                default -> {
                    maxInFlight = Math.min(SizeLimits.MAX_OPEN_CALLS, maxInFlight + 1);
                    if (call.behindEvents) {
                        endOvertaken(call.footprint().key(0), call.coordinator);
                    }
                    migrator.answer(call, outcome);
                }
            }
        } catch (MalformedException e) {
            call.gaveUp(false, "The partition's refusal cannot be read: " + e.getMessage());
        }
    }

    @Override
    public void gaveUp(Call call, boolean mayHaveRun, String why) {
        returned(call);
        call.gaveUp(series == null ? mayHaveRun : series.gaveUp(call, mayHaveRun, why), why);
    }

    @Override
    public void moved(String key, Subscriber subscriber, KeyMovedEvent move) {
        Call call = migrator.follow(
                key,
                subscriber,
                move,
                loop.monotonicMillis() + config.sessionLifetime().toMillis());
        // Queue it ahead of the calls that may be waiting for the subscription.
        call.serial = --firstSerial;
        retry(call);
    }

    /** The partition may have been retired and shut down, and then its calls must be rerouted. */
    @Override
    public void unreachable(int partition) {
        if (book.layout().isRetired(partition)) {
            leave(partition, sessions);
            leave(partition, readers);
        } else {
            discovery.discover(partition);
        }
    }

    @Override
    public void stalled(ClientSession session) {
        // An ordered client's calls cannot pass one that may have run, and a series moves only as a whole.
        if (!ordered || (series == null && !session.hasSentCalls())) {
            locator.locate(session);
        }
    }

    /** Sends calls that the session has not numbered to other coordinators. In ordered mode, all its calls queue again. */
    private void relocate(ClientSession session, Map<Call, Integer> coordinators) {
        if (ordered && (series != null || session.hasSentCalls())) {
            return;
        }
        for (Call call : session.withdraw(call -> ordered || coordinators.containsKey(call))) {
            returned(call);
            call.ordering = SessionOrdering.ANY;
            call.coordinator = coordinators.getOrDefault(call, call.coordinator);
            retry(call);
        }
    }

    private void leave(int partition, Map<Integer, ClientSession> byPartition) {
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
                gaveUp(call, false, why);
            } else {
                returned(call);
                if (route(call)) {
                    backOff(call);
                }
            }
        }
    }

    /** Picks the call's coordinator. If the service's oracle throws, gives the call up and returns false. */
    private boolean route(Call call) {
        try {
            call.coordinator = locations.coordinator(call.footprint(), config.execution());
            if (config.execution() == Execution.BORROW) {
                call.coordinator = borrowers.choose(call.footprint(), locations, call.coordinator);
            }
            return true;
        } catch (RuntimeException e) {
            call.gaveUp(false, Placement.failure(e));
            return false;
        }
    }

    /**
     * The partition that a single-key call must go to so as not to overtake that key's events; empty if there is no
     * such constraint.
     */
    private OptionalInt subscriptionPartitionOf(Call call) {
        Footprint footprint = call.footprint();
        if (!subscribed || call.continuesSubscription || footprint.keyCount() != 1) {
            return OptionalInt.empty();
        }
        String key = footprint.key(0);
        OptionalInt destination = migrator.destination(key);
        return destination.isPresent()
                ? destination
                : sessions.entrySet().stream()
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
        sessions.forEach((partition, session) -> {
            if (partition != answeredBy) {
                session.lose(key, SubscriptionMigrator.LOST + SubscriptionMigrator.OVERTAKEN);
            }
        });
    }

    private void returned(Call call) {
        if (call.subscribes()) {
            subscribing.remove(call.footprint().key(0));
        }
        if (--inFlight == 0 && !held.isEmpty()) {
            release.request();
        }
    }

    /**
     * Retries after an exponential back-off. Each attempt goes through the log, so calls that wait for a partition that
     * is down must not fill another partition's log.
     */
    private void backOff(Call call) {
        // A pipelined call may have been rejected only because its predecessor was, so it does not back off.
        if (call.ordering != SessionOrdering.NEXT) {
            call.backOffMillis =
                    Math.min(MAX_BACK_OFF_MILLIS, Math.max(ClientSession.TICK_MILLIS / 2, 2 * call.backOffMillis));
            call.backOffUntilMillis = loop.monotonicMillis() + call.backOffMillis;
        } else {
            maxInFlight = 1;
        }
        retry(call);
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
                || subscriptionPartitionOf(call).orElse(redirect.coordinator()) != redirect.coordinator()) {
            // That partition, or the key's subscription, has not yet reached the latest placement change.
            if (route(call)) {
                backOff(call);
            }
        } else if (++call.redirects > MAX_REDIRECTS) {
            call.gaveUp(false, "No partition accepts the command; give every replica the same oracle.");
        } else {
            call.epoch = redirect.epoch();
            call.ordering = SessionOrdering.ANY;
            call.coordinator = redirect.coordinator();
            retry(call);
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
        if (config.execution() == Execution.EXCHANGE || route(call)) {
            retry(call);
        }
    }

    private void retry(Call call) {
        pipeline = NO_PIPELINE;
        hold(call);
    }

    private void hold(Call call) {
        held.add(call);
        release.request();
        tick.request();
    }

    private void release() {
        long nowMillis = loop.monotonicMillis();
        if (ordered && inFlight == 0 && startsSeries(nowMillis)) {
            return;
        }
        for (Iterator<Call> calls = held.iterator(); calls.hasNext(); ) {
            Call call = calls.next();
            if ((call.backOffMillis > 0 && call.backOffUntilMillis - nowMillis > 0)
                    || (call.subscribes()
                            && subscribing.contains(call.footprint().key(0)))) {
                if (ordered) {
                    return;
                }
                continue;
            }
            if (!call.behindHead.isEmpty()) {
                if (inFlight == 0) {
                    release.request();
                }
                return;
            }
            // Route again: the preceding call may have learned of a move, and a retired partition may be stopped at any
            // moment.
            boolean stale = (ordered && call.ordering == SessionOrdering.NEXT)
                    || (!call.pinned && book.layout().isRetired(call.coordinator));
            if (stale && !route(call)) {
                calls.remove();
                continue;
            }
            if (ordered) {
                call.coordinator = subscriptionPartitionOf(call).orElse(call.coordinator);
                int pipelinePartition = pipelinePartitionOf(call);
                if (inFlight > 0
                        && (pipelinePartition == NO_PIPELINE
                                || pipelinePartition != pipeline
                                || inFlight >= maxInFlight)) {
                    return;
                }
                pipeline = pipelinePartition;
                call.ordering = inFlight == 0 ? SessionOrdering.FIRST : SessionOrdering.NEXT;
            }
            calls.remove();
            send(call);
        }
    }

    /** Sends the first held calls as a series, if they suit. Call while none is in flight. */
    private boolean startsSeries(long nowMillis) {
        series = null;
        Call first = held.isEmpty() ? null : held.first();
        if (first == null || (first.backOffMillis > 0 && first.backOffUntilMillis - nowMillis > 0)) {
            return false;
        }
        SeriesPlan plan = null;
        if (!first.behindHead.isEmpty()) {
            held.remove(first);
            plan = SeriesPlan.ledBy(
                    first,
                    locations,
                    config,
                    partition -> sessions.containsKey(partition)
                            && !sessions.get(partition).isConnected());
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
            tick.request();
        }
        return plan != null;
    }

    /** A partition that may be down would hold up the calls before this one. */
    private boolean mayJoinSeries(Call call, int partition) {
        ClientSession session = sessions.get(partition);
        return session != null
                && session.isConnected()
                && subscriptionPartitionOf(call).orElse(partition) == partition;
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

    private void send(Call call) {
        inFlight++;
        if (call.subscribes()) {
            subscribing.add(call.footprint().key(0));
        }
        OptionalInt subscriptionPartition = subscriptionPartitionOf(call);
        call.behindEvents = subscriptionPartition.isPresent();
        call.coordinator = subscriptionPartition.orElse(call.coordinator);
        call.skipsLog = readsSkipLog
                && !call.pinned
                && !ordered
                && !subscribed
                && !call.needsLog
                && locations.maySkipLog(call.envelope.conflictFootprint())
                && !refusedReads.contains(call.envelope.type());
        sessionFor(call).add(call);
    }

    private ClientSession sessionFor(Call call) {
        Map<Integer, ClientSession> byPartition = call.skipsLog ? readers : sessions;
        ClientSession session = byPartition.get(call.coordinator);
        if (session == null) {
            session = call.skipsLog
                    ? ClientSession.forReads(loop, book, call.coordinator, follower, this)
                    : ClientSession.logged(loop, book, call.coordinator, this);
            session.pauseReading(readingPaused);
            byPartition.put(call.coordinator, session);
        }
        return session;
    }

    private void tick() {
        long nowMillis = loop.monotonicMillis();
        for (Call late : held.stream()
                .filter(call -> call.deadlineMillis - nowMillis <= 0)
                .toList()) {
            held.remove(late);
            late.gaveUp(false, "The command could not be sent in time; a partition is down or overloaded.");
        }

        if (series != null) {
            series.abandonIfLate(nowMillis);
        }
        release();
        if (!held.isEmpty() || (series != null && series.isStaging())) {
            tick.request();
        }
    }

    private final class SeriesRouter implements CallSeries.Router {
        @Override
        public void send(Call call) {
            RequestRouter.this.send(call);
        }

        @Override
        public List<Call> takeBack(int partition) {
            ClientSession session = sessions.get(partition);
            List<Call> calls = session == null ? List.of() : session.takeBack();
            calls.forEach(RequestRouter.this::returned);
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
            maxInFlight = 1;
            calls.forEach(RequestRouter.this::retry);
        }
    }
}
