package dev.rookery.internal.admin;

import dev.rookery.ClusterConfig;
import dev.rookery.Command;
import dev.rookery.CommandFailedException;
import dev.rookery.Node;
import dev.rookery.PartitioningOracle;
import dev.rookery.PlacementKind;
import dev.rookery.Repartitioned;
import dev.rookery.RookeryException;
import dev.rookery.internal.client.ResizeCall;
import dev.rookery.internal.client.runtime.ClientRuntime;
import dev.rookery.internal.config.SettingRanges;
import dev.rookery.internal.config.SharedSettings;
import dev.rookery.internal.connection.AddressBook;
import dev.rookery.internal.placement.OracleAdminCommands;
import dev.rookery.internal.placement.PlacementChange;
import dev.rookery.internal.placement.ResizeOrder;
import dev.rookery.internal.protocol.PartitionSet;
import dev.rookery.internal.transport.EventLoop;
import dev.rookery.internal.util.MessageText;
import java.security.SecureRandom;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Gives an operator's orders to the location oracle and to the first partition, and waits until each is done. */
public final class PlacementAdminClient {
    private static final long POLL_MILLIS = 100;

    private static final int POLLS_PER_CHECK = 10;

    private final EventLoop loop;
    private final ClusterConfig config;
    private final AdminClient adminClient;
    private final Duration timeout;

    public PlacementAdminClient(EventLoop loop, ClusterConfig config, AdminClient adminClient, Duration timeout) {
        this.loop = loop;
        this.config = config;
        this.adminClient = adminClient;
        this.timeout = timeout;
    }

    /** As {@link dev.rookery.Admin#repartition}. */
    public Repartitioned repartition() {
        if (config.nodes(Node.ORACLE).isEmpty()) {
            throw new IllegalArgumentException(
                    config.placement() == PlacementKind.STATIC
                            ? "The cluster's placement is static, so nothing plans moves; switch it to dynamic placement."
                            : "The settings list no node of the location oracle; add them.");
        }
        Command<@Nullable Repartitioned> request = new OracleAdminCommands.Repartition(new SecureRandom().nextLong());
        ClientRuntime client = new ClientRuntime(config, PartitioningOracle.byHash(), timeout, 1, false, false);
        try {
            return await(() -> client.callOracle(request), List.of(Node.ORACLE));
        } catch (CommandFailedException e) {
            throw new IllegalStateException(e.reason(), e);
        } catch (RookeryException e) {
            throw new IllegalStateException(e.getMessage(), e);
        } finally {
            client.close();
        }
    }

    /** As {@link dev.rookery.Admin#addPartition}. */
    public void add(int partition) {
        PartitionSet layout = adminClient.retry(timeout, adminClient::layout);
        if (layout.isRetired(partition)) {
            throw new IllegalArgumentException(PlacementChange.retiredRefusal(partition));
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
        carryOut(new ResizeOrder(partition, true, adminClient.members(partition, timeout)), layout);
    }

    /** As {@link dev.rookery.Admin#removePartition}. */
    public void remove(int partition) {
        carryOut(
                new ResizeOrder(partition, false, config.nodes(partition)),
                adminClient.retry(timeout, adminClient::layout));
    }

    /** The call ends with the loop, which its caller closes. */
    private void carryOut(ResizeOrder order, PartitionSet layout) {
        AddressBook book = new AddressBook(config);
        book.learn(layout);
        AtomicReference<@Nullable Runnable> end = new AtomicReference<>();
        loop.execute(() -> new ResizeCall(loop, book, order, new ResizeCall.Listener() {
            @Override
            public void ended(String refusal) {
                end.set(() -> SettingRanges.require(refusal.isEmpty(), MessageText.line(refusal)));
            }

            @Override
            public void refused(String reason) {
                end.set(() -> AdminClient.require(false, reason));
            }
        }));
        // Withdrawing an add needs none of the nodes that were to join.
        boolean withdraws = !order.adds() && layout.isNew(order.partition());
        await(end::get, withdraws ? List.of() : List.of(order.partition())).run();
    }

    /** Polls for a result. Moving keys has no timeout, but the wait fails if a partition that it needs stays without a leader. */
    private <R> R await(Supplier<@Nullable R> poll, List<Integer> alsoNeeded) {
        for (int polls = 1; ; polls++) {
            R result = poll.get();
            if (result != null) {
                return result;
            }
            adminClient.pause(POLL_MILLIS);
            if (polls % POLLS_PER_CHECK == 0) {
                adminClient.retry(timeout, () -> poll.get() != null || requireLeaders(alsoNeeded));
            }
        }
    }

    private boolean requireLeaders(List<Integer> alsoNeeded) {
        Stream.concat(adminClient.layout().stream().boxed(), alsoNeeded.stream())
                .filter(partition -> !config.nodes(partition).isEmpty())
                .forEach(adminClient::group);
        return true;
    }
}
