package dev.rookery.internal.leader;

import dev.rookery.internal.config.SizeLimits;
import dev.rookery.internal.dispatch.Dispatcher;
import dev.rookery.internal.environment.Environment;
import dev.rookery.internal.environment.ReplicaContext;
import dev.rookery.internal.log.Batch;
import dev.rookery.internal.log.LogRecord;
import dev.rookery.internal.monitor.MajorityClock;
import dev.rookery.internal.release.ReleaseState;
import dev.rookery.internal.session.SessionTable;
import dev.rookery.internal.transport.CoalescingTask;
import dev.rookery.internal.transport.Link;
import dev.rookery.internal.util.Invariant;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Queue;
import java.util.Set;
import java.util.function.BooleanSupplier;
import java.util.function.Function;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * Batches a leader's records into the log. One batch is in flight while the next accumulates, so an idle leader
 * proposes at once and a busy leader proposes large batches. Each connection's records stay in order.
 */
public final class Batcher {
    private static final long LINGER_MILLIS = 5;

    /** Digests get a batch of their own only when no other batch has been proposed for this long. */
    private static final long IDLE_MILLIS = 20;
    /**
     * Commands keep accumulating while each worker has this many times as many still to run, because they would only
     * wait in the scheduler.
     */
    private static final int BACKLOG_FACTOR = 16;

    /** A queue of records that wait for a batch. A full queue pauses the connections that add to it. */
    final class RecordQueue {
        private static final int FULL_BYTES = 4 * SizeLimits.BATCH_TARGET_BYTES;

        private final Queue<LogRecord> records = new ArrayDeque<>();
        private final Set<Link> paused = new LinkedHashSet<>();
        private long bytes;
        private int commandCount;
        /** Whether the queued records must be proposed without waiting for more. */
        private boolean due;

        void add(LogRecord record, @Nullable Link source) {
            add(record, source, true);
        }

        void add(LogRecord record, @Nullable Link source, boolean atOnce) {
            append(record);
            if (bytes > FULL_BYTES && source != null && paused.add(source)) {
                source.pause(true);
            }
            if (atOnce || bytes >= SizeLimits.BATCH_TARGET_BYTES) {
                markDue();
            } else {
                linger.request();
                send.request();
            }
        }

        private void append(LogRecord record) {
            records.add(record);
            bytes += record.size();
            commandCount += commandsIn(record);
        }

        private void markDue() {
            due = !records.isEmpty();
            send.request();
        }

        private LogRecord take() {
            LogRecord record = records.remove();
            bytes -= record.size();
            commandCount -= commandsIn(record);
            queuedDigests -= record instanceof LogRecord.OfDigests ? 1 : 0;
            due &= !records.isEmpty();

            if (bytes <= FULL_BYTES / 2 && !paused.isEmpty()) {
                paused.forEach(link -> link.pause(false));
                paused.clear();
            }
            return record;
        }
    }

    /** New commands, which wait while the dispatcher has no room. */
    final RecordQueue commands = new RecordQueue();
    /**
     * Session records and other partitions' messages. Running commands may depend on them, so they never wait for room.
     */
    final RecordQueue urgent = new RecordQueue();

    private final Environment environment;
    private final ReplicaContext context;
    private final SessionTable sessions;
    private final long instance;
    private final MajorityClock clock;
    private final Dispatcher dispatcher;
    private final Function<LogRecord, List<LogRecord>> validator;
    private final BooleanSupplier isBehind;
    private final ReleaseState release;
    private final int workers;
    private final CoalescingTask send;
    private final CoalescingTask linger;
    private final CoalescingTask resend;
    private final Supplier<List<LogRecord>> dueDigests;
    private final CoalescingTask idleCheck;
    private int queuedDigests;
    private long idAtIdleCheck;
    private long id;
    private long idAtLastCheck;
    private byte @Nullable [] inFlight;
    private boolean first = true;
    private final long clockDeadlineMillis;
    private boolean owesTick;
    private boolean draining;
    private boolean closed;

    /**
     * Creates a batcher, and requests the leader's first batch.
     *
     * @param validator checks each record of new commands as it goes into a batch
     * @param isBehind whether the replica has unread log entries, which may include the batch in flight
     * @param dueDigests the digests that the log, as far as it has been read, lacks
     */
    Batcher(
            ReplicaContext context,
            SessionTable sessions,
            Dispatcher dispatcher,
            long instance,
            MajorityClock clock,
            Function<LogRecord, List<LogRecord>> validator,
            ReleaseState release,
            BooleanSupplier isBehind,
            Supplier<List<LogRecord>> dueDigests) {
        this.release = release;
        this.dueDigests = dueDigests;
        this.idleCheck = new CoalescingTask(context.loop(), IDLE_MILLIS, this::checkIdle);
        this.context = context;
        this.sessions = sessions;
        this.instance = instance;
        this.clock = clock;
        this.environment = context.environment();
        this.dispatcher = dispatcher;
        this.validator = validator;

        this.isBehind = isBehind;
        this.send = new CoalescingTask(environment.loop(), this::send);
        this.linger = new CoalescingTask(environment.loop(), LINGER_MILLIS, () -> {
            urgent.markDue();
            commands.markDue();
        });
        this.workers = context.config().workers();
        this.resend = new CoalescingTask(environment.loop(), context.leaderTimeoutMillis() / 2, this::resend);
        this.id = environment.nonce();
        this.clockDeadlineMillis = context.loop().monotonicMillis() + context.leaderTimeoutMillis() / 2;
        // The first batch names the leader.
        tick();
    }

