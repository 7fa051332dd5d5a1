package dev.rookery.internal.multipartition.channel;

import static java.util.Objects.requireNonNull;

import dev.rookery.internal.bytes.ByteSlice;
import dev.rookery.internal.bytes.Encoder;
import dev.rookery.internal.bytes.MalformedException;
import dev.rookery.internal.config.SharedSettings;
import dev.rookery.internal.config.SizeLimits;
import dev.rookery.internal.connection.Connection;
import dev.rookery.internal.connection.LeaderConnection;
import dev.rookery.internal.environment.Problems;
import dev.rookery.internal.environment.ReplicaContext;
import dev.rookery.internal.log.PartitionIdentity;
import dev.rookery.internal.multipartition.message.PartitionMessage;
import dev.rookery.internal.placement.CurrentPlacement;
import dev.rookery.internal.protocol.Frame;
import dev.rookery.internal.routing.LeadershipListener;
import dev.rookery.internal.session.ByteBudget;
import dev.rookery.internal.transport.CoalescingTask;
import dev.rookery.internal.transport.Link;
import dev.rookery.internal.util.MessageText;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import java.util.function.BiFunction;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * A leader's connections with one other partition. Outgoing messages use a connection that is opened for the first
 * message, and their acknowledgements come back on it. Each new connection resends all unacknowledged messages.
 */
public final class LeaderChannelTransport implements ChannelTransport, LeaderConnection.User {
    private static final Logger LOG = LoggerFactory.getLogger(LeaderChannelTransport.class);

    /** Acknowledgements are delayed and batched, because they only free memory. */
    private static final long ACKNOWLEDGE_MILLIS = 25;

    /** With this much unacknowledged, commands may be waiting for the memory. */
    private static final long MANY_BYTES = 256 << 10;

    /** Digests of runs are batched for longer, because nothing waits for them. */
    private static final long DIGEST_MILLIS = 100;

    private final ReplicaContext context;
    private final CurrentPlacement currentPlacement;
    private final PartitionIdentity identity;
    private final ReliableChannel channel;
    private final ByteBudget budget;
    private final LeadershipListener.LogAppender appender;
    private final BiFunction<List<PartitionMessage>, ByteSlice, ByteSlice> toLog;
    private final CoalescingTask flush;
    private final CoalescingTask acknowledge;
    /** The incoming connections. There can be several while the other partition changes its leader. */
    private final Set<Connection> inbound = new LinkedHashSet<>();

    private final FramePacker messages = new FramePacker(this::sendMessages);
    private final FramePacker notices = new FramePacker(this::sendMessages);
    private final FramePacker acknowledgements =
            new FramePacker(frame -> inbound.forEach(connection -> connection.send(frame)));
    private final FramePacker digests = new FramePacker(this::sendDigests);
    private final CoalescingTask flushDigests;
    private final RunDigestComparison runs = new RunDigestComparison(this::reportDifference);
    private final OwedAcknowledgements owed = new OwedAcknowledgements();
    private final DecodedFrames decoded = new DecodedFrames();

    private @Nullable LeaderConnection link;
    private String lastRefusal = "";

    /** @param toLog gives the bytes to log for the messages of one frame, which it gets decoded and encoded */
    public LeaderChannelTransport(
            ReplicaContext context,
            CurrentPlacement currentPlacement,
            PartitionIdentity identity,
            ReliableChannel channel,
            ByteBudget budget,
            LeadershipListener.LogAppender appender,
            BiFunction<List<PartitionMessage>, ByteSlice, ByteSlice> toLog) {
        this.toLog = toLog;
        this.context = context;
        this.currentPlacement = currentPlacement;
        this.identity = identity;
        this.channel = channel;
        this.budget = budget;
        this.appender = appender;
        this.flush = new CoalescingTask(context.loop(), this::flush);
        this.acknowledge = new CoalescingTask(context.loop(), ACKNOWLEDGE_MILLIS, this::sendAcknowledgements);
        this.flushDigests = new CoalescingTask(context.loop(), DIGEST_MILLIS, digests::send);
    }

    @Override
    public void connect() {
        if (link == null) {
            link = new LeaderConnection(context.loop(), context.book(), channel.partition, 0, this);
        }
    }

    @Override
    public void send(PartitionMessage message) {
        connect();
        if (requireNonNull(link).isConnected()) {
            messages.add(message);
            flush.request();
        }
    }

    /** Sends a notice that is not kept, and so is lost if there is no connection. */
    public void announce(PartitionMessage.Forward notice) {
        if (link != null && link.isConnected()) {
            notices.add(notice);
            flush.request();
        }
    }

    /** Logs the messages from the other leader's connection, and passes each to {@code early} before it is logged. */
    public void join(Connection connection, Consumer<PartitionMessage> early) {
        inbound.add(connection);
        connection.onEnd(() -> inbound.remove(connection));
        connection.listen(frame -> receive(frame, connection).forEach(early));
    }

    @Override
    public List<PartitionMessage> decode(ByteSlice logged) {
        return decoded.read(logged);
    }

