package dev.rookery.internal.host;

import dev.rookery.ClusterConfig;
import dev.rookery.Node;
import dev.rookery.PlacementKind;
import dev.rookery.internal.config.NodeName;
import dev.rookery.internal.engine.DurableEngine;
import dev.rookery.internal.engine.Member;
import dev.rookery.internal.engine.Roster;
import dev.rookery.internal.net.AddressBook;
import dev.rookery.internal.net.Inquiry;
import dev.rookery.internal.net.Loop;
import dev.rookery.internal.wire.Frame;
import dev.rookery.internal.wire.Layout;
import dev.rookery.internal.wire.Limits;
import dev.rookery.internal.wire.Text;
import dev.rookery.internal.wire.Upkeep;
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

/** Asks a cluster's nodes how they stand, and changes its members. It waits, so it is for one thread other than its loop's. */
public final class Operator {
    private static final long POLL_MILLIS = 50;

    private final Loop loop;
    private final ClusterConfig config;
    private final AddressBook book;
    private final BooleanSupplier cancelled;

    /** Once it is cancelled, whatever waits fails with a {@link CancellationException}. */
    public Operator(Loop loop, ClusterConfig config, BooleanSupplier cancelled) {
        this.loop = loop;
        this.config = config;
        this.book = new AddressBook(config);
        this.cancelled = cancelled;
    }

    /** Of those that answer, among the nodes of the settings and the members that these know of. */
    Map<Node, Upkeep.Standing> survey(int partition) {
        Map<Node, Upkeep.Standing> standings = new LinkedHashMap<>();
        Set<Node> asked = new HashSet<>();
        for (List<Node> nodes = book.candidates(partition);
                !asked.containsAll(nodes);
                nodes = book.candidates(partition)) {
            Map<Node, CompletableFuture<Frame>> answers = new LinkedHashMap<>();
            nodes.stream().filter(asked::add).forEach(node -> answers.put(node, ask(node, new Upkeep.AskStanding())));
            answers.forEach((node, answer) -> {
                if (await(answer) instanceof Upkeep.Standing standing) {
                    standings.put(node, standing);
                    if (!standing.roster().members().isEmpty()) {
                        book.learn(partition, standing.roster());
                    }
                }
            });
        }
        return standings;
    }

    /** The cluster's partitions, by all that its nodes know. */
    Layout layout() {
        if (config.placement() == PlacementKind.DYNAMIC) {
            List<CompletableFuture<Frame>> questions = config.nodes().stream()
                    .filter(node -> node.partition() != Node.ORACLE)
                    .map(node -> ask(node, new Upkeep.AskPartitions()))
                    .toList();
            List<Layout> known = questions.stream()
                    .flatMap(answer -> layoutIn(answer).stream())
                    .toList();
            if (known.isEmpty() && await(questions.get(0)) instanceof Frame.Refused refused) {
                throw new IllegalStateException("no node answers (" + Text.line(refused.reason()) + ")");
            }
            known.forEach(book::learn);
        }
        return book.layout();
    }

    Optional<Layout> layoutAt(Node node) {
        return layoutIn(ask(node, new Upkeep.AskPartitions()));
    }

    private Optional<Layout> layoutIn(Future<Frame> answer) {
        return await(answer) instanceof Upkeep.Partitions partitions
                ? Optional.of(partitions.layout())
                : Optional.empty();
    }

    /** Null if it does not answer. */
    Upkeep.@Nullable Standing standingOf(Node node) {
        return await(ask(node, new Upkeep.AskStanding())) instanceof Upkeep.Standing standing ? standing : null;
    }

    /** As the partition's leader has them. */
    public List<Node> members(int partition, Duration patience) {
        return retry(patience, () -> {
            Roster roster = group(partition).roster();
            return roster.members().isEmpty()
                    ? config.nodes(partition)
                    : roster.members().stream()
                            .map(member -> AddressBook.node(partition, member))
                            .toList();
        });
    }

    /** Takes the member with that number out, or that node in, or both. Afterwards the one that joins has caught up. */
    public void change(int partition, int leaving, @Nullable Node joining, Duration patience) {
        Roster before = retry(patience, () -> changeable(partition)).roster();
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
        if (leaving == DurableEngine.NOBODY && size >= Limits.MAX_REPLICAS) {
            throw new IllegalArgumentException("A partition can have at most " + size + " replicas.");
        }
        retry(patience, () -> {
            tryChange(changeable(partition), leaving, joining == null ? null : applicant(joining));
            return true;
        });
        if (joining != null) {
            retry(patience, () -> {
                Upkeep.Standing standing = standingOf(joining);
                require(standing != null && standing.ready(), joining.name() + " is a member, but has not caught up");
                return true;
            });
        }
    }

