package dev.rookery.internal.multipartition.execution;

import dev.rookery.Caching;
import dev.rookery.internal.bytes.ByteSlice;
import dev.rookery.internal.bytes.Decoder;
import dev.rookery.internal.bytes.Encoder;
import dev.rookery.internal.environment.ReplicaContext;
import dev.rookery.internal.multipartition.message.MultiPartitionCommand;
import dev.rookery.internal.placement.CurrentPlacement;
import dev.rookery.internal.placement.Placement;
import dev.rookery.internal.release.ActiveBuild;
import dev.rookery.internal.store.ObjectId;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.function.Consumer;
import java.util.function.Supplier;

/**
 * The cache of remote objects from Bezerra, Pedone and van Renesse, "Scalable State-Machine Replication" (an
 * optimization of its Algorithm 1), as replicated state. Two partitions sequence their common commands in the same
 * order, so both know, without any message, which of the owner's objects the other caches, and as of which command.
 * That command's task fills in the same bytes on both sides, so the owner can tell what has changed since.
 */
public final class RemoteObjectCache {
    /**
     * One command's use of one cached object. An encoding is empty if there is no object, and absent if the object is
     * not cached.
     *
     * @param before the encoding after the previous command, which may not have run yet if both commands only read
     * @param after the encoding after this command, which its task must complete
     */
    public record Use(CompletableFuture<Optional<ByteSlice>> before, CompletableFuture<Optional<ByteSlice>> after) {}

    /** One partition's object, as cached by another partition. */
    public record Line(int owner, int cachingPartition, ObjectId objectId) {}

    private record Pair(int owner, int cachingPartition) {}

    private final ReplicaContext context;
    private final CurrentPlacement currentPlacement;
    private final Caching settings;
    /** The cached objects of each pair of partitions, least recently used first. */
    private final Map<Pair, LinkedHashMap<ObjectId, CompletableFuture<Optional<ByteSlice>>>> byPair =
            new LinkedHashMap<>();

    /** The owner's build when each pair last used its cache. A later build need not read what only a cache still has. */
    private final Map<Pair, Long> builds = new LinkedHashMap<>();

    public RemoteObjectCache(ReplicaContext context, CurrentPlacement currentPlacement) {
        this.context = context;
        this.currentPlacement = currentPlacement;
        this.settings = context.config().caching();
    }

    /** Claims the cache lines of a command that is being sequenced now. */
    public Map<Line, Use> claim(MultiPartitionCommand command) {
        if (settings.mode() == Caching.Mode.OFF) {
            return Map.of();
        }
        int self = context.self().partition();
        Map<Line, Use> uses = new LinkedHashMap<>();
        for (ObjectId objectId :
                ObjectId.namedBy(command.invocation().envelope().footprint())) {
            int owner = currentPlacement.get().owner(objectId.key());
            int[] cachingPartitions = owner == self
                    ? command.others(self)
                    : owner == Placement.EVERYWHERE ? new int[0] : new int[] {self};
            for (int cachingPartition : cachingPartitions) {
                clearIfOfOtherBuild(
                        new Pair(owner, cachingPartition), command.voteOf(owner).build());
                Line line = new Line(owner, cachingPartition, objectId);
                CompletableFuture<Optional<ByteSlice>> after = new CompletableFuture<>();
                uses.put(line, new Use(replace(line, after), after));
            }
        }
        return uses;
    }

    /** Begins a snapshot. Call the result to save the cache, once all earlier tasks have finished. */
    public Consumer<Supplier<Encoder>> beginSnapshot() {
        Map<Line, CompletableFuture<Optional<ByteSlice>>> lines = new LinkedHashMap<>();
        byPair.forEach((pair, kept) -> kept.forEach(
                (objectId, bytes) -> lines.put(new Line(pair.owner(), pair.cachingPartition(), objectId), bytes)));
        return records -> lines.forEach((line, bytes) -> {
            Encoder out = records.get()
                    .number(line.owner())
                    .number(line.cachingPartition())
                    .text(line.objectId().key())
                    .text(line.objectId().name());
            bytes.join().ifPresent(out::bytes);
        });
    }

    public void saveBuilds(Supplier<Encoder> records) {
        builds.forEach((pair, build) -> records.get()
                .number(pair.owner())
                .number(pair.cachingPartition())
                .number(build));
    }

    public void loadBuild(Decoder in) {
        builds.put(new Pair(in.integer(), in.integer()), in.number());
    }

    @SuppressWarnings("FutureReturnValueIgnored") // A line is loaded once, so there is no earlier value.
    public void load(Decoder in) {
        Line line = new Line(in.integer(), in.integer(), new ObjectId(in.text(), in.text()));
        replace(line, CompletableFuture.completedFuture(in.hasMore() ? Optional.of(in.bytes()) : Optional.empty()));
    }

    private void clearIfOfOtherBuild(Pair pair, long build) {
        if (builds.getOrDefault(pair, ActiveBuild.NONE) != build) {
            builds.put(pair, build);
            byPair.remove(pair);
        }
    }

    private CompletableFuture<Optional<ByteSlice>> replace(Line line, CompletableFuture<Optional<ByteSlice>> next) {
        LinkedHashMap<ObjectId, CompletableFuture<Optional<ByteSlice>>> kept = byPair.computeIfAbsent(
                new Pair(line.owner(), line.cachingPartition()), unused -> new LinkedHashMap<>());
        CompletableFuture<Optional<ByteSlice>> previous = kept.remove(line.objectId());
        kept.put(line.objectId(), next);
        if (kept.size() > settings.objects()) {
            kept.keySet().remove(kept.keySet().iterator().next());
        }
        return previous == null ? CompletableFuture.completedFuture(Optional.empty()) : previous;
    }
}
