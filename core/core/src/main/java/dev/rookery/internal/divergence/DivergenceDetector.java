package dev.rookery.internal.divergence;

import dev.rookery.internal.bytes.ByteSlice;
import dev.rookery.internal.bytes.Decoder;
import dev.rookery.internal.bytes.Encoder;
import dev.rookery.internal.bytes.Hashes;
import dev.rookery.internal.dispatch.CommandTask;
import dev.rookery.internal.environment.ReplicaContext;
import dev.rookery.internal.log.LogRecord;
import dev.rookery.internal.log.ServingHistory;
import dev.rookery.internal.protocol.SystemCommand;
import dev.rookery.internal.release.ResultVerifier;
import dev.rookery.internal.snapshot.capture.SnapshotCoordinator;
import dev.rookery.internal.snapshot.capture.SnapshotDigestStatus;
import dev.rookery.internal.state.ReplicatedState;
import dev.rookery.internal.util.MessageText;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.LongSupplier;
import org.jspecify.annotations.Nullable;

/**
 * Compares what each command did at this replica with the digest that the leader has logged for it. The log's digests
 * are the truth, since the leader's results are the ones that were acknowledged.
 *
 * <p>A command whose digest is in the log already is compared when its last run ends, which is before its result or
 * that of any later conflicting command is sent. A log in which no leader is named, as in Byzantine mode and in the
 * first release, has no digests.
 */
public final class DivergenceDetector implements ResultVerifier {
    /** Hears of changes, on the event loop. */
    public interface Listener {
        /** {@link #isConfirmed} has changed. */
        void confirmationChanged();

        /** The log has made this replica's state the truth. */
        void resultsAccepted();
    }

    /** About 35 KB, which any log entry has room for. */
    private static final int MAX_PAGES_PER_RECORD = 128;

    private static final long POLL_MILLIS = 1;

    private final ReplicaContext context;
    private final ReplicatedState state;
    private final LongSupplier position;
    private final Listener listener;
    private final DigestTable table = new DigestTable(this::commandDiffers);
    private final LoggedStateDigest objects;
    private final BlockedCommandCheck waits;
    private final boolean maySkip;
    /** What a worker has found. The event loop looks at it before it lets that worker's task end. */
    private final AtomicReference<@Nullable String> reportedFault = new AtomicReference<>();

    /** Why this copy of the state is wrong, or cannot be shown to be right. Only the operator's word clears it. */
    private @Nullable String fault;

    /** How many {@link LogRecord.AcceptResults} have counted. It is replicated state. */
    private long acceptances;

    /** Whether a record about the whole state has been taken, and has yet to be read from the log. */
    private boolean awaitsRecordOfState;

    private boolean wasConfirmed = true;
    private int ofOtherBuildBefore;
    private long lastConfirmationMillis;
    private boolean hasSkipped;
    private boolean mayAccept;
    private boolean hasCaughtUp;
    private boolean closed;

    /** @param position that of the last log entry which has been read to its end */
    public DivergenceDetector(
            ReplicaContext context,
            ReplicatedState state,
            SnapshotCoordinator snapshots,
            LongSupplier position,
            Listener listener) {
        this.context = context;
        this.state = state;
        this.position = position;
        this.listener = listener;
        this.waits = new BlockedCommandCheck(context, state.dispatcher(), table);
        this.maySkip = !context.environment().skippedCommands().isEmpty();
        this.objects = new LoggedStateDigest(
                context, state, snapshots, () -> fail("Its objects differ from those that the leader had."));
    }

    @Override
    public boolean isConfirmed() {
        return fault == null && table.ofOtherBuild() == 0;
    }

    /** Says in a sentence why the state is not confirmed, or returns null if it is. */
    public @Nullable String whyUnconfirmed() {
        return table.ofOtherBuild() > 0
                ? "Its log has commands of another build, and no digests that confirm their results."
                : fault;
    }

    /** Whether the state differs, or has waited in vain for the digests that would confirm it. */
    public boolean needsRepair() {
        return fault != null
                || (table.ofOtherBuild() > 0
                        && context.loop().monotonicMillis() - lastConfirmationMillis >= context.leaderTimeoutMillis());
    }

