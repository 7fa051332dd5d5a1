package dev.rookery.internal.sequencer;

import dev.rookery.ListKeys;
import dev.rookery.Node;
import dev.rookery.internal.bytes.ByteSlice;
import dev.rookery.internal.bytes.Decoder;
import dev.rookery.internal.bytes.MalformedException;
import dev.rookery.internal.codec.CommandType;
import dev.rookery.internal.config.SizeLimits;
import dev.rookery.internal.environment.ReplicaContext;
import dev.rookery.internal.execution.Invocation;
import dev.rookery.internal.log.Batch;
import dev.rookery.internal.log.LogRecord;
import dev.rookery.internal.log.ServingHistory;
import dev.rookery.internal.placement.CommandSlots;
import dev.rookery.internal.placement.Placement;
import dev.rookery.internal.protocol.BackupCommandType;
import dev.rookery.internal.protocol.Envelope;
import dev.rookery.internal.protocol.Frame;
import dev.rookery.internal.protocol.Outcome;
import dev.rookery.internal.protocol.RequestBatch;
import dev.rookery.internal.protocol.SessionOrdering;
import dev.rookery.internal.protocol.SystemCommand;
import dev.rookery.internal.routing.CommandRouter;
import dev.rookery.internal.routing.RouterLoad;
import dev.rookery.internal.routing.Routing;
import dev.rookery.internal.session.ReplySlot;
import dev.rookery.internal.session.SessionState;
import dev.rookery.internal.session.SessionTable;
import dev.rookery.internal.state.ReplicatedState;
import dev.rookery.internal.util.MessageText;
import dev.rookery.scheduling.Footprint;
import java.time.Instant;
import java.util.Objects;
import java.util.Set;
import java.util.function.Consumer;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Turns the log into the partition's total order of commands. Every decision depends on the log alone. */
public final class Sequencer {
    /** Takes the records that other parts of the replica apply. */
    public interface Observer {
        void releaseRead(LogRecord.OfRelease record);

        void digestsRead(LogRecord.OfDigests record);
    }

    /** Tells a leader about the records that the sequencer has applied. */
    public interface LeaderObserver {
        void batchRead(long id);

        void attached(long token, @Nullable SessionState session);

        void fired(long token, Outcome outcome);

        /** The log has named a leader, which may be another replica. */
        void leadRead();

        void identityChanged();

        void decisionRead(long command);

        void storeFullRead();
    }

    private static final Logger LOG = LoggerFactory.getLogger(Sequencer.class);

    private static final Decoder NO_SLOTS = new Decoder(ByteSlice.EMPTY);

    private final ReplicaContext context;
    private final ReplicatedState state;
    private final SessionTable sessions;
    private final SizeLimits limits;
    private final CommandRouter router;
    private final RouterLoad load;
    private final CommandCheck check;
    private final Observer observer;
    private final LeaderObserver leader;

    /** The rest of the slots that were logged for the record which is being read. */
    private Decoder slots = NO_SLOTS;

    /** The release during which a leader has checked the commands that are being read. */
    private long checkedInRelease;

    public Sequencer(
            ReplicaContext context, ReplicatedState state, Routing routing, Observer observer, LeaderObserver leader) {
        this.context = context;
        this.state = state;
        this.sessions = state.sessions();
        this.limits = context.limits();
        this.router = routing.router();
        this.load = routing.load();
        this.check = new CommandCheck(state.executor(), state.currentPlacement(), context.isPartitioned());
        this.observer = observer;
        this.leader = leader;
    }

    public void read(byte[] entry) {
        Batch batch = Batch.read(entry);
        leader.batchRead(batch.id());
        checkedInRelease = batch.release();
        if (batch.version() == 1) {
            state.identity().confirmAsUpgraded();
        }
        advance(batch.stampMillis(), batch.renews());
        batch.records().forEach(this::read);
    }

    public void advance(long stampMillis, boolean renews) {
        context.environment().metrics().read(stampMillis);
        sessions.advance(stampMillis, renews);
        router.advance(sessions.activeMillis());
    }

    public void read(LogRecord record) {
        if (record instanceof LogRecord.Slots logged) {
            slots = new Decoder(logged.commands());
        } else {
            apply(record);
            slots = NO_SLOTS;
        }
    }

    private CommandSlots nextSlots() {
        return slots.hasMore() ? new CommandSlots(slots.bytes()) : CommandSlots.NONE;
    }

