package dev.rookery.internal.raft;

import dev.rookery.internal.consensus.EngineListener;
import java.io.UncheckedIOException;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Predicate;
import org.apache.ratis.proto.RaftProtos.AppendEntriesRequestProto;
import org.apache.ratis.proto.RaftProtos.LogEntryProto;
import org.apache.ratis.proto.RaftProtos.RaftRpcRequestProto;
import org.apache.ratis.proto.RaftProtos.TermIndexProto;
import org.apache.ratis.server.RaftServer;
import org.apache.ratis.server.leader.FollowerInfo;
import org.apache.ratis.server.leader.LeaderState;
import org.apache.ratis.server.protocol.TermIndex;
import org.apache.ratis.server.raftlog.RaftLog;
import org.apache.ratis.server.raftlog.RaftLogIOException;
import org.apache.ratis.statemachine.SnapshotInfo;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Makes the AppendEntries requests of one term for one follower. Thread-safe. */
final class AppendRequests {
    /** A request has at most this much, or else one entry. */
    static final int MAX_BYTES = 1 << 20;

    private static final Logger LOG = LoggerFactory.getLogger(AppendRequests.class);
    private static final int MAX_ENTRIES = 1024;

    private final RaftServer.Division division;
    private final RaftLog log;
    private final LeaderState leader;
    private final FollowerInfo follower;
    private final Predicate<byte[]> maySendCovered;
    private final long term;
    private final RaftRpcRequestProto header;

    /** Entries from this index on are known to be sendable. The field only saves work, so threads may race. */
    private volatile long sendableFrom = Long.MAX_VALUE;

    /** Called under the server's lock, while it leads. */
    AppendRequests(
            RaftServer.Division division, LeaderState leader, FollowerInfo follower, Predicate<byte[]> maySendCovered) {
        this.division = division;
        this.log = division.getRaftLog();
        this.leader = leader;
        this.follower = follower;
        this.maySendCovered = maySendCovered;
        this.term = division.getInfo().getCurrentTerm();
        this.header = RatisPeers.header(division.getMemberId(), follower.getId());
    }

    /**
     * Unlike Ratis's requests, it has the leader's whole commit index, by which a follower knows when it has caught up,
     * and not the other members' commit indexes.
     */
    AppendEntriesRequestProto create(@Nullable TermIndexProto previous, List<LogEntryProto> entries) {
        AppendEntriesRequestProto.Builder request = AppendEntriesRequestProto.newBuilder()
                .setServerRequest(header)
                .setLeaderTerm(term)
                .setLeaderCommit(log.getLastCommittedIndex())
                .setInitializing(leader.isFollowerBootstrapping(follower))
                .addAllEntries(entries);
        return (previous == null ? request : request.setPreviousLog(previous)).build();
    }

    /** The entry up to which a follower that accepts the request has the leader's log, if the request names one. */
    static @Nullable TermIndexProto lastEntry(AppendEntriesRequestProto request) {
        if (request.getEntriesCount() == 0) {
            return request.hasPreviousLog() ? request.getPreviousLog() : null;
        }
        LogEntryProto last = request.getEntries(request.getEntriesCount() - 1);
        return TermIndexProto.newBuilder()
                .setTerm(last.getTerm())
                .setIndex(last.getIndex())
                .build();
    }

    /** The entries for one request, before the index {@code end}. Empty if the first has been purged. */
    List<LogEntryProto> read(long first, long end) {
        List<LogEntryProto> entries = new ArrayList<>();
        long limit = Math.min(Math.min(end, first + MAX_ENTRIES), log.getNextIndex());
        long bytes = 0;
        for (long index = first; index < limit; index++) {
            LogEntryProto entry = get(index);
            bytes += entry == null ? 0 : entry.getSerializedSize();
            if (entry == null || (bytes > MAX_BYTES && index > first)) {
                break;
            }
            entries.add(entry);
        }
        return entries;
    }

    /** The entries for one request, or none if the follower needs a snapshot that reaches {@code firstSendable}. */
    record Backlog(long firstSendable, List<LogEntryProto> entries) {}

    /** Reads committed entries, perhaps from the disk. A snapshot replaces unreadable entries that it covers. */
    Backlog readBacklog(long first) {
        try {
            long firstSendable = firstSendable(first);
            return new Backlog(firstSendable, firstSendable > first ? List.of() : read(first, Long.MAX_VALUE));
        } catch (UncheckedIOException e) {
            long lastCovered = lastCovered();
            if (first > lastCovered) {
                throw e;
            }
            LOG.warn(
                    "{} cannot read its log from index {}, so {} needs a snapshot: {}",
                    division.getMemberId(),
                    first,
                    follower.getId(),
                    e.getMessage());
            return new Backlog(lastCovered + 1, List.of());
        }
    }

    private long lastCovered() {
        SnapshotInfo snapshot = division.getStateMachine().getLatestSnapshot();
        return snapshot == null ? RaftLog.INVALID_LOG_INDEX : snapshot.getIndex();
    }

    /**
     * The given index, or the one after the latest snapshot if the entries from there on
     * {@link EngineListener#maySendCoveredEntry may not be sent}.
     */
    private long firstSendable(long next) {
        long lastCovered = lastCovered();
        for (long index = next; index <= lastCovered && index < sendableFrom; index++) {
            LogEntryProto entry = get(index);
            if (entry == null) {
                return Math.max(next, log.getStartIndex());
            } else if (entry.hasStateMachineLogEntry()) {
                if (!maySendCovered.test(LogEntryArray.of(entry))) {
                    return lastCovered + 1;
                }
                sendableFrom = next;
            }
        }
        return next;
    }

    /**
     * The entry for a snapshot notification to name, or null if it has been purged. The term must be exact, since a
     * follower truncates an entry of another term. An entry that is yet to be appended will have this leader's term.
     */
    @Nullable
    TermIndex entryAt(long index) {
        return index >= log.getNextIndex() ? TermIndex.valueOf(term, index) : log.getTermIndex(index);
    }

    /** Null if the entry has been purged, also while its file was being read. */
    private @Nullable LogEntryProto get(long index) {
        try {
            return log.get(index);
        } catch (RaftLogIOException e) {
            if (index < log.getStartIndex()) {
                return null;
            }
            throw new UncheckedIOException(e);
        }
    }
}
