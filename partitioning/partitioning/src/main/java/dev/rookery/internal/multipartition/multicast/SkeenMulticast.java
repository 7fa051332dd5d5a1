package dev.rookery.internal.multipartition.multicast;

import static java.util.Objects.requireNonNull;

import dev.rookery.Ordering;
import dev.rookery.internal.bytes.Decoder;
import dev.rookery.internal.bytes.Encoder;
import dev.rookery.internal.config.SizeLimits;
import dev.rookery.internal.multipartition.message.CommandMap;
import dev.rookery.internal.multipartition.message.MultiPartitionCommand;
import dev.rookery.internal.multipartition.message.PartitionMessage;
import dev.rookery.internal.multipartition.message.VoterState;
import dev.rookery.internal.util.Invariant;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.List;
import java.util.NavigableSet;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.function.Supplier;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Genuine atomic multicast, in which each process is a replicated partition. Each destination votes for a round, and
 * the highest vote is the command's round. A round is decided when this partition has reached it and no command with
 * missing votes can end up in it. Its commands are then sequenced in the order of their ids. The state is a function of
 * the partition's log.
 *
 * <p>With zero rounds ahead this is Skeen's algorithm, and a round is a timestamp. Otherwise it is Scraper, Algorithm 2
 * of Li, Van Roy and Romano, "Enhancing Throughput of Partially Replicated State Machines via Multi-Partition Operation
 * Scheduling": rounds advance with the log's time, and a partition that lags jumps forward.
 */
public final class SkeenMulticast {
    /** Receives the multicast's outgoing messages and decisions. */
    public interface Output {
        void send(int partition, PartitionMessage.MulticastMessage message);

        /** What this partition says about itself if it votes on the command now. */
        VoterState voterState(MultiPartitionCommand command);

        /** Delivers a decided round. Rounds come in ascending order, and rounds without commands are skipped. */
        void decide(long round, List<MultiPartitionCommand> commands);
    }

    /** The votes on one command. A vote can arrive before its command, because it comes from another partition. */
    private static final class Ballot {
        final long id;
        final SortedMap<Integer, VoterState> votes = new TreeMap<>();

        @Nullable
        MultiPartitionCommand command;
        /** The highest vote so far: the final round is no lower. */
        long round;

        Ballot(long id) {
            this.id = id;
        }

        boolean isComplete() {
            return command != null && votes.size() == command.destinations().cardinality();
        }
    }

    // The kinds of record in a snapshot.
    private static final int CLOCK = 0;
    private static final int FIRST_RELEASE_BALLOT = 1;
    private static final int BALLOT = 2;
    private static final int SENT_SCHEMA = 3;
    private static final int RECEIVED_SCHEMA = 4;

    private final int self;

    private final long roundMillis;
    private final int roundsAhead;
    private final Output output;
    /** The coordinators' credit bounds these three collections. */
    private final CommandMap<Ballot> ballots = new CommandMap<>();

    private final NavigableSet<Ballot> open = byRound();
    private final NavigableSet<Ballot> agreed = byRound();

    private final SchemaDeduplicator sent = new SchemaDeduplicator();
    private final SchemaDeduplicator received = new SchemaDeduplicator();

    /** The votes in a snapshot are a stream for each voter too. */
    private final SchemaDeduplicator loaded = new SchemaDeduplicator();
    /**
     * The current round. This partition votes only for later rounds, so this and earlier rounds get no new commands.
     */
    private long round;

    private long lastMillis;
    private long coordinated;

    /** Used only to check an invariant, so snapshots do not save it. */
    private long lastDecided = Long.MIN_VALUE;

    public SkeenMulticast(int self, Ordering ordering, Output output) {
        this.self = self;

        this.roundMillis = ordering.roundLength().toMillis();
        this.roundsAhead = ordering.roundsAhead();
        this.output = output;
    }

    /** The id for the next command that this partition coordinates. */
    public long nextId() {
        return (coordinated + 1) * SizeLimits.MAX_PARTITIONS + self;
    }

    public void coordinate(MultiPartitionCommand command) {
        coordinated++;
        VoterState own = output.voterState(command);
        long vote = nextVote(0);
        vote(command, vote, own);
        for (int other : command.others(self)) {
            output.send(other, new PartitionMessage.Proposal(vote, command, sent.omitIfKnown(other, own)));
        }
        if (command.destinations().cardinality() == 1) {
            // A placement change in a cluster of one partition waits for no vote.
            decide();
        }
    }

    public void receive(int from, PartitionMessage.MulticastMessage message) {
        if (message instanceof PartitionMessage.Proposal proposal) {
            MultiPartitionCommand command = proposal.command();
            VoterState own = output.voterState(command);
            long vote = nextVote(proposal.round());
            count(command.id(), from, proposal.round(), received.complete(from, proposal.voter()));
            vote(command, vote, own);
            for (int other : command.others(self)) {
                output.send(other, new PartitionMessage.Vote(vote, command.id(), sent.omitIfKnown(other, own)));
            }
        } else if (message instanceof PartitionMessage.Vote vote) {
            count(vote.command(), from, vote.round(), received.complete(from, vote.voter()));
        }
        decide();
    }

