package dev.rookery.internal.bftsmart.byzantine;

import static java.util.Objects.requireNonNull;

import java.util.ArrayList;
import java.util.Collection;
import java.util.Collections;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** All that a replica knows of the position that it decides next. */
final class ConsensusInstance {
    final long position;

    /** The proposal, {@link #evaluated} and {@link #votes} belong to the current regency. */
    @Nullable
    ByzantineMessage proposal;

    boolean evaluated;
    final List<ByzantineMessage> votes = new ArrayList<>();

    private final Map<EntryHash, byte[]> offers = new HashMap<>();
    private @Nullable EntryHash proposed;

    /** This replica's latest WRITE of each entry, oldest first. */
    private final Map<EntryHash, StopData.Vote> written = new LinkedHashMap<>();

    private final Map<EntryHash, byte[]> writtenEntries = new HashMap<>();
    private StopData.@Nullable Vote accepted;

    /** Each replica's COMMIT. */
    private final Map<Integer, EntryHash> commits = new HashMap<>();

    private final Map<EntryHash, byte[]> committedEntries = new HashMap<>();

    ConsensusInstance(long position) {
        this.position = position;
    }

    void nextRegency() {
        proposal = null;
        proposed = null;
        evaluated = false;
        votes.clear();
        offers.clear();
    }

    /** Keeps the leader's first proposal, and ignores any other. */
    void propose(ByzantineMessage message) {
        if (proposal == null) {
            proposal = message;
            proposed = EntryHash.of(message.body());
        }
    }

    EntryHash proposed() {
        return requireNonNull(proposed);
    }

    /** Keeps an entry that the sender's report names. */
    void offer(StopData report, byte[] entry) {
        EntryHash hash = EntryHash.of(entry);
        if (report.written().stream().anyMatch(vote -> vote.entry().equals(hash))) {
            offers.put(hash, entry);
        }
    }

    void voted(ByzantineMessage vote) {
        votes.add(vote);
        StopData.Vote cast = new StopData.Vote(vote.regency() + 1, EntryHash.from(vote.body()));
        if (vote.kind() == ByzantineMessage.Kind.ACCEPT) {
            accepted = cast;
            return;
        }
        written.remove(cast.entry());
        written.put(cast.entry(), cast);
        writtenEntries.put(cast.entry(), requireNonNull(proposal).body());
        if (written.size() > StopData.MAX_WRITTEN) {
            // Forgetting a WRITE can keep a leader from proposing, but never allows an unsafe proposal.
            written.remove(written.keySet().iterator().next());
            writtenEntries.keySet().retainAll(written.keySet());
        }
    }

    StopData report(int self, int regency) {
        return new StopData(self, regency, position, accepted, List.copyOf(written.values()));
    }

    Collection<byte[]> writtenEntries() {
        return writtenEntries.values();
    }

    /** Counts a replica's first COMMIT, and keeps the entry if the message carries it. */
    void commit(int replica, EntryHash hash, byte @Nullable [] entry) {
        if (commits.computeIfAbsent(replica, unused -> hash).equals(hash) && entry != null) {
            committedEntries.put(hash, entry);
        }
    }

    @Nullable
    EntryHash commitOf(int replica) {
        return commits.get(replica);
    }

    @Nullable
    EntryHash committedBy(int count) {
        return commits.values().stream()
                .filter(hash -> Collections.frequency(commits.values(), hash) >= count)
                .findFirst()
                .orElse(null);
    }

    byte @Nullable [] entry(EntryHash hash) {
        if (proposal != null && hash.equals(proposed)) {
            return proposal.body();
        }
        return committedEntries.getOrDefault(hash, writtenEntries.getOrDefault(hash, offers.get(hash)));
    }
}
