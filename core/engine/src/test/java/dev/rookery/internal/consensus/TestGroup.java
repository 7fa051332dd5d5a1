package dev.rookery.internal.consensus;

import dev.rookery.internal.consensus.TestListener.State;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.TreeMap;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ConcurrentSkipListMap;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.BooleanSupplier;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** A group of engines on loopback sockets. Waiting on it, or closing it, fails once any has broken a promise. */
public final class TestGroup implements AutoCloseable {
    public static final int MAX_ENTRY_BYTES = 5 << 20;
    public static final Duration LEADER_TIMEOUT = Duration.ofSeconds(1);

    /** A durable engine's host keeps a snapshot each time that its log has grown by this much. */
    public static final int SNAPSHOT_BYTES = 1 << 20;

    private static final Duration PATIENCE = Duration.ofSeconds(60);
    private static final Duration RETRY_INTERVAL = Duration.ofMillis(300);
    private static final int REMEMBERED_POSITIONS = 100_000;

    private final EngineProvider provider;
    private final List<InetSocketAddress> members;
    private final Map<Integer, Replica> running = new ConcurrentSkipListMap<>();
    private final NavigableMap<Long, AppliedEntries> history = new TreeMap<>();
    private final AtomicReference<Throwable> failure = new AtomicReference<>();
    private final Path directory;
    private final Map<Integer, State> snapshots = new ConcurrentHashMap<>();
    private final Map<Integer, Integer> logBytes = new ConcurrentHashMap<>();
    private volatile long written;

    private record Replica(TestListener host, Engine engine) {}

    /** Starts none of its replicas. */
    public TestGroup(EngineProvider provider, int size, Path directory) {
        this(provider, freeAddresses(size), directory);
    }

    private TestGroup(EngineProvider provider, List<InetSocketAddress> members, Path directory) {
        this.provider = provider;
        this.members = members;
        this.directory = directory;
    }

    /** An empty group on the same ports. */
    public TestGroup anew() {
        return new TestGroup(provider, members, directory.resolve("next"));
    }

    public static List<InetSocketAddress> freeAddresses(int count) {
        return Stream.generate(() -> new InetSocketAddress(InetAddress.getLoopbackAddress(), FreePorts.reserve()))
                .limit(count)
                .collect(Collectors.toCollection(ArrayList::new));
    }

    public EngineSettings settings(int replica) {
        return settings("test", replica, members, LEADER_TIMEOUT);
    }

    public EngineSettings settings(
            String name, int replica, List<InetSocketAddress> addresses, Duration leaderTimeout) {
        List<Member> founders = IntStream.range(0, addresses.size())
                .mapToObj(i -> member(i, i, addresses.get(i)))
                .toList();
        return settings(name, founders.get(replica), founders, leaderTimeout);
    }

    private EngineSettings settings(String name, Member self, List<Member> founders, Duration leaderTimeout) {
        return new EngineSettings(
                name,
                self,
                founders,
                MAX_ENTRY_BYTES,
                leaderTimeout,
                directory.resolve(name + "-" + self.incarnation()),
                snapshots.getOrDefault(self.replica(), State.EMPTY).at(),
                SNAPSHOT_BYTES,
                null);
    }

    public List<InetSocketAddress> addresses() {
        return members;
    }

    public InetSocketAddress address(int replica) {
        return members.get(replica);
    }

    public TestGroup startAll() throws IOException {
        for (int replica = 0; replica < members.size(); replica++) {
            start(replica);
        }
        awaitLeader();
        return this;
    }

    public TestListener start(int replica) throws IOException {
        return start(settings(replica), newHost(replica));
    }

    public TestListener start(EngineSettings settings, TestListener host) throws IOException {
        running.put(settings.self().replica(), new Replica(host, provider.start(settings, host)));
        changed();
        return host;
    }

    /** Starts a durable engine with no past, beside the group. */
    public TestListener startNewcomer(Member self) throws IOException {
        snapshots.remove(self.replica());
        return start(settings("test", self, List.of(), LEADER_TIMEOUT), newHost(self.replica()));
    }

    public static Member member(int replica, long incarnation, InetSocketAddress address) {
        return new Member(replica, incarnation, address.getHostString(), 1, address.getPort());
    }

    /** With the snapshot that the replica has kept, if its engine is durable. */
    public TestListener newHost(int replica) {
        return new TestListener(this, replica, snapshots.getOrDefault(replica, State.EMPTY));
    }

    void grew(int replica, State state, int bytes) {
        if (logBytes.merge(replica, bytes, Integer::sum) >= SNAPSHOT_BYTES) {
            store(replica, state);
        }
    }

    void store(int replica, State snapshot) {
        Replica found = running.get(replica);
        logBytes.remove(replica);
        if (provider instanceof EngineProvider.Durable) {
            snapshots.put(replica, snapshot);
            if (found != null) {
                ((DurableEngine) found.engine()).compact(snapshot.at(), LogRetention.NONE);
            }
        }
    }

    public void kill(int replica) {
        running.remove(replica).engine().close();
    }

    /** Null while the replica is down. */
    public TestListener host(int replica) {
        Replica found = running.get(replica);
        return found == null ? null : found.host();
    }

    public Engine engine(int replica) {
        return running.get(replica).engine();
    }

