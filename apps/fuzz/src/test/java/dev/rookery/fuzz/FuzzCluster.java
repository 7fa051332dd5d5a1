package dev.rookery.fuzz;

import static org.assertj.core.api.Assertions.assertThat;

import dev.rookery.Caching;
import dev.rookery.ClusterConfig;
import dev.rookery.Execution;
import dev.rookery.Node;
import dev.rookery.Ordering;
import dev.rookery.PlacementKind;
import dev.rookery.Settling;
import dev.rookery.internal.bytes.ByteSlice;
import dev.rookery.internal.bytes.MalformedException;
import dev.rookery.internal.consensus.LogPosition;
import dev.rookery.internal.environment.VirtualEnvironment;
import dev.rookery.internal.protocol.AdminFrame;
import dev.rookery.internal.protocol.Envelope;
import dev.rookery.internal.protocol.Frame;
import dev.rookery.internal.protocol.PollFrame;
import dev.rookery.internal.protocol.ReplicaStatus;
import dev.rookery.internal.protocol.RequestBatch;
import dev.rookery.internal.protocol.SessionOrdering;
import dev.rookery.internal.replica.Replica;
import dev.rookery.internal.transport.IdealLink;
import dev.rookery.internal.transport.Link;
import dev.rookery.internal.transport.PeerIdentity;
import dev.rookery.internal.transport.VirtualLoop;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.function.ObjIntConsumer;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/**
 * Two partitions of {@link FuzzService}, with a real replica each, on a {@link VirtualLoop}. It has no sockets. Whatever would stop
 * a replica is thrown by the call that lets time pass.
 */
final class FuzzCluster {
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

    final List<ByteSlice> logged = new ArrayList<>();

    private final ClusterConfig config;
    private final VirtualLoop loop = new VirtualLoop(this::connect);
    private final List<Host> hosts = new ArrayList<>();
    private List<ByteSlice> donated = List.of();

    FuzzCluster(int settings) {
        config = SETTINGS.get(Math.floorMod(settings, SETTINGS.size()));
    }

    /** Starts both partitions, empty. */
    FuzzCluster start() {
        Stream.of(new Host(0), new Host(1)).forEach(hosts::add);
        hosts.forEach(host -> host.replica.leaderChanged(0));
        // The leaders read their peers' clocks, and then exchange their identities.
        pass(2 * config.leaderTimeout().toMillis());
        assertThat(hosts).allMatch(host -> host.replica.status().ready());
        return this;
    }

    /** Starts the first partition alone, from a peer's snapshot. It does not lead, so its state stays as it is. */
    FuzzCluster restore(List<ByteSlice> blocks) {
        donated = blocks;
        hosts.add(new Host(0));
        CompletableFuture<LogPosition> done = hosts.get(0).replica.restore(1, 0);
        pass(0);
        if (!done.isDone() || done.isCompletedExceptionally()) {
            throw new MalformedException("the snapshot was not taken");
        }
        return this;
    }

    /** A connection to the first partition. */
    Caller call(PeerIdentity who) {
        return new Caller(who);
    }

    /** Of the first partition; none while a command waits for a partition that is absent. */
    List<ByteSlice> snapshot() {
        return call(PeerIdentity.UNKNOWN).say(hello(), new AdminFrame.AskSnapshot(0)).heard.stream()
                .filter(AdminFrame.Chunk.class::isInstance)
                .map(chunk -> ((AdminFrame.Chunk) chunk).bytes())
                .toList();
    }

    /** As {@link #snapshot}, so it may be empty. */
    String digest() {
        return call(PeerIdentity.UNKNOWN).say(hello(), new AdminFrame.AskStatus(true)).heard.stream()
                .filter(ReplicaStatus.class::isInstance)
                .map(status -> ((ReplicaStatus) status).digest())
                .collect(Collectors.joining());
    }

