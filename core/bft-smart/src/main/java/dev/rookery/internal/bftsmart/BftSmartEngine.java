package dev.rookery.internal.bftsmart;

import dev.rookery.internal.consensus.Engine;
import dev.rookery.internal.consensus.EngineListener;
import dev.rookery.internal.consensus.EngineSettings;
import java.io.IOException;
import java.security.SecureRandom;
import java.util.List;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicBoolean;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Runs a {@link ConsensusNode} and its {@link PeerTransport} on one thread, and its {@link DecisionApplier} on another. */
final class BftSmartEngine implements Engine {
    private static final Logger LOG = LoggerFactory.getLogger(BftSmartEngine.class);
    private static final long FIRST_REDIAL_NANOS = TimeUnit.MILLISECONDS.toNanos(5);

    private final String name;
    private final int maxEntryBytes;
    private final long tickNanos;
    private final EngineListener host;
    private final EntryQueue entries;
    private final ConsensusNode node;
    private final PeerTransport mesh;
    private final DecisionApplier applier;
    private final Thread ordering;
    private final Thread delivering;
    private final AtomicBoolean stopped = new AtomicBoolean();
    private volatile boolean wakeOnDelivery;
    private volatile boolean fitToLead = true;

    static Engine start(EngineSettings settings, EngineListener host) throws IOException {
        BftSmartEngine engine = new BftSmartEngine(settings, host);
        engine.delivering.start();
        engine.ordering.start();
        return engine;
    }

    private BftSmartEngine(EngineSettings settings, EngineListener host) throws IOException {
        this.host = host;
        name = "Replica " + settings.self() + " of " + settings.group();
        maxEntryBytes = settings.maxEntryBytes();
        EngineLimits limits = EngineLimits.of(settings);
        tickNanos = limits.tick().toNanos();
        PeerStatuses peers =
                new PeerStatuses(settings.self(), settings.members().size());
        DecisionLog log = new DecisionLog(limits.logBytes());
        entries = new EntryQueue(limits.queueBytes());
        node = new ConsensusNode(this::warn, limits, peers, log, entries, this::send, new SecureRandom().nextLong());
        applier = new DecisionApplier(name, limits, peers, log, host);
        ordering = new Thread(this::order, "rookery-bft-smart-" + settings.self());
        delivering = new Thread(this::deliver, "rookery-bft-smart-delivery-" + settings.self());
        mesh = new PeerTransport(settings, limits, name, node, host);
    }

    private void warn(String predicament) {
        LOG.warn("{} {}.", name, predicament);
    }

    private boolean send(int peer, PeerMessage message) {
        return mesh.send(peer, message);
    }

    @Override
    public void propose(byte[] entry) {
        if (entry.length == 0 || entry.length > maxEntryBytes) {
            throw new IllegalArgumentException(
                    "An entry must have 1 to " + maxEntryBytes + " bytes, but this one has " + entry.length);
        }
        entries.offer(entry);
        mesh.wake();
    }

    @Override
    public void setFitToLead(boolean fit) {
        fitToLead = fit;
        mesh.wake();
    }

    private void order() {
        try (mesh) {
            int leader = EngineListener.NO_LEADER;
            long nextTick = System.nanoTime() + tickNanos;
            long nextDial = System.nanoTime();
            long redialNanos = FIRST_REDIAL_NANOS;
            while (!stopped.get()) {
                long now = System.nanoTime();
                // Ticks that were missed are not made up for: a pause of this process is not the peers' silence.
                if (now - nextTick >= 0) {
                    nextTick = now + tickNanos;
                    mesh.tick();
                    node.tick();
                    host.obstacleChanged(node.obstacle());
                }
                if (now - nextDial >= 0) {
                    redialNanos = mesh.dial() ? Math.min(2 * redialNanos, tickNanos) : tickNanos;
                    nextDial = now + redialNanos;
                }
                // Raised before the step, so that no delivery slips between the step and the wait.
                wakeOnDelivery = node.waitsForHost();
                node.setFitToLead(fitToLead);
                node.step();
                if (leader != node.leader()) {
                    leader = node.leader();
                    LOG.debug("{} takes {} for the leader", name, leader);
                    host.leaderChanged(leader);
                }
                if (!wakeOnDelivery && node.waitsForHost()) {
                    continue;
                }
                mesh.poll(TimeUnit.NANOSECONDS.toMillis(Math.min(nextTick - now, nextDial - now)) + 1);
            }
        } catch (Throwable e) {
            fail(e);
        }
    }

    private void deliver() {
        try {
            while (!stopped.get()) {
                applier.step();
                if (wakeOnDelivery) {
                    mesh.wake();
                }
            }
        } catch (Throwable e) {
            fail(e);
        }
    }

    private void fail(Throwable cause) {
        if (stop()) {
            host.failed(cause);
        }
    }

    /** Returns whether the engine was running until now. */
    private boolean stop() {
        if (stopped.getAndSet(true)) {
            return false;
        }
        mesh.wake();
        if (Thread.currentThread() != delivering) {
            delivering.interrupt();
        }
        return true;
    }

    @Override
    public void close() {
        stop();
        boolean interrupted = false;
        for (Thread thread : List.of(ordering, delivering)) {
            while (thread != Thread.currentThread() && thread.isAlive()) {
                try {
                    thread.join();
                } catch (InterruptedException e) {
                    interrupted = true;
                }
            }
        }
        if (interrupted) {
            Thread.currentThread().interrupt();
        }
    }
}
