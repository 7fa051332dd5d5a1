package dev.rookery.internal.byzantine;

import static org.assertj.core.api.Assertions.assertThat;

import dev.rookery.ClusterConfig;
import dev.rookery.Node;
import dev.rookery.internal.bftsmart.byzantine.ByzantineConsensus;
import dev.rookery.internal.bftsmart.byzantine.ByzantineConsensusNode;
import dev.rookery.internal.bytes.ByteSlice;
import dev.rookery.internal.environment.DurableStorage;
import dev.rookery.internal.environment.Environment;
import dev.rookery.internal.environment.Problems;
import dev.rookery.internal.netty.NettyLoop;
import dev.rookery.internal.protocol.ByzantineFrame;
import dev.rookery.internal.protocol.Frame;
import dev.rookery.internal.replica.Replica;
import dev.rookery.internal.snapshot.SnapshotBlocks;
import dev.rookery.internal.tls.Tls;
import dev.rookery.internal.transport.EventLoop;
import dev.rookery.internal.transport.Link;
import dev.rookery.internal.transport.PeerIdentity;
import dev.rookery.internal.transport.Signer;
import dev.rookery.scheduling.Scheduler;
import dev.rookery.scheduling.Schedulers;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.util.List;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.ThreadLocalRandom;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.UnaryOperator;

/** A real replica with its own certificate, whose frames and entries a test can intercept and change. */
final class FaultyReplica implements Environment, AutoCloseable {
    /** What it sends in place of a frame, on a link on which it has heard that name for the log. */
    interface Mouth {
        List<Frame> say(Frame frame, ByteSlice logId);
    }

    private final Problems problems = new Problems("replica");

    final Signer ownSigner;

    /** The entries that its group has decided. */
    final List<ByzantineEntry> decided = new CopyOnWriteArrayList<>();

    volatile Mouth mouth = (frame, logId) -> List.of(frame);
    volatile UnaryOperator<ByzantineEntry> pen = entry -> entry;

    private final ClusterConfig config;
    private final NettyLoop real;
    private final ExecutorService background = Executors.newCachedThreadPool();
    private final Replica replica;
    private final AtomicReference<Throwable> failure = new AtomicReference<>();
    private ByzantineConsensus consensus;

    FaultyReplica(ClusterConfig settings, Node self) throws IOException {
        config = settings.toBuilder().identity(self.name()).build();
        Tls tls = Tls.of(config);
        ownSigner = tls.signer();
        real = new NettyLoop("liar-" + self.name(), true, tls, failure::set);
        replica = ByzantineReplica.start(
                config, self, new NoteService(), this, tls.signer(), new Engine(), (peer, failure) -> {});
        real.listen(new InetSocketAddress(self.host(), self.port()), link -> replica.accept(new Forked(link)));
    }

    /** Only from its mouth or its pen. */
    ByteSlice logId() {
        return ByteSlice.of(consensus.logId());
    }

    @Override
    public EventLoop loop() {
        return new EventLoop() {
            @Override
            public void execute(Runnable task) {
                real.execute(task);
            }

            @Override
            public void schedule(long delayMillis, Runnable task) {
                real.schedule(delayMillis, task);
            }

            @Override
            public long monotonicMillis() {
                return real.monotonicMillis();
            }

            @Override
            public Link connect(Node node, Link.Listener listener) {
                Forked forked = new Forked(null);
                forked.link = real.connect(node, new Link.Listener() {
                    @Override
                    public void received(Frame frame) {
                        forked.logId = frame instanceof ByzantineFrame.Welcome welcome ? welcome.logId() : forked.logId;
                        listener.received(frame);
                    }

                    @Override
                    public void broken(String cause) {
                        listener.broken(cause);
                    }
                });
                return forked;
            }
        };
    }

    @Override
    public void propose(byte[] entry) {
        throw new AssertionError("No replica has a batcher.");
    }

    @Override
    public long wallMillis() {
        return System.currentTimeMillis();
    }

    @Override
    public long nonce() {
        return ThreadLocalRandom.current().nextLong();
    }

    @Override
    public Problems problems() {
        return problems;
    }

    @Override
    public int capacity() {
        return 16_384;
    }

    @Override
    public Scheduler startScheduler() {
        return Schedulers.builder().workers(1).capacity(capacity()).start(config.scheduler());
    }

    @Override
    public void inBackground(Runnable task) {
        background.execute(task);
    }

    @Override
    public Runnable newThrottle() {
        return () -> {};
    }

    @Override
    public SnapshotBlocks newSpool() {
        Queue<ByteSlice> blocks = new ConcurrentLinkedQueue<>();
        return new SnapshotBlocks() {
            @Override
            public void append(ByteSlice block) {
                blocks.add(block.copy());
            }

            @Override
            public ByteSlice take() {
                return blocks.poll();
            }

            @Override
            public long bytes() {
                return 0;
            }

            @Override
            public void close() {}
        };
    }

    @Override
    public DurableStorage storage() {
        return null;
    }

    @Override
    public void close() {
        real.close();
        replica.close();
        background.shutdownNow();
        assertThat(failure.get()).as("what stopped the liar").isNull();
    }

    private final class Forked implements Link {
        Link link;
        ByteSlice logId = ByteSlice.EMPTY;

        Forked(Link link) {
            this.link = link;
        }

        @Override
        public void send(Frame frame) {
            mouth.say(frame, logId).forEach(link::send);
        }

        @Override
        public PeerIdentity peer() {
            return link.peer();
        }

        @Override
        public void allowFrames(int maxBytes) {
            link.allowFrames(maxBytes);
        }

        @Override
        public void pause(boolean paused) {
            link.pause(paused);
        }

        @Override
        public long excessBytes() {
            return link.excessBytes();
        }

        @Override
        public void close() {
            link.close();
        }
    }

    private final class Engine implements ByzantineConsensus.Factory, ByzantineConsensus.Host {
        private ByzantineConsensus.Host honest;

        @Override
        public ByzantineConsensus create(int self, int size, long incarnation, ByzantineConsensus.Host host) {
            honest = host;
            consensus = new ByzantineConsensusNode(self, size, incarnation, this);
            return consensus;
        }

        @Override
        public void send(int peer, byte[] message) {
            honest.send(peer, message);
        }

        @Override
        public byte[] sign(byte[] content) {
            return honest.sign(content);
        }

        @Override
        public boolean isSigned(int signer, byte[] content, byte[] seal) {
            return honest.isSigned(signer, content, seal);
        }

        @Override
        public byte[] proposal(boolean due) {
            byte[] entry = honest.proposal(due);
            ByzantineEntry written = entry == null ? null : pen.apply(ByzantineEntry.read(entry));
            return written == null || (written.batch().isEmpty() && !due) ? null : written.toBytes();
        }

        @Override
        public boolean isValid(byte[] entry) {
            return true;
        }

        @Override
        public boolean hasRoom() {
            return honest.hasRoom();
        }

        @Override
        public void deliver(long position, byte[] entry) {
            decided.add(ByzantineEntry.read(entry));
            honest.deliver(position, entry);
        }
    }
}
