package dev.rookery.internal.leader;

import dev.rookery.internal.bytes.ByteSlice;
import dev.rookery.internal.bytes.Encoder;
import dev.rookery.internal.environment.ReplicaContext;
import dev.rookery.internal.log.LogRecord;
import dev.rookery.internal.placement.CommandSlots;
import dev.rookery.internal.placement.CurrentPlacement;
import dev.rookery.internal.protocol.Envelope;
import dev.rookery.internal.protocol.SystemCommand;
import org.jspecify.annotations.Nullable;

/** Gathers the {@link CommandSlots} of the commands in one record, for the {@link LogRecord.Slots} that precedes it. */
final class SlotRecorder {
    /** For the lengths, and the record's own tag. */
    private static final int SLACK_BYTES = 32;

    private final CurrentPlacement placement;
    private final boolean usesOracle;
    private final int maxRecordBytes;
    private @Nullable Encoder out;
    private int commands;

    SlotRecorder(ReplicaContext context, CurrentPlacement placement) {
        this.placement = placement;
        this.usesOracle = context.usesServiceOracle();
        this.maxRecordBytes = context.limits().maxFrameBytes();
    }

    /**
     * Adds the slots of a record's command. Indexes must rise. Returns false if both records would no longer fit in an
     * entry, which takes a far larger frame than a client of this library sends.
     */
    boolean tryAdd(int recordBytes, int index, Envelope command) {
        if (!usesOracle) {
            return true;
        }
        ByteSlice slots = CommandSlots.of(command, placement.get()).encoded();
        int bytes = (out == null ? 0 : out.size()) + index - commands + slots.length() + SLACK_BYTES;
        if (recordBytes + bytes > maxRecordBytes) {
            return false;
        }
        out = out == null ? new Encoder() : out;
        for (; commands < index; commands++) {
            out.bytes(ByteSlice.EMPTY);
        }
        out.bytes(slots);
        commands++;
        return true;
    }

    /** The record that must be logged right before this one, which has just been validated, or null. */
    LogRecord.@Nullable Slots take(LogRecord record) {
        if (usesOracle && record instanceof LogRecord.Fire fire) {
            // A timer's command is within the limit on commands, so its slots fit.
            tryAdd(0, 0, Envelope.read(SystemCommand.Timer.FIRE.wireName(), fire.body()));
        }
        LogRecord.Slots slots = out == null ? null : new LogRecord.Slots(out.done());
        out = null;
        commands = 0;
        return slots;
    }
}
