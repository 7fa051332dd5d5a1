package dev.rookery.internal.sequencer;

import dev.rookery.internal.bytes.ByteSlice;
import dev.rookery.internal.bytes.MalformedException;
import dev.rookery.internal.execution.CommandExecutor;
import dev.rookery.internal.placement.CurrentPlacement;
import dev.rookery.internal.placement.Placement;
import dev.rookery.internal.protocol.Envelope;
import dev.rookery.scheduling.Footprint;
import org.jspecify.annotations.Nullable;

/**
 * Tries the service's code on a command before the sequencer depends on it: decodes the command, and has the service's
 * oracle locate its keys. Thread-safe.
 */
public final class CommandCheck {
    private final CommandExecutor executor;
    private final Placement placement;
    private final CurrentPlacement current;

    /** Call on the event loop. */
    public CommandCheck(CommandExecutor executor, CurrentPlacement current) {
        this.executor = executor;
        this.placement = current.get();
        this.current = current;
    }

    /**
     * Returns why this replica cannot decode or route a command of a known type, or null if it can. Only the leader's
     * answer is logged.
     */
    public @Nullable String whyUnreadable(String type, ByteSlice body) {
        try {
            return whyUnreadable(Envelope.read(type, body));
        } catch (MalformedException refusedByTheSequencer) {
            return null;
        }
    }

    public @Nullable String whyUnreadable(Envelope command) {
        try {
            String why = executor.decoder().whyUndecodable(command);
            if (why == null) {
                locateKeys(command.footprint());
            }
            return why;
        } catch (StackOverflowError | OutOfMemoryError | AssertionError | LinkageError e) {
            return command.type() + " cannot be decoded or placed: " + e;
        }
    }

    /**
     * Whether the service's oracle throws an error on these keys. For reads that skip the log and the leader's check.
     */
    boolean cannotRoute(Footprint footprint) {
        try {
            locateKeys(footprint);
            return false;
        } catch (StackOverflowError | OutOfMemoryError | AssertionError | LinkageError e) {
            return true;
        }
    }

    /**
     * Calls the service's oracle on each key, as the sequencer will. An {@link Error} there would stop the sequencer.
     */
    private void locateKeys(Footprint footprint) {
        if (!current.checksSlots()) {
            return;
        }
        for (int i = 0; i < footprint.keyCount(); i++) {
            placement.keySlot(footprint.key(i));
        }
    }
}
