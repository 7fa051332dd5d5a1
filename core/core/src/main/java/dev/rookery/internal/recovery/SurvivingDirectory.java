package dev.rookery.internal.recovery;

import static java.util.Objects.requireNonNull;

import dev.rookery.ClusterConfig;
import dev.rookery.Node;
import dev.rookery.RecoveryReport;
import dev.rookery.internal.bytes.MalformedException;
import dev.rookery.internal.config.NodeName;
import dev.rookery.internal.config.SizeLimits;
import dev.rookery.internal.consensus.CorruptStorageException;
import dev.rookery.internal.consensus.EngineProvider;
import dev.rookery.internal.consensus.LogPosition;
import dev.rookery.internal.consensus.Member;
import dev.rookery.internal.consensus.StoredLog;
import dev.rookery.internal.snapshot.SnapshotBlocks;
import dev.rookery.internal.snapshot.SnapshotReader;
import dev.rookery.internal.storage.Checkpoint;
import dev.rookery.internal.storage.DataDirectory;
import dev.rookery.internal.storage.DataDirectoryMetadata;
import dev.rookery.internal.storage.Fencing;
import dev.rookery.internal.storage.SnapshotFile;
import dev.rookery.internal.storage.SnapshotName;
import java.io.IOException;
import java.nio.channels.FileChannel;
import java.nio.channels.OverlappingFileLockException;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The data directory of a stopped node, as a recovery finds it. While it is open, no server can start on it. Only
 * fencing changes it.
 */
final class SurvivingDirectory implements AutoCloseable {
    /**
     * Raft's rule for which log is further. A replica that has diverged comes last, since its snapshot may be wrong.
     */
    static final Comparator<SurvivingDirectory> PREFERENCE = Comparator.<SurvivingDirectory, Boolean>comparing(
                    survivor -> !survivor.diverged)
            .thenComparingLong(survivor -> survivor.log.end().term())
            .thenComparingLong(SurvivingDirectory::position)
            // A longer replay names more of the multi-partition commands, and can finish them.
            .thenComparingLong(survivor -> -survivor.snapshot.position());

    final Path root;
    private final ClusterConfig config;
    private final EngineProvider.Durable engine;
    private final RecoveryStoreFactory stores;
    private @Nullable FileChannel lock;
    private @Nullable SnapshotName saved;
    private @Nullable DataDirectoryMetadata metadata;
    private LogPosition snapshot = LogPosition.START;
    private StoredLog log = new StoredLog(LogPosition.START, List.of(), "");
    private boolean diverged;
    private String problem = "";

    SurvivingDirectory(Path root, ClusterConfig config, EngineProvider.Durable engine, RecoveryStoreFactory stores) {
        this.stores = stores;
        this.root = root;
        this.config = config;
        this.engine = engine;
    }

    /** Whether a node has ever stored anything there. */
    static boolean isAt(Path directory) {
        return Files.exists(directory.resolve(DataDirectory.IDENTITY))
                || Files.isDirectory(directory.resolve(DataDirectory.LOG_DIRECTORY));
    }

    /** Refuses a directory that is in use, or that contradicts the settings. */
    void open() throws IOException {
        takeLock();
        try {
            metadata = DataDirectoryMetadata.read(root.resolve(DataDirectory.IDENTITY));
        } catch (CorruptStorageException | NoSuchFileException e) {
            problem = "its identity is damaged or missing";
            return;
        }
        Fencing.unfenced(metadata).check(root, config, node());
    }

    /** Finds out how far its snapshot and its log reach. */
    void examine() throws IOException {
        if (metadata == null || partition() == Node.ORACLE) {
            return;
        }
        if (metadata.initialMembers().isEmpty()) {
            problem = "it has never joined its partition";
            return;
        }
        List<String> problems = new ArrayList<>();
        diverged = Files.exists(root.resolve(DataDirectory.DIVERGED));
        if (diverged) {
            problems.add("it has diverged from its peers");
        }
        for (SnapshotName candidate : SnapshotName.in(root)) {
            try {
                snapshot = check(candidate);
                saved = candidate;
                break;
            } catch (MalformedException | CorruptStorageException e) {
                problems.add("its file " + candidate.fileName() + " is damaged");
            }
        }
        log = readLog((at, entry) -> {});
        if (!log.damage().isEmpty()) {
            problems.add(log.damage());
        }
        problem = String.join(", and ", problems);
    }

