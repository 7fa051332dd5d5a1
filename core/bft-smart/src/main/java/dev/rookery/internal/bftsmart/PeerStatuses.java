package dev.rookery.internal.bftsmart;

import dev.rookery.internal.bftsmart.PeerMessage.RegencyStatus;
import dev.rookery.internal.bftsmart.PeerMessage.Status;
import java.util.Map;
import java.util.concurrent.ConcurrentSkipListMap;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/** The latest status of each peer that has a link. The engine's thread writes; any thread may read. */
final class PeerStatuses {
    final int self;
    final int size;

    private final Map<Integer, Status> statuses = new ConcurrentSkipListMap<>();

    PeerStatuses(int self, int size) {
        this.self = self;
        this.size = size;
    }

    int quorum() {
        return size / 2 + 1;
    }

    void put(int peer, Status status) {
        statuses.put(peer, status);
    }

    void remove(int peer) {
        statuses.remove(peer);
    }

    @Nullable
    Status get(int peer) {
        return statuses.get(peer);
    }

    /** The statuses, in the order of the peers' indexes. */
    Map<Integer, Status> all() {
        return statuses;
    }

    /** Whether this replica and the members that meet a condition are a quorum. */
    boolean quorumWith(Predicate<RegencyStatus> condition) {
        int count = 1;
        for (Status status : statuses.values()) {
            if (status.regencyStatus().member() && condition.test(status.regencyStatus())) {
                count++;
            }
        }
        return count >= quorum();
    }
}
