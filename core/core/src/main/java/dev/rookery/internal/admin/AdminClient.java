package dev.rookery.internal.admin;

import dev.rookery.ClusterConfig;
import dev.rookery.Node;
import dev.rookery.internal.config.NodeName;
import dev.rookery.internal.config.SizeLimits;
import dev.rookery.internal.connection.AddressBook;
import dev.rookery.internal.connection.OneShotRpc;
import dev.rookery.internal.consensus.DurableEngine;
import dev.rookery.internal.consensus.GroupConfiguration;
import dev.rookery.internal.consensus.Member;
import dev.rookery.internal.protocol.AdminFrame;
import dev.rookery.internal.protocol.Frame;
import dev.rookery.internal.protocol.PartitionSet;
import dev.rookery.internal.protocol.ReplicaStatus;
import dev.rookery.internal.transport.EventLoop;
import dev.rookery.internal.util.MessageText;
import java.time.Duration;
import java.util.Comparator;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.CancellationException;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.Future;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import java.util.function.BooleanSupplier;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * Asks a cluster's nodes for their status, and changes its members. Its methods block, so it is for one thread other
 * than the event loop's.
 */
public final class AdminClient {
    private static final long POLL_MILLIS = 50;

    private final EventLoop loop;
    private final ClusterConfig config;
    private final AddressBook book;
    private final BooleanSupplier cancelled;

    /** Once {@code cancelled} is true, every blocking call fails with a {@link CancellationException}. */
    public AdminClient(EventLoop loop, ClusterConfig config, BooleanSupplier cancelled) {
        this.loop = loop;
        this.config = config;
        this.book = new AddressBook(config);
        this.cancelled = cancelled;
    }

    /**
     * The status of each node that answers with its {@link ReplicaStatus#member}. Asks the partition's nodes in the
     * settings, and the members that they report.
     */
    public Map<Node, ReplicaStatus> memberStatuses(int partition) {
        Map<Node, ReplicaStatus> statuses = new LinkedHashMap<>();
        Set<Node> asked = new HashSet<>();
        for (List<Node> nodes = book.candidates(partition);
                !asked.containsAll(nodes);
                nodes = book.candidates(partition)) {
            Map<Node, CompletableFuture<Frame>> answers = new LinkedHashMap<>();
            nodes.stream()
                    .filter(asked::add)
                    .forEach(node -> answers.put(node, ask(node, new AdminFrame.AskStatus(false))));
            answers.forEach((node, answer) -> {
                ReplicaStatus status = memberStatusIn(answer);
                if (status != null) {
                    statuses.put(node, status);
                    GroupConfiguration configuration = status.requireMember().configuration();
                    if (!configuration.members().isEmpty()) {
                        book.learn(partition, configuration);
                    }
                }
            });
        }
        return statuses;
    }

    /** The cluster's partitions, merged from the answers of its nodes. */
    public PartitionSet layout() {
        List<CompletableFuture<Frame>> questions = config.nodes().stream()
                .filter(node -> node.partition() != Node.ORACLE)
                .map(node -> ask(node, new AdminFrame.AskPartitions()))
                .toList();
        List<PartitionSet> known =
                questions.stream().flatMap(answer -> layoutIn(answer).stream()).toList();
        if (known.isEmpty() && await(questions.get(0)) instanceof Frame.Refused refused) {
            throw new IllegalStateException("no node answers (" + MessageText.line(refused.reason()) + ")");
        }
        known.forEach(book::learn);
        return book.layout();
    }

    public Optional<PartitionSet> layoutAt(Node node) {
        return layoutIn(ask(node, new AdminFrame.AskPartitions()));
    }

    private Optional<PartitionSet> layoutIn(Future<Frame> answer) {
        return await(answer) instanceof AdminFrame.Partitions partitions
                ? Optional.of(partitions.layout())
                : Optional.empty();
    }