    public void advance(long logMillis) {
        if (roundsAhead > 0) {
            round += logMillis / roundMillis - lastMillis / roundMillis;
            lastMillis = logMillis;
            decide();
        }
    }

    /** The current round. This partition has voted on each of its commands whose final round is no later. */
    public long round() {
        return round;
    }

    /** Whether a command waits only for the log's time to advance. If none does, the log needs no empty entries. */
    public boolean needsTime() {
        return !agreed.isEmpty() && agreed.first().round > round;
    }

    /** The commands that are known here and not yet sequenced. */
    public Stream<MultiPartitionCommand> unsequenced() {
        return ballots.values().stream().flatMap(ballot -> Stream.ofNullable(ballot.command));
    }

    /** The partitions whose votes on that unsequenced command have arrived. */
    public IntStream voters(MultiPartitionCommand command) {
        return requireNonNull(ballots.get(command.id())).votes.keySet().stream().mapToInt(Integer::intValue);
    }

    /** Whether a command on which this partition has voted with that build is not yet sequenced. */
    public boolean hasUnsequenced(long build) {
        return ballots.values().stream()
                .map(ballot -> ballot.votes.get(self))
                .anyMatch(own -> own != null && own.build() == build);
    }

    public int size() {
        return ballots.size();
    }

    public void save(Supplier<Encoder> records) {
        records.get().number(CLOCK).number(round).number(lastMillis).number(coordinated);
        sent.save(() -> records.get().number(SENT_SCHEMA));
        received.save(() -> records.get().number(RECEIVED_SCHEMA));
        SchemaDeduplicator saved = new SchemaDeduplicator();
        for (Ballot ballot : ballots.values()) {
            Encoder out = records.get()
                    .number(BALLOT)
                    .number(ballot.id)
                    .number(ballot.round)
                    .list(
                            ballot.votes.entrySet(),
                            (vote, to) -> saved.omitIfKnown(vote.getKey(), vote.getValue())
                                    .write(to.number(vote.getKey())));
            if (ballot.command != null) {
                ballot.command.write(out);
            }
        }
    }

    public void load(Decoder in) {
        int kind = in.upTo(RECEIVED_SCHEMA);
        if (kind == CLOCK) {
            round = in.number();
            lastMillis = in.number();
            coordinated = in.number();
        } else if (kind == SENT_SCHEMA || kind == RECEIVED_SCHEMA) {
            (kind == SENT_SCHEMA ? sent : received).load(in);
        } else {
            loadBallot(kind, in);
        }
    }

    private void loadBallot(int kind, Decoder in) {
        Ballot ballot = ballots.computeIfAbsent(in.number(), Ballot::new);
        ballot.round = in.number();
        if (kind == FIRST_RELEASE_BALLOT) {
            BitSet.valueOf(in.bytes().toArray()).stream()
                    .forEach(voter -> ballot.votes.put(voter, VoterState.FIRST_RELEASE));
        } else {
            for (int left = in.count(); left > 0; left--) {
                int voter = in.integer();
                ballot.votes.put(voter, loaded.complete(voter, VoterState.read(in)));
            }
        }
        ballot.command = in.hasMore() ? MultiPartitionCommand.read(in) : null;
        index(ballot);
    }

    private long nextVote(long proposed) {
        return Math.max(proposed, round + Math.max(1, roundsAhead));
    }

    private void vote(MultiPartitionCommand command, long vote, VoterState own) {
        ballots.computeIfAbsent(command.id(), Ballot::new).command = command;
        count(command.id(), self, vote, own);
    }

    private void count(long id, int voter, long vote, VoterState state) {
        Ballot ballot = ballots.computeIfAbsent(id, Ballot::new);
        ballot.votes.put(voter, state);
        round = Math.max(round, vote - roundsAhead);
        if (vote > ballot.round || voter == self || ballot.isComplete()) {
            open.remove(ballot);
            ballot.round = Math.max(ballot.round, vote);
            index(ballot);
        }
    }

    private void index(Ballot ballot) {
        if (ballot.command != null) {
            (ballot.isComplete() ? agreed : open).add(ballot);
        }
    }

    private void decide() {
        long closed = open.isEmpty() ? round : Math.min(round, open.first().round - 1);
        while (!agreed.isEmpty() && agreed.first().round <= closed) {
            long next = agreed.first().round;
            Invariant.check(next > lastDecided, "decided rounds rise");
            List<MultiPartitionCommand> commands = new ArrayList<>();
            while (!agreed.isEmpty() && agreed.first().round == next) {
                Ballot ballot = requireNonNull(agreed.pollFirst());
                ballots.remove(ballot.id);
                commands.add(requireNonNull(ballot.command).decided(ballot.votes));
            }
            lastDecided = next;
            output.decide(next, commands);
        }
    }

    private static NavigableSet<Ballot> byRound() {
        return new TreeSet<>((a, b) -> a.round == b.round ? Long.compare(a.id, b.id) : Long.compare(a.round, b.round));
    }
}
