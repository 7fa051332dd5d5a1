package dev.rookery.internal.replica;

import static java.util.Objects.requireNonNull;

import dev.rookery.ClusterConfig;
import dev.rookery.Node;
import dev.rookery.internal.config.SharedSettings;
import dev.rookery.internal.connection.AddressBook;
import dev.rookery.internal.connection.Connection;
import dev.rookery.internal.connection.Handshake;
import dev.rookery.internal.connection.OneShotRpc;
import dev.rookery.internal.consensus.GroupConfiguration;
import dev.rookery.internal.environment.DurableStorage;
import dev.rookery.internal.environment.Environment;
import dev.rookery.internal.placement.Placement;
import dev.rookery.internal.protocol.AdminFrame;
import dev.rookery.internal.protocol.Frame;
import dev.rookery.internal.protocol.PartitionSet;
import dev.rookery.internal.protocol.ReplicaStatus;
import dev.rookery.internal.util.MessageText;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.function.Function;
import java.util.stream.IntStream;

/**
 * Tracks the members of a replica's group and the cluster's partitions, tells callers when they change, and passes an
 * operator's changes to the engine.
 */
final class Membership {
    private final ClusterConfig config;
    private final Node self;
    private final Environment environment;
    private final AddressBook book;
    /** The connections to notify of changes. The limit on connections bounds the set. */
    private final Set<Connection> callers = new LinkedHashSet<>();

    private GroupConfiguration configuration = GroupConfiguration.EMPTY;
    private long announced;
    private int pendingLayoutRequests;

    Membership(ClusterConfig config, Node self, Environment environment, AddressBook book) {
        this.config = config;
        this.self = self;
        this.environment = environment;
        this.book = book;
    }

    /** A configuration of version 0 has only the initial members, which callers already know from their settings. */
    void changed(GroupConfiguration next) {
        boolean membersChanged = next.version() > 0 && !next.members().equals(configuration.members());
        configuration = next;
        book.replace(self.partition(), next);
        if (membersChanged) {
            callers.forEach(this::sendMembers);
        }
    }

    /**
     * The leader sends a new configuration to every replica of the other partitions. Their followers have no connection
     * on which to learn it, and may become leaders.
     */
    void announce() {
        if (configuration.version() > announced) {
            announced = configuration.version();
            IntStream.concat(book.layout().stream(), IntStream.of(Node.ORACLE))
                    .filter(partition -> partition != self.partition())
                    .boxed()
                    .flatMap(partition -> book.members(partition).stream())
                    .forEach(node -> OneShotRpc.ask(environment.loop(), config, node, members(), answer -> {}));
        }
    }

    /**
     * An initial partition that has lost its data cannot know that it was retired, so it asks the other partitions'
     * nodes.
     */
    void askWhetherRetired() {
        if (!book.mayResize() || !book.layout().has(self.partition())) {
            return;
        }
        List<Node> others = otherNodes();
        pendingLayoutRequests = others.size();
        environment.loop().execute(() -> others.forEach(node -> askLayout(node, () -> pendingLayoutRequests--)));
    }

    /**
     * A partition that waits to be added must register with the current partitions, and the initial ones may all be
     * retired.
     */
    void refreshLayout() {
        if (book.mayResize()) {
            otherNodes().forEach(node -> askLayout(node, () -> {}));
        }
    }

    /** Whether the replica must wait for the answers to {@link #askWhetherRetired} before it serves. */
    boolean awaitsLayout(Placement own) {
        return own.epoch() == 0 && pendingLayoutRequests > 0;
    }

    /** The reason to give callers if this partition has been retired; otherwise empty. */
    String retirementReason(Placement own) {
        return own.epoch() == 0 && book.layout().isRetired(self.partition())
                ? "Partition " + self.partition()
                        + " has been retired; stop its nodes, and take them out of the settings."
                : "";
    }

    void layoutChanged() {
        callers.forEach(this::sendLayout);
    }

    /** Tells a caller of new members and partitions, now and until its connection ends. */
    void subscribe(Connection connection) {
        callers.add(connection);
        connection.onEnd(() -> callers.remove(connection));
        if (configuration.version() > 0) {
            sendMembers(connection);
        }
        sendLayout(connection);
    }

    void learnMembers(Connection connection, AdminFrame.Members members) {
        if (members.partition() != self.partition()) {
            book.learn(members.partition(), members.configuration());
        }
        connection.finish(new AdminFrame.Done());
    }

    ReplicaStatus.MemberInfo memberInfo() {
        DurableStorage storage = environment.storage();
        return new ReplicaStatus.MemberInfo(
                storage == null ? 0 : storage.incarnation(),
                SharedSettings.describe(config),
                storage == null || storage.hasLog() ? "" : Handshake.initialMembers(config, self.partition()),
                configuration);
    }

    @SuppressWarnings("FutureReturnValueIgnored") // The action only posts a task.
    void change(Connection connection, Function<DurableStorage, CompletableFuture<Void>> change) {
        DurableStorage storage = environment.storage();
        if (storage == null) {
            connection.finish(new Frame.Refused("The engine " + config.engine() + " has fixed members."));
            return;
        }
        change.apply(storage)
                .whenComplete((done, failure) -> environment
                        .loop()
                        .execute(() -> connection.finish(failure == null ? new AdminFrame.Done() : refusal(failure))));
    }

    static Frame refusal(Throwable failure) {
        Throwable cause = failure instanceof CompletionException ? failure.getCause() : failure;
        return new Frame.Refused(
                MessageText.truncate(String.valueOf(requireNonNull(cause).getMessage()), 500));
    }

    private List<Node> otherNodes() {
        return config.nodes().stream()
                .filter(node -> node.partition() != self.partition())
                .toList();
    }

    private void askLayout(Node node, Runnable onEnd) {
        OneShotRpc.ask(environment.loop(), config, node, new AdminFrame.AskPartitions(), answer -> {
            onEnd.run();
            if (answer instanceof AdminFrame.Partitions partitions) {
                book.learn(partitions.layout());
            }
        });
    }

    private void sendMembers(Connection connection) {
        connection.send(members());
    }

    /** The layout must reach a caller before any refusal that names a new partition. */
    private void sendLayout(Connection connection) {
        PartitionSet layout = book.layout();
        if (!layout.equals(PartitionSet.initial(config.initialPartitions()))) {
            layout.stream()
                    .filter(partition -> partition >= config.initialPartitions()
                            && !book.configuration(partition).members().isEmpty())
                    .forEach(partition ->
                            connection.send(new AdminFrame.Members(partition, book.configuration(partition))));
            connection.send(new AdminFrame.Partitions(layout));
        }
    }

    private Frame members() {
        return new AdminFrame.Members(self.partition(), configuration);
    }
}
