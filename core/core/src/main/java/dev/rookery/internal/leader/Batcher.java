package dev.rookery.internal.leader;

import dev.rookery.internal.config.SizeLimits;
import dev.rookery.internal.dispatch.Dispatcher;
import dev.rookery.internal.environment.Environment;
import dev.rookery.internal.environment.ReplicaContext;
import dev.rookery.internal.log.Batch;
import dev.rookery.internal.log.LogRecord;
import dev.rookery.internal.monitor.MajorityClock;
import dev.rookery.internal.release.ReleaseState;
import dev.rookery.internal.routing.LeadershipListener;
import dev.rookery.internal.state.ReplicatedState;
import dev.rookery.internal.transport.CoalescingTask;
import dev.rookery.internal.transport.Link;
import java.util.ArrayList;
import java.util.List;
import java.util.function.BooleanSupplier;
import java.util.function.Function;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * Batches a leader's records into the log. A batch goes at once if none is in flight, or if it is full and the {@link
 * BatchWindow} has room. Any other batch grows until a commit, or until the {@link BatchPacer} lets it go. Each
 * connection's records stay in order.
 */
public final class Batcher {
    private static final long LINGER_MILLIS = 5;

    /**
     * Digests and acknowledgements get a batch of their own only when nothing has been in flight for this long, plus
     * the time in which a client as distant as the other replicas could send its next command.
     */
    private static final long IDLE_MILLIS = 20;
    /**
     * Commands keep accumulating while each worker has this many times as many still to run, because they would only
     * wait in the scheduler.
     */
    private static final int BACKLOG_FACTOR = 16;

    /** New commands, which wait while the dispatcher has no room. */
    final RecordQueue commands;
    /**
     * Session records and other partitions' messages. Running commands may depend on them, so they never wait for room.
     */
    final RecordQueue urgent;

    private final Environment environment;
    private final ReplicaContext context;
    private final ReplicatedState state;
    private final MajorityClock clock;
    private final Function<LogRecord, List<LogRecord>> validator;
    private final GrowthController growth;
    private final BooleanSupplier isBehind;
    private final ReleaseState release;
    private final Supplier<List<LogRecord>> dueDigests;
    private final BatchPacer pacer = new BatchPacer();
    private final CoalescingTask send;
    private final CoalescingTask linger;
    private final CoalescingTask resend;
    private final CoalescingTask idleCheck;
    private final CoalescingTask lastRecords;
    private final long clockDeadlineMillis;
    private BatchWindow window;

    /** The epoch of this leader's batches, or 0 before the first. */
    private long epoch;
    /** The first batch, until the sequencer has accepted it. No other batch is proposed meanwhile. */
    private @Nullable Batch opening;

    private long id;
    private long idAtLastCheck;
    private int queuedDigests;
    private long lastReadMillis;
    private boolean awaitsPacer;
    private boolean owesTick;

    /** Whether a queued record is due once the leader is idle. */
    private boolean owesIdleBatch;

    private boolean draining;
    private boolean closed;

    /**
     * Creates a batcher, and requests the leader's first batch.
     *
     * @param validator checks each record of new commands as it goes into a batch
     * @param isBehind whether the replica has unread log entries, which may hold up the delivery of a batch
     * @param dueDigests takes the digests that the log lacks, and that this leader has not taken before
     */
    Batcher(
            ReplicaContext context,
            ReplicatedState state,
            MajorityClock clock,
            Function<LogRecord, List<LogRecord>> validator,
            GrowthController growth,
            ReleaseState release,
            BooleanSupplier isBehind,
            Supplier<List<LogRecord>> dueDigests) {
        this.context = context;
        this.environment = context.environment();
        this.state = state;
        this.clock = clock;
        this.validator = validator;
        this.growth = growth;
        this.release = release;
        this.isBehind = isBehind;
        this.dueDigests = dueDigests;
        this.window = new BatchWindow(environment, pacer);
        this.send = new CoalescingTask(context.loop(), this::send);
        this.linger = new CoalescingTask(context.loop(), LINGER_MILLIS, this::endLinger);
        this.resend = new CoalescingTask(context.loop(), context.leaderTimeoutMillis() / 2, this::resend);
        this.idleCheck = new CoalescingTask(context.loop(), IDLE_MILLIS / 2, this::checkIdle);
        this.commands = new RecordQueue(send::request, record -> send.request());
        this.urgent = new RecordQueue(send::request, this::deferred);
        this.lastRecords =
                new CoalescingTask(context.loop(), context.leaderTimeoutMillis() / 8, this::checkLastRecords);
        this.id = environment.nonce();
        this.lastReadMillis = context.loop().monotonicMillis();
        this.clockDeadlineMillis = lastReadMillis + context.leaderTimeoutMillis() / 2;
        // The first batch names the leader.
        tick();
    }

