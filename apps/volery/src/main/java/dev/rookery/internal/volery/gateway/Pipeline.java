package dev.rookery.internal.volery.gateway;

import dev.rookery.Command;
import dev.rookery.CommandFailedException;
import dev.rookery.StoreFullException;
import dev.rookery.internal.volery.tree.Acls;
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
import dev.rookery.internal.volery.wire.Watch;
import dev.rookery.internal.volery.wire.ZooKeeperRequest;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.Queue;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Runs one connection's calls in order, and merges their replies with its watch events by zxid.
 *
 * <p>One command is in flight at a time. It batches the queued calls that need no partition beyond those of the first
 * call. Calls that keep changing partitions go in a series instead, through the {@link SeriesSender}. The invariant for watches is: <b>when the client is sent a zxid, it has been sent every change up to that zxid
 * that fires one of its watches, and no further such change can occur.</b> So a reply waits until the
 * {@link ChangeFeed} has received the watched shards' changes up to the reply's zxid. As a result, the last zxid that a
 * client saw is enough to restore its watches at any gateway.
 */
final class Pipeline implements ChangeFeed.Listener {
    static final int MAX_CALLS = 1000;
    static final int MAX_BATCH_CALLS = 256;
    static final int MAX_BATCH_BYTES = 256 << 10;

    private static final Logger LOG = LoggerFactory.getLogger(Pipeline.class);
    private static final int MAX_QUEUED_BYTES = 1 << 20;

    record Pending(int xid, CallBatch.Call call, ZooKeeperRequest request) {}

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

    /** The command in flight, which carries the first calls of the queue. */
    private static final class InFlightCommand {
        int calls;

        /** The shards on which the calls set watches. */
        long watched;

        /** The shards whose clocks the command advances. */
        long written;

        @Nullable
        List<Reply> replies;
    }

    private final GatewayServer server;
    private final GatewayConnection connection;
    private final SessionLease lease;
    private final Watches watches;
    private final Authenticator authenticator;
    private final List<AuthInfo> identities;
    private final Queue<Pending> queue = new ArrayDeque<>();
    private long queuedBytes;
    private @Nullable InFlightCommand inFlight;
    private InSeries inSeries = InSeries.NO;

    /** How many calls of the last series are unanswered. Those that it has not run stay out of the next. */
    private int callsOutsideSeries;

    /** The highest zxid that the client has been sent. */
    private long zxid;

