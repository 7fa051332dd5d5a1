package dev.rookery.partitioning;

import static org.assertj.core.api.Assertions.assertThat;

import dev.rookery.ClusterConfig;
import dev.rookery.Command;
import dev.rookery.Execution;
import dev.rookery.Node;
import dev.rookery.PlacementKind;
import dev.rookery.StateMachine;
import dev.rookery.internal.bytes.ByteSlice;
import dev.rookery.internal.client.Call;
import dev.rookery.internal.client.RequestRouter;
import dev.rookery.internal.client.ResizeCall;
import dev.rookery.internal.client.Subscriber;
import dev.rookery.internal.codec.CommandType;
import dev.rookery.internal.connection.AddressBook;
import dev.rookery.internal.consensus.EngineListener;
import dev.rookery.internal.consensus.LogPosition;
import dev.rookery.internal.environment.VirtualEnvironment;
import dev.rookery.internal.placement.PlacementChange;
import dev.rookery.internal.placement.ResizeOrder;
import dev.rookery.internal.protocol.Envelope;
import dev.rookery.internal.protocol.Outcome;
import dev.rookery.internal.protocol.SystemCommand;
import dev.rookery.internal.replica.Replica;
import dev.rookery.internal.snapshot.SnapshotBlocks;
import dev.rookery.internal.snapshot.transfer.SnapshotFetcher;
import dev.rookery.internal.transport.Link;
import dev.rookery.internal.transport.VirtualLoop;
import dev.rookery.scheduling.Footprint;
import java.util.ArrayList;
import java.util.List;
import java.util.OptionalInt;
import java.util.concurrent.CompletableFuture;
import java.util.function.Function;
import java.util.stream.IntStream;

/** Partitions of one replica each, on the virtual clock. A replica can be restarted with another service. */
final class VirtualPartitions {
    private final ClusterConfig config;
    private final VirtualLoop loop = new VirtualLoop(this::connect);
    private final List<List<byte[]>> logs = new ArrayList<>();
    private final Host[] hosts;
    private final List<byte[]> oracleLog = new ArrayList<>();
    private Host oracle;

    VirtualPartitions(PlacementKind placement, StateMachine... services) {
        this(placement, Execution.EXCHANGE, services);
    }

    VirtualPartitions(PlacementKind placement, Execution execution, StateMachine... services) {
        this(placement, execution, services.length, services);
    }

    /** The services after the initial partitions' are those of partitions that wait to be added. */
    VirtualPartitions(PlacementKind placement, Execution execution, int initialPartitions, StateMachine... services) {
        int first = placement == PlacementKind.DYNAMIC ? Node.ORACLE : 0;
        this.config = ClusterConfig.builder()
                .placement(placement)
                .execution(execution)
                .initialPartitions(initialPartitions)
                .nodes(IntStream.range(first, services.length)
                        .mapToObj(partition -> new Node(partition, 0, "127.0.0.1", 2 + partition, 12 + partition))
                        .toList())
                .build();
        this.hosts = new Host[services.length];
        for (int partition = 0; partition < services.length; partition++) {
            logs.add(new ArrayList<>());
            hosts[partition] = new Host(partition, services[partition]);
            hosts[partition].replica.leaderChanged(0);
        }
        pass();
    }

    Replica replica(int partition) {
        return hosts[partition].replica;
    }

    /** Starts the location oracle, in place of any earlier one, and has it read its whole log. */
    void startOracle(StateMachine service) {
        if (oracle != null) {
            oracle.alive = false;
        }
        oracle = new Host(Node.ORACLE, service);
        oracle.readLog();
    }

    /** The size of all partitions' logs. */
    long loggedBytes() {
        return logs.stream()
                .flatMap(List::stream)
                .mapToLong(entry -> entry.length)
                .sum();
    }

    void crash(int partition) {
        hosts[partition].alive = false;
        replica(partition).leaderChanged(EngineListener.NO_LEADER);
    }

    /** Once the replica has sequenced one more command, its log takes no entries. */
    void stallAfterNextCommand(int partition) {
        hosts[partition].stallsAt = replica(partition).state().sessions().nextSequenceNumber() + 1;
    }

    /** Crashes the replica, and has another read the whole log. It throws what stops that one. */
    void replay(int partition, StateMachine service) {
        restart(partition, service).readLog();
    }

    /** Crashes the replica, and has another load its latest state. It throws what stops that one. */
    void load(int partition, StateMachine service) {
        CompletableFuture<SnapshotBlocks> snapshot = SnapshotFetcher.fromPeer(
                replica(partition).context(), config.nodes(partition).get(0), 0);
        pass();
        Host host = restart(partition, service);
        CompletableFuture<LogPosition> loaded = host.replica.restore(snapshot.getNow(null));
        loop.pass(1);
        host.position = (int) loaded.getNow(null).position();
        host.readLog();
    }

