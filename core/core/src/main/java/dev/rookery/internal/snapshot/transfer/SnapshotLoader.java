package dev.rookery.internal.snapshot.transfer;

import dev.rookery.internal.bytes.ByteSlice;
import dev.rookery.internal.bytes.MalformedException;
import dev.rookery.internal.consensus.LogPosition;
import dev.rookery.internal.environment.Environment;
import dev.rookery.internal.snapshot.SnapshotBlocks;
import dev.rookery.internal.snapshot.SnapshotReader;
import java.util.concurrent.CompletableFuture;
import java.util.function.BiConsumer;
import java.util.function.Function;

/**
 * Loads a spooled snapshot into an empty partition, one block per loop task, so that the loop stays responsive. A
 * failure stops the replica.
 */
public final class SnapshotLoader {
    public final CompletableFuture<LogPosition> done = new CompletableFuture<>();

    private final BiConsumer<LogPosition, Long> onLoaded;
    private final Environment environment;
    private final SnapshotBlocks blocks;
    private final SnapshotReader reader;
    private final Function<MalformedException, RuntimeException> onDamage;

    public SnapshotLoader(
            Environment environment,
            SnapshotReader reader,
            BiConsumer<LogPosition, Long> onLoaded,
            SnapshotBlocks blocks,
            Function<MalformedException, RuntimeException> onDamage) {
        this.onLoaded = onLoaded;
        this.environment = environment;
        this.blocks = blocks;
        this.reader = reader;
        this.onDamage = onDamage;
        next();
    }

    /** The next block. Throws {@link MalformedException} if there is none. */
    public static ByteSlice take(SnapshotBlocks blocks) {
        ByteSlice block = blocks.take();
        if (block == null) {
            throw new MalformedException("the snapshot ends early");
        }
        return block;
    }

    private void next() {
        environment.inBackground(() -> reportingDamage(() -> {
            ByteSlice block = take(blocks);
            environment.loop().execute(() -> reportingDamage(() -> load(block)));
        }));
    }

    private void load(ByteSlice block) {
        reader.read(block);
        if (reader.isComplete()) {
            onLoaded.accept(reader.checkpoint(), blocks.bytes());
            blocks.close();
            done.complete(reader.checkpoint());
        } else {
            next();
        }
    }

    private void reportingDamage(Runnable step) {
        try {
            step.run();
        } catch (MalformedException e) {
            throw onDamage.apply(e);
        }
    }
}