    /** How many of the next calls are sent alone, because their batch failed. */
    private int unbatchedCalls;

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
        this.zxid = seenZxid;
        this.watches = new Watches(server.feed, this);
        this.authenticator = authenticator;
        this.identities = authenticator.identities();
    }

    void add(int xid, CallBatch.Call call) {
        queue.add(new Pending(xid, call, call.parse()));
        queuedBytes += call.body().length;
    }

    boolean isFull() {
        return queue.size() >= MAX_CALLS || queuedBytes >= MAX_QUEUED_BYTES;
    }

    int calls() {
        return queue.size();
    }

    int watchCount() {
        return watches.size();
    }

    long zxid() {
        return zxid;
    }

    /** An estimate of the memory in use. A call counts twice, because it is kept both encoded and decoded. */
    long bytes() {
        Stream<Reply> replies =
                inFlight == null || inFlight.replies == null ? Stream.empty() : inFlight.replies.stream();
        return 2 * queuedBytes
                + watches.bytes()
                + replies.mapToLong(reply -> reply.body().length).sum();
    }

    /** Delivers the replies and events that are ready, and sends the next calls. */
    void run() {
        if (inFlight != null && !deliverReplies(inFlight)) {
            return;
        }
        // Events are not released while a command is in flight, because its replies may have to precede them.
        if (watches.hasBuffered()) {
            watches.release(server.feed.receivedThrough(watches.shards()), this::sendEvent);
            if (watches.hasBuffered()) {
                server.feed.await(watches.shards(), watches.highestZxid(), 0, this);
            }
        }
        while (inFlight == null && !queue.isEmpty() && connection.isWritable()) {
            if (queue.element().request() instanceof ZooKeeperRequest.Local local) {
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
        callsOutsideSeries = share.inHead().size() + share.reserved().size();
        RequestFootprint footprint = new RequestFootprint();
        share.inHead().forEach(call -> footprint.add(call.request()));
        return new CallBatch(
                lease.session,
                lease.epoch,
                List.copyOf(identities),
                share.inHead().isEmpty() ? 0 : shardsOf(footprint),
                Math.max(Math.max(zxid, watches.highestZxid()), server.zxid()),
                true,
                share.inHead().stream().map(Pending::call).toList());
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
        return new Reply(Math.max(zxid, previousZxid), full ? ErrorCode.QUOTA_EXCEEDED : ErrorCode.MARSHALLING_ERROR);
    }

    /** Sends the first queued calls as one command. Returns false if they must wait for a subscription or a series. */
    private boolean sendBatch() {
        if (inSeries == InSeries.WAITING
                || (inSeries != InSeries.DECLINED
                        && unbatchedCalls == 0
                        && callsOutsideSeries == 0
                        && server.series.tryJoin(this, inSeries == InSeries.LAST))) {
            inSeries = InSeries.WAITING;
            return false;
        }
        inSeries = InSeries.NO;
        Pending first = queue.element();
        // Changes already received are ordered before the replies, as they would be on a single server.
        long floor = Math.max(zxid, watches.highestZxid());
        if (first.request() instanceof ZooKeeperRequest.CountDescendants count) {
            send(new InFlightCommand(), 1, new CountDescendants(count.path(), List.copyOf(identities), floor));
            return true;
        }
        List<Pending> calls = new ArrayList<>();
        RequestFootprint footprint = new RequestFootprint();
        long within = server.locality.colocatedWith(shardsOf(new RequestFootprint().add(first.request())));
        long bytes = 0;
        for (Pending next : queue) {
            bytes += next.call().body().length;
            boolean full = unbatchedCalls > 0 || calls.size() == MAX_BATCH_CALLS || bytes > MAX_BATCH_BYTES;
            if (!calls.isEmpty() && (full || !fits(next.request(), within))) {
                break;
            }
            if (!next.request().watches().isEmpty()
                    && !watches.expect(next.request().watches())) {
                break;
            }
            calls.add(next);
            footprint.add(next.request());
        }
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
        sendBatch(calls, footprint, floor);
        return true;
    }

    private void sendBatch(List<Pending> calls, RequestFootprint footprint, long floor) {
        InFlightCommand next = new InFlightCommand();
        next.watched = footprint.watched();
        long shards = shardsOf(footprint);
        long watched = watches.shards() | next.watched;
        // A read of a watched shard must be as of the reply's zxid. So the command advances that shard's clock, unless
        // the clock is known to be the highest.
        boolean readOnly = !footprint.writes()
                && ((shards & watched) == 0
                        || (Long.bitCount(shards) == 1 && server.feed.receivedThrough(shards) >= floor));
        if (!readOnly) {
            // Include the watched shards of the same partitions, which would otherwise need an AdvanceClock afterwards.
            next.written = shards | (watched & server.locality.colocatedWith(shards));
        }
        send(
                next,
                calls.size(),
                new CallBatch(
                        lease.session,
                        readOnly ? 0 : lease.epoch,
                        List.copyOf(identities),
                        shards | next.written,
                        readOnly ? floor : Math.max(floor, server.zxid()),
                        server.locality.maySpanPartitions(shards),
                        calls.stream().map(Pending::call).toList()));
    }

    private boolean fits(ZooKeeperRequest request, long within) {
        return !(request instanceof ZooKeeperRequest.Local || request instanceof ZooKeeperRequest.CountDescendants)
                && (within == Shards.ALL || (shardsOf(new RequestFootprint().add(request)) & ~within) == 0);
    }

    private long shardsOf(RequestFootprint footprint) {
        return footprint.shards(lease.session) | (footprint.isBarrier() ? watches.shards() : 0);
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
            unbatchedCalls = open.calls;
            inFlight = null;
            watches.expectNone();
            connection.resume();
        } else if (!queue.isEmpty()
                && queue.element().request() instanceof ZooKeeperRequest.Read read
                && read.listsChildren()) {
            open.written = 0;
            server.listings.fetch(
                    connection,
                    read,
                    identities,
                    Math.max(zxid, watches.highestZxid()),
                    reply -> arrived(open, List.of(reply)));
        } else {
            // The command was rolled back, so its shards have published nothing.
            open.written = 0;
            arrived(open, List.of(replyTo(undone, zxid)));
        }
    }

    /** Sends the replies, each after the events that precede it. Returns false if the replies must wait. */
    private boolean deliverReplies(InFlightCommand open) {
        List<Reply> replies = open.replies;
        if (replies == null
                || !server.feed.await(
                        watches.shards() | open.watched,
                        replies.get(replies.size() - 1).zxid(),
                        open.written,
                        this)) {
            return false;
        }
        for (Reply reply : replies) {
            watches.release(reply.zxid(), this::sendEvent);
            reply.missed().forEach(this::sendEvent);
            reply.watches().forEach(watches::add);
            zxid = Math.max(zxid, reply.zxid());
            reply(
                    queue.element().request() instanceof ZooKeeperRequest.FindWatches find ? find(find) : reply.code(),
                    reply.body());
        }
        inFlight = null;
        watches.expectNone();
        server.observeZxid(zxid);
        return true;
    }

    private ErrorCode find(ZooKeeperRequest.FindWatches find) {
        List<Watch> found = find.kinds().stream()
                .map(kind -> new Watch(find.path(), kind))
                .filter(watches::has)
                .toList();
        if (find.remove()) {
            found.forEach(watches::remove);
        }
        return found.isEmpty() ? ErrorCode.NO_WATCHER : ErrorCode.OK;
    }

    private void answer(ZooKeeperRequest.Local request) {
        if (request instanceof ZooKeeperRequest.Refused refused) {
            reply(refused.code());
        } else if (request instanceof ZooKeeperRequest.Authentication authentication) {
            Authenticator.Answer answer = authenticator.answer(authentication);
            reply(answer.accepted() ? ErrorCode.OK : ErrorCode.AUTH_FAILED, answer.body());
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
                        reply(ErrorCode.OK);
                    }
                    connection.closeAfterFlush();
                },
                connection::fail);
    }

    private void reply(ErrorCode code) {
        reply(code, new byte[0]);
    }

    private void reply(ErrorCode code, byte[] body) {
        Pending answered = queue.remove();
        queuedBytes -= answered.call().body().length;
        unbatchedCalls = Math.max(0, unbatchedCalls - 1);
        callsOutsideSeries = Math.max(0, callsOutsideSeries - 1);
        connection.reply(answered.xid(), zxid, code, body);
    }

    private void sendEvent(Change change) {
        zxid = Math.max(zxid, change.zxid());
        if (Acls.allows(change.acl(), Acls.READ, identities)) {
            connection.event(change);
        }
    }
}
