package dev.rookery.internal.byzantine;

import static java.util.Objects.requireNonNull;

import dev.rookery.ClusterConfig;
import dev.rookery.Node;
import dev.rookery.StateMachine;
import dev.rookery.internal.bftsmart.byzantine.ByzantineConsensus;
import dev.rookery.internal.bftsmart.byzantine.ByzantineConsensus.BadMessageException;
import dev.rookery.internal.bytes.ByteSlice;
import dev.rookery.internal.bytes.MalformedException;
import dev.rookery.internal.codehash.BuildId;
import dev.rookery.internal.config.SharedSettings;
import dev.rookery.internal.connection.Connection;
import dev.rookery.internal.consensus.EngineListener;
import dev.rookery.internal.consensus.LogPosition;
import dev.rookery.internal.environment.Environment;
import dev.rookery.internal.placement.Placement;
import dev.rookery.internal.plugins.ByzantineProvider;
import dev.rookery.internal.protocol.ByzantineFrame;
import dev.rookery.internal.protocol.Frame;
import dev.rookery.internal.replica.ByzantineFrontEnd;
import dev.rookery.internal.replica.ByzantineReplicaPort;
import dev.rookery.internal.replica.Replica;
import dev.rookery.internal.routing.ChannelStateView;
import dev.rookery.internal.state.ReplicatedState;
import dev.rookery.internal.state.StoreQuery;
import dev.rookery.internal.store.ObjectReader;
import dev.rookery.internal.store.Timer;
import dev.rookery.internal.transport.CoalescingTask;
import dev.rookery.internal.transport.PeerIdentity;
import dev.rookery.internal.transport.Signer;
import dev.rookery.internal.util.MessageText;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.BiConsumer;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Connects a {@link Replica} to its {@link ByzantineConsensus}, its peers and its clients. For the loop's thread only.
 */
final class ByzantineReplica implements ByzantineFrontEnd, ByzantineConsensus.Host {

    private static final Logger LOG = LoggerFactory.getLogger(ByzantineReplica.class);
    private static final long MAX_UNREAD_BYTES = 4 << 20;
    private static final int ENTRY_OVERHEAD_BYTES = 1024;
    private static final int MAX_DUE_TIMERS = 1024;
    private static final int MAX_DOUBLINGS = 6;
    private static final long ROOM_POLL_MILLIS = 5;

    /**
     * A follower forwards requests that have waited this many ticks, in case the leader lacks them, or dropped the
     * first copy as a late duplicate.
     */
    private static final List<Integer> FORWARD_TICKS = List.of(4, 16);

    private static final int SUSPECT_TICKS = 2 * ByzantineConsensus.TICKS_PER_TIMEOUT;

    /**
     * Bounds a request's total wait. Otherwise a leader could queue old requests ahead of new ones, and log one old
     * request just before each suspicion.
     */
    private static final int SUSPECT_TOTAL_TICKS = 2 * SUSPECT_TICKS;

    private final ClusterConfig config;
    private final Node self;
    private final Environment environment;
    private final Signer keys;
    private final ProofVerifier verifier;
    private final ByzantineRequestHandler requests;
    private final ByzantineConsensus consensusNode;
    private final BiConsumer<Integer, String> links;
    private final CoalescingTask step;
    private final CoalescingTask stepLater;

    /** By partition. */
    private final Map<Integer, MessageAttester> attesters = new TreeMap<>();

    private @Nullable Replica replica;
    private @Nullable ByzantineLogApplier applier;
    private final StoreQuery timerQuery;
    private Set<AttestedMessage> dueTimers = Set.of();
    private int leader = EngineListener.NO_LEADER;
    private long delivered;
    private long unreadBytes;
    private long ticks;
    private boolean restoring;
    private int failedRestores;

    private ByzantineReplica(
            ClusterConfig config,
            Node self,
            Environment environment,
            Signer signer,
            ByzantineConsensus.Factory consensusFactory,
            BiConsumer<Integer, String> links) {
        this.links = links;
        this.config = config;
        this.self = self;
        this.environment = environment;
        this.timerQuery = new StoreQuery(environment);
        this.keys = signer;
        this.verifier = new ProofVerifier(config, self.partition(), signer, this::logId);
        this.requests = new ByzantineRequestHandler(this, config, self, verifier);
        this.consensusNode = consensusFactory.create(
                self.replica(), config.nodes(self.partition()).size(), environment.nonce(), this);
        this.step = new CoalescingTask(environment.loop(), this::step);
        this.stepLater = new CoalescingTask(environment.loop(), ROOM_POLL_MILLIS, this::step);
    }

