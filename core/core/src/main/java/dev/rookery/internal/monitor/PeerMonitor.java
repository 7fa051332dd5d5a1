package dev.rookery.internal.monitor;

import dev.rookery.ClusterConfig;
import dev.rookery.Node;
import dev.rookery.internal.bytes.MalformedException;
import dev.rookery.internal.connection.AddressBook;
import dev.rookery.internal.connection.Connection;
import dev.rookery.internal.environment.Environment;
import dev.rookery.internal.protocol.Frame;
import dev.rookery.internal.protocol.PollFrame;
import dev.rookery.internal.transport.CoalescingTask;
import dev.rookery.internal.transport.EventLoop;
import dev.rookery.internal.transport.Link;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Polls the other replicas of the partition, over persistent connections, for what heartbeats do not show: their
 * clocks, and their progress on the commands that are stalled here.
 */
public final class PeerMonitor {
    /** Supplies this replica's questions and answers. */
    public interface ProgressSource {
        /** The commands to ask the peers about. */
        List<PollFrame.CommandId> questions();

        PollFrame.Report answer(List<PollFrame.CommandId> questions);

        /** Called when a peer has answered or disconnected, and at each poll. */
        void peersChanged();
    }

    /** A peer's latest answer. */
    public record Answer(
            int replica, PollFrame.Report report, List<PollFrame.CommandId> questions, MajorityClock.Offset clock) {
        public PollFrame.State stateOf(PollFrame.CommandId command) {
            int index = questions.indexOf(command);
            return index < 0 ? PollFrame.State.PENDING : report.states().get(index);
        }
    }

    private static final int POLLS_PER_TIMEOUT = 2;

    public final MajorityClock clock;

    private final ClusterConfig config;
    private final Node self;
    private final EventLoop loop;
    private final AddressBook book;
    private final Supplier<ProgressSource> progress;
    private final Map<Node, PeerConnection> connections = new LinkedHashMap<>();
    /** By replica, how many periodic polls have passed since its last answer. */
    private final Map<Integer, Integer> silentPolls = new HashMap<>();

    private final CoalescingTask periodic;
    private final CoalescingTask soon;
    private boolean requestsPoll;

    public PeerMonitor(
            ClusterConfig config,
            Node self,
            Environment environment,
            AddressBook book,
            Supplier<ProgressSource> progress) {
        this.config = config;
        this.self = self;
        this.loop = environment.loop();
        this.book = book;
        this.progress = progress;
        this.clock = new MajorityClock(environment);
        this.soon = new CoalescingTask(loop, this::poll);
        this.periodic = new CoalescingTask(loop, config.leaderTimeout().toMillis() / POLLS_PER_TIMEOUT, () -> {
            members().stream()
                    .filter(node -> node.replica() != self.replica())
                    .forEach(node -> silentPolls.merge(node.replica(), 1, (polls, one) -> Math.min(polls + one, 1000)));
            poll();
        });
    }

    /** Polls at once, and from then on at intervals. */
    public void pollSoon() {
        soon.request();
    }

    /** Polls at once, and asks the peers to poll this replica at once. */
    public void announce() {
        requestsPoll = true;
        soon.request();
    }

    /** The latest answer of each connected peer. */
    public List<Answer> answers() {
        return connections.values().stream()
                .flatMap(peer -> Stream.ofNullable(peer.latest))
                .toList();
    }

    public int majority() {
        return members().size() / 2 + 1;
    }

    /** Whether that peer has not answered for so many leader timeouts. */
    public boolean isSilent(int replica, int timeouts) {
        return silentPolls.getOrDefault(replica, 0) > timeouts * POLLS_PER_TIMEOUT;
    }

    /** Whether each peer has either answered, or been silent for so many leader timeouts. */
    public boolean hasHeardAllOrWaited(int timeouts) {
        return members().stream()
                .filter(node -> node.replica() != self.replica())
                .allMatch(node -> {
                    PeerConnection connection = connections.get(node);
                    return (connection != null && connection.latest != null) || isSilent(node.replica(), timeouts);
                });
    }

    public boolean isMember(int replica) {
        return members().stream().anyMatch(node -> node.replica() == replica);
    }

    /** Answers a peer's first question, and all that follow on its connection. */
    public void serve(Connection connection, PollFrame.Ask first) {
        connection.listen(frame -> {
            if (!(frame instanceof PollFrame.Ask ask)) {
                throw MalformedException.unexpected(frame);
            }
            answer(connection, ask);
        });
        answer(connection, first);
        // The peer may have just started.
        pollSoon();
    }

    private void answer(Connection connection, PollFrame.Ask ask) {
        if (connection.isWritable()) {
            connection.send(progress.get().answer(ask.commands()));
        } else {
            connection.close();
        }
        if (ask.requestsPoll()) {
            pollSoon();
        }
    }

    public List<Node> members() {
        return book.members(self.partition());
    }

    private void poll() {
        periodic.request();
        List<Node> peers = members().stream()
                .filter(node -> node.replica() != self.replica())
                .toList();
        for (PeerConnection connection : List.copyOf(connections.values())) {
            if (!peers.contains(connection.node)) {
                connection.link.close();
            }
        }
        PollFrame.Ask ask = new PollFrame.Ask(requestsPoll, progress.get().questions());
        requestsPoll = false;
        for (Node peer : peers) {
            PeerConnection connection = connections.get(peer);
            if (connection == null) {
                connections.put(peer, new PeerConnection(peer, ask));
            } else {
                connection.ask(ask);
            }
        }
        changed();
    }

    private void changed() {
        clock.update(answers().stream().map(Answer::clock).toList(), members().size());
        progress.get().peersChanged();
    }

    /** The connection to one peer. At most one question is outstanding. */
    private final class PeerConnection implements Link.Listener {
        final Node node;
        final Connection link;

        @Nullable
        Answer latest;

        private PollFrame.@Nullable Ask open;
        private PollFrame.@Nullable Ask next;
        private long askedMillis = loop.monotonicMillis();

        PeerConnection(Node node, PollFrame.Ask first) {
            this.node = node;
            this.open = first;
            this.link = Connection.call(loop, config, node, first, this);
            link.onEnd(() -> connections.remove(node));
        }

        void ask(PollFrame.Ask question) {
            if (open != null) {
                next = new PollFrame.Ask(
                        question.requestsPoll() || (next != null && next.requestsPoll()), question.commands());
                return;
            }
            open = question;
            askedMillis = loop.monotonicMillis();
            link.send(question);
        }

        @Override
        public void received(Frame frame) {
            PollFrame.Ask asked = open;
            if (asked == null
                    || !(frame instanceof PollFrame.Report report)
                    || report.states().size() != asked.commands().size()) {
                link.close();
            } else {
                // Both clocks truncate to milliseconds, so each bound is widened by one.
                MajorityClock.Offset offset = new MajorityClock.Offset(
                        report.wallMillis() - loop.monotonicMillis() - 1, report.wallMillis() - askedMillis + 1);
                latest = new Answer(node.replica(), report, asked.commands(), offset);
                silentPolls.remove(node.replica());
                PollFrame.Ask waiting = next;
                open = null;
                next = null;
                if (waiting != null) {
                    ask(waiting);
                }
            }
            changed();
        }

        @Override
        public void broken(String cause) {
            changed();
        }
    }
}