    /** Whether the directory has data for its partition. */
    boolean isUsable() {
        return position() > 0;
    }

    /** Whether the directory is that member's, and holds all that the member has acknowledged. */
    boolean isCompleteCopyOf(Member member) {
        return isOf(member) && problem.isEmpty();
    }

    boolean isOf(Member member) {
        return metadata != null && metadata.incarnation() == member.incarnation();
    }

    void discard(String why) {
        problem = why;
        log = new StoredLog(LogPosition.START, List.of(), "");
    }

    int partition() {
        return node().partition();
    }

    /** The address is arbitrary: it is not used offline, and the settings may no longer list the node. */
    Node node() {
        NodeName name = NodeName.parse(name());
        Node any = config.nodes().get(0);
        return new Node(name.partition(), name.replica(), any.host(), any.port(), any.enginePort());
    }

    long position() {
        return log.end().position();
    }

    long snapshotPosition() {
        return snapshot.position();
    }

    /** See {@link StoredLog}. */
    List<List<Member>> memberSets() {
        return log.memberSets();
    }

    /**
     * Whether both directories have ever known the same member, as directories with the same partition identity have.
     */
    boolean sharesMemberWith(SurvivingDirectory other) {
        return !Collections.disjoint(knownIncarnations(), other.knownIncarnations());
    }

    boolean hasCheckpoint() {
        return saved != null && saved.isCheckpoint();
    }

    SnapshotBlocks openSnapshot() throws IOException {
        return read(requireNonNull(saved));
    }

    StoredLog readLog(StoredLog.Visitor visitor) throws IOException {
        return engine.read(
                root.resolve(DataDirectory.LOG_DIRECTORY),
                snapshot,
                new SizeLimits(config.maxCommandBytes()).maxEntryBytes(),
                visitor);
    }

    /** No server starts on a directory without a valid identity file, so such a directory needs no fence. */
    void fence() throws IOException {
        if (metadata != null && !Fencing.isFenced(metadata)) {
            DataDirectoryMetadata fenced = Fencing.fenced(metadata);
            fenced.write(root.resolve(DataDirectory.IDENTITY));
            metadata = fenced;
        }
    }

    RecoveryReport.Directory report() {
        return new RecoveryReport.Directory(
                root,
                name(),
                position(),
                problem.isEmpty() ? null : problem,
                metadata != null && Fencing.isFenced(metadata));
    }

    @Override
    public void close() throws IOException {
        if (lock != null) {
            lock.close();
        }
    }

    private String name() {
        return metadata == null ? "unknown" : metadata.settings().getOrDefault("node", "");
    }

    private List<Long> knownIncarnations() {
        return Stream.concat(
                        requireNonNull(metadata).initialMembers().stream(),
                        memberSets().stream().flatMap(List::stream))
                .map(Member::incarnation)
                .toList();
    }

    /** A shared lock, which needs no right to write. */
    private void takeLock() throws IOException {
        try {
            lock = FileChannel.open(root.resolve(DataDirectory.LOCK), StandardOpenOption.READ);
            if (lock.tryLock(0, Long.MAX_VALUE, true) != null) {
                return;
            }
        } catch (NoSuchFileException noServerHasIt) {
            return;
        } catch (OverlappingFileLockException withinThisProcess) {
            // Treated like a lock that another process holds.
        }
        throw new IllegalArgumentException(root + " is in use; stop every node of the cluster first.");
    }

    private SnapshotBlocks read(SnapshotName state) throws IOException {
        Path path = root.resolve(state.fileName());
        return state.isCheckpoint()
                ? stores.get().read(Checkpoint.read(path, state.position()))
                : SnapshotFile.read(path);
    }

    private LogPosition check(SnapshotName state) throws IOException {
        try (SnapshotBlocks blocks = read(state)) {
            SnapshotReader reader = SnapshotReader.checking();
            reader.readAll(blocks);
            if (reader.checkpoint().position() != state.position()) {
                throw new MalformedException("its position differs from its file name");
            }
            return reader.checkpoint();
        }
    }
}
