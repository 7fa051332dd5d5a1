package dev.rookery.internal.crossing;

import static java.util.Objects.requireNonNull;

import dev.rookery.internal.net.Connection;
import dev.rookery.internal.net.Deferred;
import dev.rookery.internal.net.Handshake;
import dev.rookery.internal.net.LeaderLink;
import dev.rookery.internal.net.Link;
import dev.rookery.internal.replica.Crossing;
import dev.rookery.internal.replica.Site;
import dev.rookery.internal.wire.Encoder;
import dev.rookery.internal.wire.Frame;
import dev.rookery.internal.wire.Limits;
import dev.rookery.internal.wire.MalformedException;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * A leader's connections with one other partition. Its messages go out on a link of its own, which it opens when it
 * first has one, and on which the acknowledgements come back. On each new link it sends all that is unacknowledged.
 */
final class Courier implements Carrier, LeaderLink.User {
    private static final Logger LOG = LoggerFactory.getLogger(Courier.class);

    /** An acknowledgement only frees memory, so many can share a frame. */
    private static final long ACKNOWLEDGE_MILLIS = 25;

    private final Site site;
    private final Channel channel;
    private final Crossing.Journal journal;
    private final Deferred flush;
    private final Deferred acknowledge;
    /** There can be several while the other partition changes its leader. */
    private final Set<Connection> inbound = new LinkedHashSet<>();

    private final Parcel messages = new Parcel(this::sendMessages);
    private final Parcel acknowledgements = new Parcel(frame -> inbound.forEach(connection -> connection.send(frame)));
    private long owedNumber;
    private @Nullable LeaderLink link;
    private String lastRefusal = "";

    Courier(Site site, Channel channel, Crossing.Journal journal) {
        this.site = site;
        this.channel = channel;
        this.journal = journal;
        this.flush = new Deferred(site.loop(), messages::send);
        this.acknowledge = new Deferred(site.loop(), ACKNOWLEDGE_MILLIS, this::sendAcknowledgements);
    }

    @Override
    public void connect() {
        if (link == null) {
            link = new LeaderLink(site.loop(), site.book(), channel.partition, 0, this);
        }
    }

    @Override
    public void carry(Message message) {
        connect();
        if (requireNonNull(link).isConnected()) {
            messages.add(message);
            flush.request();
        }
    }

    /** Logs what comes on the other leader's link, and shows each value to {@code early} without waiting for that. */
    void join(Connection connection, Consumer<Message.Value> early) {
        inbound.add(connection);
        connection.onEnd(() -> inbound.remove(connection));
        connection.listen(frame -> log(frame, connection).forEach(message -> {
            if (message instanceof Message.Value value) {
                early.accept(value);
            }
        }));
    }

    @Override
    public void acknowledgeUpTo(long number) {
        owedNumber = number;
        acknowledge.request();
    }

    @Override
    public void acknowledge(Message.Subject subject) {
        acknowledgements.add(new Message.ValueAck(subject));
        acknowledge.request();
    }

    @Override
    public void close() {
        if (link != null) {
            link.close();
        }
    }

    @Override
    public Frame purpose() {
        return new Frame.Join(site.self().partition(), Handshake.terms(site.config()), site.publishedFounding());
    }

    @Override
    public void connected(Frame.Accepted accepted) {
        messages.clear();
        channel.unacknowledged().forEach(this::carry);
    }

    @Override
    public void received(Frame frame) {
        log(frame, requireNonNull(link).link());
    }

    @Override
    public void refused(String reason) {
        if (!reason.equals(lastRefusal)) {
            lastRefusal = reason;
            LOG.error(
                    "Partition {} refuses {}: {}",
                    channel.partition,
                    site.self().name(),
                    reason);
        }
    }

    /** A retired partition is shut down once all its business is done. */
    @Override
    public void unreachable() {
        if (site.placement().layout().isRetired(channel.partition) && channel.size() == 0) {
            close();
            link = null;
        }
    }

    /** Decodes first, so that malformed bytes break the link and never reach the log. */
    private List<Message> log(Frame frame, Link source) {
        if (!(frame instanceof Frame.Post post)) {
            throw MalformedException.unexpected(frame);
        }
        List<Message> received = Message.readAll(post.messages());
        // The leader uses values as they come, so only the multicast waits for the log.
        boolean atOnce = received.stream().anyMatch(Message.Numbered.class::isInstance);
        journal.append(channel.partition, post.messages(), atOnce, source);
        return received;
    }

    private void sendMessages(Frame frame) {
        requireNonNull(link).send(frame);
    }

    private void sendAcknowledgements() {
        if (owedNumber > 0) {
            acknowledgements.add(new Message.NumberedAck(owedNumber));
            owedNumber = 0;
        }
        acknowledgements.send();
    }

    /** Packs messages into frames. */
    private static final class Parcel {
        private final Consumer<Frame> to;
        private Encoder content = new Encoder();

        Parcel(Consumer<Frame> to) {
            this.to = to;
        }

        void add(Message message) {
            message.write(content);
            if (content.size() >= Limits.FRAME_TARGET_BYTES) {
                send();
            }
        }

        void send() {
            if (content.size() > 0) {
                to.accept(new Frame.Post(content.done()));
                clear();
            }
        }

        void clear() {
            content = new Encoder();
        }
    }
}