    private void apply(LogRecord record) {
        if (record instanceof LogRecord.Submit submit) {
            withSession(submit.session(), session -> submit(session, submit));
        } else if (record instanceof LogRecord.OfDigests digests) {
            observer.digestsRead(digests);
        } else if (record instanceof LogRecord.PartitionMessages messages) {
            router.logged(messages.from(), messages.messages());
        } else if (record instanceof LogRecord.Attach attach) {
            leader.attached(
                    attach.token(),
                    attach.session() == Frame.Attach.NEW
                            ? sessions.open(attach.caller())
                            : sessions.resume(attach.session(), attach.caller()));
        } else if (record instanceof LogRecord.Detach detach) {
            sessions.close(detach.session());
        } else if (record instanceof LogRecord.Cancel cancel) {
            withSession(cancel.session(), session -> sessions.subscriptions().cancel(session, cancel.subscription()));
        } else if (record instanceof LogRecord.OfRelease ofRelease) {

            observer.releaseRead(ofRelease);
        } else if (record instanceof LogRecord.Fire fire && !state.activeBuild().admits(checkedInRelease)) {
            leader.fired(fire.token(), Outcome.BUSY);
        } else if (record instanceof LogRecord.Fire fire) {
            Invocation invocation = invocation(
                    Envelope.read(
                            SystemCommand.Timer.FIRE.wireName(), fire.body().copy()),
                    Frame.Attach.NEW,
                    sessions.nextFiring(),
                    Invocation.NO_CALLER);
            ReplySlot slot = ReplySlot.withoutSession(outcome -> leader.fired(fire.token(), outcome));
            state.loggedRouting().route(invocation.envelope(), nextSlots(), () -> router.sequence(invocation, slot));
        } else {
            readControl(record);
        }
    }

    private void readControl(LogRecord record) {
        if (record instanceof LogRecord.Lead lead) {
            state.identity()
                    .lead(
                            lead.instance(),
                            state.placement().layout().isNew(context.self().partition()));
            state.serving()
                    .lead(new ServingHistory.Server(lead.replica(), lead.instance()), sessions.nextSequenceNumber());
            state.aborts().checkServing();
            leader.leadRead();
        } else if (record instanceof LogRecord.Grant grant) {
            state.serving()
                    .grant(
                            new ServingHistory.Server(grant.replica(), grant.instance()),
                            grant.ticket(),
                            sessions.nextSequenceNumber());
            state.aborts().checkServing();
        } else if (record instanceof LogRecord.Rewind rewind && sessions.rewind(rewind.wrongMillis())) {
            LOG.warn(
                    "{} sets the log's time back from {} to {}, the time of a majority of the clocks",
                    context.self().name(),
                    Instant.ofEpochMilli(rewind.wrongMillis()),
                    Instant.ofEpochMilli(sessions.nowMillis()));
        } else if (record instanceof LogRecord.Introduction introduction) {
            state.identity().read(introduction);
            leader.identityChanged();
        } else if (record instanceof LogRecord.IntroductionAnswer answer) {
            state.identity().read(answer);
            leader.identityChanged();
        } else if (record instanceof LogRecord.Confirm) {
            state.identity().confirm();
            leader.identityChanged();
        } else if (record instanceof LogRecord.StoreFull storeFull) {
            state.read(storeFull);
            leader.storeFullRead();
        } else if (record instanceof LogRecord.Retry retry) {
            state.aborts().read(retry);
            leader.decisionRead(retry.command());
        } else if (record instanceof LogRecord.Abort abort) {
            state.aborts().read(abort);
            leader.decisionRead(abort.command().id());
        }
    }

    private void withSession(long id, Consumer<SessionState> action) {
        SessionState session = sessions.touch(id);
        if (session != null) {
            action.accept(session);
        }
    }

