package dev.rookery.internal.leader;

import dev.rookery.internal.environment.ReplicaContext;
import dev.rookery.internal.log.LogRecord;
import dev.rookery.internal.monitor.MajorityClock;
import dev.rookery.internal.monitor.StallDetector;
import dev.rookery.internal.placement.CurrentPlacement;
import dev.rookery.internal.protocol.BackupCommandType;
import dev.rookery.internal.protocol.Envelope;
import dev.rookery.internal.protocol.Frame;
import dev.rookery.internal.protocol.Outcome;
import dev.rookery.internal.routing.RouterLoad;
import dev.rookery.internal.session.SessionTable;
import dev.rookery.internal.store.ObjectStore;
import dev.rookery.internal.store.Timer;
import dev.rookery.internal.transport.CoalescingTask;
import dev.rookery.internal.util.MessageText;
import dev.rookery.scheduling.Footprint;
import java.util.HashMap;
import java.util.HashSet;
import java.util.Map;
import java.util.Set;
import java.util.SortedMap;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Fires the partition's timers at the leader: logs a command for each timer that is due, and sleeps until the next. */
public final class TimerDriver {
    private static final Logger LOG = LoggerFactory.getLogger(TimerDriver.class);
    private static final int MAX_FIRING = 1024;
    /** How many firing timers may wait for other partitions or for a stuck command, so that others can still fire. */
    private static final int MAX_WAITING = MAX_FIRING / 2;
    /** Sleeps are short, because the wall clock may jump during one. */
    private static final long MAX_SLEEP_MILLIS = 1000;

    private static final long RETRY_MILLIS = 50;

    private final ReplicaContext context;
    private final CurrentPlacement currentPlacement;
    private final ObjectStore store;
    private final SessionTable sessions;
    private final Batcher batcher;
    private final RouterLoad load;
    private final MajorityClock clock;
    private final StallDetector stalls;
    private final CoalescingTask scan;
    private final CoalescingTask rescan;
    private final Map<Long, ObjectStore.Due> firingByToken = new HashMap<>();
    private final Set<ObjectStore.Due> firing = new HashSet<>();
    private final Set<ObjectStore.Due> waiting = new HashSet<>();
    /** The last timer that was skipped. A scan resumes there, so that it need not skip the same timers again. */
    private ObjectStore.@Nullable Due lastSkipped;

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
        this.scan = new CoalescingTask(context.loop(), this::scan);
        this.lastToken = context.environment().nonce();
        timersMayHaveChanged();
    }

    public void timersMayHaveChanged() {
        if (!store.timers().isEmpty()) {
            scan.request();
        }
    }

    public void fired(long token, Outcome outcome) {
        ObjectStore.Due due = firingByToken.remove(token);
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
        context.loop().schedule(outcome.kind() == Outcome.Kind.DONE ? 0 : RETRY_MILLIS, () -> {
            firing.remove(due);
            if (waiting.remove(due) && waiting.isEmpty() && outcome.kind() == Outcome.Kind.DONE) {
                lastSkipped = null;
            }
            timersMayHaveChanged();
        });
    }

    void close() {
        closed = true;
    }

    private void scan() {
        long logMillis = sessions.nowMillis();
        long nowMillis = Math.max(clock.nowMillis(logMillis), logMillis);
        SortedMap<ObjectStore.Due, Timer> timers = store.timers();
        for (Map.Entry<ObjectStore.Due, Timer> timer :
                (lastSkipped == null ? timers : timers.tailMap(lastSkipped)).entrySet()) {
            ObjectStore.Due due = timer.getKey();
            if (closed || firing.size() >= MAX_FIRING || sessions.restoring() != BackupCommandType.NONE) {
                return;
            }
            if (due.millis() > nowMillis) {
                sleep(Math.min(due.millis() - nowMillis, MAX_SLEEP_MILLIS));
                return;
            }
            if (currentPlacement.get().responsiblePartition(due.key())
                            == context.self().partition()
                    && !firing.contains(due)) {
                fire(due, timer.getValue().fire(due.key(), due.name()));
            }
        }
    }

    private void fire(ObjectStore.Due due, Envelope command) {
        Footprint footprint = command.footprint();
        if (currentPlacement.get().destinations(footprint).cardinality() > 1
                || load.wouldWait(footprint, Frame.Attach.NEW)
                || stalls.blocks(footprint)) {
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
