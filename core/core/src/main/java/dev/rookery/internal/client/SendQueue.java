package dev.rookery.internal.client;

import dev.rookery.internal.connection.AddressBook;
import dev.rookery.internal.protocol.SessionOrdering;
import dev.rookery.internal.transport.CoalescingTask;
import dev.rookery.internal.transport.EventLoop;
import java.util.Comparator;
import java.util.HashSet;
import java.util.Iterator;
import java.util.Set;
import java.util.TreeSet;

/**
 * Hands calls to their sessions, and holds those that must wait: for a back-off, for another subscription to their key,
 * or for their turn in an {@link OrderedWindow}.
 *
 * <p>Reads skip the log where the engine allows, on a separate connection. They do not in ordered mode or once the
 * client has subscribed, since only the log orders them with the client's other calls and events.
 */
final class SendQueue {
    private static final long MAX_BACK_OFF_MILLIS = 500;

    private final EventLoop loop;
    private final AddressBook book;
    private final LocationCache locations;
    private final CoordinatorChoice coordinators;
    private final SessionPool sessions;
    private final SubscriptionRouter subscriptions;
    private final boolean ordered;
    private final OrderedWindow window;
    private final CoalescingTask tick;
    private final CoalescingTask release;

    /** The calls that are waiting to be handed to a session. The client's limit on open calls bounds them. */
    private final TreeSet<Call> held = new TreeSet<>(Comparator.comparingLong(call -> call.serial));

    /**
     * The types of read commands that were refused when they skipped the log, for example because they ask for the
     * time.
     */
    private final Set<String> refusedReads = new HashSet<>();

    private boolean readsSkipLog;
    private int inFlight;

    SendQueue(
            EventLoop loop,
            AddressBook book,
            LocationCache locations,
            CoordinatorChoice coordinators,
            SessionPool sessions,
            SubscriptionRouter subscriptions,
            boolean ordered) {
        this.loop = loop;
        this.book = book;
        this.locations = locations;
        this.coordinators = coordinators;
        this.sessions = sessions;
        this.subscriptions = subscriptions;
        this.ordered = ordered;
        this.window = new OrderedWindow(book, locations, sessions, subscriptions, this);
        this.tick = new CoalescingTask(loop, ClientSession.TICK_MILLIS, this::tick);
        this.release = new CoalescingTask(loop, this::release);
    }

    OrderedWindow window() {
        return window;
    }

    void setReadsSkipLog(boolean allowed) {
        readsSkipLog = allowed;
    }

    /** Takes a new call, which has been routed. */
    void add(Call call) {
        if (ordered || call.subscribes()) {
            hold(call);
        } else {
            send(call);
        }
    }

    void send(Call call) {
        inFlight++;
        subscriptions.sending(call);
        call.skipsLog = readsSkipLog
                && !call.pinned
                && !ordered
                && !subscriptions.hasSubscribed()
                && !call.needsLog
                && locations.maySkipLog(call.envelope.conflictFootprint())
                && !refusedReads.contains(call.envelope.type());
        sessions.sessionFor(call).add(call);
    }

    /** Sends a read that has skipped the log again, through the log. */
    void sendThroughLog(Call call, boolean wasRefused) {
        if (wasRefused) {
            refusedReads.add(call.envelope.type());
        }
        call.needsLog = true;
        send(call);
    }

    /** Called once for each call that was sent, when its session no longer has it. */
    void returned(Call call) {
        subscriptions.returned(call);
        if (--inFlight == 0 && !held.isEmpty()) {
            release.request();
        }
    }

    /**
     * Retries after an exponential back-off. Each attempt goes through the log, so calls that wait for a partition that
     * is down must not fill another partition's log.
     */
    void backOff(Call call) {
        // A pipelined call may have been rejected only because its predecessor was, so it does not back off.
        if (call.ordering != SessionOrdering.NEXT) {
            call.backOffMillis =
                    Math.min(MAX_BACK_OFF_MILLIS, Math.max(ClientSession.TICK_MILLIS / 2, 2 * call.backOffMillis));
            call.backOffUntilMillis = loop.monotonicMillis() + call.backOffMillis;
        } else {
            window.shrink();
        }
        retry(call);
    }

    void retry(Call call) {
        window.endPipeline();
        hold(call);
    }

    /** Gives up the held calls. */
    void close(String why) {
        held.forEach(call -> call.gaveUp(false, why));
        held.clear();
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
            if (isBackingOff(call, nowMillis) || subscriptions.mustWait(call)) {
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
            if (stale && !coordinators.route(call)) {
                calls.remove();
                continue;
            }
            if (ordered && !window.tryAdmit(call, inFlight)) {
                return;
            }
            calls.remove();
            send(call);
        }
    }

    /** Sends the first held calls as a series, if they suit. Call while none is in flight. */
    private boolean startsSeries(long nowMillis) {
        window.endSeries();
        if (held.isEmpty() || isBackingOff(held.first(), nowMillis) || !window.tryStartSeries(held, nowMillis)) {
            return false;
        }
        tick.request();
        return true;
    }

    private static boolean isBackingOff(Call call, long nowMillis) {
        return call.backOffMillis > 0 && call.backOffUntilMillis - nowMillis > 0;
    }

    private void tick() {
        long nowMillis = loop.monotonicMillis();
        for (Call late : held.stream()
                .filter(call -> call.deadlineMillis - nowMillis <= 0)
                .toList()) {
            held.remove(late);
            late.gaveUp(false, "The command could not be sent in time; a partition is down or overloaded.");
        }

        window.abandonSeriesIfLate(nowMillis);
        release();
        if (!held.isEmpty() || window.isStagingSeries()) {
            tick.request();
        }
    }
}
