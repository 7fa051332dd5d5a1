package dev.rookery.internal.crossing;

import dev.rookery.internal.replica.Site;
import dev.rookery.internal.snapshot.Spool;
import dev.rookery.internal.wire.Bytes;
import dev.rookery.internal.wire.Decoder;
import dev.rookery.internal.wire.Encoder;
import dev.rookery.internal.wire.Hashes;
import java.util.ArrayDeque;
import java.util.BitSet;
import java.util.HashMap;
import java.util.HashSet;
import java.util.Map;
import java.util.Queue;
import java.util.Set;

/**
 * Takes the place of the network in a recovery. It keeps all that the partitions send while their logs are replayed, since a log that
 * ends early lacks even what was acknowledged. Values wait on disk. Votes are not passed on: their numbers and rounds no longer fit
 * once a partition has lost some of its own.
 */
final class MessageRelay {
    private static final int BLOCK_BYTES = 256 << 10;

    /** Takes one value. */
    interface Receiver {
        void value(int from, int to, Message.Value value);
    }

    private record Name(int from, int to, Message.Subject subject) {}

    private record Notice(int from, int to, Message.Numbered message) {}

    private final Spool spool;
    private Encoder block = new Encoder();

    /** The logs' lengths bound these four. */
    private final Queue<Notice> notices = new ArrayDeque<>();

    private final Map<Name, Long> hashes = new HashMap<>();
    private final Set<Long> differing = new HashSet<>();

    /** By command, the partitions from which a log has a value for it. */
    private final Map<Long, BitSet> heardFrom = new HashMap<>();

    MessageRelay(Spool spool) {
        this.spool = spool;
    }

    void connect(ReplayedPartition sender) {
        PartitionedCrossing crossing = sender.crossing;
        for (Channel channel : crossing.channels.all()) {
            channel.values().forEach(value -> keep(sender, channel.partition, value));
        }
        crossing.exchanges.onMade((value, to) -> keep(sender, to, value));
        crossing.channels.use(channel -> new Carrier() {
            @Override
            public void connect() {
                channel.unacknowledged().forEach(this::carry);
            }

            @Override
            public void carry(Message message) {
                if (message instanceof Message.Numbered numbered) {
                    keep(sender, channel.partition, numbered);
                }
            }

            @Override
            public void acknowledgeUpTo(long number) {}

            @Override
            public void acknowledge(Message.Subject subject) {}

            @Override
            public void refused(String reason) {}
        });
    }

    void logged(int from, int to, Message.Value value) {
        heardFrom
                .computeIfAbsent(value.subject().command(), unused -> new BitSet())
                .set(from);
        compare(from, to, value);
    }

    /** Whether another partition's log shows that this one once gave the command its place. */
    boolean hasHeard(int partition, Shared command) {
        BitSet senders = heardFrom.get(command.id());
        return senders != null && senders.get(partition);
    }

    /** Whether a partition has now sent another value for the command than its receiver had logged. */
    boolean differs(Shared command) {
        return differing.contains(command.id());
    }

    /** Passes on the placements for partitions that join, and the votes to abort. Says whether there were any. */
    boolean passNotices(Map<Integer, ReplayedPartition> partitions) {
        boolean any = !notices.isEmpty();
        while (!notices.isEmpty()) {
            Notice notice = notices.remove();
            ReplayedPartition receiver = partitions.get(notice.to());
            if (receiver == null
                    || notice.message().number()
                            <= receiver.atEnd(notice.from()).accepted()) {
                continue;
            }
            Site site = receiver.site;
            if (notice.message().step() instanceof Message.Briefing briefing) {
                site.atlas().enter(site.placement().withPage(new Decoder(briefing.page())));
            } else if (notice.message().step() instanceof Message.AbortVote vote) {
                site.aborts().voted(notice.from(), vote.command(), vote.failure());
            }
        }
        return any;
    }

    /** Says whether there were any. */
    boolean passValues(Receiver receiver) {
        flush();
        boolean any = false;
        for (Bytes values = spool.take(); values != null; values = spool.take()) {
            any = true;
            for (Decoder in = new Decoder(values); in.hasMore(); ) {
                receiver.value(in.integer(), in.integer(), (Message.Value) Message.read(in));
            }
        }
        return any;
    }

    private void keep(ReplayedPartition sender, int to, Message.Numbered message) {
        if (message.step() instanceof Message.Proposal proposal) {
            sender.voted(to, proposal.command().id(), message.number());
        } else if (message.step() instanceof Message.Vote vote) {
            sender.voted(to, vote.command(), message.number());
        } else {
            notices.add(new Notice(sender.number, to, message));
        }
    }

    private void keep(ReplayedPartition sender, int to, Message.Value value) {
        compare(sender.number, to, value);
        value.write(block.number(sender.number).number(to));
        if (block.size() >= BLOCK_BYTES) {
            flush();
        }
        // Or values that nobody acknowledges would hold up later commands.
        Message.Subject subject = value.subject();
        sender.site.loop().execute(() -> sender.receive(to, new Message.ValueAck(subject)));
    }

    private void compare(int from, int to, Message.Value value) {
        if (value.subject().touch() != Message.Subject.SIGNAL) {
            long hash = Hashes.of(0, value.content());
            Long earlier = hashes.putIfAbsent(new Name(from, to, value.subject()), hash);
            if (earlier != null && earlier != hash) {
                differing.add(value.subject().command());
            }
        }
    }

    private void flush() {
        if (block.size() > 0) {
            spool.append(block.done());
            block = new Encoder();
        }
    }
}
