package dev.rookery.internal.dispatch;

import static java.util.Objects.requireNonNull;

import dev.rookery.internal.bytes.ByteSlice;
import dev.rookery.internal.bytes.Decoder;
import dev.rookery.internal.bytes.Encoder;
import dev.rookery.internal.execution.ReplicaFatalError;
import dev.rookery.internal.leader.AbortCoordinator;
import dev.rookery.internal.log.LogRecord;
import dev.rookery.internal.log.ServingHistory;
import dev.rookery.internal.protocol.Failure;
import dev.rookery.internal.util.Invariant;
import dev.rookery.internal.util.MessageText;
import java.util.BitSet;
import java.util.HexFormat;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.BooleanSupplier;
import java.util.function.LongPredicate;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * The log's decisions about commands whose handlers threw an {@link Error}. The table is a function of the log.
 *
 * <p>An error may not happen at every replica, so a replica that meets one undoes the run and holds the command. The
 * leader's {@link AbortCoordinator} then logs one of two decisions, and the first valid decision counts. <i>Retry</i>
 * runs the command again, with a larger stack. <i>Abort</i> makes the error the command's outcome everywhere. An abort
 * is valid only if every replica that {@linkplain ServingHistory may have exposed} the command's effects holds the
 * command, so an acknowledged write is never aborted.
 *
 * <p>If several partitions run the handler, an abort is one partition's vote, and takes effect when all have voted to
 * abort. A partition that has decided to retry answers every such vote with a veto.
 */
public final class AbortTable {
    /** Sends a vote to another partition: the failure for a vote to abort, or null for a veto. */
    public interface Votes {
        void send(int partition, long command, @Nullable Failure failure);
    }

    /** Stops a replica that has finished an aborted command, before the replica has exposed its wrong state. */
    public static final class RanAbortedError extends ReplicaFatalError {
        public RanAbortedError(long command) {
            super(
                    "It has run the command " + HexFormat.of().toHexDigits(command)
                            + " to its end, but the log has a decision to fail that command. Start it with the version"
                            + " of the service and the JVM options that the other replicas had then, or have it rebuilt"
                            + " from them.",
                    null);
        }
    }

    private static final Logger LOG = LoggerFactory.getLogger(AbortTable.class);
    private static final int MAX_ENTRIES = 4096;

    /** The order is part of the snapshot's format. */
    private enum Phase {
        /** Only other partitions have voted. */
        ASKED,
        /** This partition has voted to abort. */
        VOTED,
        ABORTED,
        RETRIED
    }

    private static final class Entry {
        Phase phase = Phase.ASKED;

        /** A bound that is above the command's sequence number. Set when this partition decides. */
        long sequenceBound;

        final BitSet voters = new BitSet();
        final BitSet needed = new BitSet();

        /** The proposed failure, while the entry is open. */
        @Nullable
        Failure failure;

        boolean isOpen() {
            return phase == Phase.ASKED || phase == Phase.VOTED;
        }
    }

    private final String node;
    private final Dispatcher dispatcher;
    private final ServingHistory history;
    private final long instance;
    private final LongPredicate isSkipped;
    private Votes votes = (partition, command, failure) -> {};
    private Runnable onAbort = () -> {};
    private BooleanSupplier repairs = () -> false;

    /** The entries by command id, oldest first. The limit on unfinished commands bounds the open entries. */
    private final Map<Long, Entry> entries = new LinkedHashMap<>();

    /** Decisions about commands below this sequence number may have been evicted, so those are never aborted. */
    private long forgottenBound;

    /**
     * The commands that this replica has finished although this partition has voted to abort them, while the vote is
     * open. This is the only state here that is not a function of the log.
     */
    private final Set<Long> inDoubt = new LinkedHashSet<>();

    public AbortTable(
            String node, long instance, Dispatcher dispatcher, ServingHistory history, LongPredicate isSkipped) {
        this.instance = instance;
        this.isSkipped = isSkipped;
        this.node = node;
        this.dispatcher = dispatcher;
        this.history = history;
    }

    /** Sets the sender of votes, and a listener that runs whenever this partition has voted to abort. */
    public void connect(Votes sender, Runnable listener) {
        votes = sender;
        onAbort = listener;
    }

    /**
     * Sets what is asked when this replica has finished a command that may be aborted. It returns whether the replica
     * will repair its state, and so need not stop.
     */
    public void onDoubt(BooleanSupplier repair) {
        repairs = repair;
    }

    /** Whether this partition has yet to decide about that command. */
    public boolean isUndecided(long command) {
        Entry entry = entries.get(command);
        return entry == null || entry.phase == Phase.ASKED;
    }

    /** The commands that other partitions want to abort, and on which this partition has not voted. */
    public Map<Long, Failure> requests() {
        Map<Long, Failure> requests = new LinkedHashMap<>();
        entries.forEach((command, entry) -> {
            if (entry.phase == Phase.ASKED) {
                requests.put(command, requireNonNull(entry.failure));
            }
        });
        return requests;
    }

    /**
     * Returns the replicas that must hold a command before it can be aborted. A read-only command needs none, because
     * aborting it undoes nothing.
     */
    public List<ServingHistory.Server> mustHold(long sequenceNumber, boolean writes) {
        if (sequenceNumber < forgottenBound) {
            return List.of(new ServingHistory.Server(0, ServingHistory.UNKNOWN));
        }
        return writes ? history.serversOf(sequenceNumber) : List.of();
    }

    public void sequencing(CommandTask task) {
        Entry entry = entries.isEmpty() ? null : entries.get(task.id());
        if (entry != null) {
            task.setMode(entry.phase == Phase.RETRIED ? AbortableTask.Mode.RETRY : AbortableTask.Mode.HELD, null);
        }
    }

