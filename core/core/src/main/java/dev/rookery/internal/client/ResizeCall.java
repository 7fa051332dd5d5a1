package dev.rookery.internal.client;

import dev.rookery.internal.bytes.Encoder;
import dev.rookery.internal.bytes.MalformedException;
import dev.rookery.internal.connection.AddressBook;
import dev.rookery.internal.connection.LeaderConnection;
import dev.rookery.internal.placement.ResizeOrder;
import dev.rookery.internal.protocol.AdminFrame;
import dev.rookery.internal.protocol.Frame;
import dev.rookery.internal.transport.EventLoop;

/**
 * Gives an order to the leader of the cluster's first partition, and waits for its end. It follows that role to other
 * replicas and partitions, and repeats the order there. For the event loop only.
 */
public final class ResizeCall implements LeaderConnection.User {
    /** Hears once how the call has ended. */
    public interface Listener {
        /** The order is done if the refusal is empty, and otherwise cannot be carried out. */
        void ended(String refusal);

        /** The partition does not serve this caller. The order may be open all the same. */
        void refused(String reason);
    }

    private static final long POLL_MILLIS = 50;

    private final EventLoop loop;
    private final AddressBook book;
    private final Frame request;
    private final Listener listener;
    private final PartitionDiscovery discovery;
    private int partition;
    private LeaderConnection link;
    private boolean closed;

    public ResizeCall(EventLoop loop, AddressBook book, ResizeOrder order, Listener listener) {
        Encoder out = new Encoder();
        order.write(out);
        this.loop = loop;
        this.book = book;
        this.request = new AdminFrame.AskResize(out.done());
        this.listener = listener;
        this.discovery = new PartitionDiscovery(loop, book);
        this.partition = book.layout().first();
        this.link = new LeaderConnection(loop, book, partition, 0, this);
        loop.schedule(POLL_MILLIS, this::followFirstPartition);
    }

    /** Stops waiting. An order that is open goes on. */
    public void close() {
        closed = true;
        link.close();
    }

    @Override
    public Frame purpose() {
        return request;
    }

    @Override
    public void connected(Frame.Accepted accepted) {
        throw MalformedException.unexpected(accepted);
    }

    @Override
    public void received(Frame frame) {
        if (!(frame instanceof AdminFrame.ResizeEnded ended)) {
            throw MalformedException.unexpected(frame);
        }
        close();
        listener.ended(ended.refusal());
    }

    @Override
    public void refused(String reason) {
        if (partition == book.layout().first()) {
            close();
            listener.refused(reason);
        }
    }

    @Override
    public void unreachable() {
        discovery.discover(partition);
    }

    private void followFirstPartition() {
        if (closed) {
            return;
        }
        if (partition != book.layout().first()) {
            link.close();
            partition = book.layout().first();
            link = new LeaderConnection(loop, book, partition, 0, this);
        }
        loop.schedule(POLL_MILLIS, this::followFirstPartition);
    }
}
