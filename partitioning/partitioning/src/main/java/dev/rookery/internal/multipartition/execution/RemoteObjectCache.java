package dev.rookery.internal.multipartition.execution;

import dev.rookery.Caching;
import dev.rookery.internal.bytes.ByteSlice;
import dev.rookery.internal.bytes.Decoder;
import dev.rookery.internal.bytes.Encoder;
import dev.rookery.internal.environment.ReplicaContext;
import dev.rookery.internal.multipartition.message.MultiPartitionCommand;
import dev.rookery.internal.placement.CurrentPlacement;
import dev.rookery.internal.placement.Placement;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.function.Consumer;
import java.util.function.Supplier;

/**
 * S-SMR's caching of remote objects, as replicated state. Two partitions take their shared commands in the same order,
 * so both know which of the owner's objects the other one keeps, and from which command: no message says so. The bytes
 * are filled in by that command's job, alike on both sides, so the owner can tell what has changed since.
 */
public final class RemoteObjectCache {
    /**
     * One command's use of one kept object. The encodings are empty where there is no object, and absent where it is not kept.
     *
     * @param before as the previous command left it, which may not have run yet if both only read it
     * @param after for this command's job to complete
     */
    public record Use(CompletableFuture<Optional<ByteSlice>> before, CompletableFuture<Optional<ByteSlice>> after) {}

    /** One partition's object, as kept by another. */
    public record Line(int owner, int keeper, ObjectId objectId) {}

    private record Pair(int owner, int keeper) {}

    private final ReplicaContext context;
    private final CurrentPlacement currentPlacement;
    private final Caching settings;
    /** In each, the least recently used comes first. */
    private final Map<Pair, LinkedHashMap<ObjectId, CompletableFuture<Optional<ByteSlice>>>> byPair =
            new LinkedHashMap<>();

    public RemoteObjectCache(ReplicaContext context, CurrentPlacement currentPlacement) {
        this.context = context;
        this.currentPlacement = currentPlacement;
        this.settings = context.config().caching();
    }

    /** The lines of a command that takes its place now. */
    public Map<Line, Use> claim(MultiPartitionCommand command) {
        if (settings.mode() == Caching.Mode.OFF) {
            return Map.of();
        }
        int self = context.self().partition();
        Map<Line, Use> uses = new LinkedHashMap<>();
        for (ObjectId objectId :
                ObjectId.namedBy(command.invocation().envelope().footprint())) {
            int owner = currentPlacement.get().owner(objectId.key());
            int[] keepers = owner == self
                    ? command.others(self)
                    : owner == Placement.EVERYWHERE ? new int[0] : new int[] {self};
            for (int keeper : keepers) {
                Line line = new Line(owner, keeper, objectId);
                CompletableFuture<Optional<ByteSlice>> after = new CompletableFuture<>();
                uses.put(line, new Use(replace(line, after), after));
            }
        }
        return uses;
    }

    /** Begins a cut. The result saves it, once the jobs before it have finished. */
    public Consumer<Supplier<Encoder>> cut() {
        Map<Line, CompletableFuture<Optional<ByteSlice>>> lines = new LinkedHashMap<>();
        byPair.forEach((pair, kept) ->
                kept.forEach((objectId, bytes) -> lines.put(new Line(pair.owner(), pair.keeper(), objectId), bytes)));
        return records -> lines.forEach((line, bytes) -> {
            Encoder out = records.get()
                    .number(line.owner())
                    .number(line.keeper())
                    .text(line.objectId().key())
                    .text(line.objectId().name());
            bytes.join().ifPresent(out::bytes);
        });
    }

    @SuppressWarnings("FutureReturnValueIgnored")
    public // A line is loaded once, so there is no earlier value.
    void load(Decoder in) {
        Line line = new Line(in.integer(), in.integer(), new ObjectId(in.text(), in.text()));
        replace(line, CompletableFuture.completedFuture(in.hasMore() ? Optional.of(in.bytes()) : Optional.empty()));
    }

    private CompletableFuture<Optional<ByteSlice>> replace(Line line, CompletableFuture<Optional<ByteSlice>> next) {
        LinkedHashMap<ObjectId, CompletableFuture<Optional<ByteSlice>>> kept =
                byPair.computeIfAbsent(new Pair(line.owner(), line.keeper()), unused -> new LinkedHashMap<>());
        CompletableFuture<Optional<ByteSlice>> previous = kept.remove(line.objectId());
        kept.put(line.objectId(), next);
        if (kept.size() > settings.objects()) {
            kept.keySet().remove(kept.keySet().iterator().next());
        }
        return previous == null ? CompletableFuture.completedFuture(Optional.empty()) : previous;
    }
}
