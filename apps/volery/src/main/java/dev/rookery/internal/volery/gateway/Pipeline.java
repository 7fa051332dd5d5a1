package dev.rookery.internal.volery.gateway;

import dev.rookery.Command;
import dev.rookery.CommandFailedException;
import dev.rookery.StoreFullException;
import dev.rookery.internal.volery.tree.AuthInfo;
import dev.rookery.internal.volery.tree.CallBatch;
import dev.rookery.internal.volery.tree.CountDescendants;
import dev.rookery.internal.volery.tree.Replies;
import dev.rookery.internal.volery.tree.Reply;
import dev.rookery.internal.volery.tree.RequestFootprint;
import dev.rookery.internal.volery.tree.SessionCommands;
import dev.rookery.internal.volery.tree.ShardChanges.Change;
import dev.rookery.internal.volery.tree.Shards;
import dev.rookery.internal.volery.wire.ErrorCode;
import dev.rookery.internal.volery.wire.ZooKeeperRequest;
import java.util.List;
import java.util.Objects;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Runs one connection's calls in order. The {@link ReplyMerger} sends their replies.
 *
 * <p>One command is in flight at a time, with the calls that the {@link BatchBuilder} chooses. Calls that keep changing
 * partitions go in a series instead, through the {@link SeriesSender}.
 */
final class Pipeline implements ChangeFeed.Listener {
    private static final Logger LOG = LoggerFactory.getLogger(Pipeline.class);

    /** What the connection has to do with a series. */
    private enum InSeries {
        NO,
        /** Its next calls wait for one. */
        WAITING,
        /** Its last calls went in one. */
        LAST,
        /** Its next calls have come back from one, and go as a batch. */
        DECLINED
    }

    private final GatewayServer server;
    private final GatewayConnection connection;
    private final SessionLease lease;
    private final Watches watches;
    private final Authenticator authenticator;
    private final List<AuthInfo> identities;
    private final PendingCalls queue = new PendingCalls();
    private final BatchBuilder batches;
    private final ReplyMerger merger;
    private @Nullable InFlightCommand inFlight;
    private InSeries inSeries = InSeries.NO;

    /** The shards whose subscriptions the next calls are waiting for. */
    private long awaitedShards;

    Pipeline(
            GatewayServer server,
            GatewayConnection connection,
            SessionLease lease,
            Authenticator authenticator,
            long seenZxid) {
        this.server = server;
        this.connection = connection;
        this.lease = lease;
        this.watches = new Watches(server.feed, this);
        this.authenticator = authenticator;
        this.identities = authenticator.identities();
        this.batches = new BatchBuilder(server, lease, watches, identities);
        this.merger = new ReplyMerger(server, connection, queue, watches, identities, this, seenZxid);
    }

    void add(int xid, CallBatch.Call call) {
        queue.add(xid, call);
    }

    boolean isFull() {
        return queue.isFull();
    }

    int calls() {
        return queue.size();
    }

    int watchCount() {
        return watches.size();
    }

    long zxid() {
        return merger.zxid();
    }

    /** An estimate of the memory in use. A call counts twice, because it is kept both encoded and decoded. */
    long bytes() {
        Stream<Reply> replies =
                inFlight == null || inFlight.replies == null ? Stream.empty() : inFlight.replies.stream();
        return 2 * queue.encodedBytes()
                + watches.bytes()
                + replies.mapToLong(reply -> reply.body().length).sum();
    }

    /** Delivers the replies and events that are ready, and sends the next calls. */
    void run() {
        if (inFlight != null && !merger.deliverReplies(inFlight)) {
            return;
        }
        inFlight = null;
        merger.deliverEvents();
        while (inFlight == null && !queue.isEmpty() && connection.isWritable()) {
            if (queue.first().request() instanceof ZooKeeperRequest.Local local) {
                answer(local);
            } else if (!sendBatch()) {
                return;
            }
        }
    }

    void close() {
        watches.close();
        queue.clear();
    }

    @Override
    public void onChange(Change change) {
        watches.buffer(change);
    }

    @Override
    public void wake() {
        connection.resume();
    }

    @Override
    public void onSubscriptionLost(int shard, Throwable cause) {
        if (((watches.shards() | awaitedShards | (inFlight == null ? 0 : inFlight.watched)) & Shards.only(shard))
                != 0) {
            connection.fail(cause);
        }
    }

    @Nullable
    SeriesShare seriesShare(boolean byPartition) {
        return SeriesShare.of(queue, server.locality, byPartition);
    }

    long identityBytes() {
        return identities.stream()
                .mapToLong(identity ->
                        3L * (identity.scheme().length() + identity.id().length()))
                .sum();
    }

    /** Puts the share's calls in flight, and returns the batch of those that run in the series' head. */
    CallBatch enterSeries(SeriesShare share) {
        inSeries = InSeries.LAST;
        inFlight = new InFlightCommand();
        queue.keepOutOfSeries(share.inHead().size() + share.reserved().size());
        return batches.buildForHead(share, merger.floor());
    }

