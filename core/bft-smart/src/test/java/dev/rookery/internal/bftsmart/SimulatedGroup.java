package dev.rookery.internal.bftsmart;

import dev.rookery.internal.consensus.AppliedEntries;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Random;
import java.util.function.BooleanSupplier;

/**
 * A group on one thread, where a seed picks every delay, broken link, crash, unfit host and failed restore. It fails when two hosts
 * differ at a position, when an entry is lost, or when the group does not recover once the faults are over.
 */
final class SimulatedGroup {
    private static final int PHASES = 40;
    private static final int MAX_CALM_TICKS = 2_000;

    private final Random random;
    private final int size;
    private final SimulatedNode[] replicas;
    private final SentVotes[] promises;
    private final Map<Long, AppliedEntries> history = new HashMap<>();
    private long written;

    SimulatedGroup(long seed, int size) {
        random = new Random(seed);
        this.size = size;
        replicas = new SimulatedNode[size];
        promises = new SentVotes[size];
        Arrays.setAll(promises, i -> new SentVotes(size));
    }

    private SimulatedNode start(int id) {
        return new SimulatedNode(id, size, random.nextLong(), promises[id]);
    }

    void run() {
        for (int phase = 0; phase < PHASES; phase++) {
            storm();
            if (random.nextInt(4) == 0) {
                recover();
            }
        }
        recover();
    }

    /** For a while, some replicas, hosts and directions of links stand still, and the rest move in any order. */
    private void storm() {
        double stillness = random.nextDouble() / 2;
        boolean[][] deaf = new boolean[size][];
        Arrays.setAll(deaf, i -> flags(stillness));
        boolean[] paused = flags(stillness / 2);
        boolean[] blocked = flags(stillness);
        int faultsPerMille = random.nextInt(20);
        int ticksPerMille = random.nextInt(100);
        for (int steps = random.nextInt(200 * size); steps > 0; steps--) {
            int id = random.nextInt(size);
            int peer = random.nextInt(size);
            SimulatedNode replica = replicas[id];
            int dice = random.nextInt(1000);
            if (paused[id]) {
                continue;
            }
            if (replica == null) {
                replicas[id] = dice < 50 ? start(id) : null;
            } else if (dice < faultsPerMille) {
                fault(replica, peer);
            } else if (dice < 20 + ticksPerMille) {
                replica.tick();
            } else if (dice < 200) {
                propose(replica);
            } else if (dice < 350 && !blocked[id]) {
                deliver(replica, peer);
            } else if (!deaf[id][peer]) {
                dial(replica, peer);
                replica.read(peer, 1 + random.nextInt(4));
            } else if (dice < 370) {
                replica.disconnect(peer);
            }
        }
    }

    private boolean[] flags(double chance) {
        boolean[] flags = new boolean[size];
        for (int i = 0; i < size; i++) {
            flags[i] = random.nextDouble() < chance;
        }
        return flags;
    }

    private void fault(SimulatedNode replica, int peer) {
        long othersAway = size
                - 1
                - up().stream()
                        .filter(other -> other != replica && other.joined)
                        .count();
        if (random.nextInt(4) == 0) {
            replica.node.setFitToLead(random.nextInt(3) == 0);
            replica.step();
        } else if (random.nextBoolean()) {
            replica.disconnect(peer);
        } else if (othersAway < Math.max(1, (size - 1) / 2)) {
            replica.crash();
            replicas[replica.id] = random.nextBoolean() ? null : start(replica.id);
        }
    }

    private void dial(SimulatedNode replica, int peer) {
        if (peer < replica.id && replicas[peer] != null && !replica.links.containsKey(peer)) {
            replica.connect(replicas[peer]);
        }
    }

    /** Entries of one number differ in length, so that rival leaders propose different values. */
    private void propose(SimulatedNode replica) {
        if (replica.leader() == replica.id) {
            replica.entries.offer(AppliedEntries.entry(written + 1, Long.BYTES + random.nextInt(400)));
            replica.step();
        }
    }

    private boolean deliver(SimulatedNode replica, int donor) {
        if (!replica.deliver(replicas[donor])) {
            return false;
        }
        AppliedEntries other = history.putIfAbsent(replica.position, replica.ledger);
        if (other != null && !other.equals(replica.ledger)) {
            throw new AssertionError("Another replica had " + other + ", unlike" + replica);
        }
        written = Math.max(written, replica.ledger.number());
        return true;
    }

    /** First with whoever is up, if that is a majority of members; then with all. */
    private void recover() {
        if (up().stream().filter(replica -> replica.joined).count() > size / 2) {
            awaitProgress();
        }
        Arrays.setAll(replicas, i -> replicas[i] == null ? start(i) : replicas[i]);
        awaitProgress();
        calm(
                "agreement",
                false,
                () -> up().stream().allMatch(replica -> replica.joined && replica.position == history.size()));
    }

    private void awaitProgress() {
        long target = written + 3;
        calm("progress", true, () -> written >= target);
    }

    private void calm(String goal, boolean writing, BooleanSupplier reached) {
        for (int ticks = 0; !reached.getAsBoolean(); ticks++) {
            if (ticks == MAX_CALM_TICKS) {
                throw new AssertionError("No " + goal + " without faults: " + up());
            }
            for (SimulatedNode replica : up()) {
                replica.tick();
                if (writing) {
                    propose(replica);
                }
            }
            settle();
        }
    }

    /** Between two ticks the group must fall silent: replicas that keep answering each other would burn a core. */
    private void settle() {
        boolean busy = true;
        for (int rounds = 0; busy; rounds++) {
            if (rounds == 1_000) {
                throw new AssertionError("The group does not fall silent: " + up());
            }
            busy = false;
            for (SimulatedNode replica : up()) {
                for (int peer = 0; peer < size; peer++) {
                    dial(replica, peer);
                    busy |= replica.read(peer, Integer.MAX_VALUE);
                    busy |= deliver(replica, peer);
                }
            }
        }
    }

    private List<SimulatedNode> up() {
        return Arrays.stream(replicas).filter(Objects::nonNull).toList();
    }
}
