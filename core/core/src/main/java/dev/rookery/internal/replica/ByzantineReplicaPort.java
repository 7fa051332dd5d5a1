package dev.rookery.internal.replica;

import dev.rookery.internal.bytes.ByteSlice;
import dev.rookery.internal.bytes.MalformedException;
import dev.rookery.internal.connection.Connection;
import dev.rookery.internal.consensus.EngineListener;
import dev.rookery.internal.divergence.MajorityComparison;
import dev.rookery.internal.environment.ReplicaContext;
import dev.rookery.internal.log.LogRecord;
import dev.rookery.internal.log.PartitionIdentity;
import dev.rookery.internal.protocol.Frame;
import dev.rookery.internal.protocol.Outcome;
import dev.rookery.internal.protocol.RequestBatch;
import dev.rookery.internal.protocol.SystemCommand;
import dev.rookery.internal.routing.Routing;
import dev.rookery.internal.sequencer.CommandCheck;
import dev.rookery.internal.sequencer.Sequencer;
import dev.rookery.internal.session.ReplyBuffer;
import dev.rookery.internal.session.SessionState;
import dev.rookery.internal.snapshot.capture.SnapshotCoordinator;
import dev.rookery.internal.state.ReplicatedState;

/** The operations of a {@link ByzantineFrontEnd} on one partition state. Loading a snapshot replaces both. */
public final class ByzantineReplicaPort {
    private final ReplicaContext context;
    private final ReplicatedState state;
    private final Sequencer sequencer;
    private final Routing routing;
    private final CommandCheck check;
    private final SnapshotCoordinator snapshots;
    private final MajorityComparison majority;

    ByzantineReplicaPort(
            ReplicaContext context,
            ReplicatedState state,
            Sequencer sequencer,
            Routing routing,
            SnapshotCoordinator snapshots,
            MajorityComparison majority) {
        this.majority = majority;
        this.context = context;
        this.state = state;
        this.sequencer = sequencer;
        this.routing = routing;
        this.check = new CommandCheck(state.executor(), state.currentPlacement());
        this.snapshots = snapshots;
    }

    public ReplicaContext context() {
        return context;
    }

    public ReplicatedState state() {
        return state;
    }

    public Routing routing() {
        return routing;
    }

    /** How many more commands may be logged now, for flow control. */
    public int room() {
        return state.dispatcher().hasRoom() ? context.environment().capacity() / 4 : 0;
    }

    /**
     * Begins an entry. A timestamp that goes back is ignored; otherwise a leader could age the sessions by moving the
     * time back and forth.
     */
    public void advance(long stampMillis) {
        sequencer.advance(Math.max(stampMillis, state.sessions().nowMillis()), false);
    }

    /**
     * Sequences a client's commands. The leader is not trusted to mark unknown or undecodable commands, so each replica
     * checks them itself. System commands count as unknown, except those of a series.
     */
    public void submit(long session, RequestBatch requests) {
        long unknown = 0;
        for (int i = 0; i < requests.types().size(); i++) {
            String type = requests.types().get(i);
            SystemCommand system = SystemCommand.named(type);
            boolean isAllowed = system == null || system instanceof SystemCommand.OfSeries;
            unknown |= state.executor().knows(type) && isAllowed ? 0 : 1L << i;
        }
        LogRecord.Submit submit = new LogRecord.Submit(session, unknown, requests);
        try {
            requests.forEach((index, number, type, ordering, body) -> submit.unreadable()
                    .set(
                            index,
                            (submit.unknownTypes() & (1L << type)) == 0
                                    && context.limits().refusal(body.length()) == null
                                    && check.whyUnreadable(requests.types().get(type), body) != null));
        } catch (MalformedException brokenClient) {
            // The sequencer ends the client's session at the same malformed command.
        }
        sequencer.read(submit);
    }

    public void fire(ByteSlice body) {
        sequencer.read(new LogRecord.Fire(0, body));
    }

    /** Tells a client that its session is accepted, and sends the session's replies on this connection. */
    public void attach(Connection connection, SessionState session) {
        ReplyBuffer replyBuffer = new ReplyBuffer(context.loop(), context.limits(), connection);
        SessionState.Recipient recipient = new SessionState.Recipient() {
            @Override
            public void reply(long number, Outcome outcome) {
                if (majority.isInDoubt()) {
                    connection.finish(new Frame.Redirect(EngineListener.NO_LEADER));
                } else {
                    replyBuffer.reply(number, outcome);
                }
            }

            @Override
            public void event(long subscription, long id, ByteSlice event) {
                throw new IllegalStateException("No session has a subscription.");
            }

            @Override
            public void expired() {
                replyBuffer.flush();
                connection.finish(new Frame.Expired());
            }

            @Override
            public void replaced() {
                connection.close();
            }
        };
        connection.onEnd(() -> session.detach(recipient));
        connection.send(
                new Frame.Accepted(session.id(), context.limits().maxCommandBytes(), false, PartitionIdentity.NONE));
        session.attach(recipient);
    }

    /** Begins a snapshot between two entries, as soon as no other snapshot is in progress. */
    public void requestSnapshot(SnapshotCoordinator.SnapshotConsumer consumer) {
        snapshots.request(consumer);
    }
}
