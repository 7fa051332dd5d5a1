package dev.rookery.internal.volery.gateway;

import dev.rookery.internal.volery.tree.Acls;
import dev.rookery.internal.volery.tree.AuthInfo;
import dev.rookery.internal.volery.tree.Reply;
import dev.rookery.internal.volery.tree.ShardChanges.Change;
import dev.rookery.internal.volery.wire.ErrorCode;
import dev.rookery.internal.volery.wire.Watch;
import dev.rookery.internal.volery.wire.ZooKeeperRequest;
import java.util.List;

/**
 * Sends one connection's replies and watch events, merged by zxid.
 *
 * <p>The invariant for watches is: <b>when the client is sent a zxid, it has been sent every change up to that zxid
 * that fires one of its watches, and no further such change can occur.</b> So a reply waits until the
 * {@link ChangeFeed} has received the watched shards' changes up to the reply's zxid. As a result, the last zxid that a
 * client saw is enough to restore its watches at any gateway.
 */
final class ReplyMerger {
    private final GatewayServer server;
    private final GatewayConnection connection;
    private final PendingCalls queue;
    private final Watches watches;
    private final List<AuthInfo> identities;
    private final ChangeFeed.Listener listener;

    /** The highest zxid that the client has been sent. */
    private long zxid;

    ReplyMerger(
            GatewayServer server,
            GatewayConnection connection,
            PendingCalls queue,
            Watches watches,
            List<AuthInfo> identities,
            ChangeFeed.Listener listener,
            long seenZxid) {
        this.server = server;
        this.connection = connection;
        this.queue = queue;
        this.watches = watches;
        this.identities = identities;
        this.listener = listener;
        this.zxid = seenZxid;
    }

    long zxid() {
        return zxid;
    }

    /** The lowest zxid for new calls. Changes already received are ordered before their replies, as on a single server. */
    long floor() {
        return Math.max(zxid, watches.highestZxid());
    }

    /** Sends the events that are ready. Call only while no command is in flight, whose replies may have to precede them. */
    void deliverEvents() {
        if (watches.hasBuffered()) {
            watches.release(server.feed.receivedThrough(watches.shards()), this::sendEvent);
            if (watches.hasBuffered()) {
                server.feed.await(watches.shards(), watches.highestZxid(), 0, listener);
            }
        }
    }

    /** Sends the replies, each after the events that precede it. Returns false if the replies must wait. */
    boolean deliverReplies(InFlightCommand open) {
        List<Reply> replies = open.replies;
        if (replies == null
                || !server.feed.await(
                        watches.shards() | open.watched,
                        replies.get(replies.size() - 1).zxid(),
                        open.written,
                        listener)) {
            return false;
        }
        for (Reply reply : replies) {
            watches.release(reply.zxid(), this::sendEvent);
            reply.missed().forEach(this::sendEvent);
            reply.watches().forEach(watches::add);
            zxid = Math.max(zxid, reply.zxid());
            reply(
                    queue.first().request() instanceof ZooKeeperRequest.FindWatches find ? find(find) : reply.code(),
                    reply.body());
        }
        watches.expectNone();
        server.observeZxid(zxid);
        return true;
    }

    void reply(ErrorCode code) {
        reply(code, new byte[0]);
    }

    /** Answers the first call of the queue. */
    void reply(ErrorCode code, byte[] body) {
        connection.reply(queue.removeFirst().xid(), zxid, code, body);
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

    private void sendEvent(Change change) {
        zxid = Math.max(zxid, change.zxid());
        if (Acls.allows(change.acl(), Acls.READ, identities)) {
            connection.event(change);
        }
    }
}
