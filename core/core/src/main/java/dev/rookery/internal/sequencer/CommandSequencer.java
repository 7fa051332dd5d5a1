package dev.rookery.internal.sequencer;

import dev.rookery.ListKeys;
import dev.rookery.internal.bytes.ByteSlice;
import dev.rookery.internal.bytes.Decoder;
import dev.rookery.internal.bytes.MalformedException;
import dev.rookery.internal.codec.CommandType;
import dev.rookery.internal.config.SizeLimits;
import dev.rookery.internal.environment.ReplicaContext;
import dev.rookery.internal.execution.Invocation;
import dev.rookery.internal.log.LogRecord;
import dev.rookery.internal.placement.CommandSlots;
import dev.rookery.internal.placement.Placement;
import dev.rookery.internal.protocol.BackupCommandType;
import dev.rookery.internal.protocol.Envelope;
import dev.rookery.internal.protocol.Frame;
import dev.rookery.internal.protocol.Outcome;
import dev.rookery.internal.protocol.RequestBatch;
import dev.rookery.internal.protocol.SessionOrdering;
import dev.rookery.internal.protocol.SystemCommand;
import dev.rookery.internal.release.ActiveBuild;
import dev.rookery.internal.routing.CommandRouter;
import dev.rookery.internal.routing.RouterLoad;
import dev.rookery.internal.routing.Routing;
import dev.rookery.internal.session.ReplySlot;
import dev.rookery.internal.session.SessionState;
import dev.rookery.internal.session.SessionTable;
import dev.rookery.internal.state.ReplicatedState;
import dev.rookery.internal.store.Prefetcher;
import dev.rookery.internal.util.MessageText;
import dev.rookery.scheduling.Footprint;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * The {@link Sequencer}'s work for each command: it deduplicates, decodes and checks the command, and gives it to the
 * router. For the event loop only.
 */
final class CommandSequencer {
    /** This many commands are decoded together, so that the store can load their objects side by side. */
    private static final int GROUP_COMMANDS = 32;

    /** A command of the group. It has an envelope, or else the reason why it is refused. */
    private record Logged(
            int index,
            long number,
            int type,
            SessionOrdering ordering,
            ByteSlice body,
            @Nullable Envelope envelope,
            String refusal) {}

    private final ReplicaContext context;
    private final ReplicatedState state;
    private final SessionTable sessions;
    private final SizeLimits limits;
    private final CommandRouter router;
    private final RouterLoad load;
    private final CommandCheck check;

    private final List<Logged> group = new ArrayList<>(GROUP_COMMANDS);
    private final Prefetcher prefetcher;

    CommandSequencer(ReplicaContext context, ReplicatedState state, Routing routing) {
        this.context = context;
        this.state = state;
        this.sessions = state.sessions();
        this.limits = context.limits();
        this.router = routing.router();
        this.load = routing.load();
        this.check = new CommandCheck(state.executor(), state.currentPlacement());
        this.prefetcher = state.store().newPrefetcher();
    }

    /**
     * Sequences one record's commands.
     *
     * @param admitted whether the active build takes commands from the leader that logged these
     * @param slots the logged slots of the commands
     * @param marks the leader's changes to the commands' exclusive marks
     */
    void submit(
            SessionState session,
            LogRecord.Submit submit,
            boolean admitted,
            Decoder slots,
            LogRecord.SetExclusive marks) {
        RequestBatch requests = submit.requests();
        session.acknowledge(requests.acknowledged(), requests.stillOpen());
        try {
            try {
                requests.forEach((index, number, type, ordering, body) -> {
                    Envelope envelope = null;
                    String refusal = "";
                    try {
                        envelope = marks.applyTo(index, decode(requests.types().get(type), body, mayWait()));
                        // A worker would find nothing of this in the cache of its own processor.
                        if (state.dispatcher().ranLastTaskInline()) {
                            prefetcher.add(envelope.footprint());
                        }
                    } catch (MalformedException e) {
                        refusal = String.valueOf(e.getMessage());
                    }
                    group.add(new Logged(index, number, type, ordering, body, envelope, refusal));
                    if (group.size() == GROUP_COMMANDS) {
                        sequenceGroup(session, submit, admitted, slots);
                    }
                });
            } finally {
                // The commands before a malformed one count.
                sequenceGroup(session, submit, admitted, slots);
            }
        } catch (MalformedException brokenClient) {
            sessions.close(session.id());
        }
    }