    /** Takes the replies to the first calls of the share. The other calls have not run. */
    void seriesEnded(List<Reply> replies) {
        if (replies.isEmpty()) {
            leaveSeries();
        } else {
            arrived(Objects.requireNonNull(inFlight), replies);
        }
    }

    /** Has the calls that waited for a series, or that it has not run, go as a batch. */
    void leaveSeries() {
        inSeries = InSeries.DECLINED;
        inFlight = null;
        connection.resume();
    }

    void fail(Throwable cause) {
        connection.fail(cause);
    }

    /** The reply to a call that has failed, and was rolled back. */
    Reply replyTo(CommandFailedException failure, long previousZxid) {
        boolean full = failure instanceof StoreFullException;
        if (!full) {
            LOG.warn("A call of {} failed: {}", connection, GatewayConnection.printable(failure));
        }
        return new Reply(Math.max(zxid(), previousZxid), full ? ErrorCode.QUOTA_EXCEEDED : ErrorCode.MARSHALLING_ERROR);
    }

    /** Sends the first queued calls as one command. Returns false if they must wait for a subscription or a series. */
    private boolean sendBatch() {
        if (inSeries == InSeries.WAITING
                || (inSeries != InSeries.DECLINED
                        && queue.mayJoinSeries()
                        && server.series.tryJoin(this, inSeries == InSeries.LAST))) {
            inSeries = InSeries.WAITING;
            return false;
        }
        inSeries = InSeries.NO;
        long floor = merger.floor();
        if (queue.first().request() instanceof ZooKeeperRequest.CountDescendants count) {
            send(new InFlightCommand(), 1, new CountDescendants(count.path(), List.copyOf(identities), floor));
            return true;
        }
        RequestFootprint footprint = new RequestFootprint();
        List<PendingCall> calls = batches.choose(queue, footprint);
        if (calls.isEmpty()) {
            answer(new ZooKeeperRequest.Refused(ErrorCode.QUOTA_EXCEEDED));
            return true;
        }
        awaitedShards = footprint.watched();
        if (awaitedShards != 0 && !server.feed.ensureSubscribed(awaitedShards, this)) {
            watches.expectNone();
            return false;
        }
        awaitedShards = 0;
        InFlightCommand next = new InFlightCommand();
        send(next, calls.size(), batches.build(next, calls, footprint, floor));
        return true;
    }

    private void send(InFlightCommand next, int calls, Command<Replies> command) {
        inFlight = next;
        next.calls = calls;
        server.callClient.send(command, replies -> arrived(next, replies.list()), failure -> failed(next, failure));
    }

    private void arrived(InFlightCommand open, List<Reply> replies) {
        if (replies.isEmpty()) {
            // The session has ended or moved. The client learns which when it reconnects.
            connection.close();
        } else {
            open.replies = replies;
            connection.resume();
        }
    }

    /**
     * Handles a failed command. A command fails, and is rolled back, if its result or the data that it sends between
     * partitions is too large, or if it would grow a full store. The calls of such a batch are retried one by one.
     */
    private void failed(InFlightCommand open, Throwable failure) {
        if (!(failure instanceof CommandFailedException undone)) {
            connection.fail(failure);
        } else if (open.calls > 1) {
            queue.keepOutOfBatches(open.calls);
            inFlight = null;
            watches.expectNone();
            connection.resume();
        } else if (!queue.isEmpty()
                && queue.first().request() instanceof ZooKeeperRequest.Read read
                && read.listsChildren()) {
            open.written = 0;
            server.listings.fetch(connection, read, identities, merger.floor(), reply -> arrived(open, List.of(reply)));
        } else {
            // The command was rolled back, so its shards have published nothing.
            open.written = 0;
            arrived(open, List.of(replyTo(undone, zxid())));
        }
    }

    private void answer(ZooKeeperRequest.Local request) {
        if (request instanceof ZooKeeperRequest.Refused refused) {
            merger.reply(refused.code());
        } else if (request instanceof ZooKeeperRequest.Authentication authentication) {
            Authenticator.Answer answer = authenticator.answer(authentication);
            merger.reply(answer.accepted() ? ErrorCode.OK : ErrorCode.AUTH_FAILED, answer.body());
            if (!answer.accepted()) {
                connection.closeAfterFlush();
            }
        } else {
            inFlight = new InFlightCommand();
            lease.release();
            end();
        }
    }

    private void end() {
        server.callClient.send(
                new SessionCommands.End(lease.session, lease.epoch),
                ending -> {
                    if (ending == SessionCommands.Ending.UNFINISHED) {
                        end();
                        return;
                    }
                    if (ending == SessionCommands.Ending.DONE && !queue.isEmpty()) {
                        merger.reply(ErrorCode.OK);
                    }
                    connection.closeAfterFlush();
                },
                connection::fail);
    }
}
