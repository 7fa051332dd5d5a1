package dev.rookery.internal.replica;

import static java.util.Objects.requireNonNull;

import dev.rookery.internal.engine.Checkpoint;
import dev.rookery.internal.snapshot.Image;
import dev.rookery.internal.snapshot.SnapshotWriter;
import dev.rookery.internal.snapshot.Spool;
import java.io.UncheckedIOException;
import java.util.List;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Writes a snapshot to disk whenever the log has grown by about the size of the last. So snapshots cost at most as much
 * again as the log, and the disk holds a few times the state.
 */
final class Keeper implements Cuts.Taker {
    private static final Logger LOG = LoggerFactory.getLogger(Keeper.class);
    /** About what an engine adds to an entry. */
    private static final int BYTES_PER_ENTRY = 64;

    /** A cut can fail for a passing reason, such as an election elsewhere. */
    private static final int QUIET_FAILURES = 5;

    private final Site site;
    private final Durability durability;
    private final Cuts cuts;
    private final Runnable pacer;
    private long logBytes;
    private long logBytesAtCut;
    private long dueBytes;
    private boolean busy;
    private int failures;
    private Checkpoint checkpoint = Checkpoint.START;
    private volatile @Nullable Spool spool;

    Keeper(Site site, Durability durability, Cuts cuts) {
        this.site = site;
        this.durability = durability;
        this.cuts = cuts;
        this.pacer = site.environment().newPacer();
        lastWas(0);
    }

    /** Up to half as much again, by chance, so that the replicas of a partition are seldom slowed at the same time. */
    void lastWas(long snapshotBytes) {
        long least = Math.max(site.config().snapshotAfterBytes(), snapshotBytes);
        dueBytes = least + Math.floorMod(site.environment().nonce(), least / 2);
    }

    /** The partition has read these. */
    void read(List<byte[]> entries) {
        logBytes += BYTES_PER_ENTRY;
        entries.forEach(entry -> logBytes += entry.length);
        if (!busy && logBytes >= dueBytes) {
            busy = true;
            cuts.request(this);
        }
    }

    @Override
    public Image begin(Checkpoint at) {
        site.environment().instruments().snapshotBegun();
        checkpoint = at;
        logBytesAtCut = logBytes;
        Spool opened = site.environment().newSpool();
        spool = opened;
        return new SnapshotWriter(at, opened::append);
    }

    @Override
    public void breathe() {
        requireNonNull(spool).trickle();
        pacer.run();
    }

    @Override
    public void taken() {
        Spool written = requireNonNull(spool);
        Checkpoint at = checkpoint;
        site.environment().inBackground(() -> {
            try (written) {
                durability.keep(written, at);
                site.loop().execute(() -> kept(written.bytes()));
            } catch (UncheckedIOException e) {
                site.loop().execute(() -> failed(String.valueOf(e.getMessage())));
            }
        });
    }

    @Override
    public void failed(String why) {
        site.environment().instruments().snapshotFailed();
        Spool partial = spool;
        if (partial != null) {
            partial.close();
        }
        if (++failures == QUIET_FAILURES) {
            LOG.warn(
                    "{} wrote no snapshot, so its log grows until it can: {}",
                    site.self().name(),
                    why);
        }

        site.loop().schedule(site.config().leaderTimeout().toMillis(), () -> busy = false);
    }

    private void kept(long bytes) {
        LOG.info("{} wrote a snapshot of {} bytes at position {}", site.self().name(), bytes, checkpoint.position());
        site.environment().instruments().snapshotKept(bytes);
        logBytes -= logBytesAtCut;
        lastWas(bytes);
        failures = 0;
        busy = false;
    }
}
