package dev.rookery.internal.volery.gateway;

import dev.rookery.CommandFailedException;
import dev.rookery.internal.volery.tree.AuthInfo;
import dev.rookery.internal.volery.tree.ChildListing;
import dev.rookery.internal.volery.tree.Reply;
import dev.rookery.internal.volery.tree.Shards;
import dev.rookery.internal.volery.wire.ErrorCode;
import dev.rookery.internal.volery.wire.OpCode;
import dev.rookery.internal.volery.wire.ZooKeeperRequest;
import java.nio.ByteBuffer;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.List;
import java.util.Queue;
import java.util.function.Consumer;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Answers a {@code getChildren} whose names do not fit in one result, through a {@link ChildListing}. A gateway fetches
 * one list at a time, which bounds the memory that they take here and in the cluster.
 */
final class LargeListings {
    private static final Logger LOG = LoggerFactory.getLogger(LargeListings.class);

    private final GatewayServer server;

    /** At most one for each open connection. */
    private final Queue<Fetch> waiting = new ArrayDeque<>();

    private boolean fetching;

    LargeListings(GatewayServer server) {
        this.server = server;
    }

    /** Passes on the call's reply, whose zxid is at least the floor, or closes the connection. */
    void fetch(
            GatewayConnection connection,
            ZooKeeperRequest.Read read,
            List<AuthInfo> identities,
            long floor,
            Consumer<Reply> onReply) {
        waiting.add(new Fetch(
                connection,
                read,
                new ChildListing.CopyChildren(server.random.nextLong(), read.path(), List.copyOf(identities), floor),
                onReply));
        startNext();
    }

    private void startNext() {
        waiting.removeIf(fetch -> !fetch.connection.isOpen());
        if (!fetching && !waiting.isEmpty()) {
            fetching = true;
            waiting.remove().start();
        }
    }

    private void ended() {
        fetching = false;
        startNext();
    }

    private final class Fetch {
        final GatewayConnection connection;

        private final ZooKeeperRequest.Read read;
        private final ChildListing.CopyChildren command;
        private final Consumer<Reply> onReply;
        private final List<byte[]> pages = new ArrayList<>();

        Fetch(
                GatewayConnection connection,
                ZooKeeperRequest.Read read,
                ChildListing.CopyChildren command,
                Consumer<Reply> onReply) {
            this.connection = connection;
            this.read = read;
            this.command = command;
            this.onReply = onReply;
        }

        void start() {
            server.callClient.send(command, this::readNextPage, failure -> {
                ended();
                if (failure instanceof CommandFailedException) {
                    LOG.warn("A call of {} failed: {}", connection, GatewayConnection.printable(failure));
                    onReply.accept(new Reply(command.floor(), ErrorCode.MARSHALLING_ERROR));
                } else {
                    connection.fail(failure);
                }
            });
        }

        private void readNextPage(ChildListing.Copy copy) {
            if (pages.size() < copy.pages() && connection.isOpen()) {
                server.callClient.send(
                        new ChildListing.ReadListing(Shards.of(read.path()), command.listing(), pages.size()),
                        page -> {
                            pages.add(page);
                            readNextPage(copy);
                        },
                        failure -> {
                            drop(copy);
                            connection.fail(failure);
                        });
                return;
            }
            drop(copy);
            if (connection.isOpen()) {
                onReply.accept(copy.code() == ErrorCode.OK ? reply(copy) : new Reply(copy.zxid(), copy.code()));
            }
        }

        private void drop(ChildListing.Copy copy) {
            server.callClient.send(
                    new ChildListing.DropListing(Shards.of(read.path()), command.listing(), copy.pages()),
                    none -> ended(),
                    failure -> ended());
        }

        private Reply reply(ChildListing.Copy copy) {
            if (read.op() == OpCode.GET_CHILDREN2) {
                pages.add(copy.stat());
            }
            ByteBuffer body = ByteBuffer.allocate(
                    Integer.BYTES + pages.stream().mapToInt(page -> page.length).sum());
            body.putInt(copy.children());
            pages.forEach(body::put);
            pages.clear();
            return new Reply(copy.zxid(), ErrorCode.OK, body.array(), read.watches(), List.of());
        }
    }
}
