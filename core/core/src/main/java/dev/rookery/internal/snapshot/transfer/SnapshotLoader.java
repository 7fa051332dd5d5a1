package dev.rookery.internal.snapshot.transfer;

import dev.rookery.internal.bytes.MalformedException;
import dev.rookery.internal.consensus.LogPosition;
import dev.rookery.internal.environment.Environment;
import dev.rookery.internal.snapshot.SnapshotBlocks;
import dev.rookery.internal.snapshot.SnapshotReader;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.function.BiConsumer;
import java.util.function.Function;

/**
 * Loads a spooled snapshot into an empty partition. The objects are checked and stored in the background, and only
 * the sequencer's state is loaded on the loop. A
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

    private void next() {
        environment.inBackground(() -> reportingDamage(() -> {
            List<Runnable> sequencerRecords = new ArrayList<>();
            reader.read(blocks.takeRequired(), sequencerRecords::add);
            environment.loop().execute(() -> reportingDamage(() -> load(sequencerRecords)));
        }));
    }

    private void load(List<Runnable> sequencerRecords) {
        sequencerRecords.forEach(Runnable::run);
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