    /** Whether the operator has said that this replica's results may replace the acknowledged ones. */
    public boolean hasOperatorsWord() {
        return hasSkipped || context.environment().acceptsNewResults();
    }

    /** Says whether this replica, if it leads, has the log make its unconfirmed state the truth. */
    public void setMayAccept(boolean may) {
        mayAccept = may;
    }

    public boolean isFitToLead() {
        return isConfirmed() || mayAccept;
    }

    /** Says that the replica has read the log that its partition had when the replica started. */
    public void caughtUp() {
        hasCaughtUp = true;
    }

    public void sequencing(CommandTask task) {
        task.digestIndex = open(task.invocation().envelope().type());
    }

    @Override
    public void ranByOtherBuild(CommandTask task) {
        if (task.digestIndex != CommandTask.NO_DIGEST) {
            table.markOfOtherBuild(task.digestIndex);
            update();
        }
    }

    @Override
    public void cannotConfirm(String why) {
        reportedFault.compareAndSet(null, why);
        context.loop().execute(this::takeReportedFault);
    }

    /** Call when the task's last run has ended, and before its outcome is sent. */
    public void ran(CommandTask task) {
        takeReportedFault();
        hasSkipped |= maySkip && state.executor().decoder().isSkipped(task.id());
        if (task.digestIndex != CommandTask.NO_DIGEST) {
            // A command that only reads may be aborted after an earlier leader has finished it.
            table.ran(
                    task.digestIndex,
                    (int) task.effect(),
                    task.isAborted() && task.footprint().isReadOnly());
            update();
        }
    }

    /** See {@link BlockedCommandCheck}. */
    public void checkWaitingCommands() {
        CommandTask task = waits.find();
        if (task != null) {
            fail("The command " + task.describe() + " waits for a value that its acknowledged run did not need.");
        }
    }

    /** Says that this replica's own code or settings have refused the logged command with that id. */
    public void refused(long command) {
        long index = open(null);
        if (index != CommandTask.NO_DIGEST) {
            table.ran(index, (int) Hashes.of(0, command), false);
        }
    }

    /**
     * The records that a leader logs now. Each is given once, since a leader logs it unless its leadership ends.
     *
     * @param isEstablished whether the leader serves; until then its own results may yet turn out to be wrong
     */
    public List<LogRecord> takeDueRecords(boolean isEstablished) {
        List<LogRecord> records = new ArrayList<>(2);
        LogRecord ofState = null;
        if (!isConfirmed() && mayAccept && state.serving().isLeader(state.instance())) {
            ofState = new LogRecord.AcceptResults(state.instance(), acceptances);
        } else if (isConfirmed() && isEstablished) {
            ByteSlice digests = table.takeUnlogged(MAX_PAGES_PER_RECORD);
            if (digests.length() > 0) {
                records.add(new LogRecord.Digests(state.instance(), digests));
            }
            ofState = objects.dueRecord();
        }
        if (ofState != null && !awaitsRecordOfState) {
            awaitsRecordOfState = true;
            records.add(ofState);
        }
        return records;
    }

    /** Call when a leadership begins. What an earlier one has taken and not logged is then due again. */
    public void forgetTaken() {
        awaitsRecordOfState = false;
        table.forgetTaken();
    }

    /** A deposed leader's record is ignored, since its successor has already built on its own results. */
    public void read(LogRecord.OfDigests record) {
        if (!state.serving().isLeader(record.instance())) {
            return;
        }
        awaitsRecordOfState &= record instanceof LogRecord.Digests;
        if (record instanceof LogRecord.AcceptResults accept) {
            accept(accept);
        } else if (fault == null && record instanceof LogRecord.Digests digests) {
            table.logged(digests.pages());
        } else if (fault == null && record instanceof LogRecord.ScanState) {
            objects.begin(position.getAsLong());
        } else if (fault == null && record instanceof LogRecord.StateDigest digest) {
            objects.read(digest);
        }
        update();
    }

    /**
     * Runs the action once the digests that have been read from the log are compared, which may be at once. A command
     * may be unable to end before this replica serves, so the wait also ends when none has ended for a while.
     */
    public void whenCompared(Runnable action) {
        awaitRuns(table.nextIndex(), Integer.MAX_VALUE, 0, action);
    }

