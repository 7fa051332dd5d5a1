package dev.rookery.internal.leader;

import dev.rookery.ClusterConfig;
import dev.rookery.Command;
import dev.rookery.Counters;
import dev.rookery.Node;
import dev.rookery.PartitioningOracle;
import dev.rookery.internal.client.Call;
import dev.rookery.internal.client.RequestRouter;
import dev.rookery.internal.codec.CommandType;
import dev.rookery.internal.connection.AddressBook;
import dev.rookery.internal.consensus.LogPosition;
import dev.rookery.internal.environment.VirtualEnvironment;
import dev.rookery.internal.log.Batch;
import dev.rookery.internal.protocol.Outcome;
import dev.rookery.internal.replica.Replica;
import dev.rookery.internal.transport.Link;
import dev.rookery.internal.transport.VirtualLoop;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.List;
import java.util.OptionalInt;
import java.util.Queue;
import java.util.function.Consumer;

/** One replica and a client on a {@link VirtualLoop}. Each commit, and each round trip of the client, takes a set time. */
final class DelayedLeader {
    static final int CAPACITY = 256;
    static final ClusterConfig CONFIG = ClusterConfig.builder()
            .nodes(List.of(new Node(0, 0, "127.0.0.1", 1, 2)))
            .build();

    final VirtualLoop loop = new VirtualLoop(this::connect);
    /** What has been proposed since the session was opened. */
    final List<Batch> proposed = new ArrayList<>();
    /** For each of the next proposals, the delays after which its copies are delivered. */
    final Queue<List<Long>> fates = new ArrayDeque<>();

    final Replica replica;
    boolean isPipelined = true;

    private final long roundTripMillis;
    private final RequestRouter router;
    private long position;

    DelayedLeader(long roundTripMillis) {
        this.roundTripMillis = roundTripMillis;
        this.replica = new Replica(CONFIG, CONFIG.nodes().get(0), new Counters(), new Host());
        this.router = new RequestRouter(
                loop, new AddressBook(CONFIG), PartitioningOracle.byHash(), false, OptionalInt.empty());
        replica.leaderChanged(0);
        submit(new Counters.Add("first", 1), result -> {});
        loop.pass(CONFIG.leaderTimeout().toMillis());
        proposed.clear();
    }

    void submit(Command<?> command, Consumer<Object> onResult) {
        CommandType type = CommandType.of(command.getClass());
        router.start(new Call(type.envelope(command), false, Long.MAX_VALUE) {
            @Override
            protected void answered(Outcome outcome) {
                onResult.accept(type.result().decode(outcome.body()));
            }

            @Override
            protected void gaveUp(boolean mayHaveRun, String why) {
                throw new AssertionError(why);
            }
        });
    }

    void deliver(byte[] entry) {
        replica.deliver(new LogPosition(++position, 0), List.of(entry), () -> {});
    }

    private Link connect(Node node, Link.Listener listener) {
        return loop.linkTo(replica.accept(loop.linkTo(listener, roundTripMillis / 2)), roundTripMillis / 2);
    }

    private final class Host extends VirtualEnvironment {
        Host() {
            super(loop, CAPACITY);
        }

        @Override
        public void propose(byte[] entry) {
            proposed.add(Batch.read(entry));
            for (long millis : fates.isEmpty() ? List.of(roundTripMillis) : fates.remove()) {
                loop.schedule(millis, () -> deliver(entry));
            }
        }

        @Override
        public boolean isEnginePipelined() {
            return isPipelined;
        }

        @Override
        public long wallMillis() {
            return 1_000_000 + super.wallMillis();
        }
    }
}
