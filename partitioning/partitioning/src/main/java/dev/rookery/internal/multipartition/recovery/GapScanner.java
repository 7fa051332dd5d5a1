package dev.rookery.internal.multipartition.recovery;

import dev.rookery.internal.bytes.ByteSlice;
import dev.rookery.internal.config.SizeLimits;
import dev.rookery.internal.execution.Invocation;
import dev.rookery.internal.multipartition.message.PartitionMessage;
import dev.rookery.internal.replica.Reconciler;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.LongPredicate;
import java.util.stream.Stream;

/**
 * Identifies the commands that one partition's snapshot includes and another partition has lost, from the log entries
 * that remain from before that snapshot. The other partition's proposals carry their commands. Its votes do not, so for
 * votes the scanner takes the clients' commands that were logged at the same time.
 */
final class GapScanner implements Reconciler.OlderLog {
    private final ReplayedPartition ahead;
    private final int behind;
    private final long lastSurvivingNumber;
    private final LongPredicate isKnown;

    /** The length of the log bounds both collections. */
    private final List<Invocation> proposed = new ArrayList<>();

    private final Map<Long, Invocation> submitted = new LinkedHashMap<>();

    private long lastNumber;
    private int lostVotes;
    private int submittedAtLastSurviving;
    private int submittedAtLastLostVote;

    /**
     * Creates a scanner for the log of {@code ahead}.
     *
     * @param isKnown whether the command with that seed is already accounted for
     */
    GapScanner(ReplayedPartition ahead, ReplayedPartition behind, LongPredicate isKnown) {
        this.ahead = ahead;
        this.behind = behind.number;
        this.lastSurvivingNumber = behind.atEnd(ahead.number).sent();
        this.isKnown = isKnown;
    }

    @Override
    public void posted(int from, ByteSlice messages) {
        if (from != behind) {
            return;
        }
        for (PartitionMessage message : PartitionMessage.readAll(messages)) {
            if (message instanceof PartitionMessage.Numbered numbered && numbered.number() > lastNumber) {
                lastNumber = numbered.number();
                if (lastNumber <= lastSurvivingNumber) {
                    submittedAtLastSurviving = submitted.size();
                } else if (numbered.body() instanceof PartitionMessage.Proposal proposal) {
                    proposed.add(proposal.command().invocation());
                } else if (numbered.body() instanceof PartitionMessage.Vote vote
                        && vote.command() % SizeLimits.MAX_PARTITIONS == ahead.number) {
                    lostVotes++;
                    submittedAtLastLostVote = submitted.size();
                }
            }
        }
    }

    @Override
    public void submitted(Invocation command) {
        BitSet destinations = destinations(command);
        if (destinations.get(behind) && destinations.get(ahead.number) && !isKnown.test(command.seed())) {
            submitted.putIfAbsent(command.seed(), command);
        }
    }

    /** The commands that may have been lost. */
    Stream<Invocation> commands() {
        int first = Math.max(0, Math.min(submittedAtLastSurviving, submittedAtLastLostVote - lostVotes));
        return Stream.concat(
                proposed.stream().filter(command -> !isKnown.test(command.seed())),
                submitted.values().stream().limit(submittedAtLastLostVote).skip(first));
    }

    /** The command's destinations under the snapshot's placement. */
    BitSet destinations(Invocation command) {
        try {
            return ahead.snapshotPlacement.destinations(command.envelope().footprint());
        } catch (RuntimeException refusedThenToo) {
            return new BitSet();
        }
    }
}
