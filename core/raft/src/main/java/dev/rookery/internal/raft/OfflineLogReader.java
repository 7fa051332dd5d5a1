package dev.rookery.internal.raft;

import dev.rookery.internal.consensus.EngineProvider;
import dev.rookery.internal.consensus.LogPosition;
import dev.rookery.internal.consensus.Member;
import dev.rookery.internal.consensus.StoredLog;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;
import org.apache.ratis.proto.RaftProtos.LogEntryProto;
import org.apache.ratis.proto.RaftProtos.RaftConfigurationProto;
import org.apache.ratis.server.RaftServerConfigKeys.Log.CorruptionPolicy;
import org.apache.ratis.server.raftlog.segmented.LogSegment;
import org.apache.ratis.server.raftlog.segmented.LogSegmentPath;
import org.apache.ratis.thirdparty.com.google.protobuf.InvalidProtocolBufferException;
import org.apache.ratis.util.ProtoUtils;
import org.apache.ratis.util.SizeInBytes;

/** Reads the log of a Ratis server that is not running, and changes no file. */
final class OfflineLogReader {
    /** An upper bound on a record's size besides its entry. */
    private static final int RECORD_BYTES = 1024;

    private final LogPosition snapshot;
    private final StoredLog.Visitor visitor;
    private LogPosition end;
    private LogEntryProto members = LogEntryProto.getDefaultInstance();
    private String damage = "";

    private OfflineLogReader(LogPosition snapshot, StoredLog.Visitor visitor) {
        this.snapshot = snapshot;
        this.visitor = visitor;
        this.end = snapshot;
    }

    /** As {@link EngineProvider.Durable#read}. */
    static StoredLog read(Path directory, LogPosition snapshot, int maxEntryBytes, StoredLog.Visitor visitor)
            throws IOException {
        Optional<Path> files = groupFiles(directory);
        if (files.isEmpty()) {
            return new StoredLog(snapshot, List.of(), "its log is missing");
        }
        OfflineLogReader reader = new OfflineLogReader(snapshot, visitor);
        reader.readMembers(files.get().resolve("raft-meta.conf"));
        for (LogSegmentPath segment : segments(files.get())) {
            if (!reader.readSegment(segment, maxEntryBytes)) {
                break;
            }
        }
        return new StoredLog(reader.end, reader.memberSets(), reader.damage);
    }

    private static Optional<Path> groupFiles(Path directory) throws IOException {
        if (!Files.isDirectory(directory)) {
            return Optional.empty();
        }
        try (Stream<Path> groups = Files.list(directory)) {
            return groups.map(group -> group.resolve("current"))
                    .filter(Files::isDirectory)
                    .findFirst();
        }
    }

    private static List<LogSegmentPath> segments(Path directory) throws IOException {
        try (Stream<Path> files = Files.list(directory)) {
            // Skip empty files: Ratis deletes an empty open segment when it parses the file's name.
            return files.filter(file -> file.toFile().length() > 0)
                    .flatMap(file -> Stream.ofNullable(LogSegmentPath.matchLogSegment(file)))
                    .sorted(Comparator.comparing(LogSegmentPath::getStartEnd))
                    .toList();
        }
    }

    private void readMembers(Path file) throws IOException {
        try {
            members = LogEntryProto.parseFrom(Files.readAllBytes(file));
        } catch (NoSuchFileException | InvalidProtocolBufferException e) {
            // The log may have a configuration entry too.
        }
    }

    /** Returns whether to go on with the next segment. */
    private boolean readSegment(LogSegmentPath segment, int maxEntryBytes) {
        List<LogEntryProto> entries = new ArrayList<>();
        boolean valid = true;
        try {
            LogSegment.readSegmentFile(
                    segment.getPath().toFile(),
                    segment.getStartEnd(),
                    SizeInBytes.valueOf((long) maxEntryBytes + RECORD_BYTES),
                    CorruptionPolicy.EXCEPTION,
                    null,
                    entries::add);
        } catch (IOException | RuntimeException e) {
            valid = false;
        }
        for (LogEntryProto entry : entries) {
            if (!take(entry)) {
                return false;
            }
        }
        if (!valid) {
            damage = "its log's file " + segment.getPath().getFileName() + " has a record that cannot be read";
        }
        return true;
    }

    /** Returns whether the entry belongs to the same log as the snapshot, with no gap before it. */
    private boolean take(LogEntryProto entry) {
        LogPosition at = new LogPosition(entry.getIndex() + 1, entry.getTerm());
        if (at.position() == snapshot.position() && at.term() != snapshot.term()) {
            // A fetched snapshot has superseded entries that were never committed.
            return false;
        }
        if (at.position() > snapshot.position()) {
            if (at.position() != end.position() + 1) {
                damage = damage.isEmpty() ? "its log has a gap after position " + end.position() : damage;
                return false;
            }
            end = at;
        }
        damage = "";
        if (entry.hasConfigurationEntry() && entry.getIndex() >= members.getIndex()) {
            members = entry;
        } else if (entry.hasStateMachineLogEntry()) {
            visitor.entry(at, entry.getStateMachineLogEntry().getLogData().toByteArray());
        }
        return true;
    }

    private List<List<Member>> memberSets() {
        RaftConfigurationProto configuration = members.getConfigurationEntry();
        try {
            return Stream.of(configuration.getPeersList(), configuration.getOldPeersList())
                    .filter(peers -> !peers.isEmpty())
                    .map(peers -> ProtoUtils.toRaftPeers(peers).stream()
                            .map(RatisPeers::member)
                            .toList())
                    .toList();
        } catch (RuntimeException damaged) {
            return List.of();
        }
    }
}