    /**
     * Sequences a command's next run. If that cannot be here and now, its outcome has the client send the wider command
     * under a new number, as if the leader had logged no rerun.
     */
    void rerun(SessionState session, LogRecord.Rerun rerun, boolean admitted, Decoder slots) {
        ReplySlot slot = session.reopen(
                rerun.number(), rerun.missed(), rerun.isOrdered() ? SessionOrdering.FIRST : SessionOrdering.ANY);
        if (slot == null) {
            return;
        }
        Envelope envelope = Envelope.read(rerun.type(), rerun.body().copy());
        boolean isOvertaken = rerun.isOrdered() && session.highestNumber() != rerun.number();
        CommandSlots logged = next(slots);
        state.loggedRouting().route(envelope, logged, () -> {
            if (!admitted
                    || lacksSlots(envelope, logged)
                    || rerun.shed()
                    || isOvertaken
                    || !state.placement().isOnlyDestination(context.self().partition(), envelope.footprint())) {
                slot.answer(Outcome.needs(envelope.footprint()));
            } else if (!refuses(slot, envelope)) {
                router.sequence(
                        state.invocation(envelope, rerun.seed(), session.owner().name()), slot);
            }
        });
    }

    void fire(LogRecord.Fire fire, Decoder slots, ReplySlot slot) {
        Envelope envelope =
                Envelope.read(SystemCommand.Timer.FIRE.wireName(), fire.body().copy());
        Invocation invocation =
                state.invocation(envelope, seedOf(Frame.Attach.NEW, sessions.nextFiring()), Invocation.NO_CALLER);
        CommandSlots logged = next(slots);
        if (lacksSlots(envelope, logged)) {
            slot.answer(Outcome.BUSY);
        } else {
            state.loggedRouting().route(envelope, logged, () -> router.sequence(invocation, slot));
        }
    }

    /**
     * Whether the leader checked the command before the order to add a second partition, and so logged no slots. Replicas
     * could route such a command differently, so it is sent again. The first release logged neither slots nor builds.
     */
    private boolean lacksSlots(Envelope command, CommandSlots logged) {
        return state.placement().checksSlots()
                && logged.isEmpty()
                && command.footprint().keyCount() > 0
                && context.config().initialPartitions() == 1
                && state.activeBuild().id() != ActiveBuild.NONE;
    }

    private static CommandSlots next(Decoder slots) {
        return slots.hasMore() ? new CommandSlots(slots.bytes()) : CommandSlots.NONE;
    }

    private void sequenceGroup(SessionState session, LogRecord.Submit submit, boolean admitted, Decoder slots) {
        try {
            prefetcher.load();
            for (int i = 0; i < group.size(); i++) {
                Logged command = group.get(i);
                CommandSlots logged = next(slots);
                ReplySlot slot = session.accept(command.number(), command.ordering());
                if (slot != null) {
                    Outcome refusal = admitted ? loggedRefusal(session, submit, command) : Outcome.BUSY;
                    if (refusal == null) {
                        sequence(session, slot, submit.requests().types().get(command.type()), command, logged);
                    } else {
                        slot.answer(refusal);
                    }
                }
            }
        } finally {
            group.clear();
        }
    }

