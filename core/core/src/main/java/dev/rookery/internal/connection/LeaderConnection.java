package dev.rookery.internal.connection;

import static java.util.Objects.requireNonNull;

import dev.rookery.Node;
import dev.rookery.internal.config.SizeLimits;
import dev.rookery.internal.protocol.AdminFrame;
import dev.rookery.internal.protocol.Frame;
import dev.rookery.internal.transport.EventLoop;
import dev.rookery.internal.transport.Link;
import dev.rookery.internal.util.MessageText;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * A lasting connection to whichever replica leads a partition. It tries the replicas in turn, follows their redirects,
 * and leaves a replica that falls silent. It learns of new members and partitions from the replicas that it reaches.
 */
public final class LeaderConnection {
    /** The owner of the connection. */
    public interface User {
        /** The frame that says what the next connection is for. */
        Frame purpose();

        /** A leader has accepted the connection. Frames sent on an earlier connection may be lost. */
        void connected(Frame.Accepted accepted);

        void received(Frame frame);

        /** Every replica that answered in a whole round has refused. The attempts continue. */
        void refused(String reason);

        /** No replica has been reached in a whole round. The attempts continue. */
        default void unreachable() {}
    }

    private static final long MAX_BACKOFF_MILLIS = 200;

    private final EventLoop loop;
    private final AddressBook book;
    private final int partition;
    private final User user;

    private @Nullable Attempt attempt;
    private boolean closed;
    private boolean readingPaused;
    private int failures;
    private int refusalsOrSilences;
    private @Nullable String refusal;
    private String problem = "no replica has answered yet";

    /** @param first picks the replica to try first */
    public LeaderConnection(EventLoop loop, AddressBook book, int partition, int first, User user) {
        this.loop = loop;
        this.book = book;
        this.partition = partition;
        this.user = user;
        loop.execute(() -> start(first));
    }

    public boolean isConnected() {
        return attempt != null && attempt.accepted;
    }

    /** Sends on the current connection; without one, the frame is dropped. */
    public void send(Frame frame) {
        if (attempt != null && attempt.accepted) {
            attempt.link.send(frame);
        }
    }

    /** Whether there is a connection, and the leader has taken nearly all that was sent on it. */
    public boolean isWritable() {
        return attempt != null && attempt.accepted && attempt.link.isWritable();
    }

    /** The current connection. Call only while connected. */
    public Link link() {
        return requireNonNull(attempt).link;
    }

    /** The setting applies to later connections too, once a leader has accepted them. */
    public void pauseReading(boolean paused) {
        if (paused != readingPaused && isConnected()) {
            link().pause(paused);
        }
        readingPaused = paused;
    }

    /** What went wrong last. */
    public String problem() {
        return problem;
    }

    /** Drops the connection, and makes a new one. */
    public void reconnect(String why) {
        if (attempt != null) {
            attempt.fail(why, attempt.node);
        }
    }

    public void close() {
        closed = true;
        if (attempt != null) {
            attempt.link.close();
            attempt = null;
        }
    }

    private void start(int first) {
        List<Node> members = book.members(partition);
        if (!members.isEmpty()) {
            dial(members.get(Math.floorMod(first, members.size())));
        } else if (!closed) {
            problem = "the settings list none of its nodes";
            loop.schedule(MAX_BACKOFF_MILLIS, () -> start(first));
            user.unreachable();
        }
    }

    private void dial(Node node) {
        if (!closed) {
            attempt = new Attempt(node, false);
        }
    }

    private final class Attempt implements Link.Listener {
        final Node node;
        final Connection link;

        /** A redirect is followed with no back-off, but not two in a row, since replicas may name each other. */
        final boolean followsRedirect;

        boolean accepted;

        Attempt(Node node, boolean followsRedirect) {
            this.followsRedirect = followsRedirect;
            this.node = node;
            this.link = Connection.call(loop, book.config(), node, user.purpose(), this);
        }

        @Override
        public void received(Frame frame) {
            if (frame instanceof Frame.Refused refused) {
                refusal = MessageText.line(refused.reason());
                unanswered(refusal);
            } else if (frame instanceof Frame.Redirect redirect) {
                answered();
                Optional<Node> leader = book.find(partition, redirect.leader());
                if (leader.isPresent() && !followsRedirect) {
                    end("it does not lead");
                    attempt = new Attempt(leader.get(), true);
                } else {
                    fail(leader.isPresent() ? "it does not lead" : "it knows no leader", leader.orElse(next()));
                }
            } else if (frame instanceof AdminFrame.Members members) {
                book.learn(members.partition(), members.configuration());
            } else if (frame instanceof AdminFrame.Partitions partitions) {
                book.learn(partitions.layout());
            } else if (frame instanceof Frame.Accepted welcome && !book.recognizes(partition, welcome.identity())) {
                String reason = "Partition " + partition
                        + " has started again without the data that it had. Restore that data; or, to go on"
                        + " without it, connect a new client.";
                fail(reason, next());
                user.refused(reason);
            } else if (frame instanceof Frame.Accepted welcome) {
                answered();
                accepted = true;
                failures = 0;
                link.allowFrames(new SizeLimits(welcome.maxCommandBytes()).maxFrameBytes());
                if (readingPaused) {
                    link.pause(true);
                }
                user.connected(welcome);
            } else {
                user.received(frame);
            }
        }

        @Override
        public void broken(String cause) {
            unanswered(cause);
        }

        private void answered() {
            refusalsOrSilences = 0;
            refusal = null;
        }

        private void unanswered(String cause) {
            fail(cause, next());
            if (++refusalsOrSilences >= book.candidates(partition).size()) {
                String reason = refusal;
                answered();
                user.unreachable();
                if (reason != null) {
                    user.refused(reason);
                }
            }
        }

        private Node next() {
            List<Node> candidates = book.candidates(partition);
            return candidates.get((candidates.indexOf(node) + 1) % candidates.size());
        }

        private void end(String cause) {
            link.close();
            attempt = null;
            problem = node.name() + " at " + node.host() + ":" + node.port() + ": " + cause;
        }

        private void fail(String cause, Node next) {
            end(cause);
            loop.schedule(Math.min(MAX_BACKOFF_MILLIS, 2L * failures * failures), () -> dial(next));
            failures = Math.min(failures + 1, 100);
        }
    }
}