    /** Null unless the node answers with its {@link ReplicaStatus#member}. */
    public @Nullable ReplicaStatus statusOf(Node node) {
        return memberStatusIn(ask(node, new AdminFrame.AskStatus(false)));
    }

    private @Nullable ReplicaStatus memberStatusIn(Future<Frame> answer) {
        return await(answer) instanceof ReplicaStatus status && status.member() != null ? status : null;
    }

    /** The members that the partition's leader reports. */
    public List<Node> members(int partition, Duration timeout) {
        return retry(timeout, () -> {
            GroupConfiguration configuration = group(partition).configuration();
            return configuration.members().isEmpty()
                    ? config.nodes(partition)
                    : configuration.members().stream()
                            .map(member -> AddressBook.node(partition, member))
                            .toList();
        });
    }

    /**
     * Removes the member {@code leaving}, adds the node {@code joining}, or both. Returns once the new member has
     * caught up.
     */
    public void change(int partition, int leaving, @Nullable Node joining, Duration timeout) {
        GroupConfiguration before = retry(timeout, () -> changeable(partition)).configuration();
        int size = before.members().size();
        if (leaving != DurableEngine.NOBODY && joining != null && size < 3) {
            throw new IllegalArgumentException("Partition " + partition + " has only " + size
                    + (size == 1 ? " member" : " members") + ", so add the new node first, and then remove the old.");
        }
        if (joining != null
                && joining.replica() != leaving
                && before.find(leaving).isPresent()
                && before.find(joining.replica()).isPresent()) {
            throw new IllegalArgumentException(joining.name() + " is a member already, so it cannot replace another.");
        }
        if (joining == null && size == 1 && before.find(leaving).isPresent()) {
            throw new IllegalArgumentException("The last member of partition " + partition + " cannot be removed.");
        }
        if (leaving == DurableEngine.NOBODY && size >= SizeLimits.MAX_REPLICAS) {
            throw new IllegalArgumentException("A partition can have at most " + size + " replicas.");
        }
        retry(timeout, () -> {
            tryChange(changeable(partition), leaving, joining == null ? null : joiningMember(joining));
            return true;
        });
        if (joining != null) {
            retry(timeout, () -> {
                ReplicaStatus status = statusOf(joining);
                require(status != null && status.ready(), joining.name() + " is a member, but has not caught up");
                return true;
            });
        }
    }

    /** Transfers leadership to that member. */
    public void transferLeadership(int partition, int successor, Duration timeout) {
        retry(timeout, () -> {
            Group group = changeable(partition);
            if (group.configuration().find(successor).isEmpty()) {
                throw new IllegalArgumentException(name(partition, successor) + " is not a member.");
            }
            if (group.leader().replica() != successor) {
                require(group.isReady(successor), name(partition, successor) + " is down, or has not caught up");
                request(group.leader(), new AdminFrame.TransferLeadership(successor));
                require(group(partition).leader().replica() == successor, "another replica has become the leader");
            }
            return true;
        });
    }

    CompletableFuture<Frame> ask(Node node, Frame question) {
        CompletableFuture<Frame> answer = new CompletableFuture<>();
        loop.execute(() -> OneShotRpc.ask(loop, config, node, question, answer::complete));
        return answer;
    }

    public <T> T await(Future<T> future) {
        while (!cancelled.getAsBoolean()) {
            try {
                return future.get(POLL_MILLIS, TimeUnit.MILLISECONDS);
            } catch (TimeoutException notYet) {
                // The timeout only serves to check for cancellation.
            } catch (ExecutionException e) {
                throw new IllegalStateException(e.getCause());
            } catch (InterruptedException e) {
                Thread.currentThread().interrupt();
                break;
            }
        }
        throw new CancellationException("The operation was interrupted.");
    }

    public void pause(long millis) {
        CompletableFuture<Boolean> over = new CompletableFuture<>();
        loop.execute(() -> loop.schedule(millis, () -> over.complete(true)));
        await(over);
    }

