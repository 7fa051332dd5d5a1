package dev.rookery.internal.multipartition.multicast;

import static java.util.Objects.requireNonNull;

import dev.rookery.Ordering;
import dev.rookery.internal.bytes.ByteSlice;
import dev.rookery.internal.bytes.Decoder;
import dev.rookery.internal.bytes.Encoder;
import dev.rookery.internal.config.SizeLimits;
import dev.rookery.internal.multipartition.message.MultiPartitionCommand;
import dev.rookery.internal.multipartition.message.PartitionMessage;
import dev.rookery.internal.util.Invariant;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.NavigableSet;
import java.util.TreeSet;
import java.util.function.Supplier;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Genuine atomic multicast, with a replicated log in the place of each process. Each destination votes for a round; the
 * highest is the command's. A round is decided when it has come and no open vote can land in it, and its commands then
 * take their places in the order of their ids. It is a function of the partition's log.
 *
 * <p>With no rounds ahead this is Skeen's algorithm, and a round is a timestamp. Otherwise it is Scraper (Algorithm 2 of
 * Li, Van Roy and Romano): rounds pass with the log's time, and a partition that lags jumps forward.
 */
public final class SkeenMulticast {
    /** Its way out. */
    public interface Output {
        void send(int partition, PartitionMessage.MulticastMessage step);

        /** Rounds rise; one without commands is passed over. */
        void decide(long round, List<MultiPartitionCommand> commands);
    }

    /** A vote can come before its command, by another way. */
    private static final class Ballot {
        final long id;
        final BitSet voters = new BitSet();

        @Nullable
        MultiPartitionCommand command;
        /** The highest vote so far: the final round is no lower. */
        long round;

        Ballot(long id) {
            this.id = id;
        }

        boolean isComplete() {
            return command != null && voters.equals(command.destinations());
        }
    }

    private final int self;

    private final long roundMillis;
    private final int roundsAhead;
    private final Output output;
    /** The coordinators' credit bounds these three. */
    private final Map<Long, Ballot> ballots = new LinkedHashMap<>();

    private final NavigableSet<Ballot> open = byRound();
    private final NavigableSet<Ballot> agreed = byRound();
    /** This partition votes only above it, so all rounds up to it are closed to new commands. */
    private long round;

    private long lastMillis;
    private long coordinated;

    /** Only for the invariant, so a snapshot does not hold it. */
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
        long vote = vote(command, 0);
        for (int other : command.others(self)) {
            output.send(other, new PartitionMessage.Proposal(vote, command));
        }
    }

    public void receive(int from, PartitionMessage.MulticastMessage step) {
        if (step instanceof PartitionMessage.Proposal proposal) {
            MultiPartitionCommand command = proposal.command();
            long vote = vote(command, proposal.round());
            count(command.id(), from, proposal.round());
            for (int other : command.others(self)) {
                output.send(other, new PartitionMessage.Vote(vote, command.id()));
            }
        } else if (step instanceof PartitionMessage.Vote vote) {
            count(vote.command(), from, vote.round());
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

    /** This partition has voted on every one of its commands whose round is no later. */
    public long round() {
        return round;
    }

    /** Whether a command waits for time alone. If none does, the log can rest. */
    public boolean needsTime() {
        return !agreed.isEmpty() && agreed.first().round > round;
    }

    /** The commands that are known here, and have no place yet. */
    public Stream<MultiPartitionCommand> unplaced() {
        return ballots.values().stream().flatMap(ballot -> Stream.ofNullable(ballot.command));
    }

    /** The partitions whose votes on one of those have come. */
    public IntStream voters(MultiPartitionCommand unplaced) {
        return requireNonNull(ballots.get(unplaced.id())).voters.stream();
    }

    public int size() {
        return ballots.size();
    }

    public void save(Supplier<Encoder> records) {
        records.get().flag(false).number(round).number(lastMillis).number(coordinated);
        for (Ballot ballot : ballots.values()) {
            Encoder out = records.get()
                    .flag(true)
                    .number(ballot.id)
                    .number(ballot.round)
                    .bytes(ByteSlice.of(ballot.voters.toByteArray()));
            if (ballot.command != null) {
                ballot.command.write(out);
            }
        }
    }

    public void load(Decoder in) {
        if (!in.flag()) {
            round = in.number();
            lastMillis = in.number();
            coordinated = in.number();
            return;
        }
        Ballot ballot = ballots.computeIfAbsent(in.number(), Ballot::new);
        ballot.round = in.number();
        ballot.voters.or(BitSet.valueOf(in.bytes().toArray()));
        ballot.command = in.hasMore() ? MultiPartitionCommand.read(in) : null;
        file(ballot);
    }

    private long vote(MultiPartitionCommand command, long proposed) {
        long vote = Math.max(proposed, round + Math.max(1, roundsAhead));
        ballots.computeIfAbsent(command.id(), Ballot::new).command = command;
        count(command.id(), self, vote);
        return vote;
    }

    private void count(long id, int voter, long vote) {
        Ballot ballot = ballots.computeIfAbsent(id, Ballot::new);
        ballot.voters.set(voter);
        round = Math.max(round, vote - roundsAhead);
        if (vote > ballot.round || voter == self || ballot.isComplete()) {
            open.remove(ballot);
            ballot.round = Math.max(ballot.round, vote);
            file(ballot);
        }
    }

    private void file(Ballot ballot) {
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
                commands.add(requireNonNull(ballot.command));
            }
            lastDecided = next;
            output.decide(next, commands);
        }
    }

    private static NavigableSet<Ballot> byRound() {
        return new TreeSet<>((a, b) -> a.round == b.round ? Long.compare(a.id, b.id) : Long.compare(a.round, b.round));
    }
}
