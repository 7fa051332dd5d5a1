package dev.rookery.internal.bftsmart;

import dev.rookery.internal.consensus.Engine;
import dev.rookery.internal.consensus.EngineListener;
import dev.rookery.internal.consensus.EngineSettings;
import dev.rookery.internal.consensus.FreePorts;
import dev.rookery.internal.consensus.Member;
import dev.rookery.internal.socket.SocketLoop;
import java.io.IOException;
import java.security.SecureRandom;
import java.util.List;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.stream.IntStream;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Runs a {@link ConsensusNode} and its {@link PeerTransport} on an event loop, and a {@link DecisionApplier} on a thread. */
final class BftSmartEngine implements Engine {
    private static final Logger LOG = LoggerFactory.getLogger(BftSmartEngine.class);
    private static final long FIRST_REDIAL_MILLIS = 5;

    private final String name;
    private final int maxEntryBytes;
    private final long tickMillis;
    private final EngineListener host;
    private final EntryQueue entries;
    private final ConsensusNode node;
    private final PeerTransport transport;
    private final DecisionApplier applier;
    private final SocketLoop loop;
    private final Thread delivering;
    private final AtomicBoolean stopped = new AtomicBoolean();
    private final AtomicBoolean stepRequested = new AtomicBoolean();
    private volatile boolean stepOnDelivery;
    private volatile boolean fitToLead = true;
    private int leader = EngineListener.NO_LEADER;

    static Engine start(EngineSettings settings, EngineListener host) throws IOException {
        List<Member> members = settings.initialMembers();
        if (IntStream.range(0, members.size()).anyMatch(i -> members.get(i).replica() != i)) {
            throw new IllegalArgumentException(
                    "The engine bft-smart has fixed members; number the replicas of a partition from 0, without gaps.");
        }
        // Checked first, so that the usual failure starts no thread.
        FreePorts.requireFree(settings.self().host(), settings.self().enginePort());
        BftSmartEngine engine = new BftSmartEngine(settings, host);
        try {
            engine.transport.bind();
        } catch (IOException e) {
            engine.close();
            throw e;
        }
        engine.delivering.start();
        engine.loop.execute(() -> {
            engine.dial(FIRST_REDIAL_MILLIS);
            engine.loop.schedule(engine.tickMillis, engine::tick);
        });
        engine.requestStep();
        return engine;
    }

    private BftSmartEngine(EngineSettings settings, EngineListener host) {
        this.host = host;
        int self = settings.self().replica();
        name = "Replica " + self + " of " + settings.group();
        maxEntryBytes = settings.maxEntryBytes();
        EngineLimits limits = EngineLimits.of(settings);
        tickMillis = limits.tick().toMillis();
        PeerStatuses peers = new PeerStatuses(self, settings.initialMembers().size());
        DecisionLog log = new DecisionLog(limits.logBytes());
        entries = new EntryQueue(limits.queueBytes());
        node = new ConsensusNode(this::warn, limits, peers, log, entries, this::send, new SecureRandom().nextLong());
        applier = new DecisionApplier(name, limits, peers, log, host);
        delivering = new Thread(this::deliver, "rookery-bft-smart-delivery-" + self);
        loop = new SocketLoop("rookery-bft-smart-" + self, false, PeerHello.BYTES, this::fail);
        transport = new PeerTransport(loop, settings, limits, name, node, host, this::requestStep);
    }

    private void warn(String warning) {
        LOG.warn("{} {}.", name, warning);
    }

    private boolean send(int peer, PeerMessage message) {
        return transport.send(peer, message);
    }

    @Override
    public void propose(byte[] entry) {
        if (entry.length == 0 || entry.length > maxEntryBytes) {
            throw new IllegalArgumentException(
                    "An entry must have 1 to " + maxEntryBytes + " bytes, but this one has " + entry.length);
        }
        entries.offer(entry);
        requestStep();
    }

    @Override
    public void setFitToLead(boolean fit) {
        fitToLead = fit;
        requestStep();
    }

    /** Missed ticks are not made up for, so that a pause of this process does not count as the peers' silence. */
    private void tick() {
        loop.schedule(tickMillis, this::tick);
        transport.tick();
        node.tick();
        host.joinBlockerChanged(node.joinBlocker());
        requestStep();
    }

    /** While a peer is missing, the delay between attempts doubles, up to one tick. */
    private void dial(long lastDelayMillis) {
        long delayMillis = transport.dial() ? Math.min(2 * lastDelayMillis, tickMillis) : tickMillis;
        loop.schedule(delayMillis, () -> dial(delayMillis));
    }

    /** Any thread may call it. One step serves all requests that were made before it began. */
    private void requestStep() {
        if (stepRequested.compareAndSet(false, true)) {
            loop.execute(this::step);
        }
    }

    private void step() {
        stepRequested.set(false);
        // Set before the node's step, so that a delivery during that step is not missed.
        stepOnDelivery = node.waitsForHost();
        node.setFitToLead(fitToLead);
        node.step();
        if (leader != node.leader()) {
            leader = node.leader();
            LOG.debug("{} sees the leader change to {}", name, leader);
            host.leaderChanged(leader);
        }
        transport.flush();
        if (!stepOnDelivery && node.waitsForHost()) {
            requestStep();
        }
    }

    private void deliver() {
        try {
            while (!stopped.get()) {
                applier.step();
                if (stepOnDelivery) {
                    requestStep();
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
        loop.shutDown();
        if (Thread.currentThread() != delivering) {
            delivering.interrupt();
        }
        return true;
    }

    @Override
    public void close() {
        stop();
        loop.close();
        boolean interrupted = false;
        while (delivering != Thread.currentThread() && delivering.isAlive()) {
            try {
                delivering.join();
            } catch (InterruptedException e) {
                interrupted = true;
            }
        }
        if (interrupted) {
            Thread.currentThread().interrupt();
        }
    }
}
