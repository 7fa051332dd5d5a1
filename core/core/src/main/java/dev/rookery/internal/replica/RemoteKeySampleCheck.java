package dev.rookery.internal.replica;

import dev.rookery.Node;
import dev.rookery.internal.bytes.Decoder;
import dev.rookery.internal.bytes.Encoder;
import dev.rookery.internal.codehash.BuildId;
import dev.rookery.internal.connection.Connection;
import dev.rookery.internal.connection.OneShotRpc;
import dev.rookery.internal.environment.Problems;
import dev.rookery.internal.environment.ReplicaContext;
import dev.rookery.internal.placement.Placement;
import dev.rookery.internal.placement.check.KeySample;
import dev.rookery.internal.protocol.AdminFrame;
import dev.rookery.internal.protocol.Frame;
import dev.rookery.internal.state.ReplicatedState;
import dev.rookery.internal.state.StoreQuery;
import dev.rookery.internal.util.MessageText;
import java.util.BitSet;
import java.util.List;
import java.util.NavigableMap;
import java.util.TreeMap;
import java.util.function.BooleanSupplier;
import org.jspecify.annotations.Nullable;

/**
 * Compares a starting replica's oracle with the keys that the other partitions store. Its own keys cannot show that it
 * would take one of theirs for its own, and answer that the key is empty. So it asks one replica of each partition for
 * its {@link KeySample}, until that partition has answered and agrees. A standby goes on asking. For the event loop only.
 */
final class RemoteKeySampleCheck {
    /** Nodes of the same build also compare these keys, which finds a wrong setting before anything is stored. */
    private static final List<String> PROBES = List.of("a", "b", "0", "1", "0:a", "1/b", "key-17", "/a/b");

    /** A partition is asked this often at short intervals, as it may be starting too, and then seldom. */
    private static final int QUICK_ROUNDS = 40;

    private static final int SLOW_ROUND_TIMEOUTS = 2;
    private static final int MAX_ANSWER_BYTES = 256 << 10;

    private record Disagreement(String description, boolean isOnStoredKey, boolean hasSameBuild) {}

    private final ReplicaContext context;
    private final Placement initial;
    private final long build;
    private final BooleanSupplier isStandby;
    private final Runnable onChange;

    /** The partitions whose first round of questions has not ended. */
    private final BitSet pending = new BitSet();

    private final NavigableMap<Integer, Disagreement> disagreements = new TreeMap<>();

    /** @param onChange runs when {@link #allowsActivation} may have changed */
    RemoteKeySampleCheck(
            ReplicaContext context, Placement initial, long build, BooleanSupplier isStandby, Runnable onChange) {
        this.isStandby = isStandby;
        this.context = context;
        this.initial = initial;
        this.build = build;
        this.onChange = onChange;
    }

    void start() {
        for (Node node : context.config().nodes()) {
            int partition = node.partition();
            if (partition != Node.ORACLE && partition != context.self().partition() && !pending.get(partition)) {
                pending.set(partition);
                context.loop().execute(() -> ask(partition, 0, 0));
            }
        }
    }

    /** Whether this replica's build may replace another. A partition that is down does not hold that up. */
    boolean allowsActivation() {
        return pending.isEmpty() && disagreements.values().stream().noneMatch(Disagreement::isOnStoredKey);
    }

    /**
     * Why the replica serves no clients, or null. With one build, two oracles are a wrong setting. A partition that
     * stores keys has checked its oracle against those, so it is the empty one that refuses.
     */
    @Nullable
    String refusal(ReplicatedState state) {
        if (disagreements.isEmpty() || state.store().size() > 0) {
            return null;
        }
        return disagreements.entrySet().stream()
                .filter(entry -> entry.getValue().hasSameBuild())
                .findFirst()
                .map(entry -> context.self().name() + " has another oracle than partition " + entry.getKey()
                        + "; give every replica the same oracle.")
                .orElse(null);
    }

