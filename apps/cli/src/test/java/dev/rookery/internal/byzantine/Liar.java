package dev.rookery.internal.byzantine;

import static org.assertj.core.api.Assertions.assertThat;

import dev.rookery.ClusterConfig;
import dev.rookery.Node;
import dev.rookery.internal.engine.Agreement;
import dev.rookery.internal.engine.EngineProvider;
import dev.rookery.internal.host.Engines;
import dev.rookery.internal.net.Link;
import dev.rookery.internal.net.Loop;
import dev.rookery.internal.net.Notary;
import dev.rookery.internal.netty.NettyLoop;
import dev.rookery.internal.netty.Tls;
import dev.rookery.internal.replica.Durability;
import dev.rookery.internal.replica.Environment;
import dev.rookery.internal.replica.Problems;
import dev.rookery.internal.replica.Replica;
import dev.rookery.internal.snapshot.Spool;
import dev.rookery.internal.wire.Bytes;
import dev.rookery.internal.wire.Frame;
import dev.rookery.internal.wire.Peer;
import dev.rookery.internal.wire.Wary;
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

/** A real replica with its own certificate, whose frames and entries pass through a test's hands. */
final class Liar implements Environment, AutoCloseable {
    /** What it sends in place of a frame, on a link on which it has heard that name for the log. */
    interface Mouth {
        List<Frame> say(Frame frame, Bytes logId);
    }

    private final Problems problems = new Problems("replica");

    final Notary notary;

    /** The entries that its group has decided. */
    final List<Entry> decided = new CopyOnWriteArrayList<>();

    volatile Mouth mouth = (frame, logId) -> List.of(frame);
    volatile UnaryOperator<Entry> pen = entry -> entry;

    private final ClusterConfig config;
    private final NettyLoop real;
    private final ExecutorService background = Executors.newCachedThreadPool();
    private final Replica replica;
    private final AtomicReference<Throwable> failure = new AtomicReference<>();
    private Agreement agreement;

    Liar(ClusterConfig settings, Node self) throws IOException {
        config = settings.toBuilder().identity(self.name()).build();
        Tls tls = Tls.of(config);
        notary = tls.notary();
        real = new NettyLoop("liar-" + self.name(), true, tls, failure::set);
        replica = Sentinel.start(config, self, new Notes(), this, tls.notary(), new Engine(), (peer, failure) -> {});
        real.listen(new InetSocketAddress(self.host(), self.port()), link -> replica.accept(new Forked(link)));
    }

    /** Only from its mouth or its pen. */
    Bytes logId() {
        return Bytes.of(agreement.logId());
    }

    @Override
    public Loop loop() {
        return new Loop() {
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
                        forked.logId = frame instanceof Wary.Welcome welcome ? welcome.logId() : forked.logId;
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
    public Runnable newPacer() {
        return () -> {};
    }

    @Override
    public Spool newSpool() {
        Queue<Bytes> blocks = new ConcurrentLinkedQueue<>();
        return new Spool() {
            @Override
            public void append(Bytes block) {
                blocks.add(block.copy());
            }

            @Override
            public Bytes take() {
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
    public Durability durability() {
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
        Bytes logId = Bytes.EMPTY;

        Forked(Link link) {
            this.link = link;
        }

        @Override
        public void send(Frame frame) {
            mouth.say(frame, logId).forEach(link::send);
        }

        @Override
        public Peer peer() {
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

    private final class Engine implements EngineProvider.Byzantine, Agreement.Host {
        private Agreement.Host honest;

        @Override
        public String name() {
            return "liar";
        }

        @Override
        public String promise() {
            return "None.";
        }

        @Override
        public Agreement agree(int self, int size, long incarnation, Agreement.Host host) {
            honest = host;
            agreement = ((EngineProvider.Byzantine) Engines.named("bft-smart")).agree(self, size, incarnation, this);
            return agreement;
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
            Entry written = entry == null ? null : pen.apply(Entry.read(entry));
            return written == null || (written.bundle().isEmpty() && !due) ? null : written.toBytes();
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
            decided.add(Entry.read(entry));
            honest.deliver(position, entry);
        }
    }
}
