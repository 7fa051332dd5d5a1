package dev.rookery.internal.leader;

import dev.rookery.internal.bytes.MalformedException;
import dev.rookery.internal.config.SizeLimits;
import dev.rookery.internal.log.LogRecord;
import dev.rookery.internal.log.PrecheckedCommands;
import dev.rookery.internal.monitor.StallDetector;
import dev.rookery.internal.protocol.Envelope;
import dev.rookery.internal.protocol.RequestBatch;
import dev.rookery.internal.protocol.SystemCommand;
import dev.rookery.internal.routing.RouterLoad;
import dev.rookery.scheduling.Footprint;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.List;
import java.util.function.ObjIntConsumer;

/**
 * Checks clients' commands against the replica's load as the leader batches them, after the {@link CommandPrecheck}.
 * Replicas could disagree on these checks, so the leader decides and the log records the result.
 */
final class CommandValidator {
    private final CommandPrecheck precheck;
    private final RouterLoad load;
    private final StallDetector stalls;
    private final GrowthController growth;
    private final ContendedKeys contended;

    CommandValidator(
            CommandPrecheck precheck,
            RouterLoad load,
            StallDetector stalls,
            GrowthController growth,
            ContendedKeys contended) {
        this.precheck = precheck;
        this.load = load;
        this.stalls = stalls;
        this.growth = growth;
        this.contended = contended;
    }

    /**
     * Marks as busy the commands that would wait for a stuck command, or behind too many that wait for other
     * partitions, so that they cannot fill the scheduler and block the rest. The same goes for writes that might
     * overfill the store. Makes the commands on {@link ContendedKeys} exclusive. Returns the records to log, in order.
     */
    List<LogRecord> validate(LogRecord record) {
        List<LogRecord> records = new ArrayList<>(2);
        LogRecord validated = record;
        LogRecord.Slots slots = null;
        if (record instanceof LogRecord.Submit submit && submit.candidates() != null) {
            PrecheckedCommands candidates = submit.candidates();
            if (stalls.blocksAny() || load.isOverCommandLimit()) {
                shedWaiting(submit, candidates.all());
            }
            shedGrowing(submit.shed(), candidates.writes());
            admitExclusive(submit, candidates, records);
            slots = candidates.slots();
        } else if (record instanceof LogRecord.Fire fire) {
            slots = precheck.slotsOf(Envelope.read(SystemCommand.Timer.FIRE.wireName(), fire.body()));
        } else if (record instanceof LogRecord.Rerun rerun) {
            Envelope command = rerun.command();
            validated = admits(command, rerun.session()) ? rerun : rerun.asShed();
            slots = precheck.slotsOf(command);
        }
        if (slots != null) {
            records.add(slots);
        }
        records.add(validated);
        return records;
    }

    /** An exclusive command would make the whole partition wait for what holds up a few keys. */
    boolean admitsExclusive() {
        return !stalls.isHeldUp() && !load.isOverCommandLimit();
    }

    private boolean wouldWaitLong(Footprint footprint, long session) {
        return stalls.blocks(footprint) || (load.isOverCommandLimit() && load.wouldWait(footprint, session));
    }

    private boolean admits(Envelope rerun, long session) {
        return (!rerun.isExclusive() || admitsExclusive())
                && !wouldWaitLong(rerun.footprint(), session)
                && (rerun.footprint().isReadOnly() || growth.tryAdmitWrite());
    }

    /** Decides which commands are exclusive, and adds the record that says where this differs from the client's marks. */
    private void admitExclusive(LogRecord.Submit submit, PrecheckedCommands candidates, List<LogRecord> records) {
        boolean admits = admitsExclusive();
        if (submit.size() <= SizeLimits.BATCH_TARGET_BYTES) {
            BitSet changed = admits ? grantToContended(submit, candidates) : candidates.exclusive();
            if (!changed.isEmpty()) {
                records.add(new LogRecord.SetExclusive(admits, changed));
            }
        } else if (!admits) {
            // The largest frame leaves no room in its entry for another record.
            submit.shed().or(candidates.exclusive());
        }
    }

    /** Adds credit for the commands that came as exclusive, and spends it on others, whose indices it returns. */
    private BitSet grantToContended(LogRecord.Submit submit, PrecheckedCommands candidates) {
        BitSet granted = new BitSet(0);
        RequestBatch requests = submit.requests();
        if (!candidates.exclusive().isEmpty() || contended.hasAnyOf(requests.types())) {
            forEachCandidate(requests, candidates.all(), (command, index) -> {
                if (command.isExclusive()) {
                    contended.addCredit(command);
                } else if (!submit.shed().get(index) && contended.tryMakeExclusive(command)) {
                    granted.set(index);
                }
            });
        }
        return granted;
    }

    private void shedWaiting(LogRecord.Submit submit, BitSet candidates) {
        forEachCandidate(submit.requests(), candidates, (command, index) -> {
            if (command.system() != SystemCommand.Placement.LOCATE
                    && wouldWaitLong(command.footprint(), submit.session())) {
                submit.shed().set(index);
            }
        });
    }

    /** Decodes the footprints again, since keeping them for these rare cases would take many times the frame's memory. */
    private static void forEachCandidate(RequestBatch requests, BitSet candidates, ObjIntConsumer<Envelope> action) {
        try {
            requests.forEach((index, number, type, ordering, body) -> {
                if (candidates.get(index)) {
                    action.accept(Envelope.read(requests.types().get(type), body), index);
                }
            });
        } catch (MalformedException brokenClient) {
            // The sequencer will close the session when it reaches the same command.
        }
    }

    private void shedGrowing(BitSet shed, BitSet writes) {
        for (int index = writes.nextSetBit(0); index >= 0; index = writes.nextSetBit(index + 1)) {
            if (!shed.get(index) && !growth.tryAdmitWrite()) {
                shed.set(index);
            }
        }
    }
}