    /** Called when the sequencer reaches the batch with that id. */
    public void read(long batchId) {
        if (batchId == id && inFlight != null) {
            inFlight = null;
            environment.metrics().ordered();
            send.request();
        }
    }

    /** Sends a batch soon, even if it has no records. */
    void tick() {
        owesTick = true;
        send.request();
    }

    /** Says that digests may be due. They join the next batch, or get their own if the leader is idle. */
    public void digestsMayBeDue() {
        idleCheck.request();
    }

    public void roomMade() {
        if (inFlight == null && !commands.records.isEmpty()) {
            send.request();
        }
    }

    public int waitingCommands() {
        return commands.commandCount;
    }

    /** Stops logging new commands. Returns whether every proposed batch and every digest is in the log. */
    public boolean drain() {
        draining = true;
        return inFlight == null && !sendDigests();
    }

    void close() {
        closed = true;
    }

    private void send() {
        if (closed || inFlight != null) {
            return;
        }
        if (first && !clock.hasMajority()) {
            // Without a majority of clocks, the log's time may be the only reliable time, and the leader knows it only
            // after reading its own first batch.
            propose(sessions.nowMillis(), List.of(lead()));
            return;
        }
        // A new log has no time to go on from, so only a majority's clocks can give it one.
        if (!clock.hasMajority()
                && (sessions.nowMillis() == 0 || context.loop().monotonicMillis() - clockDeadlineMillis < 0)) {
            linger.request();
            return;
        }
        // Limit the batch, so that it cannot fill the scheduler before the validator has seen its effect on the load.
        int room = dispatcher.hasRoom() && !draining && release.mayAdmit() ? environment.capacity() / 4 : 0;
        boolean wanted = commands.due
                || (commands.commandCount > 0
                        && !dispatcher.hasToRun((long) BACKLOG_FACTOR * workers * commands.commandCount));
        if (!owesTick && !urgent.due && !(wanted && room > 0)) {
            return;
        }
        List<LogRecord> records = new ArrayList<>();
        if (first) {
            records.add(lead());
        }
        queueDigests();
        long logMillis = sessions.nowMillis();
        long stampMillis = clock.nowMillis(logMillis);
        if (logMillis - stampMillis > MajorityClock.WRONG_MILLIS) {
            records.add(new LogRecord.Rewind(logMillis));
        }
        for (int bytes = 0; bytes < SizeLimits.BATCH_TARGET_BYTES; ) {
            boolean admits = room > 0 && !commands.records.isEmpty();
            if (!admits && urgent.records.isEmpty()) {
                break;
            }
            // The two queues take turns to go first, so that neither starves the other.
            List<LogRecord> next = admits && (id % 2 == 0 || urgent.records.isEmpty())
                    ? validator.apply(commands.take())
                    : List.of(urgent.take());
            for (LogRecord record : next) {
                records.add(record);
                bytes += record.size();
                room -= commandsIn(record);
            }
        }
        propose(stampMillis, records);
    }

    /**
     * Call only while no batch is in flight. Digests queue behind the other partitions' values that their commands have
     * used, so a log that has a command's digest also has what it takes to run the command.
     */
    private void queueDigests() {
        if (queuedDigests == 0) {
            for (LogRecord record : dueDigests.get()) {
                urgent.append(record);
                queuedDigests++;
                // One record may not hold all that is due.
                idleCheck.request();
            }
        }
    }

    /** Has the due digests proposed at once, and returns whether there are any. */
    private boolean sendDigests() {
        queueDigests();
        if (queuedDigests > 0) {
            urgent.markDue();
        }
        return queuedDigests > 0;
    }

    private void checkIdle() {
        if (closed) {
            return;
        }
        if (id != idAtIdleCheck || inFlight != null) {
            idAtIdleCheck = id;
            idleCheck.request();
        } else {
            sendDigests();
        }
    }

    private LogRecord lead() {
        return new LogRecord.Lead(context.self().replica(), instance);
    }

    private void propose(long stampMillis, List<LogRecord> records) {
        Invariant.check(inFlight == null, "a leader has one batch in flight");
        owesTick = false;
        inFlight = new Batch(Batch.VERSION, ++id, stampMillis, first, release.number(), records).toBytes();
        first = false;
        environment.metrics().proposed();
        environment.propose(inFlight);
        resend.request();
    }

    private static int commandsIn(LogRecord record) {
        if (record instanceof LogRecord.Submit submit) {
            return submit.requests().count();
        }
        return record instanceof LogRecord.Fire ? 1 : 0;
    }

    private void resend() {
        if (closed || inFlight == null) {
            return;
        }
        if (id == idAtLastCheck && !isBehind.getAsBoolean()) {
            environment.propose(inFlight);
        }
        idAtLastCheck = id;
        resend.request();
    }
}