    private void submit(SessionState session, LogRecord.Submit submit) {
        RequestBatch requests = submit.requests();
        session.acknowledge(requests.acknowledged(), requests.stillOpen());
        try {
            requests.forEach((index, number, type, ordering, body) -> {
                CommandSlots logged = nextSlots();
                ReplySlot slot = session.accept(number, ordering);
                if (slot == null) {
                    return;
                }
                String name = requests.types().get(type);
                if (!state.activeBuild().admits(checkedInRelease)) {
                    slot.answer(Outcome.BUSY);
                } else if ((submit.unknownTypes() & (1L << type)) != 0) {
                    slot.answer(Outcome.refused("The service has no command " + MessageText.quote(name)
                            + "; declare it in the service's constructor."));
                } else if (submit.unreadable().get(index)) {
                    slot.answer(Outcome.refused("The command "
                            + Objects.requireNonNullElse(
                                    state.executor().knows(name) ? check.whyUnreadable(name, body) : null,
                                    MessageText.quote(name)
                                            + " cannot be decoded by the leader's version of the service.")));
                } else if (submit.shed().get(index)
                        || (ordering == SessionOrdering.NEXT && !session.isNextInOrder(number))) {
                    slot.answer(Outcome.BUSY);
                } else {
                    sequence(session, slot, name, body, logged);
                    if (slot.outcome() != null && slot.sequenceNumber() == ReplySlot.NO_SEQUENCE_NUMBER) {
                        state.dispatcher()
                                .refused(Invocation.seedOf(context.self().partition(), session.id(), number));
                    }
                }
            });
        } catch (MalformedException brokenClient) {
            sessions.close(session.id());
        }
    }

    /**
     * Dispatches a read that has skipped the log. Call only between two log entries. A read that needs any special
     * handling is answered as busy, so that its client sends it through the log.
     */
    public void sequenceRead(
            ReplySlot slot, String type, ByteSlice body, String caller, Predicate<Footprint> isBlocked) {
        if (!state.executor().knows(type)
                || SystemCommand.named(type) != null
                || !state.dispatcher().hasRoom()) {
            slot.answer(Outcome.BUSY);
            return;
        }
        Envelope envelope = decode(slot, type, body);
        if (envelope == null || refuses(slot, envelope)) {
            return;
        }
        Footprint footprint = envelope.footprint();
        if (!state.placement().maySkipLog(footprint)
                || isBlocked.test(footprint)
                || check.cannotRoute(footprint)
                || (load.isOverCommandLimit() && load.wouldWait(footprint, Frame.Attach.NEW))) {
            slot.answer(Outcome.BUSY);
            return;
        }
        long seed = Invocation.seedOf(context.self().partition(), slot.sessionId(), slot.number());
        router.sequence(new Invocation(envelope, Invocation.NO_TIME, seed, caller), slot);
    }

    /** Decodes a command. If it cannot, answers the reply slot and returns null. */
    private @Nullable Envelope decode(ReplySlot slot, String type, ByteSlice body) {
        // Check the size first, because a decoded footprint can be many times as large as its encoding.
        String refusal = limits.refusal(body.length());
        if (refusal != null) {
            slot.answer(Outcome.refused(refusal));
            return null;
        }
        try {
            // A copy, so that a command that waits does not keep its whole batch in memory.
            return Envelope.read(type, body.copy());
        } catch (MalformedException e) {
            slot.answer(Outcome.refused("The command's footprint cannot be decoded: " + e.getMessage() + "."));
            return null;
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

    private void sequence(SessionState session, ReplySlot slot, String type, ByteSlice body, CommandSlots logged) {
        String denial = AccessControl.refusal(session.owner(), SystemCommand.named(type));
        if (denial != null) {
            slot.answer(Outcome.refused(denial));
            return;
        }
        Envelope envelope = decode(slot, type, body);
        if (envelope != null) {
            state.loggedRouting().route(envelope, logged, () -> route(session, slot, envelope));
        }
    }

    private void route(SessionState session, ReplySlot slot, Envelope envelope) {
        if (refuses(slot, envelope)) {
            return;
        }
        router.sequence(
                invocation(
                        envelope, session.id(), slot.number(), session.owner().name()),
                slot);
        if (slot.sequenceNumber() != ReplySlot.NO_SEQUENCE_NUMBER) {
            session.markSequenced(slot.number());
            if (envelope.system() == SystemCommand.Subscription.SUBSCRIBE) {
                String key = envelope.footprint().key(0);
                sessions.subscriptions().add(session, slot.number(), key, slot.sequenceNumber());
                if (state.placement().isDynamic()) {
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
                && (!state.placement().isDynamic() || context.self().partition() == Node.ORACLE)) {
            return "The command is for a partition with dynamic placement.";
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

    private Invocation invocation(Envelope envelope, long session, long number, String caller) {
        return new Invocation(
                envelope,
                sessions.nowMillis(),
                Invocation.seedOf(context.self().partition(), session, number),
                caller,
                state.isStoreFull() ? Set.of(context.self().partition()) : Set.of());
    }
}