    /** Waits until all running replicas name the same running leader. */
    public int awaitLeader() {
        int[] leader = new int[1];
        await("one leader", () -> {
            List<Integer> named = running.values().stream()
                    .map(replica -> replica.host().leader())
                    .distinct()
                    .toList();
            leader[0] = named.get(0);
            return named.size() == 1 && running.containsKey(leader[0]);
        });
        return leader[0];
    }

    /** Orders entries as a replica does: one at a time, at whoever claims to lead, again if it is not delivered. */
    public void write(int count, int bytes) {
        for (int i = 0; i < count; i++) {
            long number = written + 1;
            byte[] entry = AppliedEntries.entry(number, bytes);
            long deadline = System.nanoTime() + PATIENCE.toNanos();
            while (!attempt(number, entry)) {
                check(System.nanoTime() - deadline < 0, "Entry " + number + " is not ordered: " + this);
            }
            written = number;
        }
    }

    private boolean attempt(long number, byte[] entry) {
        if (!within(RETRY_INTERVAL, () -> claimant() != null)) {
            return false;
        }
        Replica leader = claimant();
        if (leader == null) {
            return false;
        }
        leader.engine().propose(entry);
        int changes = leader.host().leaderChanges();
        BooleanSupplier delivered = () -> leader.host().ledger().number() >= number;
        // Repeating a large entry while it is on its way would only add to a busy machine's work.
        within(
                LEADER_TIMEOUT.multipliedBy(2),
                () -> delivered.getAsBoolean()
                        || leader.host().leaderChanges() != changes
                        || !running.containsValue(leader));
        return delivered.getAsBoolean();
    }

    private Replica claimant() {
        for (Map.Entry<Integer, Replica> replica : running.entrySet()) {
            if (replica.getValue().host().leader() == replica.getKey()) {
                return replica.getValue();
            }
        }
        return null;
    }

    public long written() {
        return written;
    }

    /** Writes from another thread until it is closed. */
    public AutoCloseable load(int bytes) {
        AtomicBoolean done = new AtomicBoolean();
        CompletableFuture<Void> writer = CompletableFuture.runAsync(
                () -> {
                    while (!done.get()) {
                        write(1, bytes);
                        changed();
                    }
                },
                this::runOnNewThread);
        return () -> {
            done.set(true);
            writer.join();
        };
    }

    private void runOnNewThread(Runnable task) {
        new Thread(task, "test-group").start();
    }

    /** Under {@link #load}, waits for so many further entries. */
    public void awaitWrites(int count) {
        long target = written + count;
        await(count + " more entries", () -> written >= target);
    }

    /** Waits until every running replica has all that was written, and the same ledger. */
    public void awaitAgreement() {
        await("agreement", () -> {
            List<AppliedEntries> ledgers = running.values().stream()
                    .map(replica -> replica.host().ledger())
                    .distinct()
                    .toList();
            return ledgers.size() == 1 && ledgers.get(0).number() >= written;
        });
    }

    public void await(String what, BooleanSupplier condition) {
        if (!within(PATIENCE, condition)) {
            throw new AssertionError("Waited in vain for " + what + ": " + this);
        }
    }

    /** Whether a condition comes true in time. */
    public synchronized boolean within(Duration time, BooleanSupplier condition) {
        long deadline = System.nanoTime() + time.toNanos();
        while (true) {
            throwFailure();
            if (condition.getAsBoolean()) {
                return true;
            }
            long leftNanos = deadline - System.nanoTime();
            if (leftNanos <= 0) {
                return false;
            }
            try {
                TimeUnit.NANOSECONDS.timedWait(this, Math.min(leftNanos, 20_000_000));
            } catch (InterruptedException e) {
                Thread.currentThread().interrupt();
                throw new AssertionError(e);
            }
        }
    }

    synchronized void delivered(long position, AppliedEntries ledger) {
        AppliedEntries other = history.putIfAbsent(position, ledger);
        if (other != null && !other.equals(ledger)) {
            failed(new AssertionError("Replicas differ at position " + position + ": " + ledger + " and " + other));
        }
        if (history.size() > REMEMBERED_POSITIONS) {
            history.pollFirstEntry();
        }
        notifyAll();
    }

    synchronized void changed() {
        notifyAll();
    }

    void check(boolean promise, String otherwise) {
        if (!promise) {
            failed(new AssertionError(otherwise));
            throwFailure();
        }
    }

    void failed(Throwable cause) {
        failure.compareAndSet(null, cause);
    }

    /** Takes a failure that the test has brought about, or null if there is none yet. */
    public Throwable takeFailure() {
        return failure.getAndSet(null);
    }

    private void throwFailure() {
        if (failure.get() != null) {
            throw new AssertionError("An engine failed", failure.get());
        }
    }

    @Override
    public void close() {
        // Side by side, since an engine can take a second.
        running.keySet().stream()
                .map(replica -> CompletableFuture.runAsync(() -> kill(replica), this::runOnNewThread))
                .toList()
                .forEach(CompletableFuture::join);
        throwFailure();
    }

    @Override
    public String toString() {
        return running.entrySet().stream()
                .map(replica -> "replica " + replica.getKey() + " follows "
                        + replica.getValue().host().leader() + " with "
                        + replica.getValue().host().ledger())
                .collect(Collectors.joining("; "));
    }
}
