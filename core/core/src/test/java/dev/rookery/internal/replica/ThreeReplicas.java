package dev.rookery.internal.replica;

import static org.assertj.core.api.Assertions.assertThat;

import dev.rookery.ClusterConfig;
import dev.rookery.Command;
import dev.rookery.Node;
import dev.rookery.PartitioningOracle;
import dev.rookery.StateMachine;
import dev.rookery.internal.client.Call;
import dev.rookery.internal.client.RequestRouter;
import dev.rookery.internal.codec.CommandType;
import dev.rookery.internal.connection.AddressBook;
import dev.rookery.internal.connection.Connection;
import dev.rookery.internal.consensus.EngineListener;
import dev.rookery.internal.consensus.LogPosition;
import dev.rookery.internal.environment.DurableStorage;
import dev.rookery.internal.environment.InLineScheduler;
import dev.rookery.internal.environment.VirtualEnvironment;
import dev.rookery.internal.log.Batch;
import dev.rookery.internal.log.LogRecord;
import dev.rookery.internal.protocol.AdminFrame;
import dev.rookery.internal.protocol.Envelope;
import dev.rookery.internal.protocol.Frame;
import dev.rookery.internal.protocol.Outcome;
import dev.rookery.internal.protocol.ReplicaStatus;
import dev.rookery.internal.transport.Link;
import dev.rookery.internal.transport.VirtualLoop;
import dev.rookery.scheduling.Scheduler;
import dev.rookery.scheduling.Task;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.OptionalInt;
import java.util.Set;
import java.util.function.IntFunction;
import java.util.stream.IntStream;

/** Three replicas and a client on a {@link VirtualLoop}. Replica 0 leads, and all read an entry once it is proposed. */
public final class ThreeReplicas {
    static final int CAPACITY = 64;
    private static final long START_MILLIS =
            Instant.parse("2020-01-01T00:00:00Z").toEpochMilli();

    static final ClusterConfig CONFIG = ClusterConfig.builder()
            .nodes(IntStream.range(0, 3)
                    .mapToObj(replica -> new Node(0, replica, "127.0.0.1", 1 + replica, 11 + replica))
                    .toList())
            .build();

    private final VirtualLoop loop = new VirtualLoop(this::connect);
    private final long[] backgroundMillis = new long[3];
    private final long[] skewMillis = new long[3];
    private final double[] storeFills = new double[3];
    private final List<Runnable> heldBack = new ArrayList<>();
    private final List<Task> tasks = new ArrayList<>();
    private final List<Replica> replicas;
    private final RequestRouter router;
    private final DurableStorage storage;
    private Link.Listener lastAccepted;
    private final List<Batch> log = new ArrayList<>();
    private int laggard = -1;
    private boolean losesReplies;
    private boolean stalled;
    private Class<? extends LogRecord> lostRecord;
    private final Set<Integer> silent = new HashSet<>();
    private final Set<Integer> withOperatorsWord = new HashSet<>();
    private final Set<Integer> unfit = new HashSet<>();

    public ThreeReplicas(IntFunction<StateMachine> serviceOfReplica) {
        this(serviceOfReplica, null);
    }

    /** @param storage that of replica 0, or null */
    ThreeReplicas(IntFunction<StateMachine> serviceOfReplica, DurableStorage storage) {
        this.storage = storage;
        replicas = CONFIG.nodes().stream()
                .map(node ->
                        new Replica(CONFIG, node, serviceOfReplica.apply(node.replica()), new Host(node.replica())))
                .toList();
        changeLeader(0);
        router = new RequestRouter(
                loop, new AddressBook(CONFIG), PartitioningOracle.byHash(), false, OptionalInt.empty());
    }

    /** Lets so many leader timeouts pass, and throws what stops a replica. */
    public void pass(int timeouts) {
        loop.pass(millis(timeouts));
    }

    /** From now on, each piece of that replica's work in the background takes so many leader timeouts. */
    public void slowDown(int replica, int timeouts) {
        backgroundMillis[replica] = millis(timeouts);
    }

    public long trueMillis() {
        return START_MILLIS + loop.monotonicMillis();
    }

    public void skewClock(int replica, Duration skew) {
        skewMillis[replica] = skew.toMillis();
    }

    /** Sets the share of its limit that each replica's store has reached, and lets the replicas notice. */
    void fillStores(double... fills) {
        System.arraycopy(fills, 0, storeFills, 0, 3);
        loop.pass(millis(1) / 2 + 10);
    }

    /** Tells every replica of a new leader, or of {@link EngineListener#NO_LEADER}. */
    public void changeLeader(int leader) {
        replicas.forEach(replica -> replica.leaderChanged(leader));
    }

    void loseReplies(boolean lose) {
        losesReplies = lose;
    }