    /** Retries an action that fails with an {@link IllegalStateException}, whose message is a clause. */
    public <T> T retry(Duration timeout, Supplier<T> step) {
        long startMillis = loop.monotonicMillis();
        while (true) {
            try {
                return step.get();
            } catch (CancellationException e) {
                throw e;
            } catch (IllegalStateException e) {
                if (loop.monotonicMillis() - startMillis >= timeout.toMillis()) {
                    throw new IllegalStateException("Gave up, as " + e.getMessage() + ".", e);
                }
                pause(2 * POLL_MILLIS);
            }
        }
    }

    /** Surveys a partition. Throws an {@link IllegalStateException} if no leader answers. */
    public Group group(int partition) {
        Map<Node, ReplicaStatus> statuses = memberStatuses(partition);
        return statuses.entrySet().stream()
                .filter(node -> node.getValue().leader())
                .max(Comparator.comparingLong(
                        node -> node.getValue().requireMember().configuration().version()))
                .map(leader -> new Group(
                        leader.getKey(), leader.getValue().requireMember().configuration(), statuses))
                .orElseThrow(
                        () -> new IllegalStateException(NodeName.ofGroup(partition) + " has no leader that answers"));
    }

    public static void require(boolean condition, String otherwise) {
        if (!condition) {
            throw new IllegalStateException(otherwise);
        }
    }

    public record Group(Node leader, GroupConfiguration configuration, Map<Node, ReplicaStatus> statuses) {
        boolean isReady(int replica) {
            return statuses.entrySet().stream()
                    .anyMatch(node -> node.getKey().replica() == replica
                            && node.getValue().ready()
                            && configuration.has(node.getValue().requireMember().incarnation()));
        }
    }

    private Group changeable(int partition) {
        Group group = group(partition);
        if (group.configuration().members().isEmpty()) {
            throw new IllegalArgumentException("The engine " + config.engine()
                    + " has fixed members, and picks its own leaders; use raft to change either.");
        }
        return group;
    }

    private Member joiningMember(Node node) {
        ReplicaStatus status = statusOf(node);
        if (status == null || !status.requireMember().initialMembers().isEmpty()) {
            throw new IllegalStateException(node.name() + " at " + node.host() + ":" + node.port()
                    + (status == null ? " does not answer" : " has not yet learned the members of its partition"));
        }
        return AddressBook.member(node, status.requireMember().incarnation());
    }

    private void tryChange(Group group, int leaving, @Nullable Member joining) {
        int partition = group.leader().partition();
        List<Integer> staying = group.configuration().members().stream()
                .filter(member -> joining == null || member.incarnation() != joining.incarnation())
                .map(Member::replica)
                .filter(replica -> replica != leaving)
                .toList();
        if (joining != null && staying.contains(joining.replica())) {
            throw new IllegalArgumentException(name(partition, joining.replica())
                    + " is a member already; replace it, or give the new node another name.");
        }
        List<Integer> ready = staying.stream().filter(group::isReady).toList();
        int more = joining == null ? 0 : 1;
        // The log would accept such a change, and then never commit anything again.
        require(
                ready.size() + more > (staying.size() + more) / 2,
                "too few of the members that would remain are up to make a majority");
        boolean leaderLeaves = group.leader().replica() == leaving
                && (joining == null || !group.configuration().has(joining.incarnation()));
        if (leaderLeaves) {
            request(group.leader(), new AdminFrame.TransferLeadership(ready.get(0)));
            throw new IllegalStateException("the member that is to leave still leads");
        }
        request(group.leader(), new AdminFrame.ChangeMembers(leaving, joining));
    }

    private void request(Node leader, Frame order) {
        if (await(ask(leader, order)) instanceof Frame.Refused refused) {
            throw new IllegalStateException(
                    leader.name() + " could not do it (" + MessageText.line(refused.reason()) + ")");
        }
    }

    private static String name(int partition, int replica) {
        return new NodeName(partition, replica).toString();
    }
}
