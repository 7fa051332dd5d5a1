package dev.rookery.internal.raft;

import static java.util.Objects.requireNonNull;

import dev.rookery.internal.consensus.CorruptStorageException;
import dev.rookery.internal.consensus.Directories;
import dev.rookery.internal.consensus.EngineSettings;
import dev.rookery.internal.consensus.Member;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;
import org.apache.ratis.proto.RaftProtos.LogEntryProto;
import org.apache.ratis.thirdparty.com.google.protobuf.InvalidProtocolBufferException;
import org.apache.ratis.util.ProtoUtils;
import org.jspecify.annotations.Nullable;

/**
 * Compares Ratis's files with the replica's {@link AcknowledgedState}, and leaves files that Ratis can open. Whatever is missing
 * beyond the promises was never acknowledged, so its loss is no damage.
 *
 * <p>A replica that has less than it promised moves to the next term, and casts no vote until it holds an entry of that term
 * or a later one. The leader that made that entry was elected without it, so by a majority that had all that was committed, and
 * the entries before it include those. The new term also makes the leader forget what this replica had acknowledged.
 */
final class LogRecovery {
    /**
     * What the replica starts with.
     *
     * @param closedUpTo see {@link LogSegments#align}
     * @param damage what this start has found
     */
    record Result(AcknowledgedState promises, long closedUpTo, Optional<String> damage) {}

    private final EngineSettings settings;
    private final LogFiles files;
    /** The first that was found. */
    private @Nullable CorruptStorageException damage;

    private LogRecovery(EngineSettings settings) {
        this.settings = settings;
        this.files = LogFiles.of(settings);
    }

    /** @throws CorruptStorageException if peers cannot repair what is wrong; no file has been changed then */
    static Result run(EngineSettings settings) throws IOException {
        return new LogRecovery(settings).recover();
    }

    private Result recover() throws IOException {
        boolean first = !Files.exists(files.root());
        VoteFile votes = first ? new VoteFile(0, "", false) : readVotes();
        AcknowledgedState promised = readPromises(votes);
        List<Member> members = readMembers();
        // Without promises, a hole that a power cut has left cannot be told from one in acknowledged entries.
        LogSegments segments = new LogSegments(files.current(), settings.snapshot(), promised != null);
        if (promised == null) {
            promised = inferPromises(votes, segments);
        }
        AcknowledgedState next = compare(promised, votes, segments);
        if (damage != null
                && members.size() == 1
                && members.get(0).incarnation() == settings.self().incarnation()) {
            throw damage;
        }

        Directories.create(files.current());
        if (damage != null) {
            segments.copyRestTo(files.damaged());
        }
        // First the promises, so that a crash in what follows cannot hide a loss.
        LogFiles.replace(files.promises(), next.toBytes());
        VoteFile.write(files.votes(), next.term(), next.votedFor());
        return new Result(next, segments.align(), Optional.ofNullable(damage).map(Throwable::getMessage));
    }

    /** Returns the promises that the replica goes on with. */
    private AcknowledgedState compare(AcknowledgedState promised, @Nullable VoteFile votes, LogSegments segments) {
        AcknowledgedState next = promised.withPosition(Math.min(promised.position(), segments.position()));
        if (votes != null && votes.covers(promised)) {
            next = next.withVote(votes.term(), votes.votedFor());
        } else if (votes != null) {
            found(new CorruptStorageException(
                    files.votes(),
                    votes.term() < promised.term()
                            ? "it has term " + votes.term() + ", and the replica had reached term " + promised.term()
                            : "it lacks the vote that the replica cast in term " + promised.term()));
        }
        if (segments.position() < promised.position() && !segments.isSuperseded()) {
            found(new CorruptStorageException(
                    segments.placeOfGap(),
                    "the snapshot and the log reach position " + segments.position()
                            + ", and the replica had acknowledged position " + promised.position()));
        }
        if (damage == null) {
            return next;
        }
        long term = Math.max(next.term(), segments.lastTerm()) + 1;
        return new AcknowledgedState(
                term, "", next.position(), term, Math.max(promised.position(), promised.lostPosition()));
    }

    /** From Ratis's files alone. Nothing can stand in for a term that is lost too. */
    private AcknowledgedState inferPromises(@Nullable VoteFile votes, LogSegments segments)
            throws CorruptStorageException {
        if (votes == null) {
            throw requireNonNull(damage);
        }
        if (votes.term() < segments.lastTerm()) {
            throw new CorruptStorageException(
                    files.votes(), "it has term " + votes.term() + ", and the log has term " + segments.lastTerm());
        }
        return new AcknowledgedState(votes.term(), votes.votedFor(), segments.namedPosition(), 0, 0);
    }

    private @Nullable VoteFile readVotes() throws IOException {
        try {
            return VoteFile.read(files.votes());
        } catch (CorruptStorageException e) {
            found(e);
            return null;
        }
    }

    private @Nullable AcknowledgedState readPromises(@Nullable VoteFile votes) throws IOException {
        try {
            return AcknowledgedState.read(files.promises());
        } catch (NoSuchFileException e) {
            if (votes != null && votes.hasPromises()) {
                found(new CorruptStorageException(files.promises(), "it is missing"));
            }
        } catch (CorruptStorageException e) {
            found(e);
        }
        return null;
    }

    /** Once the log is shortened, that file is the only record of them. Without it Ratis would go back to the founders. */
    private List<Member> readMembers() throws IOException {
        Path file = files.members();
        boolean needed = settings.snapshot().position() > 0;
        String fault;
        try {
            LogEntryProto entry = LogEntryProto.parseFrom(Files.readAllBytes(file));
            List<Member> members = ProtoUtils.toRaftPeers(
                            entry.getConfigurationEntry().getPeersList())
                    .stream()
                    .map(RatisPeers::member)
                    .toList();
            if (!members.isEmpty()) {
                return members;
            }
            fault = "it names no member";
        } catch (NoSuchFileException e) {
            fault = "it is missing";
        } catch (InvalidProtocolBufferException | RuntimeException e) {
            fault = "its members cannot be read";
        }
        if (needed) {
            throw new CorruptStorageException(file, fault);
        }
        return settings.founders();
    }

    private void found(CorruptStorageException fault) {
        if (damage == null) {
            damage = fault;
        }
    }
}
