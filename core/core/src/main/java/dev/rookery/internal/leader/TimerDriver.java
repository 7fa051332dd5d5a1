package dev.rookery.internal.leader;

import dev.rookery.internal.environment.ReplicaContext;
import dev.rookery.internal.log.LogRecord;
import dev.rookery.internal.monitor.MajorityClock;
import dev.rookery.internal.monitor.StallDetector;
import dev.rookery.internal.placement.CurrentPlacement;
import dev.rookery.internal.placement.Placement;
import dev.rookery.internal.protocol.BackupCommandType;
import dev.rookery.internal.protocol.Envelope;
import dev.rookery.internal.protocol.Frame;
import dev.rookery.internal.protocol.Outcome;
import dev.rookery.internal.routing.RouterLoad;
import dev.rookery.internal.session.SessionTable;
import dev.rookery.internal.state.StoreQuery;
import dev.rookery.internal.store.ObjectReader;
import dev.rookery.internal.store.ObjectStore;
import dev.rookery.internal.store.Timer;
import dev.rookery.internal.transport.CoalescingTask;
import dev.rookery.internal.util.MessageText;
import dev.rookery.scheduling.Footprint;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Fires the partition's timers at the leader: logs a command for each timer that is due, and sleeps until the next. */
public final class TimerDriver {
    private static final Logger LOG = LoggerFactory.getLogger(TimerDriver.class);
    /** The timers that are due, in order; the time of the first that is not; and where to go on if there are more. */
    private record Page(Map<Timer.Due, Timer> due, long nextMillis, Timer.@Nullable Due more) {}

    private static final int MAX_FIRING = 1024;
    private static final int PAGE_TIMERS = 2 * MAX_FIRING;
    /** How many firing timers may wait for other partitions or for a stuck command, so that others can still fire. */
    private static final int MAX_WAITING = MAX_FIRING / 2;
    /** Sleeps are short, because the wall clock may jump during one. */
    private static final long MAX_SLEEP_MILLIS = 1000;

    private static final long RETRY_MILLIS = 50;
    private static final long MAX_RETRY_MILLIS = 800;

    private final ReplicaContext context;
    private final CurrentPlacement currentPlacement;
    private final ObjectStore store;
    private final SessionTable sessions;
    private final Batcher batcher;
    private final RouterLoad load;
    private final MajorityClock clock;
    private final StallDetector stalls;
    private final StoreQuery query;
    private final CoalescingTask scan;
    private final CoalescingTask rescan;
    private final Map<Long, Timer.Due> firingByToken = new HashMap<>();
    private final Set<Timer.Due> firing = new HashSet<>();
    private final Set<Timer.Due> waiting = new HashSet<>();

    /** The last delay of each timer whose command was answered as busy, as it may be for the whole of a release. */
    private final Map<Timer.Due, Long> backOffMillis = new HashMap<>();

    /** The last timer that was skipped. A scan resumes there, so that it need not skip the same timers again. */
    private Timer.@Nullable Due lastSkipped;

    /** Whether the last scan found a timer that was due, and the time of the first timer that was not. */
    private boolean hasDue = true;

    private long nextDueMillis = Long.MAX_VALUE;
    /** Whether a scan was asked for while another one was reading the disk. */
    private boolean owesScan;

    private long lastToken;
    private long wakeMillis = Long.MAX_VALUE;
    private long sleeps;
    private boolean closed;

    TimerDriver(
            ReplicaContext context,
            CurrentPlacement currentPlacement,
            ObjectStore store,
            SessionTable sessions,
            RouterLoad load,
            Batcher batcher,
            MajorityClock clock,
            StallDetector stalls) {
        this.clock = clock;
        this.stalls = stalls;
        this.load = load;
        this.rescan = new CoalescingTask(context.loop(), MAX_SLEEP_MILLIS, this::rescan);
        this.context = context;
        this.currentPlacement = currentPlacement;
        this.store = store;
        this.sessions = sessions;
        this.batcher = batcher;
        this.query = new StoreQuery(context.environment());
        this.scan = new CoalescingTask(context.loop(), this::scan);
        this.lastToken = context.environment().nonce();
        timersMayHaveChanged();
    }

    /** Scans the timers if one may be due, or if a new one is the earliest. */
    public void timersMayHaveChanged() {
        long newMillis = store.takeEarliestNewTimerMillis();
        if (hasDue || newMillis < (query.isRunning() ? Long.MAX_VALUE : nextDueMillis)) {
            scan.request();
        }
    }

    public void fired(long token, Outcome outcome) {
        Timer.Due due = firingByToken.remove(token);
        if (due == null) {
            return;
        }
        if (outcome.kind() != Outcome.Kind.DONE
                && outcome.kind() != Outcome.Kind.BUSY
                && outcome.kind() != Outcome.Kind.MISROUTED) {
            LOG.warn(
                    "The timer {} of the key {} fired, and its command failed: {}",
                    MessageText.quote(due.name().substring(1)),
                    MessageText.quote(due.key()),
                    outcome.kind() == Outcome.Kind.NEEDS
                            ? "its footprint kept growing"
                            : MessageText.line(outcome.reason()));
        }
        context.loop().schedule(delayMillisAfter(due, outcome), () -> {
            firing.remove(due);
            if (waiting.remove(due) && waiting.isEmpty() && outcome.kind() == Outcome.Kind.DONE) {
                lastSkipped = null;
            }
            timersMayHaveChanged();
        });
    }

