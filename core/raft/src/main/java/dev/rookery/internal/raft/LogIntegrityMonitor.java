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
import java.util.Iterator;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.Consumer;
import org.apache.ratis.proto.RaftProtos.AppendEntriesReplyProto;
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
 * Keeps a running replica's {@link AcknowledgedState} true to its files. It notes each promise before anybody hears of it, syncs the
 * directory where Ratis does not, stops the replica if its files are deleted, and withholds its vote while it waits for the
 * repair that {@link LogRecovery} describes. Ratis's threads call it. A fault of the disk stops the replica, and is thrown unchecked.
 */
final class LogIntegrityMonitor implements RaftStorageMetadataFile {
    /** So a power cut leaves a position that is about this old at most. */
    private static final long SYNC_INTERVAL_MILLIS = 1000;

    private interface DiskAction {
        void run() throws IOException;
    }

    /** A file that is open for writing, and the system's key for it. */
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

    private final LogFiles files;
    private final EngineListener host;
    private final Consumer<Throwable> onFailure;
    private final AcknowledgedStateFile promises;
    private final OpenFile promisesInPlace;
    private final long closedUpTo;
    private final Thread syncer;
    private final CountDownLatch closed = new CountDownLatch(1);
    private volatile RaftServer.@Nullable Division division;

    /** Ratis's stream to the open segment, as last seen by the log's writer. Only that thread uses this and the next. */
    private @Nullable Object segmentStream;

    private @Nullable OpenFile segment;

    /** Recovers the files, or makes them at the first start. */
    LogIntegrityMonitor(EngineSettings settings, EngineListener host, Consumer<Throwable> onFailure)
            throws IOException {
        LogRecovery.Result recovered = LogRecovery.run(settings);
        this.files = LogFiles.of(settings);
        this.host = host;
        this.onFailure = onFailure;
        this.closedUpTo = recovered.closedUpTo();
        this.promisesInPlace = OpenFile.at(files.promises());
        this.promises = new AcknowledgedStateFile(files.promises(), recovered.promises());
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

    /** Before Ratis reads its term. From now on it keeps its term and its vote through this object. */
    @SuppressWarnings("unchecked") // Ratis uses what the reference holds only by this interface.
    void attach(RaftServer.Division server, RaftStorage storage) {
        division = server;
        ((AtomicReference<RaftStorageMetadataFile>) PrivateFields.get(PrivateFields.get(storage, "metaFile"), "ref"))
                .set(this);
    }

    /** Once Ratis has opened the log, and before any leader can cut it back. */
    void start(LogPosition snapshot) {
        advance(division().getRaftLog().getFlushIndex() + 1);
        committed(snapshot.term(), snapshot.position());
        syncer.start();
    }

    boolean needsRepair() {
        return promises.get().needsRepair();
    }

    @Override
    public RaftStorageMetadata getMetadata() {
        AcknowledgedState current = promises.get();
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
                    promises.update(before -> before.withVote(vote.getTerm(), candidate));
                    promises.sync();
                });
            } catch (UncheckedIOException e) {
                throw requireNonNull(e.getCause());
            }
        }
        if (needsRepair() && vote.getVotedFor().equals(division().getId())) {
            // Ratis then gives up the election before it has asked anybody, and waits to hear from a leader.
            throw new IOException("It cannot lead until its log is repaired.");
        }
    }

    /** Answers a candidate, unless this replica must not vote. */
    RequestVoteReplyProto vote(RaftServer server, RequestVoteRequestProto request) throws IOException {
        if (!needsRepair()) {
            return server.requestVote(request);
        }
        // Of two members, the other has all that is committed, and cannot be elected without this one.
        RaftConfiguration members = division().getRaftConf();
        if (members.getCurrentPeers().size() != 2
                || !members.getPreviousPeers().isEmpty()
                || request.getCandidateLastEntry().getIndex() + 1
                        < promises.get().lostPosition()) {
            throw new IOException("It does not vote until its log is repaired.");
        }
        // Ratis does not count the vote of a replica that says that its log is empty.
        return server.requestVote(request).toBuilder().clearLastEntry().build();
    }

    /** Before a follower's reply leaves. */
    AppendEntriesReplyProto acknowledging(AppendEntriesReplyProto reply) {
        if (reply.getResult() == AppendEntriesReplyProto.AppendResult.SUCCESS) {
            advance(Math.min(reply.getMatchIndex(), division().getRaftLog().getFlushIndex()) + 1);
        }
        return reply;
    }

    /** Before the host gets an entry, or once it has a peer's snapshot on disk. */
    void committed(long term, long position) {
        advance(Math.max(position, committedPosition()));
        if (needsRepair() && term >= promises.get().repairTerm()) {
            onDisk(() -> {
                FileUtils.deleteFully(files.damaged());
                promises.update(AcknowledgedState::repaired);
                promises.sync();
            });
            host.problemChanged("");
        }
    }

    /** Before Ratis removes the entries from that index on, which a leader replaces. No reply that covers them is under way. */
    void truncating(long index) {
        onDisk(() -> {
            promises.update(before -> before.withPosition(Math.min(before.position(), index)));
            promises.sync();
        });
    }

    /** On the log's writer, before it syncs entries. Their file must have a name that outlasts a power cut, and still have it. */
    @SuppressWarnings("ReferenceEquality")
    void flushing() {
        onDisk(() -> {
            Object stream = PrivateFields.get(PrivateFields.get(division().getRaftLog(), "fileLogWorker"), "out");
            if (segment == null || stream != segmentStream) {
                Directories.sync(files.current());
                segment = findOpenSegment();
                segmentStream = stream;
            }
            segment.requireInPlace();
        });
    }

    /** After Ratis has replaced its file of members. */
    void membersWritten() {
        onDisk(() -> Directories.sync(files.current()));
    }

    /** Among those that are not open. */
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

    /** Syncs the position, and acknowledges nothing further. It may be called again. */
    void close() throws IOException {
        boolean started = syncer.isAlive() && closed.getCount() > 0;
        closed.countDown();
        try (promises) {
            if (started) {
                syncer.join();
                long position = committedPosition();
                promises.update(before -> before.withPosition(Math.max(before.position(), position)));
            }
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
        }
    }

    private void syncInIntervals() {
        try {
            while (!closed.await(SYNC_INTERVAL_MILLIS, TimeUnit.MILLISECONDS)) {
                // The host may be slow to take what is committed.
                advance(committedPosition());
                onDisk(() -> {
                    promisesInPlace.requireInPlace();
                    promises.sync();
                });
            }
        } catch (InterruptedException | RuntimeException | Error e) {
            onFailure.accept(e);
        }
    }

    private void advance(long position) {
        if (position > promises.get().position()) {
            onDisk(() -> promises.update(before -> before.withPosition(Math.max(before.position(), position))));
        }
    }

    /** Ratis commits no entry that it has not synced. */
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
