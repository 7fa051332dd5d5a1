package dev.rookery.internal.bftsmart;

import bftsmart.communication.ServerCommunicationSystem;
import bftsmart.communication.SystemMessage;
import bftsmart.consensus.Consensus;
import bftsmart.consensus.Epoch;
import bftsmart.consensus.messages.ConsensusMessage;
import bftsmart.consensus.messages.MessageFactory;
import bftsmart.consensus.roles.Acceptor;
import bftsmart.reconfiguration.ServerViewController;
import bftsmart.reconfiguration.util.HostsConfig;
import bftsmart.reconfiguration.util.TOMConfiguration;
import bftsmart.reconfiguration.views.MemoryBasedViewStorage;
import bftsmart.reconfiguration.views.View;
import bftsmart.tom.core.ExecutionManager;
import bftsmart.tom.core.TOMLayer;
import bftsmart.tom.leaderchange.LCManager;
import bftsmart.tom.leaderchange.LCMessage;
import bftsmart.tom.util.TOMUtil;
import dev.rookery.internal.bftsmart.PeerMessage.Accept;
import dev.rookery.internal.bftsmart.PeerMessage.Propose;
import dev.rookery.internal.bftsmart.PeerMessage.StopData;
import dev.rookery.internal.bftsmart.PeerMessage.Sync;
import java.net.InetSocketAddress;
import java.util.ArrayList;
import java.util.Properties;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * BFT-SMaRt's consensus and leader change (Mod-SMaRt, by Sousa and Bessani), as patched by the aspects. Messages go in,
 * and messages and decisions come out, all on the caller's thread.
 *
 * <p>The library gets only messages that it can act on at once, so its unbounded tables for all others stay empty. It
 * holds the next instance, and early votes for a few more. The leader of regency r is replica r mod n.
 */
final class ModSmart {
    /** The value that orders nothing. */
    static final byte[] NO_OP = {};

    private static final int EARLY_POSITIONS = 256;
    /**
     * The library numbers instances with an int, which a busy group would exhaust within days. So the ids wrap around.
     */
    private static final int IDS = 1 << 30;
    /** The ids first wrap around at this early position, so that every test exercises the wrap-around. */
    private static final int FIRST_WRAP_POSITION = 16;

    /** Takes the library's messages. */
    interface Outbox {
        void send(int peer, PeerMessage message);
    }

    private final int self;
    private final int size;
    private final ServerViewController view;
    private final Acceptor acceptor;
    private final ExecutionManager instances;
    private final TOMLayer tom;
    private final LCManager regencies;
    private long last;
    private int skippedTo = -1;

    ModSmart(int self, int size, Outbox outbox) {
        this.self = self;
        this.size = size;
        view = view(self, size);
        ServerCommunicationSystem communication = communication(outbox);
        acceptor = new Acceptor(communication, new MessageFactory(self), view);
        instances = new ExecutionManager(view, acceptor, null, self);
        tom = new TOMLayer(instances, null, null, acceptor, communication, view, null);
        acceptor.setExecutionManager(instances);
        acceptor.setTOMLayer(tom);
        instances.setTOMLayer(tom);
        regencies = tom.getSynchronizer().getLCManager();
        advance(0);
    }

    private static ServerViewController view(int self, int size) {
        Properties properties = new Properties();
        properties.setProperty("system.servers.num", Integer.toString(size));
        properties.setProperty("system.bft", "false");
        TOMConfiguration configuration = new TOMConfiguration(self, "", properties, new HostsConfig());
        // Left to itself, the library takes f = (n - 1) / 3 in crash mode too.
        View members = new View(0, IntStream.range(0, size).toArray(), (size - 1) / 2, new InetSocketAddress[size]);
        return new ServerViewController(configuration, new MemoryBasedViewStorage(members));
    }

    private ServerCommunicationSystem communication(Outbox outbox) {
        try {
            return new ServerCommunicationSystem(view, null) {
                @Override
                public void send(int[] peers, SystemMessage original) {
                    PeerMessage message = translate(original);
                    for (int i = 0; message != null && i < peers.length; i++) {
                        outbox.send(peers[i], message);
                    }
                }
            };
        } catch (Exception e) {
            throw new IllegalStateException("BFT-SMaRt cannot start. Is an unpatched copy on the classpath?", e);
        }
    }

    /** Null for a STOP, which peers read from {@link PeerMessage.RegencyStatus#nextRegency}. */
    private @Nullable PeerMessage translate(SystemMessage original) {
        if (original instanceof ConsensusMessage vote) {
            return new Accept(last + 1, vote.getEpoch(), vote.getValue());
        }
        LCMessage change = (LCMessage) original;
        return switch (change.getType()) {
            case TOMUtil.STOPDATA -> new StopData(change.getReg(), change.getPayload());
            case TOMUtil.SYNC -> new Sync(change.getReg(), change.getPayload());
            default -> null;
        };
    }

    long last() {
        return last;
    }

    int regency() {
        return regencies.getLastReg();
    }

    int nextRegency() {
        return regencies.getNextReg();
    }

