package dev.rookery.internal.recovery;

import static java.util.Objects.requireNonNull;

import dev.rookery.ClusterConfig;
import dev.rookery.Node;
import dev.rookery.RecoveryReport;
import dev.rookery.internal.config.NodeName;
import dev.rookery.internal.consensus.EngineProvider;
import dev.rookery.internal.consensus.Member;
import dev.rookery.internal.plugins.Engines;
import dev.rookery.internal.storage.Fencing;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.function.BinaryOperator;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The data directories that are left of a cluster, and the choice among them. */
final class SurvivingDirectories implements AutoCloseable {
    final RecoveryStoreFactory stores;
    private final ClusterConfig config;
    private final List<SurvivingDirectory> all = new ArrayList<>();

    SurvivingDirectories(ClusterConfig config) {
        this.config = config;
        this.stores = new RecoveryStoreFactory(config);
    }

    /** @param paths nodes' directories, or their parents; if there are none, the settings' data directory */
    void open(List<Path> paths) throws IOException {
        if (!(Engines.named(config.engine()) instanceof EngineProvider.Durable engine)) {
            throw new IllegalArgumentException(
                    "The engine " + config.engine() + " keeps nothing on disk; restore a backup instead.");
        }
        Set<Path> seen = new HashSet<>();
        for (Path path : paths.isEmpty() ? config.dataDirectory().stream().toList() : paths) {
            List<Path> found = directoriesAt(path);
            if (found.isEmpty() && !paths.isEmpty()) {
                throw new IllegalArgumentException(path + " is no node's data directory, and holds none.");
            }
            for (Path root : found) {
                if (seen.add(root.toRealPath())) {
                    SurvivingDirectory survivor = new SurvivingDirectory(root, config, engine, stores);
                    all.add(survivor);
                    survivor.open();
                }
            }
        }
    }

    void examine() throws IOException {
        for (SurvivingDirectory survivor : all) {
            survivor.examine();
        }
    }

    /** For each partition that has a usable directory, the directory whose log is furthest. */
    SortedMap<Integer, SurvivingDirectory> choose() {
        SortedMap<Integer, SurvivingDirectory> chosen = new TreeMap<>();
        usable().forEach(survivor ->
                chosen.merge(survivor.partition(), survivor, BinaryOperator.maxBy(SurvivingDirectory.PREFERENCE)));
        if (chosen.isEmpty()) {
            throw new IllegalArgumentException(
                    "No directory with data of the cluster " + config.name() + " has been found"
                            + all.stream()
                                    .map(SurvivingDirectory::report)
                                    .filter(directory -> directory.problem() != null)
                                    .findFirst()
                                    .map(directory -> " (of " + directory.path() + ", " + directory.problem() + ")")
                                    .orElse("")
                            + "; name the directories that are left, or restore a backup.");
        }
        usable().forEach(survivor -> {
            SurvivingDirectory best = requireNonNull(chosen.get(survivor.partition()));
            if (!best.sharesMemberWith(survivor)) {
                throw differentIdentities(best, survivor);
            }
        });
        return chosen;
    }

    static IllegalArgumentException differentIdentities(SurvivingDirectory one, SurvivingDirectory other) {
        return new IllegalArgumentException(
                one.root + " and " + other.root
                        + " do not belong together, as happens when a partition has started again without its data; name only the directories that have the data.");
    }

    /** @param survivor null if the partition has none */
    RecoveryReport.Partition report(int partition, @Nullable SurvivingDirectory survivor, @Nullable Instant lastEntry) {
        List<List<Member>> memberSets = survivor == null ? List.of() : survivor.memberSets();
        boolean complete = !memberSets.isEmpty()
                && memberSets.stream()
                        .allMatch(members -> members.size() / 2
                                < members.stream()
                                        .filter(member -> all.stream().anyMatch(each -> each.isCompleteCopyOf(member)))
                                        .count());
        Stream<String> absent = memberSets.isEmpty()
                ? config.nodes(partition).stream()
                        .map(Node::name)
                        .filter(name ->
                                usable().noneMatch(each -> each.node().name().equals(name)))
                : memberSets.stream()
                        .flatMap(List::stream)
                        .filter(member -> all.stream().noneMatch(each -> each.isOf(member)))
                        .map(member -> new NodeName(partition, member.replica()).toString());
        return new RecoveryReport.Partition(
                partition,
                survivor == null ? null : survivor.root,
                survivor == null ? 0 : survivor.position(),
                lastEntry,
                complete,
                absent.distinct().sorted().toList());
    }

    List<RecoveryReport.Directory> report() {
        return all.stream().map(SurvivingDirectory::report).toList();
    }

    /** Returns the fenced directories. */
    List<Path> fence() throws IOException {
        List<Path> fenced = new ArrayList<>();
        for (SurvivingDirectory survivor : all) {
            survivor.fence();
            fenced.add(survivor.root);
        }
        Fencing.fenceName(config).ifPresent(fenced::add);
        return fenced;
    }

    @Override
    public void close() throws IOException {
        stores.close();
        for (SurvivingDirectory survivor : all) {
            survivor.close();
        }
    }

    Stream<SurvivingDirectory> usable() {
        return all.stream().filter(SurvivingDirectory::isUsable);
    }

    private static List<Path> directoriesAt(Path path) throws IOException {
        if (SurvivingDirectory.isAt(path)) {
            return List.of(path);
        } else if (!Files.isDirectory(path)) {
            return List.of();
        }
        try (Stream<Path> children = Files.list(path)) {
            return children.filter(SurvivingDirectory::isAt).sorted().toList();
        }
    }
}
