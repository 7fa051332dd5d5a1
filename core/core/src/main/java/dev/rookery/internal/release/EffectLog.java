package dev.rookery.internal.release;

import dev.rookery.internal.bytes.ByteSlice;
import dev.rookery.internal.bytes.Encoder;
import dev.rookery.internal.codehash.BuildId;
import dev.rookery.internal.config.SizeLimits;
import dev.rookery.internal.dispatch.CommandTask;
import dev.rookery.internal.dispatch.HandlerRunner;
import dev.rookery.internal.log.LogRecord;
import dev.rookery.internal.session.ByteBudget;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * Carries the effects of commands from the active build to the standbys. Each replica of the active build keeps a
 * command's effects until it reads them in the log, so that any of them can log them as the next leader. A standby's
 * task stays parked until then. For the event loop only.
 */
final class EffectLog {
    private static final int PIECE_BYTES = SizeLimits.BATCH_TARGET_BYTES;

    /** A command whose effects are not yet in the log. */
    private static final class Open {
        final HandlerRunner runner;

        /** Null once the task is retired. */
        @Nullable
        CommandTask task;

        @Nullable
        ByteSlice recorded;

        /** The pieces so far, by their source. Two leaders' records of one command may differ in a failure's message. */
        final Map<Long, Encoder> pieces = new HashMap<>(0);

        Open(CommandTask task, HandlerRunner runner) {
            this.task = task;
            this.runner = runner;
        }
    }

    private final long build;
    private final long instance;
    private final int capacity;
    private final ActiveBuild active;
    private final ResultVerifier confirmation;

    /** By sequence number. A leader admits no commands while it {@linkplain #hasRoom has no room} here. */
    private final NavigableMap<Long, Open> open = new TreeMap<>();

    /** The effects that are recorded and not yet logged. A command waits while earlier ones have too many bytes here. */
    private final ByteBudget recorded;

    /** The effects that a standby has read and not yet replayed. */
    private final ByteBudget supplied;

    private long firstSequenceNumber;

    /** From this sequence number on, this copy of the state has sequenced only commands of other builds. */
    private long otherBuildsFrom;

    private boolean expectsEffects = true;

    /** Set while this replica leads, and its state is confirmed. */
    private @Nullable Consumer<LogRecord> log;

    EffectLog(long build, long instance, int capacity, ActiveBuild active, ResultVerifier confirmation) {
        this.build = build;
        this.instance = instance;
        this.capacity = capacity;
        this.recorded = new ByteBudget((long) capacity * SizeLimits.RESULT_BYTES_PER_COMMAND);
        this.supplied = new ByteBudget(recorded.maxBytes());
        this.active = active;
        this.confirmation = confirmation;
    }

    /** Says that a snapshot holds the commands below this sequence number, so this replica has not recorded them. */
    void startAt(long sequenceNumber) {
        firstSequenceNumber = sequenceNumber;
        otherBuildsFrom = sequenceNumber;
    }

    /** Whether that command and all later ones so far are of other builds, and did not come in a snapshot. */
    boolean hasOnlyOtherBuildsFrom(long sequenceNumber) {
        return sequenceNumber >= otherBuildsFrom;
    }

    boolean isEmpty() {
        return open.isEmpty();
    }

    boolean hasRoom() {
        return open.size() < capacity && !recorded.isExceeded();
    }

    boolean isOverByteLimit() {
        return supplied.isExceeded();
    }

    void sequencing(CommandTask task) {
        boolean isOwn = BuildId.includes(task.build(), build);
        if (isOwn || active.id() == ActiveBuild.NONE) {
            otherBuildsFrom = task.sequenceNumber() + 1;
        }
        boolean isRecorded = active.logsEffects() && expectsEffects;
        if ((isOwn && !active.logsEffects())
                || task.build() == ActiveBuild.NONE
                || !task.invocation().envelope().runsServiceCode()) {
            return;
        }
        HandlerRunner runner = isOwn
                ? new RecordingRunner(task.sequenceNumber(), recorded)
                : new StandbyRunner(task.invocation(), active.logsEffects(), confirmation::cannotConfirm);
        task.runThrough(runner);
        if (isRecorded) {
            open.put(task.sequenceNumber(), new Open(task, runner));
        } else {
            supply(task, runner, null);
        }
    }

    void retired(CommandTask task) {
        supplied.release(task.sequenceNumber());
        Open entry = open.isEmpty() ? null : open.get(task.sequenceNumber());
        if (entry != null && entry.runner instanceof RecordingRunner recording) {
            entry.task = null;
            entry.recorded = recording.takeEffects();
            append(task.sequenceNumber(), entry);
        }
    }

    /** Logs all that is recorded, now and from now on. */
    void startLogging(Consumer<LogRecord> leadersLog) {
        if (log == null) {
            log = leadersLog;
            if (firstSequenceNumber > 0) {
                leadersLog.accept(new LogRecord.EffectsGap(firstSequenceNumber));
            }
            open.forEach(this::append);
        }
    }

    void stopLogging() {
        log = null;
    }

    void read(LogRecord.Effects piece) {
        Open entry = open.get(piece.sequenceNumber());
        if (entry == null) {
            return;
        }
        ByteSlice whole = piece.bytes();
        if (whole.length() < piece.totalBytes()) {
            Encoder joined = entry.pieces.computeIfAbsent(piece.source(), source -> new Encoder());
            if (piece.offset() != joined.size() || joined.raw(whole).size() < piece.totalBytes()) {
                return;
            }
            whole = joined.done();
        }
        open.remove(piece.sequenceNumber());
        close(entry, whole);
    }

    void read(LogRecord.EffectsGap gap) {
        SortedMap<Long, Open> lost = open.headMap(gap.sequenceBound());
        List<Open> entries = List.copyOf(lost.values());
        lost.clear();
        entries.forEach(entry -> close(entry, null));
    }

    /** Says that the log has no more entries, so no task may wait for effects. */
    void endOfLog() {
        expectsEffects = false;
        read(new LogRecord.EffectsGap(Long.MAX_VALUE));
    }

    private void close(Open entry, @Nullable ByteSlice effects) {
        supply(entry.task, entry.runner, effects);
    }

    private void supply(@Nullable CommandTask task, HandlerRunner runner, @Nullable ByteSlice effects) {
        if (runner instanceof RecordingRunner recording) {
            recording.discard();
        } else if (runner instanceof StandbyRunner standby && task != null) {
            if (effects == null) {
                confirmation.ranByOtherBuild(task);
            } else if (supplied.isLarge(effects)) {
                supplied.charge(task.sequenceNumber(), effects);
            }
            // A copy, so that a task that waits does not keep the whole batch in memory.
            standby.supply(effects == null ? null : Effects.read(effects.copy()));
            task.resumeIfUnfinished();
        }
    }

    private void append(long sequenceNumber, Open entry) {
        ByteSlice effects = entry.recorded;
        if (log == null || effects == null) {
            return;
        }
        long source = effects.length() > PIECE_BYTES ? instance : 0;
        for (int offset = 0; offset < effects.length(); offset += PIECE_BYTES) {
            int length = Math.min(PIECE_BYTES, effects.length() - offset);
            log.accept(new LogRecord.Effects(
                    sequenceNumber,
                    source,
                    offset,
                    effects.length(),
                    new ByteSlice(effects.array(), effects.offset() + offset, length)));
        }
    }
}
