package dev.rookery.internal.replica;
import dev.rookery.internal.protocol.ReplicaStatus;
import dev.rookery.internal.config.SharedSettings;

import static java.util.Objects.requireNonNull;

import dev.rookery.ClusterConfig;
import dev.rookery.Node;
import dev.rookery.PlacementKind;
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
import dev.rookery.internal.util.MessageText;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.function.Function;
import java.util.stream.IntStream;

/** What a replica knows and tells of its group's members and the cluster's partitions, and an operator's way to change them. */
final class Membership {
    private final ClusterConfig config;
    private final Node self;
    private final Environment environment;
    private final AddressBook book;
    /** The limit on connections bounds them. */
    private final Set<Connection> callers = new LinkedHashSet<>();

    private GroupConfiguration configuration = GroupConfiguration.EMPTY;
    private long announced;
    private int openInquiries;

    Membership(ClusterConfig config, Node self, Environment environment, AddressBook book) {
        this.config = config;
        this.self = self;
        this.environment = environment;
        this.book = book;
    }

    /** A roster of version 0 has only those that the settings named at the start, and is no news to anyone. */
    void changed(GroupConfiguration next) {
        boolean news = next.version() > 0 && !next.members().equals(configuration.members());
        configuration = next;
        book.replace(self.partition(), next);
        if (news) {
            callers.forEach(this::tell);
        }
    }

    /** For a leader. The other partitions' followers have no link on which to hear it, and may come to lead. */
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

    /** One of the first partitions that has no memory would take itself for a member, so it asks the others whether it still is. */
    void askAround() {
        if (config.placement() == PlacementKind.STATIC || !book.layout().has(self.partition())) {
            return;
        }
        List<Node> others = otherNodes();
        openInquiries = others.size();
        environment.loop().execute(() -> others.forEach(node -> askLayout(node, () -> openInquiries--)));
    }

    /** A partition that waits to be added must introduce itself to today's partitions, and the first ones may all be retired. */
    void refreshLayout() {
        if (config.placement() == PlacementKind.DYNAMIC) {
            otherNodes().forEach(node -> askLayout(node, () -> {}));
        }
    }

    /** Whether it must wait for those answers before it serves. */
    boolean isInDoubt(Placement own) {
        return own.epoch() == 0 && openInquiries > 0;
    }

    /** Why it must never serve, or empty. */
    String disgrace(Placement own) {
        return own.epoch() == 0 && book.layout().isRetired(self.partition())
                ? "Partition " + self.partition()
                        + " has been retired; stop its nodes, and take them out of the settings."
                : "";
    }

    void layoutChanged() {
        callers.forEach(this::tellLayout);
    }

    /** Tells a caller of new members and partitions, now and for as long as it stays. */
    void keepPosted(Connection connection) {
        callers.add(connection);
        connection.onEnd(() -> callers.remove(connection));
        if (configuration.version() > 0) {
            tell(connection);
        }
        tellLayout(connection);
    }

    void hear(Connection connection, AdminFrame.Members members) {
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
                storage == null || storage.hasLog() ? "" : Handshake.founding(config, self.partition()),
                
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
                MessageText.cut(String.valueOf(requireNonNull(cause).getMessage()), 500));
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

    private void tell(Connection connection) {
        connection.send(members());
    }

    /** It goes ahead of any refusal that names a new partition. */
    private void tellLayout(Connection connection) {
        PartitionSet layout = book.layout();
        if (!layout.equals(PartitionSet.initial(config.initialPartitions()))) {
            layout.stream()
                    .filter(partition -> partition >= config.initialPartitions()
                            && !book.roster(partition).members().isEmpty())
                    .forEach(partition -> connection.send(new AdminFrame.Members(partition, book.roster(partition))));
            connection.send(new AdminFrame.Partitions(layout));
        }
    }

    private Frame members() {
        return new AdminFrame.Members(self.partition(), configuration);
    }
}
