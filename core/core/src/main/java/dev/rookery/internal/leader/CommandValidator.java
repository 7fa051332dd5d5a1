package dev.rookery.internal.leader;

import dev.rookery.internal.bytes.MalformedException;
import dev.rookery.internal.log.AdmissionCandidates;
import dev.rookery.internal.log.LogRecord;
import dev.rookery.internal.monitor.StallDetector;
import dev.rookery.internal.protocol.Envelope;
import dev.rookery.internal.routing.RouterLoad;
import dev.rookery.scheduling.Footprint;
import java.util.BitSet;
import java.util.List;

/**
 * Checks clients' commands against the replica's load as the leader batches them, after the {@link CommandPrecheck}.
 * Replicas could disagree on these checks, so the leader decides and the log records the result.
 */
final class CommandValidator {
    private final CommandPrecheck precheck;
    private final RouterLoad load;
    private final StallDetector stalls;
    private final GrowthController growth;

    CommandValidator(CommandPrecheck precheck, RouterLoad load, StallDetector stalls, GrowthController growth) {
        this.precheck = precheck;
        this.load = load;
        this.stalls = stalls;
        this.growth = growth;
    }

    /**
     * Marks as busy the commands that would wait for a stuck command, or behind too many that wait for other
     * partitions, so that they cannot fill the scheduler and block the rest. The same goes for writes that might
     * overfill the store. Returns the records to log, in order.
     */
    List<LogRecord> validate(LogRecord record) {
        LogRecord.Slots before = null;
        if (record instanceof LogRecord.Submit submit && submit.candidates() != null) {
            AdmissionCandidates candidates = submit.candidates();
            if (stalls.blocksAny() || load.isOverCommandLimit()) {
                shedWaiting(submit, candidates.all());
            }
            shedGrowing(submit.shed(), candidates.writes());
            before = candidates.slots();
        } else if (record instanceof LogRecord.Fire fire) {
            before = precheck.slotsOf(fire);
        }
        return before == null ? List.of(record) : List.of(before, record);
    }

    /** Decodes the footprints again, since keeping them for this rare case would take many times the frame's memory. */
    private void shedWaiting(LogRecord.Submit submit, BitSet candidates) {
        try {
            submit.requests().forEach((index, number, type, ordering, body) -> {
                if (candidates.get(index)) {
                    Footprint footprint = Envelope.read(
                                    submit.requests().types().get(type), body)
                            .footprint();
                    if (stalls.blocks(footprint)
                            || (load.isOverCommandLimit() && load.wouldWait(footprint, submit.session()))) {
                        submit.shed().set(index);
                    }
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