    /** Called with the digest of a command that this partition coordinates, and that the other has run too. */
    public void compareRun(long command, String commandType, int digest) {
        runs.ranHere(command, commandType, digest);
    }

    /** Called with the digest of a command that the other partition coordinates. */
    public void reportRun(long command, int digest) {
        digests.add(new PartitionMessage.RunDigest(command, digest));
        flushDigests.request();
    }

    @Override
    public void acknowledgeUpTo(long number) {
        owed.addUpTo(number);
        acknowledge.request();
    }

    @Override
    public void acknowledge(PartitionMessage.MessageId id) {
        owed.add(id);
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
        return new Frame.Join(
                context.self().partition(), SharedSettings.describe(context.config()), identity.publishedId());
    }

    @Override
    public void connected(Frame.Accepted accepted) {
        messages.clear();
        channel.unacknowledged().forEach(this::send);
    }

    @Override
    public void received(Frame frame) {
        receive(frame, requireNonNull(link).link());
    }

    @Override
    public void refused(String reason) {
        if (!reason.equals(lastRefusal)) {
            lastRefusal = reason;
            LOG.error(
                    "Partition {} refuses {}: {}",
                    channel.partition,
                    context.self().name(),
                    reason);
        }
    }

    /** Stops reconnecting to a retired partition that has acknowledged everything, because it may be shut down. */
    @Override
    public void unreachable() {
        if (currentPlacement.get().layout().isRetired(channel.partition) && channel.size() == 0) {
            close();
            link = null;
        }
    }

    /**
     * Decodes a frame's messages, and logs those that the log needs. Malformed bytes break the connection before that.
     */
    private List<PartitionMessage> receive(Frame frame, Link source) {
        if (!(frame instanceof Frame.PartitionMessages batch)) {
            throw MalformedException.unexpected(frame);
        }
        List<PartitionMessage> received = PartitionMessage.readAll(batch.messages());
        if (!received.isEmpty() && received.get(0) instanceof PartitionMessage.RunDigest) {
            for (PartitionMessage message : received) {
                if (message instanceof PartitionMessage.RunDigest run) {
                    runs.ranThere(run.command(), run.digest());
                }
            }
            return List.of();
        }
        if (!received.isEmpty() && !(received.get(0) instanceof PartitionMessage.Forward)) {
            ByteSlice record = toLog.apply(received, batch.messages());
            if (record.equals(batch.messages())) {
                decoded.add(record, received);
            }
            appender.append(channel.partition, record, urgencyOf(received), source);
        }
        return received;
    }

    /** The leader uses values as they arrive, so it waits only for the log's numbered messages. */
    private LeadershipListener.Urgency urgencyOf(List<PartitionMessage> received) {
        boolean hasValues = false;
        for (PartitionMessage message : received) {
            if (message instanceof PartitionMessage.Numbered) {
                return LeadershipListener.Urgency.AT_ONCE;
            }
            hasValues |= message instanceof PartitionMessage.Value;
        }
        if (hasValues) {
            return LeadershipListener.Urgency.WHEN_IDLE;
        }
        // An acknowledgement frees all that its command is charged for, which includes the result and the events.
        boolean isAwaited = budget.isExceeded() || channel.valueBytes() >= MANY_BYTES;
        return isAwaited ? LeadershipListener.Urgency.AT_ONCE : LeadershipListener.Urgency.LAST;
    }

    private void flush() {
        notices.send();
        messages.send();
    }

    private void sendMessages(Frame frame) {
        if (link != null) {
            link.send(frame);
        }
    }

    private void sendDigests(Frame frame) {
        inbound.forEach(connection -> connection.send(frame));
    }

    /** The first difference stays in the status, since the objects stay wrong. */
    private void reportDifference(String commandType) {
        Problems problems = context.environment().problems();
        if (!problems.has(Problems.Kind.PARTITIONS_DIFFER)) {
            problems.set(
                    Problems.Kind.PARTITIONS_DIFFER,
                    "A command " + MessageText.quote(commandType)
                            + " has had another result or other writes at partition "
                            + channel.partition + " than here, so their objects may not fit together. Its handler"
                            + " depends on something that differs between them, such as a file. Make that equal, and"
                            + " have serviceVersion() cover it.");
        }
    }

    private void sendAcknowledgements() {
        owed.drain(acknowledgements::add);
        acknowledgements.send();
    }

    /** Packs messages into frames. */
    private static final class FramePacker {
        private final Consumer<Frame> to;
        private Encoder content = new Encoder();

        FramePacker(Consumer<Frame> to) {
            this.to = to;
        }

        void add(PartitionMessage message) {
            message.write(content);
            if (content.size() >= SizeLimits.FRAME_TARGET_BYTES) {
                send();
            }
        }

        void send() {
            if (content.size() > 0) {
                to.accept(new Frame.PartitionMessages(content.done()));
                clear();
            }
        }

        void clear() {
            content = new Encoder();
        }
    }
}