    public void read(LogRecord.Retry retry) {
        if (isUndecided(retry.command())) {
            Entry entry = entry(retry.command());
            entry.sequenceBound = retry.sequenceBound();
            retry(retry.command(), entry);
        }
    }

    public void read(LogRecord.Abort abort) {
        long command = abort.command().id();
        long sequenceNumber = abort.command().sequenceNumber();
        if (!isUndecided(command)
                || !mustHold(sequenceNumber, abort.writes()).stream()
                        .allMatch(server -> abort.holders().contains(server.instance()))) {
            return;
        }
        if (setMode(command, AbortableTask.Mode.HELD, abort.failure()) == null) {
            doubt(command);
        }
        Entry entry = entry(command);
        entry.phase = Phase.VOTED;
        entry.sequenceBound = sequenceNumber + 1;
        entry.failure = abort.failure();
        entry.needed.or(abort.otherExecutors());
        entry.needed.stream().forEach(partition -> votes.send(partition, command, abort.failure()));
        onAbort.run();
        count(command, entry);
    }

    /** Applies another partition's vote to abort, or its veto if the failure is null. */
    public void voted(int partition, long command, @Nullable Failure failure) {
        Entry entry = entry(command);
        if (failure == null) {
            if (entry.isOpen()) {
                retry(command, entry);
            }
        } else if (entry.phase == Phase.RETRIED) {
            votes.send(partition, command, null);
        } else if (entry.isOpen()) {
            entry.voters.set(partition);
            if (entry.phase == Phase.ASKED) {
                entry.failure = failure;
                setMode(command, AbortableTask.Mode.HELD, null);
            }
            count(command, entry);
        }
    }

    /** Called when a task has finished although this partition's log has a vote to abort it. */
    public void finishedDespiteVote(CommandTask task) {
        doubt(task.id());
        Entry entry = entries.get(task.id());
        if (inDoubt.contains(task.id()) && (entry == null || entry.phase == Phase.ABORTED)) {
            throw new RanAbortedError(task.id());
        }
        onAbort.run();
    }

    /** Whether this replica has finished a command that may still be aborted. If so, it must not expose its state. */
    public boolean isInDoubt() {
        return !inDoubt.isEmpty();
    }

    /** Stops this replica if it is in doubt and the log names it as the leader or grants it reads. */
    public void checkServing() {
        if (isInDoubt() && history.isServing(instance)) {
            throw new RanAbortedError(inDoubt.iterator().next());
        }
    }

    private void doubt(long command) {
        if (!isSkipped.test(command) && !repairs.getAsBoolean()) {
            inDoubt.add(command);
            checkServing();
        }
    }

    @SuppressWarnings("EnumOrdinal") // The order is fixed by the format.
    public void save(Encoder out) {
        out.number(forgottenBound).list(entries.entrySet(), (item, to) -> {
            Entry entry = item.getValue();
            to.number(item.getKey())
                    .number(entry.phase.ordinal())
                    .number(entry.sequenceBound)
                    .bytes(ByteSlice.of(entry.voters.toByteArray()))
                    .bytes(ByteSlice.of(entry.needed.toByteArray()))
                    .bytes(entry.failure == null ? ByteSlice.EMPTY : entry.failure.body());
        });
    }

    public void load(Decoder in) {
        forgottenBound = in.number();
        for (int left = in.count(); left > 0; left--) {
            Entry entry = new Entry();
            entries.put(in.number(), entry);
            entry.phase = Phase.values()[in.upTo(Phase.values().length - 1)];
            entry.sequenceBound = in.number();
            entry.voters.or(BitSet.valueOf(in.bytes().toArray()));
            entry.needed.or(BitSet.valueOf(in.bytes().toArray()));
            ByteSlice failure = in.bytes();
            entry.failure = entry.isOpen() ? Failure.read(failure) : null;
        }
    }

    private void count(long command, Entry entry) {
        if (entry.phase == Phase.VOTED && entry.needed.stream().allMatch(entry.voters::get)) {
            if (inDoubt.contains(command)) {
                throw new RanAbortedError(command);
            }
            CommandTask task = setMode(command, AbortableTask.Mode.ABORTED, entry.failure);
            if (task != null) {
                LOG.warn(
                        "{} fails the command {}, which threw {}",
                        node,
                        task.describe(),
                        MessageText.line(String.valueOf(entry.failure)));
            }
            entry.phase = Phase.ABORTED;
            entry.failure = null;
        }
    }

    private void retry(long command, Entry entry) {
        Invariant.check(entry.isOpen(), "the decision to abort or retry a command is final");
        inDoubt.remove(command);
        entry.phase = Phase.RETRIED;
        entry.failure = null;
        entry.voters.stream().forEach(partition -> votes.send(partition, command, null));
        setMode(command, AbortableTask.Mode.RETRY, null);
    }

    /**
     * Sets the mode of the command's task, and returns the task. Returns null if the command has finished, here or in
     * the snapshot that this replica has loaded.
     */
    private @Nullable CommandTask setMode(long command, AbortableTask.Mode mode, @Nullable Failure failure) {
        CommandTask task = dispatcher.findUnfinished(command);
        if (task != null) {
            task.setMode(mode, failure);
        }
        return task;
    }

    private Entry entry(long command) {
        if (entries.size() >= MAX_ENTRIES && !entries.containsKey(command)) {
            entries.entrySet().stream()
                    .filter(item -> !item.getValue().isOpen())
                    .findFirst()
                    .ifPresent(oldest -> {
                        forgottenBound = Math.max(forgottenBound, oldest.getValue().sequenceBound);
                        entries.remove(oldest.getKey());
                    });
        }
        return entries.computeIfAbsent(command, unused -> new Entry());
    }
}
