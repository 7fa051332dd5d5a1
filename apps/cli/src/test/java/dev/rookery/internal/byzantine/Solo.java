package dev.rookery.internal.byzantine;

import dev.rookery.ClusterConfig;
import dev.rookery.Faults;
import dev.rookery.Node;
import dev.rookery.internal.engine.Agreement;
import dev.rookery.internal.engine.EngineProvider;
import dev.rookery.internal.net.IdealLink;
import dev.rookery.internal.net.Link;
import dev.rookery.internal.net.Loop;
import dev.rookery.internal.net.Notary;
import dev.rookery.internal.net.VirtualLoop;
import dev.rookery.internal.replica.Durability;
import dev.rookery.internal.replica.Environment;
import dev.rookery.internal.replica.Problems;
import dev.rookery.internal.replica.Replica;
import dev.rookery.internal.snapshot.Spool;
import dev.rookery.internal.wire.Bytes;
import dev.rookery.internal.wire.Frame;
import dev.rookery.internal.wire.Peer;
import dev.rookery.scheduling.Scheduler;
import dev.rookery.scheduling.Schedulers;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** One honest follower, p0r1, on a virtual clock. The test is its leader and its engine, and every seal is good. */
final class Solo implements Environment, Agreement, Notary, AutoCloseable {
    private final Problems problems = new Problems("replica");

    static final Peer CLIENT = new Peer(Peer.Role.CLIENT, "client");

    static final ClusterConfig CONFIG = ClusterConfig.builder()
            .faults(Faults.BYZANTINE)
            .tls(Path.of("unread"))
            .nodes(IntStream.range(0, 8)
                    .mapToObj(i -> new Node(i / 4, i % 4, "127.0.0.1", 1 + i, 11 + i))
                    .toList())
            .build();

    final VirtualLoop loop = new VirtualLoop((node, listener) -> linkWith(Examiner.peerOf(node)));
    boolean suspects;

    private final Replica replica;
    private Agreement.Host host;
    private long position;

    Solo() {
        replica = Sentinel.start(
                CONFIG, CONFIG.node("p0r1"), new Notes(), this, this, new Engine(), (peer, failure) -> {});
    }

    static Signed signed(Request request) {
        return new Signed(CLIENT, request.body(), Bytes.EMPTY);
    }

    /** As a client does, on a connection of its own. */
    void send(Frame purpose, Frame... frames) {
        Link.Listener listener = replica.accept(linkWith(CLIENT));
        listener.received(new Frame.Hello(Frame.VERSION, CONFIG.name(), 2, "p0r1", 500));
        listener.received(purpose);
        Stream.of(frames).forEach(listener::received);
    }

    void log(Request... requests) {
        Bundle bundle = new Bundle(Stream.of(requests).map(Solo::signed).toList(), List.of(), List.of());
        host.deliver(++position, new Entry(wallMillis(), bundle).toBytes());
    }

    /** What it would propose if it led. */
    Bundle proposal() {
        return Entry.read(host.proposal(true)).bundle();
    }

    int sessions() {
        return replica.site().sessions().count();
    }

    @Override
    public void close() {
        replica.close();
    }

    @Override
    public Loop loop() {
        return loop;
    }

    @Override
    public void propose(byte[] entry) {
        throw new AssertionError("No replica has a batcher.");
    }

    @Override
    public long wallMillis() {
        return loop.monotonicMillis();
    }

    @Override
    public long nonce() {
        return 1;
    }

    @Override
    public Problems problems() {
        return problems;
    }

    @Override
    public int capacity() {
        return 256;
    }

    @Override
    public Scheduler startScheduler() {
        return Schedulers.builder().workers(1).capacity(capacity()).start(CONFIG.scheduler());
    }

    @Override
    public void inBackground(Runnable task) {
        loop.execute(task);
    }

    @Override
    public Runnable newPacer() {
        return () -> {};
    }

    @Override
    public Spool newSpool() {
        throw new AssertionError("Nobody asks for a snapshot.");
    }

    @Override
    public Durability durability() {
        return null;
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
    public Peer self() {
        return Examiner.peerOf(CONFIG.node("p0r1"));
    }

    @Override
    public Bytes sign(Bytes content) {
        return Bytes.EMPTY;
    }

    @Override
    public boolean isSigned(Peer signer, Bytes content, Bytes seal) {
        return true;
    }

    /** It leads nowhere. */
    private static Link linkWith(Peer peer) {
        return new IdealLink(peer, frame -> {});
    }

    private final class Engine implements EngineProvider.Byzantine {
        @Override
        public String name() {
            return "solo";
        }

        @Override
        public String promise() {
            return "None.";
        }

        @Override
        public Agreement agree(int self, int size, long incarnation, Agreement.Host sentinel) {
            host = sentinel;
            return Solo.this;
        }
    }
}
