package dev.rookery.internal.leader;

import dev.rookery.internal.bytes.ByteSlice;
import dev.rookery.internal.bytes.MalformedException;
import dev.rookery.internal.config.SizeLimits;
import dev.rookery.internal.log.LogRecord;
import dev.rookery.internal.monitor.StallDetector;
import dev.rookery.internal.protocol.Envelope;
import dev.rookery.internal.routing.RouterLoad;
import dev.rookery.internal.sequencer.CommandCheck;
import java.util.List;

/**
 * Checks clients' commands as the leader batches them. Replicas could disagree on these checks, so the leader decides
 * and the log records the result.
 */
final class CommandValidator {
    private final SizeLimits limits;
    private final CommandCheck check;
    private final RouterLoad load;
    private final StallDetector stalls;
    private final GrowthController growth;
    private final SlotRecorder slots;

    CommandValidator(
            SizeLimits limits,
            CommandCheck check,
            RouterLoad load,
            StallDetector stalls,
            GrowthController growth,
            SlotRecorder slots) {
        this.slots = slots;
        this.limits = limits;
        this.check = check;
        this.load = load;
        this.stalls = stalls;
        this.growth = growth;
    }

    /**
     * Marks the commands that cannot be decoded. Also marks as busy the commands that would wait for a stuck command,
     * or behind too many that wait for other partitions, so that they cannot fill the scheduler and block the rest.
     * The same goes for writes that might overfill the store. Returns the records to log, in order.
     */
    List<LogRecord> validate(LogRecord record) {
        if (record instanceof LogRecord.Submit submit) {
            try {
                int recordBytes = submit.size();
submit.requests().forEach((index, number, type, ordering, body) -> {
                    if ((submit.unknownTypes() & (1L << type)) == 0 && limits.refusal(body.length()) == null) {
                        validate(submit, recordBytes, index, submit.requests().types().get(type), body);
                    }
                });
            } catch (MalformedException brokenClient) {
                // The sequencer will close the session when it reaches the same command.
            }
        }
        LogRecord.Slots before = slots.take(record);
        return before == null ? List.of(record) : List.of(before, record);
    }

    private void validate(LogRecord.Submit submit, int recordBytes, int index, String type, ByteSlice body) {
        Envelope command;
        try {
            command = Envelope.read(type, body);
        } catch (MalformedException refusedByTheSequencer) {
            return;
        }
        if (check.whyUnreadable(command) != null) {
            submit.unreadable().set(index);
        } else if (stalls.blocks(command.footprint())
                || (load.isOverCommandLimit() && load.wouldWait(command.footprint(), submit.session()))
                || (!command.footprint().isReadOnly() && !command.runsNoHandler() && !growth.tryAdmitWrite())
                || !slots.tryAdd(recordBytes, index, command)) {
            submit.shed().set(index);
        }
    }
}