    /** Called when the engine delivers an entry. The next batch leaves before the sequencer works through this one. */
    public void delivered(byte[] entry) {
        // Only the sequencer can tell whether a first batch counts.
        if (opening == null && window.delivered(Batch.Header.read(entry).id())) {
            send();
        }
    }

    /** Called when the sequencer accepts a batch, which may be another leader's. */
    public void read(long batchId) {
        if (window.read(batchId)) {
            opening = null;
            lastReadMillis = context.loop().monotonicMillis();
        }
        if (opening != null || owesTick || urgent.isDue() || !commands.isEmpty()) {
            send.request();
        }
    }

    /** Logs another partition's messages. */
    void addMessages(LogRecord.PartitionMessages messages, LeadershipListener.Urgency urgency, @Nullable Link source) {
        urgent.add(messages, source, urgency == LeadershipListener.Urgency.AT_ONCE);
        if (urgency == LeadershipListener.Urgency.LAST) {
            lastRecords.request();
        } else if (urgency == LeadershipListener.Urgency.WHEN_IDLE) {
            if (state.serving().replicasWithGrants().isEmpty()) {
                awaitIdle();
            } else {
                // A read at a follower may wait for these values.
                linger.request();
            }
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
        if (!commands.isEmpty()) {
            send.request();
        }
    }

    public int waitingCommands() {
        return commands.commandCount();
    }

    /** Stops logging new commands. Returns whether every proposed batch and every digest is in the log. */
    public boolean drain() {
        draining = true;
        if (!window.isEmpty()) {
            return false;
        }
        queueDigests();
        if (queuedDigests > 0) {
            urgent.markDue();
        }
        return queuedDigests == 0;
    }

    void close() {
        closed = true;
    }

    private void send() {
        if (closed) {
            return;
        } else if (opening != null) {
            if (state.batches().epoch() >= epoch) {
                // Another leader's batch has taken the epoch, so this one can never count.
                window = new BatchWindow(environment, pacer);
                propose(true, opening.header().stampMillis(), opening.records(), 0);
            }
            return;
        }
        long logMillis = state.sessions().nowMillis();
        if (epoch == 0 && !clock.hasMajority()) {
            // Without a majority of clocks, the log's time may be the only reliable time, and the leader knows it only
            // after reading its own first batch.
            owesTick = false;
            propose(true, logMillis, List.of(lead()), 0);
            return;
        }
        // A new log has no time to go on from, so only a majority's clocks can give it one.
        if (!clock.hasMajority() && (logMillis == 0 || context.loop().monotonicMillis() - clockDeadlineMillis < 0)) {
            linger.request();
            return;
        }
        while (opening == null && window.hasRoom() && isBatchDue()) {
            proposeNext(logMillis);
        }
    }

    /** How many commands the next batch may have. Those that the sequencer has yet to read count as unfinished. */
    private int room() {
        if (draining
                || !state.dispatcher().hasRoomBeside(window.unreadCommands(), window.unreadBytes())
                || !release.mayAdmit()) {
            return 0;
        }
        // Commands that wait for other partitions must not fill the scheduler before the validator has seen them wait.
        return maxBatchCommands() - (state.placement().isSole() ? 0 : window.unreadCommands());
    }

    private int maxBatchCommands() {
        return environment.capacity() / 4;
    }

    private boolean isBatchDue() {
        boolean admits = !commands.isEmpty() && room() > 0;
        if (!owesTick && !urgent.isDue() && !(admits && areCommandsDue())) {
            return false;
        }
        boolean isFull = urgent.bytes() + (admits ? commands.bytes() : 0) >= SizeLimits.BATCH_TARGET_BYTES
                || (admits && commands.commandCount() >= maxBatchCommands());
        return window.batchesInFlight() == 0 || isFull || isPaced();
    }

    private boolean areCommandsDue() {
        Dispatcher dispatcher = state.dispatcher();
        long backlog = (long) BACKLOG_FACTOR * context.config().workers() * commands.commandCount();
        if (commands.isDue() || !dispatcher.hasToRun(backlog)) {
            return true;
        }
        linger.request();
        return false;
    }

    /** Whether the pacer lets a batch go now. If it will later, {@link #send} runs again then. */
    private boolean isPaced() {
        if (!pacer.allowsAnother(window.batchesInFlight()) || !environment.isEnginePipelined()) {
            return false;
        }
        long waitMillis = pacer.waitMillis(context.loop().monotonicMillis());
        if (waitMillis > 0 && !awaitsPacer) {
            awaitsPacer = true;
            context.loop().schedule(waitMillis, () -> {
                awaitsPacer = false;
                send();
            });
        }
        return waitMillis <= 0;
    }

    private void proposeNext(long logMillis) {
        List<LogRecord> records = new ArrayList<>();
        if (epoch == 0) {
            records.add(lead());
        }
        queueDigests();
        long stampMillis = clock.nowMillis(logMillis);
        if (logMillis - stampMillis > MajorityClock.WRONG_MILLIS) {
            records.add(new LogRecord.Rewind(logMillis));
        }
        growth.beginBatch(window.unreadWrites());
        int room = room();
        int taken = 0;
        for (int bytes = 0; bytes < SizeLimits.BATCH_TARGET_BYTES; ) {
            boolean admits = taken < room && !commands.isEmpty();
            if (!admits && urgent.isEmpty()) {
                break;
            }
            // The two queues take turns to go first, so that neither starves the other.
            List<LogRecord> next = admits && (id % 2 == 0 || urgent.isEmpty())
                    ? validator.apply(commands.take())
                    : List.of(urgent.take());
            for (LogRecord record : next) {
                records.add(record);
                bytes += record.size();
                taken += RecordQueue.commandsIn(record);
                queuedDigests -= record instanceof LogRecord.OfDigests ? 1 : 0;
            }
        }
        owesIdleBatch &= !urgent.isEmpty();
        owesTick = false;
        propose(epoch == 0, stampMillis, records, taken);
    }

    private void propose(boolean isFirst, long stampMillis, List<LogRecord> records, int commandCount) {
        epoch = isFirst ? state.batches().epoch() + 1 : epoch;
        Batch batch = new Batch(
                new Batch.Header(Batch.VERSION, epoch, ++id, stampMillis, isFirst, release.number()), records);
        opening = isFirst ? batch : null;
        window.propose(batch, commandCount, growth.writesInBatch());
        resend.request();
    }

    private LogRecord lead() {
        return new LogRecord.Lead(context.self().replica(), state.instance());
    }

    /**
     * Digests queue behind the other partitions' values that their commands have used, so a log that has a command's
     * digest also has what it takes to run the command.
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

    /** No command waits for a client's acknowledgement that is deferred, and messages have their own timers. */
    private void deferred(LogRecord record) {
        if (record instanceof LogRecord.Submit) {
            awaitIdle();
        } else if (!(record instanceof LogRecord.PartitionMessages)) {
            linger.request();
        }
    }

    private void awaitIdle() {
        owesIdleBatch = true;
        idleCheck.request();
    }

    private void endLinger() {
        urgent.markDue();
        commands.markDue();
        send.request();
    }

    /** Gives the records that can wait longest a batch, if there has been none since the previous check. */
    private void checkLastRecords() {
        if (id == idAtLastCheck) {
            urgent.markDue();
        } else if (!closed && !urgent.isEmpty()) {
            idAtLastCheck = id;
            lastRecords.request();
        }
    }

    private void checkIdle() {
        if (closed) {
            return;
        }
        long idleMillis = IDLE_MILLIS + Math.min(2 * pacer.roundTripMillis(), context.leaderTimeoutMillis() / 8);
        if (!window.isEmpty() || context.loop().monotonicMillis() - lastReadMillis < idleMillis) {
            idleCheck.request();
            return;
        }
        queueDigests();
        if (queuedDigests > 0 || owesIdleBatch) {
            urgent.markDue();
        }
    }

    private void resend() {
        if (closed || window.batchesInFlight() == 0) {
            return;
        }
        if (!isBehind.getAsBoolean()) {
            window.resendIfStalled();
        }
        resend.request();
    }
}
