package dev.rookery.internal.bftsmart;

import dev.rookery.internal.bftsmart.PeerMessage.Accept;
import dev.rookery.internal.bftsmart.PeerMessage.Status;
import dev.rookery.internal.bftsmart.PeerMessage.StopData;
import java.nio.ByteBuffer;
import java.util.HashMap;
import java.util.Map;

/**
 * Remembers what one replica has told the others, across its restarts, and fails when it goes back on that. Replicas
 * diverge only if bad luck follows a broken promise, so this finds a mistake in far fewer seeds.
 */
final class SentVotes {
    private record Ballot(long position, int regency) {}

    private final int size;
    private final Map<Ballot, ByteBuffer> votes = new HashMap<>();
    private long votedPosition;
    private long forgottenPosition;
    private int reportedRegency;

    SentVotes(int size) {
        this.size = size;
    }

    void restarted() {
        forgottenPosition = votedPosition;
    }

    void sent(PeerMessage message, boolean needsSnapshot) {
        if (message instanceof Accept vote) {
            ByteBuffer digest = ByteBuffer.wrap(vote.digest());
            ByteBuffer earlier = votes.put(new Ballot(vote.position(), vote.regency()), digest);
            check(earlier == null || earlier.equals(digest), "votes for two values", message);
            check(earlier != null || !needsSnapshot, "votes without a state", message);
            votedPosition = Math.max(votedPosition, vote.position());
        } else if (message instanceof StopData report) {
            reportedRegency = Math.max(reportedRegency, report.regency());
        } else if (message instanceof Status status && status.regencyStatus().member() && size > 2) {
            check(status.progress().last() >= forgottenPosition, "takes part where it has forgotten a vote", message);
            check(
                    status.regencyStatus().regency() >= reportedRegency,
                    "returns to a regency that it has left",
                    message);
        }
    }

    private static void check(boolean kept, String otherwise, PeerMessage message) {
        if (!kept) {
            throw new AssertionError("A replica " + otherwise + ": " + message);
        }
    }
}
