package dev.rookery.internal.release;

import static org.assertj.core.api.Assertions.assertThat;

import dev.rookery.ClusterConfig;
import dev.rookery.Command;
import dev.rookery.Node;
import dev.rookery.PartitioningOracle;
import dev.rookery.StateMachine;
import dev.rookery.internal.bytes.ByteSlice;
import dev.rookery.internal.client.Call;
import dev.rookery.internal.client.RequestRouter;
import dev.rookery.internal.codec.CommandType;
import dev.rookery.internal.connection.AddressBook;
import dev.rookery.internal.consensus.LogPosition;
import dev.rookery.internal.environment.DurableStorage;
import dev.rookery.internal.environment.Environment;
import dev.rookery.internal.environment.VirtualEnvironment;
import dev.rookery.internal.log.Batch;
import dev.rookery.internal.log.LogRecord;
import dev.rookery.internal.protocol.Outcome;
import dev.rookery.internal.recovery.LogReplay;
import dev.rookery.internal.replica.Replica;
import dev.rookery.internal.transport.EventLoop;
import dev.rookery.internal.transport.IdealLink;
import dev.rookery.internal.transport.Link;
import dev.rookery.internal.transport.PeerIdentity;
import dev.rookery.internal.transport.VirtualLoop;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalInt;
import java.util.Set;
import java.util.TreeMap;
import java.util.concurrent.CompletableFuture;
import java.util.function.BooleanSupplier;
import java.util.function.Predicate;
import java.util.function.Supplier;
import java.util.stream.IntStream;

/**
 * Three replicas and a client on a {@link VirtualLoop}. A replica can be restarted with another service, and then reads
 * the whole log. As with the engines, a leader that is unfit gives way to a replica that is fit.
 */
final class RollingCluster {
    static final int CAPACITY = 64;

    private static final ClusterConfig CONFIG = ClusterConfig.builder()
            .nodes(IntStream.range(0, 3)
                    .mapToObj(replica -> new Node(0, replica, "127.0.0.1", 1 + replica, 11 + replica))
                    .toList())
            .build();

    static final long TIMEOUT_MILLIS = CONFIG.leaderTimeout().toMillis();

    private final VirtualLoop loop = new VirtualLoop((node, listener) -> connect(null, node, listener));
    private final List<byte[]> log = new ArrayList<>();
    private final Host[] hosts = new Host[3];
    private final MemoryDisk[] disks = new MemoryDisk[3];
    private final Set<Integer> withOperatorsWord = new HashSet<>();
    private final RequestRouter client;
    private Predicate<LogRecord> isLost = record -> false;
    private Predicate<LogRecord> isDropped = record -> false;
    private boolean transfersLeadership = true;
    private int leader;

    RollingCluster(Supplier<StateMachine> service) {
        this(service, false);
    }

    /** @param hasDisks whether a replica starts from its last snapshot */
    RollingCluster(Supplier<StateMachine> service, boolean hasDisks) {
        for (int replica = 0; replica < 3; replica++) {
            disks[replica] = hasDisks ? new MemoryDisk(log::size) : null;
            start(replica, service.get());
        }
        client = new RequestRouter(
                loop, new AddressBook(CONFIG), PartitioningOracle.byHash(), false, OptionalInt.empty());
        pass(10);
    }

    /** From now on, that replica's processes accept new results. */
    void giveOperatorsWord(int replica) {
        withOperatorsWord.add(replica);
    }

    void start(int replica, StateMachine service) {
        Host host = new Host(replica, service);
        hosts[replica] = host;
        if (disks[replica] != null) {
            CompletableFuture<LogPosition> recovered = host.replica.recover();
            if (!recovered.isDone()) {
                // The engine delivers nothing until the snapshot has been loaded.
                host.position = Integer.MAX_VALUE;
                loop.pass(0);
            }
            host.position = (int) recovered.getNow(null).position();
        }
        loop.execute(this::runEngine);
    }

    void crash(int replica) {
        hosts[replica].alive = false;
        hosts[replica].onCrash.forEach(loop::execute);
        loop.execute(this::runEngine);
    }

    /** Crashes the replica, and starts it with that service. */
    void restart(int replica, StateMachine service) {
        crash(replica);
        pass(10);
        start(replica, service);
        pass(50);
    }

    /** Loses the entries that have such a record. */
    void lose(Predicate<LogRecord> which) {
        isLost = which;
    }

    /** Leaves such records out of their entries. */
    void drop(Predicate<LogRecord> which) {
        isDropped = which;
    }

    void transferLeadership(boolean works) {
        transfersLeadership = works;
    }

    void elect(int replica) {
        leader = replica;
        runEngine();
    }

    /** Appends the records as a batch that counts, as if a deposed leader of that release had won one more epoch. */
    void appendLate(long release, List<LogRecord> records) {
        long epoch = replica(leader).state().batches().epoch() + 1;
        List<LogRecord> all = new ArrayList<>(records);
        all.add(0, new LogRecord.Lead(0, 1));
        append(new Batch(new Batch.Header(Batch.VERSION, epoch, 1, 0, true, release), all).toBytes());
    }

    private void append(byte[] entry) {
        log.add(entry);
        runEngine();
    }

    /** Lets time pass, and throws what stops a replica. */
    void pass(long millis) {
        loop.pass(millis);
    }

    int leader() {
        return leader;
    }

    Replica replica(int replica) {
        return hosts[replica].replica;
    }

    ActiveBuild activeBuild() {
        return replica(leader).state().activeBuild();
    }

    boolean isActive(int replica) {
        return activeBuild().idForNewCommands()
                == replica(replica).state().executor().build();
    }