    /** Throws unless a snapshot of the first partition gives a replica with the same digest. */
    void checkSnapshot() {
        List<ByteSlice> blocks = snapshot();
        if (!blocks.isEmpty()) {
            assertThat(new FuzzCluster(SETTINGS.indexOf(config)).restore(blocks).digest())
                    .isEqualTo(digest());
        }
    }

    Frame hello() {
        return new Frame.Hello(Frame.VERSION, config.name(), 2, "p0r0", 500);
    }

    static Frame submit(long number, String type, ByteSlice body) {
        ByteSlice commands = FuzzedParser.written(
                out -> RequestBatch.begin(out, number, 0, SessionOrdering.ANY).bytes(body));
        return new Frame.Submit(new RequestBatch(0, List.of(), List.of(type), 1, commands));
    }

    /** Has each story's commands sent under each of the settings, and shows the rig after each. */
    static void tellStories(ObjIntConsumer<FuzzCluster> watcher) {
        for (int settings = 0; settings < SETTINGS.size(); settings++) {
            for (List<Envelope> story : FuzzService.stories()) {
                FuzzCluster rig = new FuzzCluster(settings).start();
                Caller caller = rig.call(PeerIdentity.UNKNOWN).say(rig.hello(), new Frame.Attach(Frame.Attach.NEW));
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

    /** The second replica of each partition is absent, but for giving snapshots and the time. */
    private static ClusterConfig.Builder settings() {
        return ClusterConfig.builder()
                .nodes(IntStream.range(0, 4)
                        .mapToObj(i -> new Node(i / 2, i % 2, "127.0.0.1", 1 + i, 11 + i))
                        .toList());
    }

    private Link connect(Node node, Link.Listener listener) {
        if (node.replica() == 0 && node.partition() >= 0 && node.partition() < hosts.size()) {
            return wire(
                    hosts.get(node.partition()).replica.accept(wire(listener, PeerIdentity.UNKNOWN)),
                    PeerIdentity.UNKNOWN);
        }
        Iterator<ByteSlice> blocks = donated.iterator();
        Link back = wire(listener, PeerIdentity.UNKNOWN);
        return loop.linkTo(frame -> {
            if (frame instanceof PollFrame.Ask) {
                back.send(new PollFrame.Report(
                        1,
                        0,
                        loop.monotonicMillis(),
                        0,
                        false,
                        true,
                        List.of(),
                        List.of(),
                        new PollFrame.Standing(1, PollFrame.Readiness.FOLLOWING, true, 0, false)));
            }
            if ((frame instanceof AdminFrame.AskSnapshot || frame instanceof AdminFrame.NextChunk)
                    && blocks.hasNext()) {
                back.send(new AdminFrame.Chunk(blocks.next()));
            }
        });
    }

    /** One direction of a connection. */
    private Link wire(Link.Listener receiver, PeerIdentity peer) {
        return new IdealLink(peer, frame -> {
            Frame copy = Frame.read(FuzzedParser.written(frame::write));
            sent.add(copy);
            loop.execute(() -> receiver.received(copy));
        });
    }

    final class Caller {
        final List<Frame> heard = new ArrayList<>();
        private final Link.Listener replica;
        private boolean broken;

        private Caller(PeerIdentity who) {
            replica = hosts.get(0).replica.accept(wire(heard::add, who));
        }

        Caller say(Frame... frames) {
            Stream.of(frames).forEach(frame -> say(FuzzedParser.written(frame::write)));
            return this;
        }

        /** As on a socket, what is malformed breaks the connection. */
        void say(ByteSlice frame) {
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

    private final class Host extends VirtualEnvironment {
        final Replica replica;
        private long position;

        Host(int partition) {
            super(loop, CAPACITY);
            replica = new Replica(config, config.nodes(partition).get(0), new FuzzService(), this);
        }

        @Override
        public void propose(byte[] entry) {
            LogPosition at = new LogPosition(++position, 0);
            logged.add(ByteSlice.of(entry));
            loop.execute(() -> replica.deliver(at, List.of(entry), () -> {}));
        }
    }
}