    /** Sends the command from a new client, and returns its result, or why it has not run. */
    String call(Command<?> command) {
        CommandType type = CommandType.of(command.getClass());
        return call(
                type.envelope(command), result -> String.valueOf(type.result().decode(result)));
    }

    /** Makes the placement's next change, as the location oracle does. */
    void change(PlacementChange change) {
        assertThat(call(change.envelope(replica(0).state().placement().epoch() + 1), result -> ""))
                .isEmpty();
    }

    /** Gives an operator's order, and lets it get as far as it can. */
    void order(int partition, boolean adds) {
        ResizeOrder order = new ResizeOrder(partition, adds, config.nodes(partition));
        ResizeCall call = new ResizeCall(loop, new AddressBook(config), order, new ResizeCall.Listener() {
            @Override
            public void ended(String refusal) {
                assertThat(refusal).isEmpty();
            }

            @Override
            public void refused(String reason) {
                throw new AssertionError(reason);
            }
        });
        pass();
        pass();
        call.close();
    }

    /** Subscribes from a new client that stays connected, and follows the key when it moves. */
    void subscribe(String key) {
        Envelope command = new Envelope(SystemCommand.Subscription.SUBSCRIBE, Footprint.reads(key), ByteSlice.EMPTY);
        Subscriber subscriber = new Subscriber() {
            @Override
            public void event(ByteSlice encoded) {}

            @Override
            public void lost(String why) {
                throw new AssertionError(why);
            }
        };
        newClient().start(new Call(command, false, loop.monotonicMillis() + timeoutMillis()) {
            @Override
            protected Subscriber subscriber() {
                return subscriber;
            }

            @Override
            protected void answered(Outcome outcome) {}

            @Override
            protected void gaveUp(boolean mayHaveRun, String why) {
                throw new AssertionError(why);
            }
        });
        pass();
    }

    void callOracle(Command<?> command) {
        assertThat(call(CommandType.of(command.getClass()).envelope(command), true, result -> ""))
                .isEmpty();
    }

    private RequestRouter newClient() {
        return new RequestRouter(loop, new AddressBook(config), key -> 0, false, OptionalInt.empty());
    }

    private String call(Envelope command, Function<ByteSlice, String> describe) {
        return call(command, false, describe);
    }

    private String call(Envelope command, boolean isForOracle, Function<ByteSlice, String> describe) {
        List<String> ends = new ArrayList<>();
        RequestRouter client = newClient();
        Call call = new Call(command, false, loop.monotonicMillis() + timeoutMillis()) {
            @Override
            protected void answered(Outcome outcome) {
                ends.add(outcome.kind() == Outcome.Kind.DONE ? describe.apply(outcome.body()) : outcome.reason());
            }

            @Override
            protected void gaveUp(boolean mayHaveRun, String why) {
                ends.add((mayHaveRun ? "Unknown: " : "Not run: ") + why);
            }
        };
        if (isForOracle) {
            call.pin(Node.ORACLE);
        }
        client.start(call);
        pass();
        client.close("");
        assertThat(ends).hasSize(1);
        return ends.get(0);
    }

    void pass() {
        loop.pass(3 * timeoutMillis());
    }

    private long timeoutMillis() {
        return config.leaderTimeout().toMillis();
    }

    private Host restart(int partition, StateMachine service) {
        hosts[partition].alive = false;
        hosts[partition] = new Host(partition, service);
        return hosts[partition];
    }

    /** The links of a crashed replica fall silent. */
    private Link connect(Node node, Link.Listener listener) {
        Host callee = node.partition() == Node.ORACLE ? oracle : hosts[node.partition()];
        if (callee == null) {
            return loop.linkTo(frame -> {});
        }
        Link.Listener accepted = callee.replica.accept(loop.linkTo(frame -> {
            if (callee.alive) {
                listener.received(frame);
            }
        }));
        return loop.linkTo(frame -> {
            if (callee.alive) {
                accepted.received(frame);
            }
        });
    }

    private final class Host extends VirtualEnvironment {
        final Replica replica;
        final List<byte[]> log;
        boolean alive = true;
        long stallsAt = Long.MAX_VALUE;
        int position;

        Host(int partition, StateMachine service) {
            super(loop, 64);
            this.log = partition == Node.ORACLE ? oracleLog : logs.get(partition);
            this.replica = new Replica(config, config.nodes(partition).get(0), service, this);
        }

        void readLog() {
            deliver();
            replica.leaderChanged(0);
            pass();
        }

        @Override
        public void propose(byte[] entry) {
            if (alive && replica.state().sessions().nextSequenceNumber() < stallsAt) {
                log.add(entry);
                loop.execute(this::deliver);
            }
        }

        private void deliver() {
            while (alive && position < log.size()) {
                byte[] entry = log.get(position++);
                replica.deliver(new LogPosition(position, 0), List.of(entry), () -> {});
            }
        }
    }
}