    /** For a snapshot that begins now. */
    public SnapshotDigestStatus cut() {
        return new Cut(table.nextIndex(), acceptances);
    }

    /** Loads what {@link SnapshotDigestStatus#save} wrote. */
    public void load(Decoder in) {
        acceptances = in.number();
        table.load(in.number(), in.bytes());
        if (in.flag()) {
            fail("It has loaded a snapshot that the log does not confirm.");
        }
    }

    public void close() {
        closed = true;
    }

    private long open(@Nullable String commandType) {
        if (state.serving().isLeader(ServingHistory.UNKNOWN)) {
            return CommandTask.NO_DIGEST;
        }
        if (table.isFull()) {
            fail("The log lacks the digests of too many commands.");
        }
        if (fault != null) {
            table.skip();
            return CommandTask.NO_DIGEST;
        }
        return table.open(commandType);
    }

    private void accept(LogRecord.AcceptResults record) {
        if (record.earlier() != acceptances) {
            return;
        }
        acceptances++;
        mayAccept = false;
        if (record.instance() == state.instance()) {
            fault = null;
            table.clear();
            objects.clear();
            update();
            listener.resultsAccepted();
        } else {
            fail("An operator has accepted the results of another copy of the state.");
        }
    }

    private void awaitRuns(long bound, int before, long sinceMillis, Runnable action) {
        int awaited = table.countAwaitingRun(bound) + (objects.awaitsScan() ? 1 : 0);
        long nowMillis = context.loop().monotonicMillis();
        if (awaited == 0 || (awaited == before && nowMillis - sinceMillis >= context.leaderTimeoutMillis() / 2)) {
            action.run();
            return;
        }
        context.loop().schedule(POLL_MILLIS, () -> {
            if (!closed) {
                awaitRuns(bound, awaited, awaited == before ? sinceMillis : nowMillis, action);
            }
        });
    }

    private void commandDiffers(@Nullable String type, boolean ofOtherBuild) {
        String command = type == null
                ? "a command"
                : type.equals(SystemCommand.Timer.FIRE.wireName())
                        ? "a timer's command"
                        : "a command " + MessageText.quote(type);
        fail(
                ofOtherBuild
                        ? "Its build runs " + command + " differently from the build that first ran it."
                        : "It has run " + command + " with another result or effect than the acknowledged one.");
    }

    private void takeReportedFault() {
        String why = reportedFault.get();
        if (why != null) {
            reportedFault.set(null);
            fail(why);
        }
    }

    private void fail(String why) {
        if (fault == null && !closed) {
            fault = why;
            table.clear();
            objects.clear();
            update();
        }
    }

    private void update() {
        if (table.ofOtherBuild() < ofOtherBuildBefore || (ofOtherBuildBefore == 0 && table.ofOtherBuild() > 0)) {
            lastConfirmationMillis = context.loop().monotonicMillis();
        }
        ofOtherBuildBefore = table.ofOtherBuild();
        if (wasConfirmed != isConfirmed()) {
            wasConfirmed = !wasConfirmed;
            listener.confirmationChanged();
        }
    }

    private final class Cut implements SnapshotDigestStatus {
        private final long bound;
        private final long acceptancesAtCut;

        Cut(long bound, long acceptancesAtCut) {
            this.bound = bound;
            this.acceptancesAtCut = acceptancesAtCut;
        }

        @Override
        public boolean isWrong() {
            return closed || fault != null || acceptances != acceptancesAtCut;
        }

        @Override
        public boolean isConfirmed() {
            return !isWrong() && table.countOfOtherBuild(bound) == 0;
        }

        @Override
        public boolean isCompared() {
            return !isWrong() && table.countOpen(bound) == 0 && (hasCaughtUp || !objects.isOpen());
        }

        @Override
        public boolean isReplayOver() {
            return hasCaughtUp;
        }

        @Override
        public ByteSlice save(boolean markIfUnconfirmed) {
            return new Encoder()
                    .number(acceptancesAtCut)
                    .number(bound)
                    .bytes(table.unlogged(bound))
                    .flag(markIfUnconfirmed && !isConfirmed())
                    .done();
        }
    }
}