    private long delayMillisAfter(Timer.Due due, Outcome outcome) {
        Long last = backOffMillis.remove(due);
        if (outcome.kind() != Outcome.Kind.BUSY && outcome.kind() != Outcome.Kind.REFUSED) {
            return outcome.kind() == Outcome.Kind.DONE ? 0 : RETRY_MILLIS;
        } else if (backOffMillis.size() >= MAX_FIRING) {
            return MAX_RETRY_MILLIS;
        }
        long next = last == null ? RETRY_MILLIS : Math.min(2 * last, MAX_RETRY_MILLIS);
        backOffMillis.put(due, next);
        return next;
    }

    void close() {
        closed = true;
    }

    private void scan() {
        scanFrom(lastSkipped);
    }

    private void scanFrom(Timer.@Nullable Due first) {
        owesScan = query.isRunning();
        if (!isPaused()) {
            long untilMillis = nowMillis();
            Set<Timer.Due> known = Set.copyOf(firing);
            query.run(store, reader -> read(reader, first, untilMillis, known), this::fire);
        }
    }

    private static Page read(ObjectReader reader, Timer.@Nullable Due first, long untilMillis, Set<Timer.Due> known) {
        Map<Timer.Due, Timer> due = new LinkedHashMap<>();
        List<Timer.Due> stoppedAt = new ArrayList<>(1);
        reader.forEachTimer(first, next -> {
            if (next.millis() > untilMillis || due.size() == PAGE_TIMERS) {
                stoppedAt.add(next);
            } else if (!known.contains(next)) {
                due.compute(next, (same, none) -> reader.timer(next));
            }
            return stoppedAt.isEmpty();
        });
        Timer.Due next = stoppedAt.isEmpty() ? null : stoppedAt.get(0);
        return next != null && next.millis() <= untilMillis
                ? new Page(due, Long.MAX_VALUE, next)
                : new Page(due, next == null ? Long.MAX_VALUE : next.millis(), null);
    }

    private void fire(Page page) {
        hasDue = !page.due().isEmpty() || !firing.isEmpty() || lastSkipped != null;
        if (!hasDue) {
            // These timers were cancelled.
            backOffMillis.clear();
        }
        nextDueMillis = page.nextMillis();
        page.due().forEach((due, timer) -> {
            if (!isPaused()
                    && currentPlacement.get().responsiblePartition(due.key())
                            == context.self().partition()
                    && !firing.contains(due)) {
                fire(due, timer);
            }
        });
        if (page.more() != null) {
            context.loop().execute(() -> scanFrom(page.more()));
        } else if (owesScan) {
            scan.request();
        } else if (nextDueMillis != Long.MAX_VALUE && !closed) {
            sleep(Math.min(Math.max(1, nextDueMillis - nowMillis()), MAX_SLEEP_MILLIS));
        }
    }

    /** A retired command ends each of these states, and then asks for a scan. */
    private boolean isPaused() {
        boolean paused = closed || firing.size() >= MAX_FIRING || sessions.restoring() != BackupCommandType.NONE;
        hasDue |= paused;
        return paused;
    }

    private long nowMillis() {
        long logMillis = sessions.nowMillis();
        return Math.max(clock.nowMillis(logMillis), logMillis);
    }

    /** While a command is held up, an exclusive firing would make the whole partition wait for it. */
    private void fire(Timer.Due due, Timer timer) {
        Envelope command = timer.fire(due.key(), due.name());
        if (!command.isExclusive() || !stalls.isHeldUp()) {
            fire(due, command);
        } else if (timer.widenings < Timer.MAX_SHARED_WIDENINGS) {
            fire(due, command.withExclusive(false));
        } else {
            rescan.request();
        }
    }

    private void fire(Timer.Due due, Envelope command) {
        Footprint footprint = command.footprint();
        Placement placement = currentPlacement.get();
        // Another build may have set the timer. If the oracle does not know a key, the router refuses the command.
        if (!footprint.entries().stream().allMatch(entry -> placement.canPlace(entry.key()))
                || placement.destinations(footprint).cardinality() > 1
                || load.wouldWait(command.conflictFootprint(), Frame.Attach.NEW)
                || stalls.blocks(command.conflictFootprint())) {
            if (waiting.size() >= MAX_WAITING) {
                lastSkipped = due;
                rescan.request();
                return;
            }
            waiting.add(due);
        }
        firing.add(due);
        firingByToken.put(++lastToken, due);
        batcher.commands.add(new LogRecord.Fire(lastToken, command.body()), null);
    }

    private void rescan() {
        lastSkipped = null;
        scan();
    }

    private void sleep(long millis) {
        long untilMillis = context.loop().monotonicMillis() + millis;
        if (untilMillis < wakeMillis) {
            wakeMillis = untilMillis;
            long sleep = ++sleeps;
            context.loop().schedule(millis, () -> {
                if (sleep == sleeps) {
                    wakeMillis = Long.MAX_VALUE;
                    scan();
                }
            });
        }
    }
}