    int leader() {
        return regency() % size;
    }

    boolean synced() {
        return !instances.stopped();
    }

    boolean leads() {
        return synced() && leader() == self;
    }

    /** Whether this replica is the leader of a regency that it has yet to open, and may open. */
    boolean collecting() {
        return !synced() && leader() == self && regency() != skippedTo;
    }

    // Consensus.

    private static int id(long position) {
        return Math.floorMod(position - FIRST_WRAP_POSITION, IDS);
    }

    private Consensus next() {
        return instances.getConsensus(id(last + 1));
    }

    private @Nullable Epoch votedEpoch() {
        Epoch epoch = next().getEpoch(regency(), false, view);
        return epoch == null || epoch.propValue == null ? null : epoch;
    }

    /** The undecided proposal that this replica has voted for in its regency. */
    @Nullable
    Propose proposal() {
        Epoch epoch = votedEpoch();
        return epoch == null ? null : new Propose(last + 1, regency(), epoch.propValue);
    }

    /** This replica's vote for the undecided proposal. */
    @Nullable
    Accept vote() {
        Epoch epoch = votedEpoch();
        return epoch == null ? null : new Accept(last + 1, regency(), epoch.propValueHash);
    }

    /** Votes for a proposal of the leader's, if it is for the next position and of this regency. */
    void receive(Propose proposal) {
        if (synced() && proposal.regency() == regency() && proposal.position() == last + 1) {
            process(MessageFactory.PROPOSE, proposal.position(), leader(), proposal.value());
        }
    }

    void receive(int peer, Accept vote) {
        long ahead = vote.position() - last;
        if (vote.regency() == regency() && ahead > 0 && ahead <= EARLY_POSITIONS) {
            process(MessageFactory.ACCEPT, vote.position(), peer, vote.digest());
        }
    }

    private void process(int type, long position, int sender, byte[] value) {
        acceptor.processMessage(new ConsensusMessage(type, id(position), regency(), sender, value));
    }

    /** The value that the votes have decided for the next position, if any. */
    byte @Nullable [] decision() {
        Consensus next = next();
        return next.isDecided() ? next.getDecisionEpoch().propValue : null;
    }

    /** Moves past a position that is known to be decided, here or elsewhere. */
    void advance(long position) {
        for (long done = last + 1; done <= Math.min(position, last + EARLY_POSITIONS); done++) {
            instances.removeConsensus(id(done));
        }
        last = position;
        tom.setLastExec(id(last + 1) - 1);
        // In a leader change, the library reports a vote only for the instance that it takes to be running.
        tom.setInExec(id(last + 1));
    }

    // Leader change.

    /** Asks for the next regency. */
    void stop() {
        synchronize(() -> tom.getSynchronizer().triggerTimeout(new ArrayList<>()));
    }

    /** Counts a peer's request for a regency, and joins that leader change. */
    void receiveStop(int peer, int regency) {
        if (regency > regency() + 1) {
            skipTo(regency - 1);
        }
        change(peer, TOMUtil.STOP, regency, NO_OP);
    }

    /** Only while {@link #collecting}, and once this replica has the peer's last decision. */
    void receive(int peer, StopData report) {
        change(peer, TOMUtil.STOPDATA, report.regency(), report.payload());
    }

    /** Only if this replica's last decision is the leader's. */
    void receive(int peer, Sync sync) {
        if (!synced() && sync.regency() == regency()) {
            change(peer, TOMUtil.SYNC, sync.regency(), sync.payload());
        }
    }

    private void change(int peer, int type, int regency, byte[] payload) {
        synchronize(() -> tom.getSynchronizer().deliverTimeoutRequest(new LCMessage(peer, type, regency, payload)));
    }

    /**
     * Runs a step of the leader change. The library requires a last decision to report; an empty one is enough, since
     * replicas fetch what they lack.
     */
    private void synchronize(Runnable step) {
        Consensus previous = instances.getConsensus(tom.getLastExec());
        Epoch blank = previous.createEpoch(0, view);
        blank.propValue = NO_OP;
        previous.decided(blank, false);
        step.run();
        instances.removeConsensus(tom.getLastExec());
        forgetEarlierRegencies();
    }

    /**
     * Enters a regency without running its leader change. That only rules out votes in earlier regencies, and this
     * replica will not lead it.
     */
    void skipTo(int regency) {
        instances.stop();
        skippedTo = regency;
        regencies.setLastReg(regency);
        regencies.setNextReg(Math.max(regency, nextRegency()));
        regencies.setNewLeader(leader());
        instances.setNewLeader(leader());
        forgetEarlierRegencies();
    }

    /** Follows a leader that has opened its regency, which makes its proposals safe to vote for. */
    void follow(int regency) {
        skipTo(regency);
        instances.restart();
        forgetEarlierRegencies();
    }

    private void forgetEarlierRegencies() {
        int over = synced() ? regency() : regency() - 1;
        regencies.removeStops(regency());
        regencies.removeLastCIDs(over);
        regencies.removeCollects(over);
    }
}
