package dev.rookery.internal.raft;

import static java.util.Objects.requireNonNull;

import dev.rookery.internal.consensus.Directories;
import dev.rookery.internal.consensus.EngineListener;
import dev.rookery.internal.consensus.EngineSettings;
import dev.rookery.internal.consensus.LogPosition;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.DirectoryStream;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.nio.file.attribute.BasicFileAttributes;
import java.nio.file.attribute.FileTime;
import java.util.Iterator;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;
import org.apache.ratis.proto.RaftProtos.RequestVoteReplyProto;
import org.apache.ratis.proto.RaftProtos.RequestVoteRequestProto;
import org.apache.ratis.protocol.RaftPeerId;
import org.apache.ratis.server.RaftConfiguration;
import org.apache.ratis.server.RaftServer;
import org.apache.ratis.server.storage.RaftStorage;
import org.apache.ratis.server.storage.RaftStorageMetadata;
import org.apache.ratis.server.storage.RaftStorageMetadataFile;
import org.apache.ratis.util.FileUtils;
import org.jspecify.annotations.Nullable;

/**
 * Keeps a running replica's {@link AcknowledgedState} consistent with its log files. It records each vote and
 * acknowledgement before any peer or the host learns of it, fsyncs the directory where Ratis does not, stops the
 * replica if its files are deleted, and withholds the replica's vote during the repair that {@link LogRecovery}
 * describes. Ratis's threads call it. A disk error stops the replica, and is thrown unchecked.
 */
final class LogIntegrityMonitor implements RaftStorageMetadataFile {
    /** After a power failure, the stored position is at most about this old. */
    private static final long SYNC_INTERVAL_MILLIS = 1000;

    private interface DiskAction {
        void run() throws IOException;
    }

    /**
     * A file that is open for writing, and its file key (the inode), which shows whether the file has been replaced.
     */
    private record OpenFile(Path path, @Nullable Object key) {
        static OpenFile at(Path path) throws IOException {
            return new OpenFile(
                    path, Files.readAttributes(path, BasicFileAttributes.class).fileKey());
        }

        void requireInPlace() throws IOException {
            if (!Objects.equals(key, at(path).key())) {
                throw new NoSuchFileException(path.toString());
            }
        }
    }

    private record DirectoryVersion(@Nullable Object key, FileTime modified) {
        static DirectoryVersion of(Path directory) throws IOException {
            BasicFileAttributes attributes = Files.readAttributes(directory, BasicFileAttributes.class);
            return new DirectoryVersion(attributes.fileKey(), attributes.lastModifiedTime());
        }
    }

    private final LogFiles files;
    private final EngineListener host;
    private final Consumer<Throwable> onFailure;
    private final AcknowledgedStateFile acknowledged;
    private final OpenFile acknowledgedFile;
    private final long closedUpTo;
    private final Thread syncer;
    private final CountDownLatch closed = new CountDownLatch(1);
    private volatile RaftServer.@Nullable Division division;

    /**
     * Ratis's stream to the open segment, as last seen by the log's writer. Only that thread uses this field and the
     * next two.
     */
    private @Nullable Object segmentStream;

    private @Nullable OpenFile segment;
    private @Nullable DirectoryVersion checkedDirectory;

    /** Recovers the files, or creates them at the first start. */
    LogIntegrityMonitor(EngineSettings settings, EngineListener host, Consumer<Throwable> onFailure)
            throws IOException {
        LogRecovery.Result recovered = LogRecovery.run(settings);
        this.files = LogFiles.of(settings);
        this.host = host;
        this.onFailure = onFailure;
        this.closedUpTo = recovered.closedUpTo();
        this.acknowledgedFile = OpenFile.at(files.acknowledgedState());
        this.acknowledged = new AcknowledgedStateFile(files.acknowledgedState(), recovered.acknowledged());
        this.syncer = new Thread(
                this::syncInIntervals, "rookery-raft-sync-" + settings.self().replica());
        if (needsRepair()) {
            host.problemChanged(recovered.damage().orElse("An earlier start found its log damaged")
                    + ". It does not vote until a leader that the other replicas elect has repaired it.");
        }
    }

