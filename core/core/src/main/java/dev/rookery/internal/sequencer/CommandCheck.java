package dev.rookery.internal.sequencer;

import dev.rookery.internal.bytes.ByteSlice;
import dev.rookery.internal.bytes.MalformedException;
import dev.rookery.internal.execution.CommandExecutor;
import dev.rookery.internal.placement.CurrentPlacement;
import dev.rookery.internal.protocol.Envelope;
import dev.rookery.scheduling.Footprint;
import org.jspecify.annotations.Nullable;

/** Tries the service's own code on a command, outside the sequencer: its decoding, and its oracle's placement of the keys. */
public final class CommandCheck {
    private final CommandExecutor executor;
    private final CurrentPlacement placement;
    private final boolean isPartitioned;

    public CommandCheck(CommandExecutor executor, CurrentPlacement placement, boolean isPartitioned) {
        this.executor = executor;
        this.placement = placement;
        this.isPartitioned = isPartitioned;
    }

    /** Why this replica cannot take a command of a known type, or null. Only the leader's answer counts. */
    public @Nullable String whyUnreadable(String type, ByteSlice body) {
        try {
            return whyUnreadable(Envelope.read(type, body));
        } catch (MalformedException refusedByTheSequencer) {
            return null;
        }
    }

    public @Nullable String whyUnreadable(Envelope command) {
        try {
            String why = executor.whyUndecodable(command);
            if (why == null) {
                place(command.footprint());
            }
            return why;
        } catch (StackOverflowError | OutOfMemoryError | AssertionError | LinkageError e) {
            return command.type() + " cannot be decoded or placed: " + e;
        }
    }

    /** For a read that skips the log, which no leader has checked. */
    boolean cannotPlace(Footprint footprint) {
        try {
            place(footprint);
            return false;
        } catch (StackOverflowError | OutOfMemoryError | AssertionError | LinkageError e) {
            return true;
        }
    }

    /** The sequencer calls the service's oracle, and could not go on after an error there. */
    private void place(Footprint footprint) {
        try {
            for (int i = 0; isPartitioned && i < footprint.keyCount(); i++) {
                placement.get().owner(footprint.key(i));
            }
        } catch (RuntimeException refusedByTheSequencer) {
            // An exception is the same at every replica.
        }
    }
}
