package dev.rookery.internal.leader;

import dev.rookery.internal.bytes.ByteSlice;
import dev.rookery.internal.bytes.MalformedException;
import dev.rookery.internal.config.SizeLimits;
import dev.rookery.internal.environment.ReplicaContext;
import dev.rookery.internal.execution.CommandExecutor;
import dev.rookery.internal.log.LogRecord;
import dev.rookery.internal.log.PrecheckedCommands;
import dev.rookery.internal.placement.CurrentPlacement;
import dev.rookery.internal.placement.Placement;
import dev.rookery.internal.protocol.Envelope;
import dev.rookery.internal.protocol.RequestBatch;
import dev.rookery.internal.routing.CommandRouter;
import dev.rookery.internal.sequencer.CommandCheck;
import java.util.BitSet;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * The leader's checks of new commands that need none of the replica's state: whether the service knows and can decode
 * each, and where its oracle puts the keys. Thread-safe, so that I/O threads can run them. The {@link CommandValidator}
 * does the rest.
 */
final class CommandPrecheck {
    private final CommandExecutor executor;
    private final CurrentPlacement current;
    private final CommandRouter router;
    private final Placement placement;
    private final CommandCheck check;
    private final SizeLimits limits;
    private final boolean usesOracle;

    /** Call on the event loop. A key has the same slot in all of a replica's placements, so the first serves. */
    CommandPrecheck(ReplicaContext context, CommandExecutor executor, CurrentPlacement current, CommandRouter router) {
        this.router = router;
        this.executor = executor;
        this.current = current;
        this.placement = current.get();
        this.check = new CommandCheck(executor, current);
        this.limits = context.limits();
        this.usesOracle = context.usesServiceOracle();
    }

    /** The record of a session's commands, with the results of the checks. */
    LogRecord.Submit check(long session, RequestBatch requests) {
        LogRecord.Submit marked = new LogRecord.Submit(session, unknown(requests.types()), requests);
        boolean logsSlots = logsSlots();
        BitSet passed = new BitSet(requests.count());
        BitSet writes = new BitSet(requests.count());
        BitSet exclusive = new BitSet(0);
        SlotRecorder slots = new SlotRecorder(placement, limits.maxFrameBytes() - marked.size());
        try {
            requests.forEach((index, number, type, ordering, body) -> {
                Envelope command = (marked.unknownTypes() & (1L << type)) == 0
                        ? envelope(requests.types().get(type), body)
                        : null;
                if (command == null) {
                    return;
                }
                if (check.whyUnreadable(command) != null) {
                    marked.unreadable().set(index);
                } else if (logsSlots && !slots.tryAdd(index, command)) {
                    marked.shed().set(index);
                } else {
                    passed.set(index);
                    exclusive.set(index, command.isExclusive());
                    writes.set(index, !command.footprint().isReadOnly() && !command.runsNoHandler());
                }
            });
        } catch (MalformedException brokenClient) {
            // The sequencer will close the session when it reaches the same command.
        }
        return new LogRecord.Submit(
                session,
                marked.unknownTypes(),
                marked.shed(),
                marked.unreadable(),
                requests,
                new PrecheckedCommands(passed, writes, exclusive, slots.record()));
    }

    /** The record that must be logged right before that of a timer or a rerun, or null. */
    LogRecord.@Nullable Slots slotsOf(Envelope command) {
        if (!logsSlots()) {
            return null;
        }
        SlotRecorder slots = new SlotRecorder(placement, limits.maxFrameBytes());
        // The command is within the limit on commands, so its slots fit.
        slots.tryAdd(0, command);
        return slots.record();
    }

    private boolean logsSlots() {
        return usesOracle && current.checksSlots();
    }

    /** Null for a command that the sequencer will refuse by itself. */
    private @Nullable Envelope envelope(String type, ByteSlice body) {
        try {
            return limits.refusal(body.length()) == null ? Envelope.read(type, body) : null;
        } catch (MalformedException e) {
            return null;
        }
    }

    private long unknown(List<String> types) {
        long unknown = 0;
        for (int i = 0; i < types.size(); i++) {
            unknown |= executor.knows(types.get(i)) && router.knows(types.get(i)) ? 0 : 1L << i;
        }
        return unknown;
    }
}