    /** See {@link LogSegments#align}. */
    long closedUpTo() {
        return closedUpTo;
    }

    /** Makes Ratis read and store its term and vote through this object. Called before Ratis first reads its term. */
    void attach(RaftServer.Division server, RaftStorage storage) {
        division = server;
        RatisInternals.setVoteFile(storage, this);
    }

    /** Called once Ratis has opened the log, and before any leader can truncate the log. */
    void start(LogPosition snapshot) {
        advance(division().getRaftLog().getFlushIndex() + 1);
        committed(snapshot.term(), snapshot.position());
        syncer.start();
    }

    boolean needsRepair() {
        return acknowledged.get().needsRepair();
    }

    @Override
    public RaftStorageMetadata getMetadata() {
        AcknowledgedState current = acknowledged.get();
        return RaftStorageMetadata.valueOf(current.term(), RaftPeerId.valueOf(current.votedFor()));
    }

    /** Ratis calls it under the server's lock. */
    @Override
    public void persist(RaftStorageMetadata vote) throws IOException {
        String candidate = vote.getVotedFor().toString();
        if (!vote.equals(getMetadata())) {
            try {
                onDisk(() -> {
                    VoteFile.write(files.votes(), vote.getTerm(), candidate);
                    acknowledged.update(before -> before.withVote(vote.getTerm(), candidate));
                    acknowledged.sync();
                });
            } catch (UncheckedIOException e) {
                throw requireNonNull(e.getCause());
            }
        }
        if (needsRepair() && vote.getVotedFor().equals(division().getId())) {
            // Ratis then abandons the election before it has requested any vote, and waits to hear from a leader.
            throw new IOException("This replica cannot lead until its log is repaired.");
        }
    }

    /** Answers a candidate, unless this replica must not vote. */
    RequestVoteReplyProto vote(RaftServer server, RequestVoteRequestProto request) throws IOException {
        if (!needsRepair()) {
            return server.requestVote(request);
        }
        // In a group of two, the other member has every committed entry, and cannot be elected without this vote.
        RaftConfiguration members = division().getRaftConf();
        if (members.getCurrentPeers().size() != 2
                || !members.getPreviousPeers().isEmpty()
                || request.getCandidateLastEntry().getIndex() + 1
                        < acknowledged.get().lostPosition()) {
            throw new IOException("This replica does not vote until its log is repaired.");
        }
        // Ratis does not count the vote of a replica that says that its log is empty.
        return server.requestVote(request).toBuilder().clearLastEntry().build();
    }

    /** Records the acknowledged position. Called before a follower's reply is sent. */
    void acknowledging(long position) {
        advance(position);
    }

    /** Called before the host gets an entry, or once the host has a peer's snapshot on disk. */
    void committed(long term, long position) {
        advance(Math.max(position, committedPosition()));
        if (needsRepair() && term >= acknowledged.get().repairTerm()) {
            onDisk(() -> {
                FileUtils.deleteFully(files.damaged());
                acknowledged.update(AcknowledgedState::repaired);
                acknowledged.sync();
            });
            host.problemChanged("");
        }
    }

    /**
     * Called before Ratis removes the entries from that index on, which a leader replaces. No reply that covers those
     * entries is in flight.
     */
    void truncating(long index) {
        onDisk(() -> {
            acknowledged.update(before -> before.withPosition(Math.min(before.position(), index)));
            acknowledged.sync();
        });
    }

