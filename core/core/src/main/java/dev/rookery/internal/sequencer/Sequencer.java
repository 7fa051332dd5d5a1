package dev.rookery.internal.sequencer;

import dev.rookery.internal.bytes.ByteSlice;
import dev.rookery.internal.bytes.Decoder;
import dev.rookery.internal.environment.ReplicaContext;
import dev.rookery.internal.log.Batch;
import dev.rookery.internal.log.LogRecord;
import dev.rookery.internal.log.ServingHistory;
import dev.rookery.internal.protocol.Frame;
import dev.rookery.internal.protocol.Outcome;
import dev.rookery.internal.routing.CommandRouter;
import dev.rookery.internal.routing.Routing;
import dev.rookery.internal.session.ReplySlot;
import dev.rookery.internal.session.SessionState;
import dev.rookery.internal.session.SessionTable;
import dev.rookery.internal.state.ReplicatedState;
import dev.rookery.scheduling.Footprint;
import java.time.Instant;
import java.util.BitSet;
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

        void rerunRead(LogRecord.Rerun rerun);

        /** The log has named a leader, which may be another replica. */
        void leadRead();

        void identityChanged();

        void decisionRead(long command);

        void storeFullRead();
    }

    private static final Logger LOG = LoggerFactory.getLogger(Sequencer.class);

    private static final Decoder NO_SLOTS = new Decoder(ByteSlice.EMPTY);
    private static final LogRecord.SetExclusive NO_MARKS = new LogRecord.SetExclusive(false, new BitSet(0));

    private final ReplicaContext context;
    private final ReplicatedState state;
    private final SessionTable sessions;

    private final CommandRouter router;
    private final CommandSequencer commands;
    private final Observer observer;
    private final LeaderObserver leader;

    /** The rest of the slots that were logged for the record which is being read. */
    private Decoder slots = NO_SLOTS;

    /** The exclusive marks that were logged for the record which is being read. */
    private LogRecord.SetExclusive marks = NO_MARKS;

    /** The release during which a leader has checked the commands that are being read. */
    private long checkedInRelease;

    public Sequencer(
            ReplicaContext context, ReplicatedState state, Routing routing, Observer observer, LeaderObserver leader) {
        this.context = context;
        this.state = state;
        this.sessions = state.sessions();

        this.router = routing.router();
        this.commands = new CommandSequencer(context, state, routing);
        this.observer = observer;
        this.leader = leader;
    }

    public void read(byte[] entry) {
        Batch batch = Batch.read(entry);
        Batch.Header header = batch.header();
        if (!state.batches().accept(header)) {
            return;
        }
        leader.batchRead(header.id());
        checkedInRelease = header.release();
        if (header.version() == 1) {
            state.identity().confirmAsUpgraded();
        }
        advance(header.stampMillis(), header.isFirst());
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
        } else if (record instanceof LogRecord.SetExclusive logged) {
            marks = logged;
        } else {
            apply(record);
            slots = NO_SLOTS;
            marks = NO_MARKS;
        }
    }

    private void apply(LogRecord record) {
        if (record instanceof LogRecord.Submit submit) {
            withSession(
                    submit.session(),
                    session -> commands.submit(
                            session, submit, state.activeBuild().admits(checkedInRelease), slots, marks));
        } else if (record instanceof LogRecord.Rerun rerun) {
            leader.rerunRead(rerun);
            withSession(
                    rerun.session(),
                    session ->
                            commands.rerun(session, rerun, state.activeBuild().admits(checkedInRelease), slots));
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
            commands.fire(fire, slots, ReplySlot.withoutSession(outcome -> leader.fired(fire.token(), outcome)));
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

    /** Whether a read with these conflicts may skip the log, under the present placement. */
    public boolean maySkipLog(Footprint footprint) {
        return state.placement().maySkipLog(footprint);
    }

    /** See {@link CommandSequencer#sequenceRead}. */
    public void sequenceRead(
            ReplySlot slot, String type, ByteSlice body, String caller, Predicate<Footprint> isBlocked) {
        commands.sequenceRead(slot, type, body, caller, isBlocked);
    }
}