    /** The outcome that the leader's checks or the session's order give the command, or null if it goes on. */
    private @Nullable Outcome loggedRefusal(SessionState session, LogRecord.Submit submit, Logged command) {
        String type = submit.requests().types().get(command.type());
        if ((submit.unknownTypes() & (1L << command.type())) != 0) {
            return Outcome.refused("The service has no command " + MessageText.quote(type)
                    + "; declare it in the service's constructor.");
        } else if (submit.unreadable().get(command.index())) {
            return Outcome.refused("The command "
                    + Objects.requireNonNullElse(
                            state.executor().knows(type) ? check.whyUnreadable(type, command.body()) : null,
                            MessageText.quote(type) + " cannot be decoded by the leader's version of the service."));
        }
        boolean isOutOfOrder = command.ordering() == SessionOrdering.NEXT
                && !session.isNextInOrder(command.number())
                && !router.stagesNext(session.id(), command.number());
        return submit.shed().get(command.index()) || isOutOfOrder ? Outcome.BUSY : null;
    }

    /**
     * A command that waits must not keep its whole entry in memory, so it gets a copy of its bytes. Slices will do
     * while commands end as they are dispatched: then only one group can be left waiting with them.
     */
    private boolean mayWait() {
        return !state.placement().isSole() || state.dispatcher().hasWaitingTasks();
    }

    /**
     * Dispatches a read that has skipped the log. Call only between two log entries. A read that needs any special
     * handling is answered as busy, so that its client sends it through the log.
     */
    void sequenceRead(ReplySlot slot, String type, ByteSlice body, String caller, Predicate<Footprint> isBlocked) {
        if (!state.executor().knows(type)
                || SystemCommand.named(type) != null
                || !state.dispatcher().hasRoom()) {
            slot.answer(Outcome.BUSY);
            return;
        }
        Envelope envelope;
        try {
            envelope = decode(type, body, true);
        } catch (MalformedException e) {
            slot.answer(Outcome.refused(String.valueOf(e.getMessage())));
            return;
        }
        if (refuses(slot, envelope)) {
            return;
        }
        Footprint footprint = envelope.conflictFootprint();
        if (!state.placement().maySkipLog(footprint)
                || isBlocked.test(footprint)
                || check.cannotRoute(envelope.footprint())
                || (load.isOverCommandLimit() && load.wouldWait(footprint, Frame.Attach.NEW))) {
            slot.answer(Outcome.BUSY);
            return;
        }
        long seed = Invocation.seedOf(context.self().partition(), slot.sessionId(), slot.number());
        router.sequence(new Invocation(envelope, Invocation.NO_TIME, seed, caller), slot);
    }

    /** Decodes a command, or throws a {@link MalformedException} whose message is for the client. */
    private Envelope decode(String type, ByteSlice body, boolean copies) {
        // Check the size first, because a decoded footprint can be many times as large as its encoding.
        String refusal = limits.refusal(body.length());
        if (refusal != null) {
            throw new MalformedException(refusal);
        }
        try {
            return Envelope.read(type, copies ? body.copy() : body);
        } catch (MalformedException e) {
            throw new MalformedException("The command's footprint cannot be decoded: " + e.getMessage() + ".");
        }
    }

    /** Checks a command. If the command is refused, answers the reply slot. */
    private boolean refuses(ReplySlot slot, Envelope envelope) {
        String refusal = refusalDuringRestore(envelope, sessions.restoring());
        refusal = refusal == null ? refusal(envelope) : refusal;
        if (refusal != null) {
            slot.answer(Outcome.refused(refusal));
        }
        return refusal != null;
    }

    private void sequence(SessionState session, ReplySlot slot, String type, Logged command, CommandSlots logged) {
        String denial = AccessControl.refusal(session.owner(), SystemCommand.named(type));
        Envelope envelope = command.envelope();
        if (denial != null || envelope == null) {
            slot.answer(Outcome.refused(denial == null ? command.refusal() : denial));
        } else if (lacksSlots(envelope, logged)) {
            slot.answer(Outcome.BUSY);
        } else {
            state.loggedRouting().route(envelope, logged, () -> route(session, slot, envelope));
        }
        if (slot.outcome() != null && slot.sequenceNumber() == ReplySlot.NO_SEQUENCE_NUMBER) {
            state.dispatcher().refused(Invocation.seedOf(context.self().partition(), session.id(), slot.number()));
        }
    }

