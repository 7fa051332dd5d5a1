package dev.rookery.internal.admin;

import static java.util.Objects.requireNonNull;

import dev.rookery.ClusterConfig;
import dev.rookery.Command;
import dev.rookery.CommandFailedException;
import dev.rookery.Node;
import dev.rookery.PartitioningOracle;
import dev.rookery.PlacementKind;
import dev.rookery.Repartitioned;
import dev.rookery.RookeryException;
import dev.rookery.internal.client.runtime.ClientRuntime;
import dev.rookery.internal.config.SharedSettings;
import dev.rookery.internal.placement.OracleAdminCommands;
import dev.rookery.internal.protocol.PartitionSet;
import dev.rookery.internal.util.MessageText;
import java.security.SecureRandom;
import java.time.Duration;
import java.util.Objects;
import java.util.function.Predicate;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** Sends an operator's commands to the location oracle, and repeats each until it is done. */
public final class PlacementAdminClient {
    private static final long POLL_MILLIS = 100;

    private final ClusterConfig config;
    private final AdminClient adminClient;
    private final Duration timeout;

    public PlacementAdminClient(ClusterConfig config, AdminClient adminClient, Duration timeout) {
        if (config.nodes(Node.ORACLE).isEmpty()) {
            throw new IllegalArgumentException(
                    config.placement() == PlacementKind.STATIC
                            ? "The cluster's placement is static; to move keys, restore a backup into a cluster with dynamic placement."
                            : "The settings list no node of the location oracle; add them.");
        }
        this.config = config;
        this.adminClient = adminClient;
        this.timeout = timeout;
    }

    /** As {@link dev.rookery.Admin#repartition}. */
    public Repartitioned repartition() {
        return requireNonNull(callUntilDone(
                new OracleAdminCommands.Repartition(new SecureRandom().nextLong()), Objects::nonNull, Node.ORACLE));
    }

    /** As {@link dev.rookery.Admin#addPartition}. */
    public void add(int partition) {
        if (adminClient.retry(timeout, adminClient::layout).isRetired(partition)) {
            throw new IllegalArgumentException(
                    "Partition " + partition + " has been retired, and a number is used once; choose another.");
        }
        adminClient.retry(timeout, () -> {
            String settings = SharedSettings.describe(config);
            adminClient.group(partition).statuses().forEach((node, status) -> {
                String theirs = status.requireMember().settings();
                if (!theirs.equals(settings)) {
                    throw new IllegalArgumentException(node.name() + " is set to " + MessageText.line(theirs) + ", not "
                            + settings + "; use the same settings on every node.");
                }
            });
            return partition;
        });
        callUntilDone(
                OracleAdminCommands.Resize.add(partition, adminClient.members(partition, timeout)),
                Boolean.TRUE::equals,
                partition);
    }

    /** As {@link dev.rookery.Admin#removePartition}. */
    public void remove(int partition) {
        PartitionSet layout = adminClient.retry(timeout, adminClient::layout);
        callUntilDone(
                OracleAdminCommands.Resize.remove(partition, config.nodes(partition), layout.stream()),
                Boolean.TRUE::equals,
                partition);
    }

    /** Moving keys has no timeout, but the call fails if a partition that it needs stays without a leader. */
    private <R extends @Nullable Object> R callUntilDone(Command<R> command, Predicate<R> isDone, int alsoNeeded) {
        ClientRuntime client = new ClientRuntime(config, PartitioningOracle.byHash(), timeout, 1, false, false);
        try {
            for (int polls = 1; ; polls++) {
                R result = client.callOracle(command);
                if (isDone.test(result)) {
                    return result;
                }
                adminClient.pause(POLL_MILLIS);
                if (polls % 10 == 0) {
                    adminClient.retry(timeout, () -> requireLeaders(alsoNeeded));
                }
            }
        } catch (CommandFailedException e) {
            throw e.is(IllegalArgumentException.class)
                    ? new IllegalArgumentException(e.reason(), e)
                    : new IllegalStateException(e.reason(), e);
        } catch (RookeryException e) {
            throw new IllegalStateException(e.getMessage(), e);
        } finally {
            client.close();
        }
    }

    private boolean requireLeaders(int alsoNeeded) {
        IntStream.concat(adminClient.layout().stream(), IntStream.of(alsoNeeded))
                .filter(partition -> !config.nodes(partition).isEmpty())
                .forEach(adminClient::group);
        return true;
    }
}
