package dev.rookery.internal.replica;

import dev.rookery.internal.engine.Checkpoint;
import dev.rookery.internal.snapshot.SnapshotReader;
import dev.rookery.internal.snapshot.Spool;
import dev.rookery.internal.state.Source;
import dev.rookery.internal.wire.Bytes;
import dev.rookery.internal.wire.MalformedException;
import java.util.concurrent.CompletableFuture;
import java.util.function.Function;

/** Fills an empty partition from a spool, a block at a time, so that the loop stays awake. A failure stops the replica. */
final class Loading {
    final CompletableFuture<Checkpoint> done = new CompletableFuture<>();

    private final Partition partition;
    private final Environment environment;
    private final Spool spool;
    private final SnapshotReader reader;
    private final Function<MalformedException, RuntimeException> damage;

    Loading(Partition empty, Spool spool, Source source, Function<MalformedException, RuntimeException> damage) {
        this.partition = empty;
        this.environment = empty.site.environment();
        this.spool = spool;
        this.reader = empty.snapshotReader(source);
        this.damage = damage;
        next();
    }

    /** The next block, which must be there. */
    static Bytes take(Spool spool) {
        Bytes block = spool.take();
        if (block == null) {
            throw new MalformedException("the snapshot ends early");
        }
        return block;
    }

    private void next() {
        environment.inBackground(() -> blaming(() -> {
            Bytes block = take(spool);
            environment.loop().execute(() -> blaming(() -> load(block)));
        }));
    }

    private void load(Bytes block) {
        reader.read(block);
        if (reader.isComplete()) {
            partition.restoredTo(reader.checkpoint(), spool.bytes());
            spool.close();
            done.complete(reader.checkpoint());
        } else {
            next();
        }
    }

    private void blaming(Runnable step) {
        try {
            step.run();
        } catch (MalformedException e) {
            throw damage.apply(e);
        }
    }
}
