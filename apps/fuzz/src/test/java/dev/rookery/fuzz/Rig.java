package dev.rookery.fuzz;

import static org.assertj.core.api.Assertions.assertThat;

import dev.rookery.Caching;
import dev.rookery.ClusterConfig;
import dev.rookery.Execution;
import dev.rookery.Node;
import dev.rookery.Ordering;
import dev.rookery.PlacementKind;
import dev.rookery.Settling;
import dev.rookery.internal.engine.Checkpoint;
import dev.rookery.internal.net.IdealLink;
import dev.rookery.internal.net.Link;
import dev.rookery.internal.net.Loop;
import dev.rookery.internal.net.VirtualLoop;
import dev.rookery.internal.replica.Durability;
import dev.rookery.internal.replica.Environment;
import dev.rookery.internal.replica.Problems;
import dev.rookery.internal.replica.Replica;
import dev.rookery.internal.snapshot.MemorySpool;
import dev.rookery.internal.snapshot.Spool;
import dev.rookery.internal.wire.Bytes;
import dev.rookery.internal.wire.Envelope;
import dev.rookery.internal.wire.Frame;
import dev.rookery.internal.wire.MalformedException;
import dev.rookery.internal.wire.Peer;
import dev.rookery.internal.wire.Requests;
import dev.rookery.internal.wire.Turn;
import dev.rookery.internal.wire.Upkeep;
import dev.rookery.scheduling.Scheduler;
import dev.rookery.scheduling.Task;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.List;
import java.util.Queue;
import java.util.concurrent.CompletableFuture;
import java.util.function.ObjIntConsumer;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/**
 * Two partitions of {@link Notes}, with a real replica each, on a {@link VirtualLoop}. It has no sockets. Whatever would stop
 * a replica is thrown by the call that lets time pass.
 */
final class Rig {
    /** Each way of placing, ordering and running commands is in one of them. */
    static final List<ClusterConfig> SETTINGS = List.of(
            settings().placement(PlacementKind.DYNAMIC).build(),
            settings().execution(Execution.BORROW).build(),
            settings()
                    .ordering(Ordering.rounds(Duration.ofMillis(5), 1))
                    .settling(Settling.DELAYED_EXECUTION)
                    .caching(Caching.of(Caching.Mode.SPECULATIVE))
                    .build());

    private static final int CAPACITY = 256;

    /** All that has been sent and logged, for seeds. */
    final List<Frame> sent = new ArrayList<>();

    final List<Bytes> logged = new ArrayList<>();

    private final ClusterConfig config;
    private final VirtualLoop loop = new VirtualLoop(this::connect);
    private final List<Host> hosts = new ArrayList<>();
    private List<Bytes> donated = List.of();
    private long nonces;

    Rig(int settings) {
        config = SETTINGS.get(Math.floorMod(settings, SETTINGS.size()));
    }

    /** Starts both partitions, empty. */
    Rig start() {
        Stream.of(new Host(0), new Host(1)).forEach(hosts::add);
        hosts.forEach(host -> host.replica.leaderChanged(0));
        // The leaders wait for their absent peers' clocks, and then exchange their identities.
        pass(2 * config.leaderTimeout().toMillis());
        assertThat(hosts).allMatch(host -> host.replica.standing().ready());
        return this;
    }

    /** Starts the first partition alone, from a peer's snapshot. It does not lead, so its state stays as it is. */
    Rig restore(List<Bytes> blocks) {
        donated = blocks;
        hosts.add(new Host(0));
        CompletableFuture<Checkpoint> done = hosts.get(0).replica.restore(1, 0);
        pass(0);
        if (!done.isDone() || done.isCompletedExceptionally()) {
            throw new MalformedException("the snapshot was not taken");
        }
        return this;
    }

    /** A connection to the first partition. */
    Caller call(Peer who) {
        return new Caller(who);
    }

    /** Of the first partition; none while a command waits for a partition that is absent. */
    List<Bytes> snapshot() {
        return call(Peer.UNKNOWN).say(hello(), new Upkeep.AskSnapshot(0)).heard.stream()
                .filter(Upkeep.Chunk.class::isInstance)
                .map(chunk -> ((Upkeep.Chunk) chunk).bytes())
                .toList();
    }

    /** As {@link #snapshot}, so it may be empty. */
    String digest() {
        return call(Peer.UNKNOWN).say(hello(), new Upkeep.AskStatus(true)).heard.stream()
                .filter(Upkeep.Status.class::isInstance)
                .map(status -> ((Upkeep.Status) status).digest())
                .collect(Collectors.joining());
    }

    /** Throws unless a snapshot of the first partition gives a replica with the same digest. */
    void checkSnapshot() {
        List<Bytes> blocks = snapshot();
        if (!blocks.isEmpty()) {
            assertThat(new Rig(SETTINGS.indexOf(config)).restore(blocks).digest())
                    .isEqualTo(digest());
        }
    }

