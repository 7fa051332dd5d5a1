package dev.rookery.internal.bftsmart.byzantine;

import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.Predicate;
import java.util.function.ToLongFunction;
import java.util.stream.Stream;

/**
 * Tracks the peers' statuses, which log this replica belongs to, and whether it may vote in that log.
 *
 * <p><b>First start.</b> When replica 0 sees that no replica has a log, it creates a log, which is identified by the
 * incarnations that it saw. These initial members have never voted in the log, so they may vote at once.
 *
 * <p><b>Restart.</b> Any other incarnation has lost its votes, and waits for the statuses of 2f + 1 members. One of
 * those members is correct and was in each quorum that let the earlier incarnation advance. So if no member is past
 * position h or asks for a regency past r, the earlier incarnation has not voted past h + 2, nor entered a regency past
 * r. The replica may vote once it has reached both.
 */
final class ByzantineEligibility {
    final int self;
    final int size;
    final int faults;
    final long incarnation;

    private final Map<Integer, PeerStatus> statuses = new TreeMap<>();
    private final int[] silentTicks;

    private List<Long> initialMembers = List.of();
    private byte[] logId = {};
    private boolean member;
    private long forgottenPosition = Long.MAX_VALUE;
    private long forgottenRegency = Long.MAX_VALUE;

    ByzantineEligibility(int self, int size, long incarnation) {
        this.self = self;
        this.size = size;
        this.faults = (size - 1) / 3;
        this.incarnation = incarnation;
        this.silentTicks = new int[size];
    }

    int quorum() {
        return 2 * faults + 1;
    }

    List<Long> initialMembers() {
        return initialMembers;
    }

    byte[] logId() {
        return logId;
    }

    boolean isMember() {
        return member;
    }

    /** Whether the peer has this replica's log. Messages about another log are ignored. */
    boolean sharesLog(int peer) {
        PeerStatus status = statuses.get(peer);
        return status != null
                && !initialMembers.isEmpty()
                && status.initialMembers().equals(initialMembers);
    }

    /** The latest status of each peer that has this log. */
    Stream<PeerStatus> peers() {
        return statuses.entrySet().stream()
                .filter(peer -> sharesLog(peer.getKey()))
                .map(Map.Entry::getValue);
    }

    /**
     * The regencies that the peers ask for. Silent peers are left out: they may have restarted, and a regency must not
     * rest on requests that their senders have forgotten.
     */
    Stream<Integer> requestedRegencies() {
        return statuses.entrySet().stream()
                .filter(peer -> sharesLog(peer.getKey()) && isUp(peer.getKey()))
                .map(peer -> peer.getValue().requestedRegency());
    }

    /** Whether the claim holds for f + 1 peers, and so for at least one correct peer. */
    boolean holdsForWeakQuorum(Predicate<PeerStatus> claim) {
        return peers().filter(claim).count() > faults;
    }

    void heard(int peer, PeerStatus status) {
        statuses.put(peer, status);
        silentTicks[peer] = 0;
    }

    void tick() {
        Arrays.setAll(silentTicks, peer -> Math.min(silentTicks[peer] + 1, ByzantineConsensus.TICKS_PER_TIMEOUT));
    }

    void update(long last, int regency) {
        if (initialMembers.isEmpty()) {
            findLog();
        }
        if (!member) {
            // Keep the lowest bounds that a quorum has ever shown, so that a faulty peer's later claims cannot delay
            // this replica.
            forgottenPosition = Math.min(forgottenPosition, boundOfQuorum(PeerStatus::last));
            forgottenRegency = Math.min(forgottenRegency, boundOfQuorum(PeerStatus::requestedRegency));
            member = last - 2 >= forgottenPosition && regency >= forgottenRegency;
        }
    }

    boolean awaitsOnlyARegency(long last) {
        return !member && last - 2 >= forgottenPosition;
    }

    private boolean isUp(int peer) {
        return silentTicks[peer] < ByzantineConsensus.TICKS_PER_TIMEOUT;
    }

    private long boundOfQuorum(ToLongFunction<PeerStatus> value) {
        return peers().filter(PeerStatus::member)
                .mapToLong(value)
                .sorted()
                .skip(quorum() - 1L)
                .findFirst()
                .orElse(Long.MAX_VALUE);
    }

    private void findLog() {
        List<List<Long>> logs = statuses.values().stream()
                .map(PeerStatus::initialMembers)
                .filter(log -> !log.isEmpty())
                .toList();
        boolean allAreUp = statuses.keySet().stream().filter(this::isUp).count() == size - 1;
        if (self == 0 && allAreUp && logs.isEmpty()) {
            join(Stream.concat(
                            Stream.of(incarnation), statuses.values().stream().map(PeerStatus::incarnation))
                    .toList());
        }
        for (List<Long> log : logs) {
            int holders = Collections.frequency(logs, log);
            boolean isNew = allAreUp && holders == logs.size() && log.get(self) == incarnation;
            if (isNew || holders >= quorum()) {
                join(log);
            }
        }
    }

    private void join(List<Long> log) {
        initialMembers = log;
        member = log.get(self) == incarnation;
        ByteBuffer name = ByteBuffer.allocate(Long.BYTES * size);
        log.forEach(name::putLong);
        logId = EntryHash.of(name.array()).bytes();
    }
}