    /** As {@link ByzantineProvider#startReplica}. */
    static Replica start(
            ClusterConfig config,
            Node self,
            StateMachine machine,
            Environment environment,
            Signer signer,
            ByzantineConsensus.Factory consensusFactory,
            BiConsumer<Integer, String> links) {
        ByzantineReplica byzantineReplica =
                new ByzantineReplica(config, self, environment, signer, consensusFactory, links);
        Replica replica = new Replica(config, self, machine, environment, byzantineReplica);
        byzantineReplica.replica = replica;
        environment.loop().execute(byzantineReplica::tick);
        return replica;
    }

    // Calls from the replica.

    @Override
    public void attach(ByzantineReplicaPort port) {
        if (applier != null) {
            applier.close();
            requests.closeSnapshotSenders();
        }
        ChannelStateView channelState = port.routing()
                .leadership()
                .attachByzantineSender((to, message, atOnce) ->
                        attester(to).attest(new AttestedMessage(self.partition(), message), atOnce));
        applier = new ByzantineLogApplier(port, channelState, verifier);
    }

    @Override
    public void read(byte[] entry) {
        applier().read(ByzantineEntry.read(entry));
    }

    @Override
    public boolean tryServe(Connection connection, Frame purpose) {
        return requests.tryServe(connection, purpose);
    }

    /** Takes a message of the consensus from a peer. */
    void received(int peer, ByzantineFrame.Consensus consensus) {
        try {
            consensusNode.received(peer, consensus.message().toArray());
        } catch (BadMessageException e) {
            throw new MalformedException(String.valueOf(e.getMessage()));
        }
        step.request();
    }

    boolean isRestoring() {
        return restoring;
    }

    void add(PeerIdentity sender, SignedBatch batch) {
        if (!restoring && logId().length() > 0) {
            step.request();
            applier().pool.add(sender, batch);
        }
    }

    // Calls from the consensus.

    @Override
    public void send(int peer, byte[] message) {
        attester(self.partition()).send(peer, new ByzantineFrame.Consensus(ByteSlice.of(message)));
    }

    @Override
    public byte[] sign(byte[] content) {
        return keys.sign(ByteSlice.of(content)).toArray();
    }

    @Override
    public boolean isSigned(int signer, byte[] content, byte[] seal) {
        return keys.isSigned(
                ProofVerifier.peerOf(config.nodes(self.partition()).get(signer)),
                ByteSlice.of(content),
                ByteSlice.of(seal));
    }

    /** Selects no records until the earlier entries are applied, since those decide which records are next in order. */
    @Override
    public byte @Nullable [] proposal(boolean due) {
        long nowMillis = environment.wallMillis();
        SignedBatch batch = unreadBytes > 0 ? SignedBatch.EMPTY : applier().pool.select(nowMillis);
        if (batch.isEmpty() && !applier().pool.isEmpty()) {
            stepLater.request();
        }
        return batch.isEmpty() && !due ? null : new ByzantineEntry(nowMillis, batch).toBytes();
    }

    @Override
    public boolean isValid(byte[] entry) {
        try {
            boolean overloaded = applier().port.state().dispatcher().unfinished() > 2 * environment.capacity();
            verifier.checkEntry(entry, environment.wallMillis(), overloaded);
            return true;
        } catch (MalformedException e) {
            LOG.warn(
                    "{} does not vote for its leader's entry, which has {}.",
                    self.name(),
                    MessageText.line(String.valueOf(e.getMessage())));
            return false;
        }
    }

    @Override
    public boolean hasRoom() {
        return !restoring && unreadBytes < MAX_UNREAD_BYTES;
    }

    @Override
    public void deliver(long position, byte[] entry) {
        long weight = (long) entry.length + ENTRY_OVERHEAD_BYTES;
        delivered = position;
        unreadBytes += weight;
        replica().deliver(new LogPosition(position, 0), List.of(entry), () -> {
            unreadBytes -= weight;
            step.request();
            if (!restoring) {
                requests.requestDueSnapshots();
            }
        });
    }

    // Periodic work.

    private void step() {
        consensusNode.step();
        if (leader != consensusNode.leader()) {
            leader = consensusNode.leader();
            applier().pool.resetOmission();
            replica().leaderChanged(leader);
        }
    }

    private void tick() {
        environment
                .loop()
                .schedule(config.leaderTimeout().toMillis() / ByzantineConsensus.TICKS_PER_TIMEOUT, this::tick);
        consensusNode.tick();
        attester(self.partition()).reportLinks(links);
        step.request();
        if (restoring) {
            return;
        }
        if (consensusNode.needsSnapshot()) {
            restore();
            return;
        }
        if (unreadBytes == 0) {
            watchLeader();
        }
        ReplicatedState state = applier().port.state();
        Placement placement = state.placement();
        long wallMillis = environment.wallMillis();
        timerQuery.run(state.store(), reader -> dueTimers(reader, placement, wallMillis), this::attestTimers);
        if (++ticks % ByzantineConsensus.TICKS_PER_TIMEOUT == 0) {
            attesters.values().forEach(MessageAttester::resendPending);
        }
    }

