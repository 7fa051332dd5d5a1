package dev.rookery.internal.byzantine;

import static java.util.Objects.requireNonNull;

import dev.rookery.Node;
import dev.rookery.internal.bytes.ByteSlice;
import dev.rookery.internal.bytes.Decoder;
import dev.rookery.internal.bytes.Encoder;
import dev.rookery.internal.bytes.MalformedException;
import dev.rookery.internal.protocol.ByzantineFrame;
import dev.rookery.internal.protocol.Frame;
import dev.rookery.internal.protocol.Outcome;
import dev.rookery.internal.protocol.RequestBatch;
import dev.rookery.internal.transport.Link;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * To a client's session, this looks like a link to a correct leader. It signs each request, sends it to every replica
 * of the partition, and passes back only replies that f + 1 replicas agree on.
 */
final class QuorumLink implements Link, ReplicaConnection.Owner {
    private static final int BEATS_PER_TIMEOUT = 4;

    /**
     * After this many heartbeats without an agreed reply the link breaks, and the session resends its open commands.
     */
    private static final int TIMEOUT_BEATS = 4 * BEATS_PER_TIMEOUT;

    private record Sent(List<Long> numbers, Frame frame) {}

    private final QuorumLoop loop;
    private final int partition;
    private final int weakQuorum;
    private final ReplyCollector collector;
    private final Link.Listener listener;

    private final List<ReplicaConnection> connections = new ArrayList<>();
    private final Set<ReplicaConnection> accepting = new HashSet<>();
    private final Set<ReplicaConnection> expiring = new HashSet<>();
    private final Map<ReplicaConnection, String> refusals = new LinkedHashMap<>();

    /** Requests with an open command, kept for a replica that connects late. The client's window bounds the list. */
    private final List<Sent> unanswered = new ArrayList<>();

    private ClientRequest.@Nullable Open open;
    private long session;
    private @Nullable ByteSlice logId;
    private @Nullable Frame greeting;
    private long lastNumber;
    private int beatsWithoutReply;
    private boolean isAccepted;
    private boolean closed;

    QuorumLink(QuorumLoop loop, int partition, ReplyCollector replies, Link.Listener listener) {
        this.loop = loop;
        this.partition = partition;
        this.weakQuorum = ProofVerifier.weakQuorum(loop.config, partition);
        this.collector = replies;
        this.listener = listener;
    }

    /**
     * Ignores frames other than {@code Attach} and {@code Submit}. A session expires and is never closed, since a
     * replayed request could open a closed session again.
     */
    @Override
    public void send(Frame frame) {
        if (frame instanceof Frame.Attach attach) {
            attach(attach.session());
        } else if (frame instanceof Frame.Submit submit && !closed) {
            ClientRequest.Submit request = new ClientRequest.Submit(
                    session,
                    loop.wallMillis.getAsLong(),
                    submit.requests().count() == 0 ? 0 : lastNumber,
                    submit.requests());
            List<Long> numbers = request.numbers();
            collector.sent(request);
            Frame signed = sign(request);
            if (!numbers.isEmpty()) {
                lastNumber = numbers.get(numbers.size() - 1);
                unanswered.add(new Sent(numbers, signed));
            }
            forgetAnswered();
            broadcast(signed);
        }
    }

    @Override
    public void allowFrames(int maxBytes) {}

    @Override
    public void pause(boolean paused) {}

    /** Up to f replicas may not read at all. */
    @Override
    public long excessBytes() {
        return connections.stream()
                .map(ReplicaConnection::excessBytes)
                .sorted(Comparator.reverseOrder())
                .skip(weakQuorum - 1L)
                .findFirst()
                .orElse(0L);
    }

    @Override
    public void close() {
        closed = true;
        connections.forEach(ReplicaConnection::close);
    }

    @Override
    public void welcomed(ReplicaConnection connection) {
        ByteSlice named = connection.logId();
        if (Objects.equals(named, logId)) {
            connection.send(requireNonNull(greeting));
            unanswered.forEach(sent -> connection.send(sent.frame()));
        } else if (connections.stream()
                        .filter(other -> Objects.equals(other.logId(), named))
                        .count()
                < weakQuorum) {
            return;
        } else if (logId == null) {
            logId = named;
            greeting = sign(open == null ? keepAliveRequest() : open);
            broadcast(greeting);
        } else {
            listener.broken("the partition has restarted with a new log");
        }
    }

