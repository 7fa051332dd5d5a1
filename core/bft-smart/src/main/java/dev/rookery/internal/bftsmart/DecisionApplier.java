package dev.rookery.internal.bftsmart;

import dev.rookery.internal.bftsmart.PeerMessage.Decided;
import dev.rookery.internal.bftsmart.PeerMessage.Status;
import dev.rookery.internal.consensus.EngineListener;
import java.util.List;
import java.util.concurrent.CancellationException;
import java.util.concurrent.ExecutionException;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Delivers decisions to the host, or has it restore a snapshot. It runs on its own thread, since the host may block.
 */
final class DecisionApplier {
    private static final Logger LOG = LoggerFactory.getLogger(DecisionApplier.class);
    private static final int MAX_DOUBLINGS = 4;

    private final String name;
    private final EngineLimits limits;
    private final PeerStatuses peers;
    private final DecisionLog log;
    private final EngineListener host;
    private int snapshotSource;
    private int failures;

    DecisionApplier(String name, EngineLimits limits, PeerStatuses peers, DecisionLog log, EngineListener host) {
        this.name = name;
        this.limits = limits;
        this.peers = peers;
        this.log = log;
        this.host = host;
        snapshotSource = peers.self;
    }

    /** Delivers the next decision or attempts one restore, and blocks until either is due. */
    void step() throws InterruptedException {
        Decided next = log.awaitNext();
        if (next != null) {
            host.deliver(next.position(), 0, next.value().length == 0 ? List.of() : List.of(next.value()));
            log.delivered(next.position());
        } else if (restore(log.snapshotPosition())) {
            failures = 0;
        } else {
            Thread.sleep(limits.tick().toMillis() << failures);
        }
    }

    private boolean restore(long minPosition) throws InterruptedException {
        if (!nextSnapshotSource(minPosition)) {
            return false;
        }
        LOG.info("{} needs a snapshot at position {} or later, and asks replica {}", name, minPosition, snapshotSource);
        log.restoreStarted();
        try {
            long position = host.restore(snapshotSource, minPosition).get().position();
            if (position < minPosition) {
                throw new IllegalStateException("Asked for a snapshot at " + minPosition + ", got " + position);
            }
            log.delivered(position);
            return true;
        } catch (ExecutionException | CancellationException e) {
            failures = Math.min(failures + 1, MAX_DOUBLINGS);
            LOG.warn(
                    "{} got no snapshot from replica {}, and will try again: {}", name, snapshotSource, e.getMessage());
            return false;
        }
    }

    /** Tries the peers in turn, so that a peer that keeps failing does not block the restore. */
    private boolean nextSnapshotSource(long minPosition) {
        for (int tried = 0; tried < peers.size; tried++) {
            snapshotSource = (snapshotSource + 1) % peers.size;
            Status status = peers.get(snapshotSource);
            if (status != null && status.progress().delivered() >= minPosition) {
                return true;
            }
        }
        return false;
    }
}
