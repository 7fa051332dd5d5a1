package dev.rookery.internal.leader;

import dev.rookery.internal.bytes.ByteSlice;
import dev.rookery.internal.bytes.Encoder;
import dev.rookery.internal.log.LogRecord;
import dev.rookery.internal.placement.CommandSlots;
import dev.rookery.internal.placement.Placement;
import dev.rookery.internal.protocol.Envelope;
import org.jspecify.annotations.Nullable;

/** Gathers the {@link CommandSlots} of the commands in one record, for the {@link LogRecord.Slots} that precedes it. */
final class SlotRecorder {
    /** For the lengths, and the record's own tag. */
    private static final int SLACK_BYTES = 32;

    private final Placement placement;
    private final int maxBytes;
    private @Nullable Encoder out;
    private int commands;

    /** @param maxBytes the room that the commands' own record leaves in an entry */
    SlotRecorder(Placement placement, int maxBytes) {
        this.placement = placement;
        this.maxBytes = maxBytes;
    }

    /**
     * Adds the slots of a command. Indexes must rise. Returns false if they do not fit, which takes a far larger frame
     * than a client of this library sends.
     */
    boolean tryAdd(int index, Envelope command) {
        ByteSlice slots = CommandSlots.of(command, placement).encoded();
        if ((out == null ? 0 : out.size()) + index - commands + slots.length() + SLACK_BYTES > maxBytes) {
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

    /** Null if no command was added. */
    LogRecord.@Nullable Slots record() {
        return out == null ? null : new LogRecord.Slots(out.done());
    }
}