    @Override
    public void received(ReplicaConnection connection, Frame frame) {
        if (frame instanceof Frame.Replies replies) {
            count(connection, new Decoder(replies.outcomes()));
        } else if (frame instanceof Frame.Accepted) {
            if (accepting.add(connection) && !isAccepted) {
                accept();
            }
        } else if (frame instanceof Frame.Expired) {
            connection.broken("it says that the session has expired");
            if (expiring.add(connection) && expiring.size() == weakQuorum) {
                listener.received(frame);
            }
        } else {
            throw MalformedException.unexpected(frame);
        }
    }

    /** If the reasons differ, all are passed on with their replicas' names, since any one of them may be false. */
    @Override
    public void refused(ReplicaConnection connection, String reason) {
        if (refusals.putIfAbsent(connection, reason) == null && refusals.size() == weakQuorum) {
            String all = refusals.entrySet().stream()
                    .map(refusal -> refusal.getKey().node.name() + ": " + refusal.getValue())
                    .collect(Collectors.joining(" "));
            listener.received(new Frame.Refused(refusals.values().stream().allMatch(reason::equals) ? reason : all));
        }
    }

    private void attach(long wanted) {
        session = wanted;
        if (wanted == Frame.Attach.NEW) {
            open = new ClientRequest.Open(loop.wallMillis.getAsLong(), loop.nonce.getAsLong());
            session = open.session(loop.signer.self());
            collector.clear();
        }
        for (Node node : loop.config.nodes(partition)) {
            connections.add(new ReplicaConnection(
                    loop.delegate, loop.config, node, new ByzantineFrame.ClientHello(session), this));
        }
        beat();
    }

    private void accept() {
        if (accepting.size() >= weakQuorum && logId != null) {
            isAccepted = true;
            beatsWithoutReply = 0;
            keepAlive();
            listener.received(new Frame.Accepted(session, loop.config.maxCommandBytes(), false, 0));
        }
    }

    private void count(ReplicaConnection connection, Decoder in) {
        while (in.hasMore() && !closed) {
            long number = in.number();
            Outcome agreed = collector.count(connection.node.replica(), number, Outcome.read(in));
            if (agreed != null) {
                beatsWithoutReply = 0;
                Encoder reply = new Encoder().number(number);
                agreed.write(reply);
                listener.received(new Frame.Replies(reply.done()));
            }
        }
    }

    private void beat() {
        loop.schedule(loop.config.leaderTimeout().toMillis() / BEATS_PER_TIMEOUT, () -> {
            if (closed) {
                return;
            }
            forgetAnswered();
            beatsWithoutReply = isAccepted && collector.isEmpty() ? 0 : beatsWithoutReply + 1;
            if (beatsWithoutReply > TIMEOUT_BEATS
                    || (!isAccepted
                            && connections.stream().allMatch(connection -> connection.logId() == null)
                            && beatsWithoutReply > BEATS_PER_TIMEOUT)) {
                listener.broken("too few of its partition's replicas give the same reply"
                        + connections.stream()
                                .filter(connection -> connection.logId() == null)
                                .map(connection -> "; " + connection.problem())
                                .collect(Collectors.joining()));
            } else {
                listener.received(new Frame.Heartbeat());
                beat();
            }
        });
    }

    private void keepAlive() {
        loop.schedule(loop.config.sessionLifetime().toMillis() / 4, () -> {
            if (!closed) {
                broadcast(sign(keepAliveRequest()));
                keepAlive();
            }
        });
    }

    private ClientRequest keepAliveRequest() {
        return new ClientRequest.Submit(
                session, loop.wallMillis.getAsLong(), 0, new RequestBatch(0, List.of(), List.of(), 0, ByteSlice.EMPTY));
    }

    private void forgetAnswered() {
        unanswered.removeIf(sent -> sent.numbers().stream().noneMatch(collector::isOpen));
    }

    private Frame sign(ClientRequest request) {
        return SignedBatch.of(SignedMessage.by(loop.signer, partition, requireNonNull(logId), request.body()))
                .frame();
    }

    private void broadcast(Frame frame) {
        connections.stream()
                .filter(connection -> Objects.equals(connection.logId(), logId))
                .forEach(connection -> connection.send(frame));
    }
}