    /**
     * Called by the log's writer before it fsyncs entries. The segment's directory entry must survive a power failure,
     * and the segment must not have been deleted or replaced.
     */
    @SuppressWarnings("ReferenceEquality")
    void flushing() {
        onDisk(() -> {
            Object stream = RatisInternals.segmentStream(division().getRaftLog());
            if (segment == null || stream != segmentStream) {
                Directories.sync(files.current());
                segment = findOpenSegment();
                segmentStream = stream;
            }
            // Reading the segment's attributes would slow its fsync down, and replacing it changes its directory's.
            segment.path().getFileSystem().provider().checkAccess(segment.path());
            DirectoryVersion version = DirectoryVersion.of(files.current());
            if (!version.equals(checkedDirectory)) {
                segment.requireInPlace();
                checkedDirectory = version;
            }
        });
    }

    /** Called after Ratis has replaced its configuration file. */
    void membersWritten() {
        onDisk(() -> Directories.sync(files.current()));
    }

    /** Describes a missing segment, vote file or configuration file. Files that are open are checked elsewhere. */
    Optional<String> findMissingFile() throws IOException {
        // Committed entries are never truncated, and Ratis moves the log's start before it deletes segments.
        long committed = committedPosition();
        Map<Long, Long> named = LogSegments.namedRanges(files.current());
        long next = division().getRaftLog().getStartIndex();
        while (next >= 0 && next < committed) {
            Long end = named.get(next);
            if (end == null) {
                return Optional.of("The segment from position " + (next + 1) + " in " + files.current());
            }
            next = Math.max(next + 1, end);
        }
        boolean hasMembers = division().getStateMachine().getLatestSnapshot() == null || Files.exists(files.members());
        return hasMembers && Files.exists(files.votes())
                ? Optional.empty()
                : Optional.of((hasMembers ? files.votes() : files.members()).toString());
    }

    /** Stops the replica, and says why. */
    void failed(Throwable cause) {
        Throwable root = RatisServerFactory.rootOf(cause);
        onFailure.accept(new IOException(
                root instanceof NoSuchFileException
                        ? root.getMessage()
                                + " was deleted or replaced while the replica ran, so it can keep nothing more."
                        : "Its log in " + files.root() + " cannot be written (" + root.getMessage()
                                + "); make room, and start it again.",
                cause));
    }

    /** Fsyncs the position, and acknowledges nothing further. Idempotent. */
    void close() throws IOException {
        boolean started = syncer.isAlive() && closed.getCount() > 0;
        closed.countDown();
        try (acknowledged) {
            if (started) {
                syncer.join();
                long position = committedPosition();
                acknowledged.update(before -> before.withPosition(Math.max(before.position(), position)));
            }
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
        }
    }

    private void syncInIntervals() {
        try {
            while (!closed.await(SYNC_INTERVAL_MILLIS, TimeUnit.MILLISECONDS)) {
                // The host may be slow to take committed entries, so do not wait for their delivery.
                advance(committedPosition());
                onDisk(() -> {
                    acknowledgedFile.requireInPlace();
                    acknowledged.sync();
                });
            }
        } catch (InterruptedException | RuntimeException | Error e) {
            onFailure.accept(e);
        }
    }

    private void advance(long position) {
        if (position > acknowledged.get().position()) {
            onDisk(() -> acknowledged.update(before -> before.withPosition(Math.max(before.position(), position))));
        }
    }

    /** Ratis commits no entry that it has not fsynced. */
    private long committedPosition() {
        return division().getRaftLog().getLastCommittedIndex() + 1;
    }

    private OpenFile findOpenSegment() throws IOException {
        try (DirectoryStream<Path> found = Files.newDirectoryStream(files.current(), LogSegments.OPEN + "*")) {
            Iterator<Path> open = found.iterator();
            return OpenFile.at(open.hasNext() ? open.next() : files.current().resolve(LogSegments.OPEN + "*"));
        }
    }

    private void onDisk(DiskAction action) {
        try {
            action.run();
        } catch (IOException e) {
            if (closed.getCount() > 0) {
                failed(e);
            }
            throw new UncheckedIOException(e);
        }
    }

    private RaftServer.Division division() {
        return requireNonNull(division);
    }
}
