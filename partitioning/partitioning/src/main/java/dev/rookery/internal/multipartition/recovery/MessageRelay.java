package dev.rookery.internal.multipartition.recovery;

import dev.rookery.internal.bytes.ByteSlice;
import dev.rookery.internal.bytes.Decoder;
import dev.rookery.internal.bytes.Encoder;
import dev.rookery.internal.bytes.Hashes;
import dev.rookery.internal.multipartition.MultiPartitionRouter;
import dev.rookery.internal.multipartition.channel.ChannelTransport;
import dev.rookery.internal.multipartition.channel.ReliableChannel;
import dev.rookery.internal.multipartition.message.MultiPartitionCommand;
import dev.rookery.internal.multipartition.message.PartitionMessage;
import dev.rookery.internal.snapshot.SnapshotBlocks;
import dev.rookery.internal.state.ReplicatedState;
import java.util.ArrayDeque;
import java.util.BitSet;
import java.util.HashMap;
import java.util.HashSet;
import java.util.Map;
import java.util.Queue;
import java.util.Set;

/**
 * Replaces the network in a recovery. The relay keeps everything that the partitions send while their logs are
 * replayed, because a truncated log lacks even messages that it acknowledged. Values wait on disk. Multicast votes are
 * not relayed: their numbers and rounds no longer match once a partition has lost some of its own.
 */
final class MessageRelay {
    private static final int BLOCK_BYTES = 256 << 10;

    /** Takes one value. */
    interface Receiver {
        void value(int from, int to, PartitionMessage.Value value);
    }

    private record Name(int from, int to, PartitionMessage.MessageId id) {}

    private record Notice(int from, int to, PartitionMessage.Numbered message) {}

    private final SnapshotBlocks blocks;
    private Encoder block = new Encoder();

    /** The lengths of the logs bound these four collections. */
    private final Queue<Notice> notices = new ArrayDeque<>();

    private final Map<Name, Long> hashes = new HashMap<>();
    private final Set<Long> differing = new HashSet<>();

    /** By command, the partitions from which a log has a value for it. */
    private final Map<Long, BitSet> heardFrom = new HashMap<>();

    MessageRelay(SnapshotBlocks blocks) {
        this.blocks = blocks;
    }

    void connect(ReplayedPartition sender) {
        MultiPartitionRouter router = sender.router;
        for (ReliableChannel channel : router.channels.all()) {
            channel.values().forEach(value -> keep(sender, channel.partition, value));
        }
        router.commandTable.onMade((value, to) -> keep(sender, to, value));
        router.channels.use(channel -> new ChannelTransport() {
            @Override
            public void connect() {
                channel.unacknowledged().forEach(this::send);
            }

            @Override
            public void send(PartitionMessage message) {
                if (message instanceof PartitionMessage.Numbered numbered) {
                    keep(sender, channel.partition, numbered);
                }
            }

            @Override
            public void acknowledgeUpTo(long number) {}

            @Override
            public void acknowledge(PartitionMessage.MessageId id) {}

            @Override
            public void refused(String reason) {}
        });
    }

    void logged(int from, int to, PartitionMessage.Value value) {
        heardFrom.computeIfAbsent(value.id().command(), unused -> new BitSet()).set(from);
        compare(from, to, value);
    }

    /** Whether another partition's log shows that {@code partition} once sequenced the command. */
    boolean hasHeard(int partition, MultiPartitionCommand command) {
        BitSet senders = heardFrom.get(command.id());
        return senders != null && senders.get(partition);
    }

    /** Whether the replay produced a different value for the command than the receiver had logged. */
    boolean differs(MultiPartitionCommand command) {
        return differing.contains(command.id());
    }

    /** Relays the placements for joining partitions, and the votes to abort. Returns whether there were any. */
    boolean relayNotices(Map<Integer, ReplayedPartition> partitions) {
        boolean any = !notices.isEmpty();
        while (!notices.isEmpty()) {
            Notice notice = notices.remove();
            ReplayedPartition receiver = partitions.get(notice.to());
            if (receiver == null
                    || notice.message().number()
                            <= receiver.atEnd(notice.from()).accepted()) {
                continue;
            }
            ReplicatedState state = receiver.state;
            if (notice.message().body() instanceof PartitionMessage.PlacementPage placementPage) {
                state.currentPlacement().enter(state.placement().withPage(new Decoder(placementPage.page())));
            } else if (notice.message().body() instanceof PartitionMessage.AbortVote vote) {
                state.aborts().voted(notice.from(), vote.command(), vote.failure());
            }
        }
        return any;
    }

    /** Relays the buffered values, and returns whether there were any. */
    boolean relayValues(Receiver receiver) {
        flush();
        boolean any = false;
        for (ByteSlice values = blocks.take(); values != null; values = blocks.take()) {
            any = true;
            for (Decoder in = new Decoder(values); in.hasMore(); ) {
                receiver.value(in.integer(), in.integer(), (PartitionMessage.Value) PartitionMessage.read(in));
            }
        }
        return any;
    }

    private void keep(ReplayedPartition sender, int to, PartitionMessage.Numbered message) {
        if (message.body() instanceof PartitionMessage.Proposal proposal) {
            sender.voted(to, proposal.command().id(), message.number());
        } else if (message.body() instanceof PartitionMessage.Vote vote) {
            sender.voted(to, vote.command(), message.number());
        } else {
            notices.add(new Notice(sender.number, to, message));
        }
    }

    private void keep(ReplayedPartition sender, int to, PartitionMessage.Value value) {
        compare(sender.number, to, value);
        value.write(block.number(sender.number).number(to));
        if (block.size() >= BLOCK_BYTES) {
            flush();
        }
        // Acknowledge the value at once, because unacknowledged values would block later commands.
        PartitionMessage.MessageId id = value.id();
        sender.context.loop().execute(() -> sender.receive(to, new PartitionMessage.ValueAck(id)));
    }

    private void compare(int from, int to, PartitionMessage.Value value) {
        if (value.id().index() != PartitionMessage.MessageId.SIGNAL) {
            long hash = Hashes.of(0, value.content());
            Long earlier = hashes.putIfAbsent(new Name(from, to, value.id()), hash);
            if (earlier != null && earlier != hash) {
                differing.add(value.id().command());
            }
        }
    }

    private void flush() {
        if (block.size() > 0) {
            blocks.append(block.done());
            block = new Encoder();
        }
    }
}
