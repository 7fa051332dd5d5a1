package dev.rookery;

import dev.rookery.internal.admin.AdminClient;
import dev.rookery.internal.admin.PlacementAdminClient;
import dev.rookery.internal.admin.SnapshotAdminClient;
import dev.rookery.internal.admin.backup.BackupLoader;
import dev.rookery.internal.admin.backup.BackupWriter;
import dev.rookery.internal.config.ByzantineSettings;
import dev.rookery.internal.config.NodeName;
import dev.rookery.internal.consensus.DurableEngine;
import dev.rookery.internal.netty.NettyLoop;
import dev.rookery.internal.tls.Tls;
import dev.rookery.internal.transport.EventLoop;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.SortedMap;
import java.util.function.BiFunction;
import org.jspecify.annotations.Nullable;
import org.slf4j.LoggerFactory;

/**
 * Administers a running cluster, as the commands {@code rookery member}, {@code partitions}, {@code repartition},
 * {@code snapshot}, {@code backup} and {@code restore} do. Immutable.
 *
 * <p>Each method blocks until its work is done, and can be called again if it fails. An
 * {@link IllegalArgumentException} means that the request is invalid, and an {@link IllegalStateException} that the
 * cluster could not carry it out in time.
 */
public final class Admin {
    private final ClusterConfig config;
    private final Duration timeout;

    private Admin(ClusterConfig config, Duration timeout) {
        this.config = config;
        this.timeout = timeout;
    }

    /**
     * An admin for the given cluster. The settings must name at least one current member of each partition concerned.
     * With TLS, their identity must be an admin's.
     */
    public static Admin of(ClusterConfig config) {
        ByzantineSettings.refuse(config, "backups, restores, or changes of members, leaders and partitions");
        return new Admin(
                config.toBuilder().identity(config.identity().orElse("admin")).build(), Duration.ofMinutes(1));
    }

    /**
     * A copy whose methods wait this long for a leader or a node. Copying data has no time limit. Default: a minute.
     */
    public Admin withTimeout(Duration timeout) {
        if (timeout.compareTo(Duration.ofMillis(1)) < 0 || timeout.compareTo(Duration.ofDays(365)) > 0) {
            throw new IllegalArgumentException("A timeout must be between a millisecond and a year.");
        }
        return new Admin(config, timeout);
    }

    /** The members of a partition or of {@link Node#ORACLE}, according to its leader. */
    public List<Node> members(int partition) {
        return with((loop, adminClient) -> adminClient.members(existing(partition), timeout));
    }

    /**
     * Makes a node a member, once it runs and has caught up. Start it with an empty directory, and settings that list
     * it.
     */
    public void add(Node node) {
        change(node.partition(), DurableEngine.NOBODY, node);
    }

    /** Removes a member, running or not, unless the running members would then lack a majority. */
    public void remove(Node member) {
        change(member.partition(), member.replica(), null);
    }

    /**
     * Removes a member and adds its successor in one change. They may have the same name. The partition needs three
     * members or more.
     */
    public void replace(Node member, Node successor) {
        if (member.partition() != successor.partition()) {
            throw new IllegalArgumentException(
                    successor.name() + " cannot replace " + member.name() + ", which is of another partition.");
        }
        change(member.partition(), member.replica(), successor);
    }

    /**
     * Makes the given member the leader of its partition, so that the current leader can be stopped without waiting for
     * an election.
     */
    public void transferLeadership(Node successor) {
        with((loop, adminClient) -> {
            adminClient.transferLeadership(existing(successor.partition()), successor.replica(), timeout);
            return successor;
        });
    }

    /**
     * With dynamic placement, makes the location oracle compute a plan now, and waits until the plan has been applied.
     */
    public Repartitioned repartition() {
        return with((loop, adminClient) -> new PlacementAdminClient(loop, config, adminClient, timeout).repartition());
    }

    /**
     * Makes a partition part of the cluster, and waits until it has its share of the slots.
     * Start its nodes first, with no data, and with these settings, which must list them and give the
     * {@linkplain ClusterConfig.Builder#initialPartitions initial partitions}. The other nodes and the
     * clients discover the new partition by themselves.
     */
    public void addPartition(int partition) {
        with((loop, adminClient) -> {
            new PlacementAdminClient(loop, config, adminClient, timeout).add(listed(partition));
            return partition;
        });
    }

    /**
     * Moves all of a partition's keys to the others, and retires it. Stop its nodes only once
     * this has returned. Its number cannot be used again.
     */
    public void removePartition(int partition) {
        with((loop, adminClient) -> {
            new PlacementAdminClient(loop, config, adminClient, timeout).remove(listed(partition));
            return partition;
        });
    }

    /**
     * Makes every running replica write a snapshot that includes all commands acknowledged before the call, and waits
     * until they are done. Requires the engine {@code raft}.
     *
     * @return the log position of each node's snapshot, by the node's name; nodes that are down are left out
     */
    public SortedMap<String, Long> snapshot() {
        return with((loop, adminClient) -> new SnapshotAdminClient(config, adminClient).run(timeout));
    }

    /**
     * Writes a consistent copy of all objects and timers to a new file, while the cluster keeps serving commands. The
     * file is created atomically.
     *
     * @return the number of objects in the backup
     * @throws java.io.UncheckedIOException if the file cannot be written
     */
    public long backup(Path file) {
        return with((loop, adminClient) -> BackupWriter.write(loop, config, adminClient, file, timeout));
    }

    /**
     * Loads a backup into this cluster, which must be empty, and may have any engine and number of partitions. Once a
     * restore has begun, the cluster refuses all other commands until a restore completes.
     *
     * @param service an instance of the cluster's service, used to validate the objects and to find their partitions
     * @return the number of objects loaded
     */
    public long restore(Path file, StateMachine service) {
        return BackupLoader.load(config, service, file, timeout);
    }

    private void change(int partition, int leaving, @Nullable Node joining) {
        with((loop, adminClient) -> {
            adminClient.change(existing(partition), leaving, joining, timeout);
            return partition;
        });
    }

    private int existing(int partition) {
        if (config.nodes(partition).isEmpty()) {
            throw new IllegalArgumentException("The settings list no node of " + NodeName.ofGroup(partition) + ".");
        }
        return partition;
    }

    private int listed(int partition) {
        if (partition < 0) {
            throw new IllegalArgumentException("Partitions are numbered from 0.");
        }
        return existing(partition);
    }

    private <T> T with(BiFunction<EventLoop, AdminClient, T> action) {
        try (NettyLoop loop = new NettyLoop(
                "rookery-admin",
                true,
                Tls.of(config),
                cause -> LoggerFactory.getLogger(Admin.class).error("The call has failed", cause))) {
            return action.apply(loop, new AdminClient(loop, config, loop::isStopped));
        }
    }
}