    /** That replica gets no more entries until {@link #catchUp}. */
    void holdBack(int replica) {
        laggard = replica;
    }

    /** The log takes no more entries. */
    void stallLog() {
        stalled = true;
    }

    /** The engine loses the next batch that has such a record. */
    void loseNextBatchWith(Class<? extends LogRecord> type) {
        lostRecord = type;
    }

    /** That replica answers nobody from now on. */
    public void silence(int replica) {
        silent.add(replica);
    }

    /** Delivers what was held back without a break, and returns how many commands are then unfinished there. */
    int catchUp() {
        Replica replica = replicas.get(laggard);
        laggard = -1;
        heldBack.forEach(Runnable::run);
        heldBack.clear();
        return replica.queueDepths().unfinishedCommands();
    }

    public List<Batch> log() {
        return log;
    }

    public void giveOperatorsWord(int replica) {
        withOperatorsWord.add(replica);
    }

    public boolean isFitToLead(int replica) {
        return !unfit.contains(replica);
    }

    public Replica replica(int replica) {
        return replicas.get(replica);
    }

    /** All that the replicas have run. */
    List<Task> tasks() {
        return tasks;
    }

    public void call(Command<?> command) {
        call(CommandType.of(command.getClass()).envelope(command));
    }

    public void call(Envelope command) {
        assertThat(submit(command)).map(Outcome::kind).containsExactly(Outcome.Kind.DONE);
    }

    /** The command's outcome is added to the list once the client has it. */
    List<Outcome> submit(Envelope command) {
        List<Outcome> outcomes = start(command);
        loop.pass(10);
        return outcomes;
    }

    /** As {@link #submit}, but no time passes. */
    List<Outcome> start(Envelope command) {
        List<Outcome> outcomes = new ArrayList<>();
        router.start(new Call(command, false, Long.MAX_VALUE) {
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

    /** The replica's answers, to which later ones are added as time passes. */
    public List<Frame> ask(int replica, Frame question) {
        List<Frame> answers = new ArrayList<>();
        Connection.call(loop, CONFIG, CONFIG.nodes().get(replica), question, answers::add);
        loop.pass(0);
        return answers;
    }

    /** Asks, and then breaks the link at the replica's end. */
    void askAndLeave(int replica, Frame question) {
        ask(replica, question);
        lastAccepted.broken("the caller has left");
    }

    /** What each replica's status reports. */
    public List<String> problems() {
        return IntStream.range(0, 3)
                .mapToObj(replica -> (ReplicaStatus)
                        ask(replica, new AdminFrame.AskStatus(false)).get(0))
                .map(ReplicaStatus::problem)
                .toList();
    }

    private static long millis(int timeouts) {
        return timeouts * CONFIG.leaderTimeout().toMillis();
    }

    private Link connect(Node node, Link.Listener listener) {
        Link back = loop.linkTo(frame -> {
            if (!silent.contains(node.replica()) && !(losesReplies && frame instanceof Frame.Replies)) {
                listener.received(frame);
            }
        });
        lastAccepted = replicas.get(node.replica()).accept(back);
        return loop.linkTo(lastAccepted);
    }

    private final class Host extends VirtualEnvironment {
        private final int self;

        Host(int self) {
            super(loop, CAPACITY);
            this.self = self;
        }

        @Override
        public void propose(byte[] entry) {
            if (stalled) {
                return;
            }
            Batch batch = Batch.read(entry);
            if (lostRecord != null && batch.records().stream().anyMatch(lostRecord::isInstance)) {
                lostRecord = null;
                return;
            }
            log.add(batch);
            LogPosition at = new LogPosition(log.size(), 0);
            loop.execute(() -> replicas.forEach(replica -> {
                Runnable delivery = () -> replica.deliver(at, List.of(entry), () -> {});
                if (replica.state().self().replica() == laggard) {
                    heldBack.add(delivery);
                } else {
                    delivery.run();
                }
            }));
        }

        @Override
        public boolean acceptsNewResults() {
            return withOperatorsWord.contains(self);
        }

        @Override
        public void setFitToLead(boolean fit) {
            if (fit) {
                unfit.remove(self);
            } else {
                unfit.add(self);
            }
        }

        @Override
        public long wallMillis() {
            return trueMillis() + skewMillis[self];
        }

        @Override
        public double storeFill(long usedBytes, boolean onHeap) {
            return storeFills[self];
        }

        @Override
        public DurableStorage storage() {
            return self == 0 ? storage : null;
        }

        @Override
        public Scheduler startScheduler() {
            return new InLineScheduler(loop, tasks::add);
        }

        @Override
        public void inBackground(Runnable task) {
            loop.schedule(backgroundMillis[self], task);
        }
    }
}