    private void route(SessionState session, ReplySlot slot, Envelope envelope) {
        if (refuses(slot, envelope)) {
            return;
        }
        router.sequence(
                state.invocation(
                        withValidExclusive(envelope),
                        seedOf(session.id(), slot.number()),
                        session.owner().name()),
                slot);
        if (slot.sequenceNumber() != ReplySlot.NO_SEQUENCE_NUMBER) {
            session.markSequenced(slot.number());
            if (envelope.system() == SystemCommand.Subscription.SUBSCRIBE) {
                String key = envelope.footprint().key(0);
                sessions.subscriptions().add(session, slot.number(), key, slot.sequenceNumber());
                if (!state.placement().isSole()) {
                    sessions.subscriptions().setSlot(key, state.placement().keySlot(key));
                }
            }
        }
    }

    /** Returns why the state of a restore from a backup rules out this command, or null if it does not. */
    private static @Nullable String refusalDuringRestore(Envelope command, long restoring) {
        SystemCommand systemCommand = command.system();
        if (systemCommand == BackupCommandType.LOAD || systemCommand == BackupCommandType.END_RESTORE) {
            return restoring != BackupCommandType.NONE && restoring == BackupCommandType.token(command)
                    ? null
                    : "That backup is not being restored.";
        }
        boolean served = restoring == BackupCommandType.NONE
                || systemCommand == BackupCommandType.BEGIN_RESTORE
                || command.type().equals(CommandType.of(ListKeys.class).name());
        return served ? null : "The cluster is being restored from a backup; wait for that, or run the restore again.";
    }

    /** Why the footprint does not suit the kind of command, or null. */
    private @Nullable String refusal(Envelope envelope) {
        Footprint footprint = envelope.footprint();
        if (envelope.system() instanceof SystemCommand.Placement
                && !context.book().mayResize()) {
            return "Byzantine mode has a fixed placement.";
        }
        if ((envelope.system() instanceof SystemCommand.OfSeries || envelope.series() != null)
                && state.placement().isSole()) {
            return "A series needs several partitions.";
        }
        return switch (state.executionKind(envelope)) {
            case ATOMIC ->
                envelope.system() == SystemCommand.Subscription.SUBSCRIBE
                        ? sessions.subscriptions().refusal(footprint)
                        : null;
            case PER_PARTITION ->
                footprint.equals(Footprint.readsEverything())
                        ? null
                        : "An audit reads everything; do not override its footprint.";
            case PER_KEY ->
                footprint.coversEverything()
                        ? "An independent command must list its keys in its footprint."
                        : writtenEverywhere(footprint);
        };
    }

    private @Nullable String writtenEverywhere(Footprint footprint) {
        try {
            for (int i = 0; i < footprint.keyCount(); i++) {
                if (footprint.writesKey(i) && state.placement().owner(footprint.key(i)) == Placement.EVERYWHERE) {
                    return "An independent command cannot write the key " + MessageText.quote(footprint.key(i))
                            + ", which is placed everywhere; use a plain command.";
                }
            }
            return null;
        } catch (RuntimeException e) {
            return Placement.failure(e);
        }
    }

    /** Only a handler can need more keys, so any other command that a client marks runs as usual. */
    private Envelope withValidExclusive(Envelope command) {
        return command.withExclusive(command.isExclusive()
                && command.system() == null
                && state.executionKind(command) == CommandType.ExecutionKind.ATOMIC);
    }

    private long seedOf(long session, long number) {
        return Invocation.seedOf(context.self().partition(), session, number);
    }
}