    <T extends LogRecord> List<T> logged(Class<T> type) {
        return log.stream()
                .flatMap(entry -> Batch.read(entry).records().stream())
                .filter(type::isInstance)
                .map(type::cast)
                .toList();
    }

    /** Runs the log as a recovery would, with that service. */
    LogReplay replay(StateMachine service) {
        VirtualLoop offline = new VirtualLoop((node, listener) -> new IdealLink(PeerIdentity.UNKNOWN, frame -> {}));
        Environment environment = new VirtualEnvironment(offline, CAPACITY) {
            @Override
            public void propose(byte[] entry) {
                throw new AssertionError("A recovery logs nothing.");
            }
        };
        LogReplay replay = new LogReplay(CONFIG, CONFIG.nodes().get(0), service, environment, () -> offline.pass(1));
        for (int i = 0; i < log.size(); i++) {
            replay.read(new LogPosition(i + 1, 0), log.get(i));
        }
        replay.endOfLog();
        return replay;
    }

    /** The replica's objects, as bytes. */
    Map<String, ByteSlice> objects(int replica) {
        Map<String, ByteSlice> objects = new TreeMap<>();
        replica(replica).state().store().reader().forEach((key, name, bytes) -> objects.put(key + "/" + name, bytes));
        return objects;
    }

    /** Returns the command's result, which must come well within a leader timeout. */
    Object call(Command<?> command) {
        List<Outcome> outcomes = submit(command);
        for (int waited = 0; outcomes.isEmpty() && waited < TIMEOUT_MILLIS / 2; waited += 10) {
            pass(10);
        }
        assertThat(outcomes).map(Outcome::kind).containsExactly(Outcome.Kind.DONE);
        pass(20);
        return CommandType.of(command.getClass())
                .result()
                .decode(outcomes.get(0).body());
    }

    /** The command's outcome is added to the list once the client has it. */
    List<Outcome> submit(Command<?> command) {
        List<Outcome> outcomes = new ArrayList<>();
        client.start(new Call(CommandType.of(command.getClass()).envelope(command), false, Long.MAX_VALUE) {
            @Override
            protected void answered(Outcome outcome) {
                outcomes.add(outcome);
            }

            @Override
            protected void gaveUp(boolean mayHaveRun, String why) {
                throw new AssertionError(why);
            }
        });
        return outcomes;
    }

    private void runEngine() {
        List<Host> alive = Arrays.stream(hosts).filter(host -> host.alive).toList();
        Optional<Host> fit = alive.stream().filter(host -> host.fit).findFirst();
        if (!hosts[leader].alive && !alive.isEmpty()) {
            leader = fit.orElse(alive.get(0)).self;
        } else if (!hosts[leader].fit && transfersLeadership) {
            leader = fit.orElse(hosts[leader]).self;
        }
        for (Host host : alive) {
            while (host.position < log.size()) {
                byte[] entry = log.get(host.position++);
                host.replica.deliver(new LogPosition(host.position, 0), List.of(entry), () -> {});
            }
            host.replica.leaderChanged(leader);
        }
    }

    private Link connect(Host caller, Node node, Link.Listener listener) {
        Host callee = hosts[node.replica()];
        BooleanSupplier callerIsUp = () -> caller == null || caller.alive;
        Runnable breakAtCaller = () -> {
            if (callerIsUp.getAsBoolean()) {
                listener.broken("the replica is down");
            }
        };
        if (callee == null || !callee.alive) {
            loop.execute(breakAtCaller);
            return loop.linkTo(frame -> {});
        }
        callee.onCrash.add(breakAtCaller);
        Link.Listener accepted = callee.replica.accept(loop.linkTo(frame -> {
            if (callerIsUp.getAsBoolean() && callee.alive) {
                listener.received(frame);
            }
        }));
        return loop.linkTo(frame -> {
            if (callerIsUp.getAsBoolean() && callee.alive) {
                accepted.received(frame);
            }
        });
    }

    /** One process of a replica. Nothing runs on its loop after its crash. */
    private final class Host extends VirtualEnvironment implements EventLoop {
        final int self;
        final List<Runnable> onCrash = new ArrayList<>();

        final Replica replica;
        boolean alive = true;
        boolean fit = true;
        int position;

        Host(int self, StateMachine service) {
            super(loop, CAPACITY);
            this.self = self;
            this.replica = new Replica(CONFIG, CONFIG.nodes().get(self), service, this);
        }

        @Override
        public void propose(byte[] entry) {
            Batch batch = Batch.read(entry);
            List<LogRecord> kept =
                    batch.records().stream().filter(isDropped.negate()).toList();
            if (kept.stream().noneMatch(isLost)) {
                Batch logged = new Batch(batch.header(), kept);
                schedule(1, () -> append(logged.toBytes()));
            }
        }

        @Override
        public void setFitToLead(boolean isFit) {
            if (fit != isFit) {
                fit = isFit;
                loop.schedule(1, RollingCluster.this::runEngine);
            }
        }

        @Override
        public void execute(Runnable task) {
            schedule(0, task);
        }

        @Override
        public void schedule(long delayMillis, Runnable task) {
            loop.schedule(delayMillis, () -> {
                if (alive) {
                    task.run();
                }
            });
        }

        @Override
        public long monotonicMillis() {
            return loop.monotonicMillis();
        }

        @Override
        public Link connect(Node node, Link.Listener listener) {
            return RollingCluster.this.connect(this, node, listener);
        }

        @Override
        public EventLoop loop() {
            return this;
        }

        @Override
        public long wallMillis() {
            return 1_600_000_000_000L + loop.monotonicMillis();
        }

        @Override
        public boolean acceptsNewResults() {
            return withOperatorsWord.contains(self);
        }

        @Override
        public DurableStorage storage() {
            return disks[self];
        }
    }
}
