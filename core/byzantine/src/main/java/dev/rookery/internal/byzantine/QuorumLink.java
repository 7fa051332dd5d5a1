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
final class QuorumLink implements Link, ReplicaConnection.User {
    private static final int BEATS_PER_TIMEOUT = 4;

    /**
     * After this many heartbeats without an agreed reply the link breaks, and the session resends its open commands.
     */
    private static final int PATIENCE_BEATS = 4 * BEATS_PER_TIMEOUT;

    private record Sent(List<Long> numbers, Frame frame) {}

    private final QuorumLoop loop;
    private final int partition;
    private final int witnesses;
    private final ReplyCollector tally;
    private final Link.Listener listener;

    private final List<ReplicaConnection> lines = new ArrayList<>();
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
    private int fruitlessBeats;
    private boolean isAccepted;
    private boolean closed;

    QuorumLink(QuorumLoop loop, int partition, ReplyCollector replies, Link.Listener listener) {
        this.loop = loop;
        this.partition = partition;
        this.witnesses = ProofVerifier.witnesses(loop.config, partition);
        this.tally = replies;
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
            tally.sent(request);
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
        return lines.stream()
                .map(ReplicaConnection::excessBytes)
                .sorted(Comparator.reverseOrder())
                .skip(witnesses - 1L)
                .findFirst()
                .orElse(0L);
    }

    @Override
    public void close() {
        closed = true;
        lines.forEach(ReplicaConnection::close);
    }

    @Override
    public void welcomed(ReplicaConnection line) {
        ByteSlice named = line.logId();
        if (Objects.equals(named, logId)) {
            line.send(requireNonNull(greeting));
            unanswered.forEach(sent -> line.send(sent.frame()));
        } else if (lines.stream()
                        .filter(other -> Objects.equals(other.logId(), named))
                        .count()
                < witnesses) {
            return;
        } else if (logId == null) {
            logId = named;
            greeting = sign(open == null ? signOfLife() : open);
            broadcast(greeting);
        } else {
            listener.broken("the partition has restarted with a new log");
        }
    }

    @Override
    public void received(ReplicaConnection line, Frame frame) {
        if (frame instanceof Frame.Replies replies) {
            count(line, new Decoder(replies.outcomes()));
        } else if (frame instanceof Frame.Accepted) {
            if (accepting.add(line) && !isAccepted) {
                accept();
            }
        } else if (frame instanceof Frame.Expired) {
            line.broken("it says that the session has expired");
            if (expiring.add(line) && expiring.size() == witnesses) {
                listener.received(frame);
            }
        } else {
            throw MalformedException.unexpected(frame);
        }
    }

    /** If the reasons differ, all are passed on with their replicas' names, since any one of them may be false. */
    @Override
    public void refused(ReplicaConnection line, String reason) {
        if (refusals.putIfAbsent(line, reason) == null && refusals.size() == witnesses) {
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
            tally.clear();
        }
        for (Node node : loop.config.nodes(partition)) {
            lines.add(new ReplicaConnection(loop.real, loop.config, node, new ByzantineFrame.Consult(session), this));
        }
        beat();
    }

    private void accept() {
        if (accepting.size() >= witnesses && logId != null) {
            isAccepted = true;
            fruitlessBeats = 0;
            keepAlive();
            listener.received(new Frame.Accepted(session, loop.config.maxCommandBytes(), false, 0));
        }
    }

    private void count(ReplicaConnection line, Decoder in) {
        while (in.hasMore() && !closed) {
            long number = in.number();
            Outcome agreed = tally.count(line.node.replica(), number, Outcome.read(in));
            if (agreed != null) {
                fruitlessBeats = 0;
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
            fruitlessBeats = isAccepted && tally.isEmpty() ? 0 : fruitlessBeats + 1;
            if (fruitlessBeats > PATIENCE_BEATS
                    || (!isAccepted
                            && lines.stream().allMatch(line -> line.logId() == null)
                            && fruitlessBeats > BEATS_PER_TIMEOUT)) {
                listener.broken("too few of its partition's replicas give the same reply"
                        + lines.stream()
                                .filter(line -> line.logId() == null)
                                .map(line -> "; " + line.problem())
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
                broadcast(sign(signOfLife()));
                keepAlive();
            }
        });
    }

    private ClientRequest signOfLife() {
        return new ClientRequest.Submit(
                session, loop.wallMillis.getAsLong(), 0, new RequestBatch(0, List.of(), List.of(), 0, ByteSlice.EMPTY));
    }

    private void forgetAnswered() {
        unanswered.removeIf(sent -> sent.numbers().stream().noneMatch(tally::isOpen));
    }

    private Frame sign(ClientRequest request) {
        return SignedBatch.of(SignedMessage.by(loop.signer, partition, requireNonNull(logId), request.body()))
                .frame();
    }

    private void broadcast(Frame frame) {
        lines.stream().filter(line -> Objects.equals(line.logId(), logId)).forEach(line -> line.send(frame));
    }
}
