package dev.rookery.internal.crossing;

import static java.util.Objects.requireNonNull;

import dev.rookery.internal.wire.Bytes;
import dev.rookery.internal.wire.Decoder;
import dev.rookery.internal.wire.Encoder;
import java.util.BitSet;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.TreeSet;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * Skeen's atomic multicast, with a replicated log in the place of each process. Each destination votes a timestamp; the
 * highest is the command's, and commands take their places in the order of their timestamps. Only destinations take
 * part. It is a function of the partition's log.
 */
final class Multicast {
    /** Its way out. */
    interface Output {
        void send(int partition, Message.Step step);

        /** The command takes its place in this partition's order. */
        void deliver(Shared command);
    }

    /** A vote can come before its command, by another way. */
    private static final class Ballot {
        final long id;
        final BitSet voters = new BitSet();

        @Nullable
        Shared command;
        /** The highest vote so far: the final timestamp is no lower. */
        long timestamp;

        Ballot(long id) {
            this.id = id;
        }
    }

    private final int self;
    private final int partitions;
    private final Output output;
    /** The coordinators' credit bounds both. */
    private final Map<Long, Ballot> ballots = new LinkedHashMap<>();

    private final TreeSet<Ballot> voted = new TreeSet<>(
            Comparator.<Ballot>comparingLong(ballot -> ballot.timestamp).thenComparingLong(ballot -> ballot.id));
    /** No lower than any vote seen, so a command that this partition has yet to vote on lands after all delivered ones. */
    private long clock;

    Multicast(int self, int partitions, Output output) {
        this.self = self;
        this.partitions = partitions;
        this.output = output;
    }

    /** The id for the next command that this partition coordinates. */
    long nextId() {
        return (clock + 1) * partitions + self;
    }

    void coordinate(Shared command) {
        long timestamp = vote(command);
        for (int other : command.others(self)) {
            output.send(other, new Message.Proposal(timestamp, command));
        }
    }

    void receive(int from, Message.Step step) {
        if (step instanceof Message.Proposal proposal) {
            Shared command = proposal.command();
            count(command.id(), from, proposal.timestamp());
            long timestamp = vote(command);
            for (int other : command.others(self)) {
                output.send(other, new Message.Vote(timestamp, command.id()));
            }
        } else if (step instanceof Message.Vote vote) {
            count(vote.command(), from, vote.timestamp());
        }
        deliverDecided();
    }

    void save(Supplier<Encoder> records) {
        records.get().flag(false).number(clock);
        for (Ballot ballot : ballots.values()) {
            Encoder out = records.get()
                    .flag(true)
                    .number(ballot.id)
                    .number(ballot.timestamp)
                    .bytes(Bytes.of(ballot.voters.toByteArray()));
            if (ballot.command != null) {
                ballot.command.write(out);
            }
        }
    }

    void load(Decoder in) {
        if (!in.flag()) {
            clock = in.number();
            return;
        }
        Ballot ballot = ballots.computeIfAbsent(in.number(), Ballot::new);
        ballot.timestamp = in.number();
        ballot.voters.or(BitSet.valueOf(in.bytes().toArray()));
        if (in.hasMore()) {
            ballot.command = Shared.read(in);
            voted.add(ballot);
        }
    }

    private long vote(Shared command) {
        long timestamp = clock + 1;
        ballots.computeIfAbsent(command.id(), Ballot::new).command = command;
        count(command.id(), self, timestamp);
        return timestamp;
    }

    private void count(long id, int voter, long timestamp) {
        Ballot ballot = ballots.computeIfAbsent(id, Ballot::new);
        voted.remove(ballot);
        ballot.voters.set(voter);
        ballot.timestamp = Math.max(ballot.timestamp, timestamp);
        clock = Math.max(clock, timestamp);
        if (ballot.command != null) {
            voted.add(ballot);
        }
    }

    private void deliverDecided() {
        while (!voted.isEmpty()) {
            Ballot first = voted.first();
            Shared command = requireNonNull(first.command);
            if (!first.voters.equals(command.destinations())) {
                return;
            }
            voted.remove(first);
            ballots.remove(first.id);
            output.deliver(command);
        }
    }
}
