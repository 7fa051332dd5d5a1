package dev.rookery.internal.bftsmart.byzantine;

import java.util.Collections;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;

/**
 * Tracks each replica's highest COMMIT. This replica repeats a COMMIT that f + 1 replicas have sent, however far behind
 * it is itself.
 *
 * <p>Otherwise a faulty replica could leave two correct replicas one position apart for ever: the one behind would wait
 * for the COMMIT of a third, which would wait for a snapshot that both attest.
 */
final class CommitTracker {
    private record Mark(long position, EntryHash entry) {}

    private final ByzantineEligibility group;
    private final Map<Integer, Mark> marks = new HashMap<>();

    CommitTracker(ByzantineEligibility group) {
        this.group = group;
    }

    void add(int replica, ByzantineMessage commit) {
        Mark mark = new Mark(commit.position(), EntryHash.from(commit.body()));
        raise(replica, mark);
        if (Collections.frequency(marks.values(), mark) > group.faults) {
            raise(group.self, mark);
        }
    }

    /** This replica's highest COMMIT. Its regency is 0, since a COMMIT holds in every regency. */
    Optional<ByzantineMessage> own() {
        return Optional.ofNullable(marks.get(group.self))
                .map(mark -> new ByzantineMessage(
                        ByzantineMessage.Kind.COMMIT,
                        mark.position(),
                        0,
                        mark.entry().bytes()));
    }

    private void raise(int replica, Mark mark) {
        marks.merge(replica, mark, (old, later) -> later.position() > old.position() ? later : old);
    }
}
