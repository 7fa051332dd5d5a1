package dev.rookery.internal.sequencer;

import dev.rookery.internal.bytes.ByteSlice;
import dev.rookery.internal.bytes.MalformedException;
import dev.rookery.internal.log.LogRecord;
import dev.rookery.internal.monitor.StallDetector;
import dev.rookery.internal.protocol.Envelope;
import dev.rookery.internal.replica.Site;
import dev.rookery.scheduling.Footprint;
import org.jspecify.annotations.Nullable;

/**
 * A leader's verdicts on clients' commands as they go into a batch. Replicas could differ on each, so the leader decides and the log
 * records it.
 */
public final class CommandValidator {
    private final Site site;
    private final CommandRouter router;
    private final StallDetector stalls;

    public CommandValidator(Site site, CommandRouter router, StallDetector stalls) {
        this.site = site;
        this.router = router;
        this.stalls = stalls;
    }

    /**
     * Marks the commands that cannot be decoded. It also marks those that would wait for a stuck command, or join many that wait for
     * other partitions, so that they cannot fill the scheduler and shut out the rest.
     */
    public LogRecord screen(LogRecord record) {
        if (record instanceof LogRecord.Submit submit) {
            try {
                submit.requests().forEach((index, number, type, turn, body) -> {
                    if ((submit.unknownTypes() & (1L << type)) == 0
                            && site.limits().refusal(body.length()) == null) {
                        screen(submit, index, submit.requests().types().get(type), body);
                    }
                });
            } catch (MalformedException brokenClient) {
                // The sequencer ends its session at the same command.
            }
        }
        return record;
    }

    /** Why this replica cannot take a command of a known type, or null. Only the leader's answer counts. */
    public static @Nullable String whyUnreadable(Site site, String type, ByteSlice body) {
        try {
            return whyUnreadable(site, Envelope.read(type, body));
        } catch (MalformedException refusedByTheSequencer) {
            return null;
        }
    }

    private static @Nullable String whyUnreadable(Site site, Envelope command) {
        try {
            String why = site.executor().whyUndecodable(command);
            if (why == null) {
                place(site, command.footprint());
            }
            return why;
        } catch (StackOverflowError | OutOfMemoryError | AssertionError | LinkageError e) {
            return command.type() + " cannot be decoded or placed: " + e;
        }
    }

    /** For a read that skips the log, and so has had no verdict. */
    static boolean cannotPlace(Site site, Footprint footprint) {
        try {
            place(site, footprint);
            return false;
        } catch (StackOverflowError | OutOfMemoryError | AssertionError | LinkageError e) {
            return true;
        }
    }

    /** The sequencer calls the service's oracle, and could not go on after an error there. */
    private static void place(Site site, Footprint footprint) {
        try {
            for (int i = 0; site.isPartitioned() && i < footprint.keyCount(); i++) {
                site.placement().owner(footprint.key(i));
            }
        } catch (RuntimeException refusedByTheSequencer) {
            // An exception is the same at every replica.
        }
    }

    private void screen(LogRecord.Submit submit, int index, String type, ByteSlice body) {
        Envelope command;
        try {
            command = Envelope.read(type, body);
        } catch (MalformedException refusedByTheSequencer) {
            return;
        }
        if (whyUnreadable(site, command) != null) {
            submit.unreadable().set(index);
        } else if (stalls.blocks(command.footprint())
                || (router.isCrowded() && router.wouldWait(command.footprint(), submit.session()))) {
            submit.shed().set(index);
        }
    }
}
