package dev.rookery.internal.byzantine;

import dev.rookery.ClusterConfig;
import dev.rookery.Counters;
import dev.rookery.Faults;
import dev.rookery.Node;
import dev.rookery.internal.bftsmart.byzantine.ByzantineConsensus;
import dev.rookery.internal.bytes.ByteSlice;
import dev.rookery.internal.environment.VirtualEnvironment;
import dev.rookery.internal.protocol.Frame;
import dev.rookery.internal.replica.Replica;
import dev.rookery.internal.transport.IdealLink;
import dev.rookery.internal.transport.Link;
import dev.rookery.internal.transport.PeerIdentity;
import dev.rookery.internal.transport.Signer;
import dev.rookery.internal.transport.VirtualLoop;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/**
 * One honest follower, p0r1, on a virtual clock. The test acts as its leader and its engine, and every seal counts as
 * valid.
 */
final class SingleByzantineReplica extends VirtualEnvironment implements ByzantineConsensus, Signer, AutoCloseable {
    static final PeerIdentity CLIENT = new PeerIdentity(PeerIdentity.Role.CLIENT, "client");

    static final ClusterConfig CONFIG = ClusterConfig.builder()
            .faults(Faults.BYZANTINE)
            .tls(Path.of("unread"))
            .nodes(IntStream.range(0, 8)
                    .mapToObj(i -> new Node(i / 4, i % 4, "127.0.0.1", 1 + i, 11 + i))
                    .toList())
            .build();

    final VirtualLoop loop = (VirtualLoop) loop();
    boolean suspects;

    private final Replica replica;
    private ByzantineConsensus.Host host;
    private long position;

    SingleByzantineReplica() {
        super(new VirtualLoop((node, listener) -> linkWith(ProofVerifier.peerOf(node))), 256);
        replica = ByzantineReplica.start(
                CONFIG, CONFIG.node("p0r1"), new Counters(), this, this, this::actAsConsensus, (peer, failure) -> {});
    }

    static SignedMessage signed(ClientRequest request) {
        return new SignedMessage(CLIENT, request.body(), ByteSlice.EMPTY);
    }

    /** As a client does, on a connection of its own. */
    void send(Frame purpose, Frame... frames) {
        Link.Listener listener = replica.accept(linkWith(CLIENT));
        listener.received(new Frame.Hello(Frame.VERSION, CONFIG.name(), 2, "p0r1", 500));
        listener.received(purpose);
        Stream.of(frames).forEach(listener::received);
    }

    void log(ClientRequest... requests) {
        SignedBatch batch = new SignedBatch(
                Stream.of(requests).map(SingleByzantineReplica::signed).toList(), List.of(), List.of());
        host.deliver(++position, new ByzantineEntry(wallMillis(), batch).toBytes());
    }

    /** What it would propose if it led. */
    SignedBatch proposal() {
        return ByzantineEntry.read(host.proposal(true)).batch();
    }

    int sessions() {
        return replica.state().sessions().count();
    }

    @Override
    public void close() {
        replica.close();
    }

    @Override
    public void propose(byte[] entry) {
        throw new AssertionError("No replica has a batcher.");
    }

    @Override
    public void received(int peer, byte[] message) {}

    @Override
    public void tick() {}

    @Override
    public void step() {}

    @Override
    public void suspect() {
        suspects = true;
    }

    @Override
    public int leader() {
        return 0;
    }

    @Override
    public byte[] logId() {
        return new byte[] {1};
    }

    @Override
    public boolean needsSnapshot() {
        return false;
    }

    @Override
    public void skipTo(long skipped) {}

    @Override
    public PeerIdentity self() {
        return ProofVerifier.peerOf(CONFIG.node("p0r1"));
    }

    @Override
    public ByteSlice sign(ByteSlice content) {
        return ByteSlice.EMPTY;
    }

    @Override
    public boolean isSigned(PeerIdentity signer, ByteSlice content, ByteSlice seal) {
        return true;
    }

    /** It leads nowhere. */
    private static Link linkWith(PeerIdentity peer) {
        return new IdealLink(peer, frame -> {});
    }

    private ByzantineConsensus actAsConsensus(
            int self, int size, long incarnation, ByzantineConsensus.Host replicaHost) {
        host = replicaHost;
        return this;
    }
}
