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
 * Compares Ratis's files with the replica's {@link AcknowledgedState} at the start, and leaves files that Ratis can
 * open. Missing entries beyond the acknowledged position were never acknowledged, so their loss is not damage.
 *
 * <p>A replica that has lost acknowledged state moves to the next term, and casts no vote until it holds an entry of
 * that term or a later term. The leader that created that entry was elected without this replica, so by a majority that
 * had every committed entry, and the log before that entry includes all of them. The new term also makes the leader
 * forget what this replica had acknowledged.
 */
final class LogRecovery {
    /**
     * The state that the replica starts with.
     *
     * @param closedUpTo see {@link LogSegments#align}
     * @param damage a description of the damage that this start has found
     */
    record Result(AcknowledgedState acknowledged, long closedUpTo, Optional<String> damage) {}

    private final EngineSettings settings;
    private final LogFiles files;
    /** The first damage that was found. */
    private @Nullable CorruptStorageException damage;

    private LogRecovery(EngineSettings settings) {
        this.settings = settings;
        this.files = LogFiles.of(settings);
    }

    /**
     * Recovers the log.
     *
     * @throws CorruptStorageException if peers cannot repair the damage; no file has been changed then
     */
    static Result run(EngineSettings settings) throws IOException {
        return new LogRecovery(settings).recover();
    }

    private Result recover() throws IOException {
        boolean first = !Files.exists(files.root());
        VoteFile votes = first ? new VoteFile(0, "", false) : readVotes();
        AcknowledgedState acknowledged = readAcknowledgedState(votes);
        List<Member> members = readMembers();
        // Without the acknowledged state, a hole from a power failure looks like a hole in acknowledged entries.
        LogSegments segments = new LogSegments(files.current(), settings.snapshot(), acknowledged != null);
        if (acknowledged == null) {
            acknowledged = inferAcknowledgedState(votes, segments);
        }
        AcknowledgedState next = compare(acknowledged, votes, segments);
        if (damage != null
                && members.size() == 1
                && members.get(0).incarnation() == settings.self().incarnation()) {
            throw damage;
        }

        Directories.create(files.current());
        if (damage != null) {
            segments.copyRestTo(files.damaged());
        }
        // Write the acknowledged state first, so that a crash in the following steps cannot hide a loss.
        LogFiles.replace(files.acknowledgedState(), next.toBytes());
        VoteFile.write(files.votes(), next.term(), next.votedFor());
        return new Result(next, segments.align(), Optional.ofNullable(damage).map(Throwable::getMessage));
    }

    /** Records any loss as damage, and returns the acknowledged state that the replica continues with. */
    private AcknowledgedState compare(AcknowledgedState acknowledged, @Nullable VoteFile votes, LogSegments segments) {
        AcknowledgedState next = acknowledged.withPosition(Math.min(acknowledged.position(), segments.position()));
        if (votes != null && votes.covers(acknowledged)) {
            next = next.withVote(votes.term(), votes.votedFor());
        } else if (votes != null) {
            found(new CorruptStorageException(
                    files.votes(),
                    votes.term() < acknowledged.term()
                            ? "it has term " + votes.term() + ", and the replica had reached term "
                                    + acknowledged.term()
                            : "it lacks the vote that the replica cast in term " + acknowledged.term()));
        }
        if (segments.position() < acknowledged.position() && !segments.isSuperseded()) {
            found(new CorruptStorageException(
                    segments.pathOfGap(),
                    "the snapshot and the log reach position " + segments.position()
                            + ", and the replica had acknowledged position " + acknowledged.position()));
        }
        if (damage == null) {
            return next;
        }
        long term = Math.max(next.term(), segments.lastTerm()) + 1;
        return new AcknowledgedState(
                term, "", next.position(), term, Math.max(acknowledged.position(), acknowledged.lostPosition()));
    }

    /** Infers the acknowledged state from Ratis's files alone. That fails if the term is lost too. */
    private AcknowledgedState inferAcknowledgedState(@Nullable VoteFile votes, LogSegments segments)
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

    private @Nullable AcknowledgedState readAcknowledgedState(@Nullable VoteFile votes) throws IOException {
        try {
            return AcknowledgedState.read(files.acknowledgedState());
        } catch (NoSuchFileException e) {
            if (votes != null && votes.hasAcknowledgedState()) {
                found(new CorruptStorageException(files.acknowledgedState(), "it is missing"));
            }
        } catch (CorruptStorageException e) {
            found(e);
        }
        return null;
    }

    /**
     * Reads Ratis's configuration file. Once the log is compacted, that file is the only record of the members, and
     * without it Ratis would revert to the initial members.
     */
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
        return settings.initialMembers();
    }

    private void found(CorruptStorageException fault) {
        if (damage == null) {
            damage = fault;
        }
    }
}
