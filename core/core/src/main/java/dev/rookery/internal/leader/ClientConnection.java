package dev.rookery.internal.leader;

import dev.rookery.internal.bytes.ByteSlice;
import dev.rookery.internal.bytes.Encoder;
import dev.rookery.internal.bytes.MalformedException;
import dev.rookery.internal.config.SizeLimits;
import dev.rookery.internal.connection.Connection;
import dev.rookery.internal.environment.ReplicaContext;
import dev.rookery.internal.log.LogRecord;
import dev.rookery.internal.log.PartitionIdentity;
import dev.rookery.internal.protocol.Frame;
import dev.rookery.internal.protocol.Outcome;
import dev.rookery.internal.protocol.RequestBatch;
import dev.rookery.internal.session.ReplyBuffer;
import dev.rookery.internal.session.SessionState;
import dev.rookery.internal.session.SessionTable;
import dev.rookery.internal.transport.CoalescingTask;
import dev.rookery.internal.transport.Link;
import java.util.function.LongSupplier;
import org.jspecify.annotations.Nullable;

/** A leader's end of one client's connection. It logs what the client sends, and passes on its session's outcomes. */
final class ClientConnection implements Link.Listener, SessionState.Recipient {

    /** A {@link Frame.Submit} that has been through the {@link CommandPrecheck}. */
    private record Prechecked(LogRecord.Submit record) implements Frame {
        @Override
        public void write(Encoder out) {
            new Frame.Submit(record.requests()).write(out);
        }
    }

    private final Connection connection;
    private final Batcher batcher;
    private final RerunDriver reruns;
    private final CommandPrecheck precheck;
    private final SizeLimits limits;
    private final long token;
    private final long wanted;
    private final boolean readsSkipLog;
    private final LongSupplier partitionId;
    private final ReplyBuffer replyBuffer;
    private final CoalescingTask keepAlive;

    private @Nullable SessionState session;
    private @Nullable SessionState postponed;

    ClientConnection(
            ReplicaContext context,
            CommandPrecheck precheck,
            PartitionIdentity identity,
            Batcher batcher,
            RerunDriver reruns,
            Connection connection,
            long token,
            long wanted) {
        this.connection = connection;
        this.batcher = batcher;
        this.reruns = reruns;
        this.precheck = precheck;
        this.limits = context.limits();
        this.token = token;
        this.wanted = wanted;
        this.readsSkipLog = context.environment().storage() != null;
        this.partitionId = identity::publishedId;
        this.replyBuffer = new ReplyBuffer(context.loop(), context.limits(), connection);
        this.keepAlive = new CoalescingTask(
                context.loop(), context.config().sessionLifetime().toMillis() / 4, this::keepAlive);

        // Only the log can say whether a session is alive: a new leader may not have applied every entry yet.
        batcher.urgent.add(new LogRecord.Attach(token, wanted, connection.peer()), connection);
    }

    /** Called when the sequencer reaches this connection's {@link LogRecord.Attach}, with the session or null. */
    void attached(@Nullable SessionState logged) {
        if (session != null) {
            return;
        }
        if (logged == null) {
            connection.finish(
                    wanted == Frame.Attach.NEW
                            ? new Frame.Refused("The partition has " + SessionTable.MAX_SESSIONS
                                    + " sessions; share clients, and close those that are done.")
                            : new Frame.Expired());
            return;
        }
        session = logged;
        connection.onEnd(() -> logged.detach(this));
        connection.allowFrames(limits.maxFrameBytes());
        connection.prepareFrames(frame -> frame instanceof Frame.Submit submit
                ? new Prechecked(precheck.check(logged.id(), submit.requests()))
                : frame);
        connection.send(
                new Frame.Accepted(logged.id(), limits.maxCommandBytes(), readsSkipLog, partitionId.getAsLong()));
        logged.attach(this);
        keepAlive.request();
    }

    /** In place of {@link #attached} at a standby, which answers no client. */
    void postpone(SessionState logged) {
        postponed = logged;
    }

    void attachIfPostponed(SessionTable sessions) {
        SessionState waiting = postponed;
        postponed = null;
        if (waiting == null || !connection.isOpen()) {
            return;
        }
        // The record renews the session, or has the client told that it has ended. A live one need not wait for it.
        batcher.urgent.add(new LogRecord.Attach(token, waiting.id(), connection.peer()), connection, false);
        if (sessions.peek(waiting.id(), connection.peer()) != null) {
            attached(waiting);
        }
    }

    @Override
    public void received(Frame frame) {
        if (session != null && frame instanceof Prechecked prechecked) {
            submit(session, prechecked.record());
        } else if (session != null && frame instanceof Frame.Submit submit) {
            submit(session, precheck.check(session.id(), submit.requests()));
        } else if (session != null && frame instanceof Frame.Cancel cancel) {
            batcher.commands.add(new LogRecord.Cancel(session.id(), cancel.subscription()), connection);
        } else if (session != null && frame instanceof Frame.Detach) {
            batcher.commands.add(new LogRecord.Detach(session.id()), connection);
            connection.close();
        } else {
            throw MalformedException.unexpected(frame);
        }
    }

    @Override
    public void reply(long number, Outcome outcome) {
        if (session == null || !reruns.withholds(session.id(), number, outcome)) {
            replyBuffer.reply(number, outcome);
        }
    }

    @Override
    public void event(long subscription, long id, ByteSlice event) {
        replyBuffer.event(subscription, id, event);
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

    private void submit(SessionState from, LogRecord.Submit checked) {
        RequestBatch requests = checked.requests();
        boolean awaited = from.isOverBudget();
        if (awaited || requests.count() == 0) {
            // Commands may be waiting for this acknowledgement, so it goes in the urgent queue, ahead of them.
            batcher.urgent.add(new LogRecord.Submit(from.id(), 0, requests.acknowledgement()), connection, awaited);
        }
        if (requests.count() > 0) {
            batcher.commands.add(checked, connection, false);
        }
    }

    /** Renews the session, even for a busy client: flow control may delay its commands beyond a session's lifetime. */
    private void keepAlive() {
        if (session != null && connection.isOpen()) {
            batcher.urgent.add(new LogRecord.Attach(token, session.id(), session.owner()), connection);
            keepAlive.request();
        }
    }
}
