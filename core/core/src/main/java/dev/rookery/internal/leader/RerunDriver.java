package dev.rookery.internal.leader;

import dev.rookery.internal.config.SizeLimits;
import dev.rookery.internal.dispatch.CommandTask;
import dev.rookery.internal.execution.Invocation;
import dev.rookery.internal.log.LogRecord;
import dev.rookery.internal.protocol.Envelope;
import dev.rookery.internal.protocol.Frame;
import dev.rookery.internal.protocol.Outcome;
import dev.rookery.internal.session.ReplySlot;
import dev.rookery.internal.state.ReplicatedState;
import java.util.HashMap;
import java.util.Map;

/**
 * Logs a {@link LogRecord.Rerun} for a client's command that has needed more keys of this partition, and keeps that
 * outcome from the client meanwhile. For the event loop only.
 *
 * <p>A client that hears of a miss sends the command again under a new number, so no miss may be both sent and rerun.
 * A leader therefore reruns only what was sequenced after the log named it, which no earlier leader has answered. A
 * later leader answers only once the log has named it in turn, and from then on this leader's records do not count.
 */
public final class RerunDriver {
    private record Command(long session, long number) {}

    /**
     * A withheld outcome counts against its session's budget, and its record waits for room in the dispatcher. If such
     * outcomes could exceed that budget, the commands that must make the room would wait for them.
     */
    private final long maxPendingBytes;

    private final ReplicatedState state;
    private final ContendedKeys contended;
    private final RecordQueue queue;

    /** The commands whose rerun the sequencer has yet to read, with the bytes of each one's outcome and record. */
    private final Map<Command, Long> pending = new HashMap<>();

    private long pendingBytes;

    private long firstSequenceNumber = Long.MAX_VALUE;

    RerunDriver(ReplicatedState state, ContendedKeys contended, RecordQueue queue, int capacity) {
        this.maxPendingBytes = (long) capacity * SizeLimits.RESULT_BYTES_PER_COMMAND / 2;
        this.state = state;
        this.contended = contended;
        this.queue = queue;
    }

    /** Call once the log has named this leader. */
    void establish() {
        firstSequenceNumber = state.sessions().nextSequenceNumber();
    }

    /** Called when a task's last run has ended, before its outcome is sent. */
    public void ran(CommandTask task) {
        Outcome outcome = task.outcome();
        ReplySlot slot = task.slot();
        if (outcome == null
                || outcome.kind() != Outcome.Kind.NEEDS
                || slot == null
                || !slot.isLogged()
                || slot.sessionId() == Frame.Attach.NEW
                || task.isMultiPartition()
                || task.sequenceNumber() < firstSequenceNumber) {
            return;
        }
        int self = state.self().partition();
        Envelope missed = task.invocation().envelope();

        if (slot.isRerun() && !missed.mayBeExclusive()) {
            // Nothing bounds this command's runs but its client's timeout.
            return;
        }
        if (slot.isRerun() && !missed.isExclusive()) {
            contended.addCredit(missed);
        }
        Envelope wider = missed.widen(outcome.needed());
        if (!state.placement().isOnlyDestination(self, wider.footprint())) {
            return;
        }
        wider = wider.withExclusive(slot.isRerun() || missed.isExclusive() || contended.tryMakeExclusive(missed));
        LogRecord.Rerun rerun = new LogRecord.Rerun(
                slot.sessionId(),
                slot.number(),
                task.sequenceNumber(),
                Invocation.rerunSeed(task.id()),
                slot.isOrdered(),
                false,
                wider.type(),
                wider.body());
        long bytes = (long) outcome.body().length() + rerun.size();
        if (pendingBytes + bytes <= maxPendingBytes) {
            pending.put(new Command(slot.sessionId(), slot.number()), bytes);
            pendingBytes += bytes;
            queue.add(rerun, null);
        }
    }

    /** Called just before the sequencer applies the record. */
    public void read(LogRecord.Rerun rerun) {
        Long bytes = pending.remove(new Command(rerun.session(), rerun.number()));
        pendingBytes -= bytes == null ? 0 : bytes;
    }

    /** Whether the client must not be sent this outcome, because another will replace it. */
    boolean withholds(long session, long number, Outcome outcome) {
        return outcome.kind() == Outcome.Kind.NEEDS && pending.containsKey(new Command(session, number));
    }
}