    /** Has that member lead. */
    public void handOver(int partition, int successor, Duration patience) {
        retry(patience, () -> {
            Group group = changeable(partition);
            if (group.roster().find(successor).isEmpty()) {
                throw new IllegalArgumentException(name(partition, successor) + " is not a member.");
            }
            if (group.leader().replica() != successor) {
                require(group.isReady(successor), name(partition, successor) + " is down, or has not caught up");
                order(group.leader(), new Upkeep.HandOver(successor));
                require(group(partition).leader().replica() == successor, "another replica has taken the lead");
            }
            return true;
        });
    }

    CompletableFuture<Frame> ask(Node node, Frame question) {
        CompletableFuture<Frame> answer = new CompletableFuture<>();
        loop.execute(() -> Inquiry.ask(loop, config, node, question, answer::complete));
        return answer;
    }

    <T> T await(Future<T> future) {
        while (!cancelled.getAsBoolean()) {
            try {
                return future.get(POLL_MILLIS, TimeUnit.MILLISECONDS);
            } catch (TimeoutException notYet) {
                // Only so as to look again.
            } catch (ExecutionException e) {
                throw new IllegalStateException(e.getCause());
            } catch (InterruptedException e) {
                Thread.currentThread().interrupt();
                break;
            }
        }
        throw new CancellationException("It was interrupted.");
    }

    void pause(long millis) {
        CompletableFuture<Boolean> over = new CompletableFuture<>();
        loop.execute(() -> loop.schedule(millis, () -> over.complete(true)));
        await(over);
    }

    /** Repeats a step that fails with an {@link IllegalStateException}, whose message is a clause. */
    <T> T retry(Duration patience, Supplier<T> step) {
        long startMillis = loop.monotonicMillis();
        while (true) {
            try {
                return step.get();
            } catch (CancellationException e) {
                throw e;
            } catch (IllegalStateException e) {
                if (loop.monotonicMillis() - startMillis >= patience.toMillis()) {
                    throw new IllegalStateException("Gave up, as " + e.getMessage() + ".", e);
                }
                pause(2 * POLL_MILLIS);
            }
        }
    }

    /** A partition that has a leader. */
    Group group(int partition) {
        Map<Node, Upkeep.Standing> standings = survey(partition);
        return standings.entrySet().stream()
                .filter(node -> node.getValue().leader())
                .max(Comparator.comparingLong(node -> node.getValue().roster().version()))
                .map(leader -> new Group(leader.getKey(), leader.getValue().roster(), standings))
                .orElseThrow(
                        () -> new IllegalStateException(NodeName.ofGroup(partition) + " has no leader that answers"));
    }

    static void require(boolean condition, String otherwise) {
        if (!condition) {
            throw new IllegalStateException(otherwise);
        }
    }

    record Group(Node leader, Roster roster, Map<Node, Upkeep.Standing> standings) {
        boolean isReady(int replica) {
            return standings.entrySet().stream()
                    .anyMatch(node -> node.getKey().replica() == replica
                            && node.getValue().ready()
                            && roster.has(node.getValue().incarnation()));
        }
    }

    private Group changeable(int partition) {
        Group group = group(partition);
        if (group.roster().members().isEmpty()) {
            throw new IllegalArgumentException("The engine " + config.engine()
                    + " has fixed members, and picks its own leaders; use raft to change either.");
        }
        return group;
    }

    private Member applicant(Node node) {
        Upkeep.Standing standing = standingOf(node);
        if (standing == null || !standing.founding().isEmpty()) {
            throw new IllegalStateException(node.name() + " at " + node.host() + ":" + node.port()
                    + (standing == null ? " does not answer" : " has not found its partition"));
        }
        return AddressBook.member(node, standing.incarnation());
    }

    private void tryChange(Group group, int leaving, @Nullable Member joining) {
        int partition = group.leader().partition();
        List<Integer> staying = group.roster().members().stream()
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
        // The log would take such a change, and then never commit anything again.
        require(
                ready.size() + more > (staying.size() + more) / 2,
                "too few of the members that would remain are up to make a majority");
        boolean leaderLeaves = group.leader().replica() == leaving
                && (joining == null || !group.roster().has(joining.incarnation()));
        if (leaderLeaves) {
            order(group.leader(), new Upkeep.HandOver(ready.get(0)));
            throw new IllegalStateException("the member that is to leave still leads");
        }
        order(group.leader(), new Upkeep.ChangeMembers(leaving, joining));
    }

    private void order(Node leader, Frame order) {
        if (await(ask(leader, order)) instanceof Frame.Refused refused) {
            throw new IllegalStateException(leader.name() + " could not do it (" + Text.line(refused.reason()) + ")");
        }
    }

    private static String name(int partition, int replica) {
        return new NodeName(partition, replica).toString();
    }
}
