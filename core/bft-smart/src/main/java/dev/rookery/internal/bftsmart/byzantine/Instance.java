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
final class Instance {
    final long position;

    /** These three are of the present regency. */
    @Nullable
    Note proposal;

    boolean judged;
    final List<Note> votes = new ArrayList<>();

    private final Map<Hash, byte[]> offers = new HashMap<>();
    private @Nullable Hash proposed;

    /** Its latest WRITE of each entry, oldest first. */
    private final Map<Hash, Report.Vote> written = new LinkedHashMap<>();

    private final Map<Hash, byte[]> writtenEntries = new HashMap<>();
    private Report.@Nullable Vote accepted;

    /** One for each replica. */
    private final Map<Integer, Hash> commits = new HashMap<>();

    private final Map<Hash, byte[]> committedEntries = new HashMap<>();

    Instance(long position) {
        this.position = position;
    }

    void nextRegency() {
        proposal = null;
        proposed = null;
        judged = false;
        votes.clear();
        offers.clear();
    }

    /** Takes the leader's first. */
    void propose(Note note) {
        if (proposal == null) {
            proposal = note;
            proposed = Hash.of(note.body());
        }
    }

    Hash proposed() {
        return requireNonNull(proposed);
    }

    /** Keeps an entry that the sender's report names. */
    void offer(Report report, byte[] entry) {
        Hash hash = Hash.of(entry);
        if (report.written().stream().anyMatch(vote -> vote.entry().equals(hash))) {
            offers.put(hash, entry);
        }
    }

    void voted(Note vote) {
        votes.add(vote);
        Report.Vote cast = new Report.Vote(vote.regency() + 1, Hash.from(vote.body()));
        if (vote.kind() == Note.Kind.ACCEPT) {
            accepted = cast;
            return;
        }
        written.remove(cast.entry());
        written.put(cast.entry(), cast);
        writtenEntries.put(cast.entry(), requireNonNull(proposal).body());
        if (written.size() > Report.MAX_WRITTEN) {
            // To forget a WRITE can keep a leader from proposing, but frees none to propose what it must not.
            written.remove(written.keySet().iterator().next());
            writtenEntries.keySet().retainAll(written.keySet());
        }
    }

    Report report(int self, int regency) {
        return new Report(self, regency, position, accepted, List.copyOf(written.values()));
    }

    Collection<byte[]> writtenEntries() {
        return writtenEntries.values();
    }

    /** Counts a replica's first, with its entry if that has come too. */
    void commit(int replica, Hash hash, byte @Nullable [] entry) {
        if (commits.computeIfAbsent(replica, unused -> hash).equals(hash) && entry != null) {
            committedEntries.put(hash, entry);
        }
    }

    @Nullable
    Hash commitOf(int replica) {
        return commits.get(replica);
    }

    @Nullable
    Hash committedBy(int count) {
        return commits.values().stream()
                .filter(hash -> Collections.frequency(commits.values(), hash) >= count)
                .findFirst()
                .orElse(null);
    }

    byte @Nullable [] entry(Hash hash) {
        if (proposal != null && hash.equals(proposed)) {
            return proposal.body();
        }
        return committedEntries.getOrDefault(hash, writtenEntries.getOrDefault(hash, offers.get(hash)));
    }
}