    /** Answers another partition's survey. */
    void serve(Connection connection, ReplicatedState state) {
        List<KeySample.Entry> sample = state.loggedRouting().sample().entries();
        List<KeySample.Entry> probes = PROBES.stream()
                .map(key -> new KeySample.Entry(key, initial.keySlot(key)))
                .toList();
        // The query does not answer if a snapshot replaces the store meanwhile.
        context.loop().schedule(context.leaderTimeoutMillis(), connection::close);
        new StoreQuery(context.environment())
                .run(
                        state.store(),
                        reader -> sample.stream()
                                .filter(entry -> reader.has(entry.key()))
                                .toList(),
                        stored -> connection.finish(new AdminFrame.KeySlots(
                                build,
                                new Encoder()
                                        .list(stored, KeySample.Entry::write)
                                        .list(probes, KeySample.Entry::write)
                                        .flag(state.placement().epoch() > 0)
                                        .done())));
    }

    private void ask(int partition, int round, int member) {
        List<Node> members = context.book().members(partition);
        if (context.book().layout().isRetired(partition)) {
            roundEnded(partition, null);
        } else if (member >= members.size()) {
            Disagreement known = disagreements.get(partition);
            roundEnded(partition, known != null && known.isOnStoredKey() ? known : null);
            askLater(partition, round);
        } else {
            Frame question = new AdminFrame.AskKeySlots();
            Node node = members.get(member);
            OneShotRpc.ask(context.loop(), context.config(), node, question, MAX_ANSWER_BYTES, frame -> {
                if (frame instanceof AdminFrame.KeySlots answer) {
                    roundEnded(partition, compare(node, answer));
                    if (disagreements.containsKey(partition)) {
                        askLater(partition, round);
                    } else {
                        askIfStandby(partition);
                    }
                } else {
                    ask(partition, round, member + 1);
                }
            });
        }
    }

    private void askLater(int partition, int round) {
        long millis = round < QUICK_ROUNDS
                ? context.leaderTimeoutMillis() / 4
                : SLOW_ROUND_TIMEOUTS * context.leaderTimeoutMillis();
        context.loop().schedule(millis, () -> ask(partition, Math.min(round + 1, QUICK_ROUNDS), 0));
    }

    /** The partition may store a new kind of key before this replica's build is activated, as when a release goes back. */
    private void askIfStandby(int partition) {
        context.loop().schedule(SLOW_ROUND_TIMEOUTS * context.leaderTimeoutMillis(), () -> {
            if (isStandby.getAsBoolean()) {
                ask(partition, QUICK_ROUNDS, 0);
            } else {
                askIfStandby(partition);
            }
        });
    }

    private @Nullable Disagreement compare(Node node, AdminFrame.KeySlots answer) {
        boolean hasSameBuild = BuildId.haveSameCode(answer.build(), build);
        Decoder in = new Decoder(answer.keys());
        List<KeySample.Entry> sample = in.list(KeySample.MAX_KEYS, KeySample.Entry::read);
        List<KeySample.Entry> probes = in.list(PROBES.size(), KeySample.Entry::read);
        boolean slotsMove = in.flag();
        boolean isAdded = !initial.layout().has(context.self().partition());
        for (KeySample.Entry stored : sample) {
            if (!agrees(stored, slotsMove)) {
                return new Disagreement(
                        describe(stored, "partition " + node.partition() + " stores it"), true, hasSameBuild);
            }
        }
        for (KeySample.Entry probe : probes) {
            if (hasSameBuild && !agrees(probe, slotsMove || isAdded)) {
                return new Disagreement(describe(probe, node.name() + ", of the same build, puts it"), false, true);
            }
        }
        return null;
    }

    /** @param bySlot whether another slot counts as another place even if both began on one partition */
    private boolean agrees(KeySample.Entry other, boolean bySlot) {
        return bySlot
                ? initial.keySlot(other.key()).place() == other.slot().place()
                : initial.agrees(other.key(), other.slot());
    }

    private String describe(KeySample.Entry other, String subject) {
        return "Its oracle puts the key " + MessageText.quote(other.key()) + " "
                + initial.keySlot(other.key()).describe() + ", but " + subject + " "
                + other.slot().describe() + ". Give every node the oracle that the keys were stored with.";
    }

    private void roundEnded(int partition, @Nullable Disagreement found) {
        pending.clear(partition);
        disagreements.compute(partition, (same, earlier) -> found);
        context.environment()
                .problems()
                .set(
                        Problems.Kind.ORACLE,
                        disagreements.isEmpty()
                                ? ""
                                : disagreements.firstEntry().getValue().description());
        onChange.run();
    }
}