    Frame hello() {
        return new Frame.Hello(Frame.VERSION, config.name(), 2, "p0r0", 500);
    }

    static Frame submit(long number, String type, Bytes body) {
        Bytes commands = Parser.written(out -> Requests.add(out, number, 0, Turn.ANY, body));
        return new Frame.Submit(new Requests(0, List.of(), List.of(type), 1, commands));
    }

    /** Has each story's commands sent under each of the settings, and shows the rig after each. */
    static void tellStories(ObjIntConsumer<Rig> watcher) {
        for (int settings = 0; settings < SETTINGS.size(); settings++) {
            for (List<Envelope> story : Notes.stories()) {
                Rig rig = new Rig(settings).start();
                Caller caller = rig.call(Peer.UNKNOWN).say(rig.hello(), new Frame.Attach(Frame.Attach.NEW));
                for (int i = 0; i < story.size(); i++) {
                    caller.say(submit(i + 1, story.get(i).type(), story.get(i).body()));
                }
                watcher.accept(rig, settings);
            }
        }
    }

    void pass(long millis) {
        loop.pass(millis);
    }

    /** The second replica of each partition is absent, but for giving snapshots. */
    private static ClusterConfig.Builder settings() {
        return ClusterConfig.builder()
                .nodes(IntStream.range(0, 4)
                        .mapToObj(i -> new Node(i / 2, i % 2, "127.0.0.1", 1 + i, 11 + i))
                        .toList());
    }

    private Link connect(Node node, Link.Listener listener) {
        if (node.replica() == 0 && node.partition() >= 0 && node.partition() < hosts.size()) {
            return wire(hosts.get(node.partition()).replica.accept(wire(listener, Peer.UNKNOWN)), Peer.UNKNOWN);
        }
        Iterator<Bytes> blocks = donated.iterator();
        Link back = wire(listener, Peer.UNKNOWN);
        return loop.linkTo(frame -> {
            if ((frame instanceof Upkeep.AskSnapshot || frame instanceof Upkeep.NextChunk) && blocks.hasNext()) {
                back.send(new Upkeep.Chunk(blocks.next()));
            }
        });
    }

    /** One direction of a connection. */
    private Link wire(Link.Listener receiver, Peer peer) {
        return new IdealLink(peer, frame -> {
            Frame copy = Frame.read(Parser.written(frame::write));
            sent.add(copy);
            loop.execute(() -> receiver.received(copy));
        });
    }

    final class Caller {
        final List<Frame> heard = new ArrayList<>();
        private final Link.Listener replica;
        private boolean broken;

        private Caller(Peer who) {
            replica = hosts.get(0).replica.accept(wire(heard::add, who));
        }

        Caller say(Frame... frames) {
            Stream.of(frames).forEach(frame -> say(Parser.written(frame::write)));
            return this;
        }

        /** As on a socket, what is malformed breaks the connection. */
        void say(Bytes frame) {
            try {
                if (!broken) {
                    replica.received(Frame.read(frame));
                }
            } catch (MalformedException e) {
                broken = true;
                replica.broken(e.getMessage());
            }
            pass(15);
        }
    }

    private final class Host implements Environment {
        private final Problems problems = new Problems("replica");

        final Replica replica;
        private long position;

        Host(int partition) {
            replica = new Replica(config, config.nodes(partition).get(0), new Notes(), this);
        }

        @Override
        public Loop loop() {
            return loop;
        }

        @Override
        public void propose(byte[] entry) {
            Checkpoint at = new Checkpoint(++position, 0);
            logged.add(Bytes.of(entry));
            loop.execute(() -> replica.deliver(at, List.of(entry), () -> {}));
        }

        @Override
        public long wallMillis() {
            return loop.monotonicMillis();
        }

        @Override
        public long nonce() {
            return ++nonces << 32;
        }

        @Override
        public Problems problems() {
            return problems;
        }

        @Override
        public int capacity() {
            return CAPACITY;
        }

        @Override
        public Scheduler startScheduler() {
            return new Worker();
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
            return new MemorySpool();
        }

        @Override
        public Durability durability() {
            return null;
        }
    }

    /** Runs tasks on the loop, one after another. */
    private final class Worker implements Scheduler {
        private final Queue<Task> tasks = new ArrayDeque<>();
        private boolean parked;

        @Override
        public boolean trySubmit(Task task) {
            submit(task);
            return true;
        }

        @Override
        public void submit(Task task) {
            tasks.add(task);
            loop.execute(this::run);
        }

        private void run() {
            while (!parked && !tasks.isEmpty()) {
                parked = tasks.element().run(() -> loop.execute(this::resume)) == Task.Status.PARKED;
                if (!parked) {
                    tasks.remove();
                }
            }
        }

        private void resume() {
            parked = false;
            run();
        }

        @Override
        public void awaitDone() {}

        @Override
        public boolean isStalled() {
            return parked || tasks.isEmpty();
        }

        @Override
        public void close() {}
    }
}