    private void watchLeader() {
        RequestPool pool = applier().pool;
        RequestPool.Omission omission = pool.tick(environment.wallMillis());
        if (leader == EngineListener.NO_LEADER || leader == self.replica()) {
            pool.resetOmission();
        } else if (omission.ticksAtHead() > SUSPECT_TICKS || omission.totalTicks() > SUSPECT_TOTAL_TICKS) {
            LOG.warn(
                    "{} suspects its leader, replica {}, which omits requests that it should order.",
                    self.name(),
                    leader);
            pool.resetOmission();
            consensusNode.suspect();
        } else if (FORWARD_TICKS.contains(omission.ticksAtHead())) {
            attester(self.partition())
                    .send(leader, pool.select(environment.wallMillis()).frame());
        }
    }

    private void attestTimers(Set<AttestedMessage> due) {
        Set<AttestedMessage> before = dueTimers;
        dueTimers = due;
        due.stream()
                .filter(timer -> !before.contains(timer))
                .forEach(timer -> attester(self.partition()).attest(timer, true));
    }

    /** For any thread. */
    private Set<AttestedMessage> dueTimers(ObjectReader reader, Placement placement, long nowMillis) {
        Set<AttestedMessage> found = new LinkedHashSet<>();
        reader.forEachTimer(null, due -> {
            Timer timer = due.millis() <= nowMillis && placement.responsiblePartition(due.key()) == self.partition()
                    ? reader.timer(due)
                    : null;
            if (timer != null) {
                found.add(AttestedMessage.ofTimer(self.partition(), due.millis(), timer.fire(due.key(), due.name())));
            }
            return due.millis() <= nowMillis && found.size() < MAX_DUE_TIMERS;
        });
        return found;
    }

    /**
     * Attempts alternate between a snapshot of now, on which idle peers agree, and a snapshot at a future log time,
     * which busy peers reach at the same position.
     */
    @SuppressWarnings("FutureReturnValueIgnored") // A failure to load stops the replica.
    private void restore() {
        restoring = true;
        long timeoutMillis = (2 * config.leaderTimeout().toMillis()) << Math.min(failedRestores / 2, MAX_DOUBLINGS);
        long atMillis = failedRestores % 2 == 0 ? 0 : environment.wallMillis() + timeoutMillis / 8;
        LOG.info("{} asks its peers for a snapshot", self.name());
        new AttestedSnapshotFetcher(applier().port.context(), delivered + 1, atMillis, timeoutMillis, snapshot -> {
            if (snapshot == null) {
                failedRestores++;
                restoring = false;
                return;
            }
            replica().restore(snapshot).thenAccept(at -> {
                delivered = at.position();
                failedRestores = 0;
                restoring = false;
                consensusNode.skipTo(delivered);
            });
        });
    }

    private MessageAttester attester(int partition) {
        return attesters.computeIfAbsent(
                partition,
                unused -> new MessageAttester(
                        applier().port.context(),
                        partition,
                        keys,
                        new ByzantineFrame.ReplicaHello(agreedSettings()),
                        () -> pendingMessages(partition),
                        partition == self.partition()
                                ? new MessageAttester.OwnPartition(this::logId, batch -> add(keys.self(), batch))
                                : null));
    }

    private Stream<AttestedMessage> pendingMessages(int partition) {
        return partition == self.partition()
                ? dueTimers.stream()
                : requireNonNull(applier().channelState)
                        .unacknowledged(partition)
                        .map(message -> new AttestedMessage(self.partition(), message));
    }

    /** The settings that must agree. Replicas must produce identical bytes, so they run one version of the service. */
    String agreedSettings() {
        List<Integer> sizes = IntStream.range(0, config.partitionBound())
                .mapToObj(partition -> config.nodes(partition).size())
                .toList();
        return SharedSettings.describe(config) + ", groups " + Integer.toHexString(sizes.hashCode()) + ", service "
                + Long.toHexString(BuildId.withAnySettings(
                        applier().port.state().executor().build()));
    }

    ByteSlice logId() {
        return ByteSlice.of(consensusNode.logId());
    }

    ByzantineLogApplier applier() {
        return requireNonNull(applier);
    }

    private Replica replica() {
        return requireNonNull(replica);
    }
}
